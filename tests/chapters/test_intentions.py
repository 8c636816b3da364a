import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from latent_intentions.publish.definitions import load_definitions

chapter = load_definitions("intentions")


def test_the_checks_of_meaning_worked_by_hand():
    rows = {"participant": list("aaabbbccc"), "round": [3, 1, 2] * 3}
    panel = pd.DataFrame(rows).assign(share=[0, 0, 0, 1, 1, 1, 0, 1, 0], unit=rows["participant"])
    keep = np.array([0.2, 0.9, 0.7, 0.1, 0.1, 0.4, 1, 0, 1])
    checks = chapter.meaning_checks(panel, np.column_stack([keep, 1 - keep]))
    assert [check.value for check in checks.values()] == pytest.approx([0.6, 0.8, 0.25])


def test_the_auc_equals_scikit_learns_and_finds_nothing_in_noise():
    rng = np.random.default_rng(0)
    is_case, units = pd.Series(rng.random(200) < 0.3), pd.Series(np.arange(200) // 4)
    rank, noise = (is_case + rng.normal(size=200)).round(), pd.Series(rng.random(200))
    assert chapter.auc(rank, is_case, units).value == pytest.approx(roc_auc_score(is_case, rank))
    by_luck = chapter.auc(noise, is_case, units)
    assert by_luck.low < 0.5 < by_luck.high
    assert chapter.auc(rank, is_case, units, less=noise).low > 0


def test_the_motives_are_recovered_and_predict_the_simulated_corpus(run_chapter):
    results = run_chapter("intentions")
    assert results["held_out"] > results["held_out_last_choice"]
    assert results["planted_recovered"] > 0.85
    assert results["random_switchers"] < 0.05
