import numpy as np
import pandas as pd

from latent_intentions.stats.recovery import balanced_recovery

UNITS = pd.Series(np.arange(400) // 4)
LABELS = pd.Series(np.random.default_rng(0).choice(["common", "rare"], 400, p=[0.8, 0.2]))


def test_a_renamed_copy_recovers_everything():
    assert (
        balanced_recovery(LABELS.map({"common": 7, "rare": 3}), LABELS, UNITS, refits=2).value == 1
    )


def test_a_fine_but_empty_description_recovers_nothing():
    estimate = balanced_recovery(pd.Series(np.arange(400) % 97), LABELS, UNITS, refits=10)
    assert estimate.low < 0.5 < estimate.high


def test_a_label_seen_in_few_units_cannot_be_judged():
    assert np.isnan(balanced_recovery(LABELS[:12], LABELS[:12], UNITS).value)
