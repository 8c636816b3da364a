import numpy as np
import pandas as pd
import pytest

from latent_intentions.publish.definitions import load_definitions

chapter = load_definitions("strategy_types")

UNITS = pd.Series(np.arange(400) // 4)
LABELS = pd.Series(np.random.default_rng(0).choice(["common", "rare"], 400, p=[0.8, 0.2]))


def test_a_renamed_copy_recovers_everything():
    renamed = LABELS.map({"common": 7, "rare": 3})
    assert chapter.balanced_recovery(renamed, LABELS, UNITS, refits=2).value == 1


def test_a_fine_but_empty_description_recovers_nothing():
    estimate = chapter.balanced_recovery(pd.Series(np.arange(400) % 97), LABELS, UNITS, refits=10)
    assert estimate.low < 0.5 < estimate.high


def test_a_label_seen_in_few_units_cannot_be_judged():
    assert np.isnan(chapter.balanced_recovery(LABELS[:12], LABELS[:12], UNITS).value)


def test_the_interval_of_a_rare_types_mean_share_stays_within_the_endowment():
    rows = pd.DataFrame({"participant": list("abc"), "unit": list("abc"), "share": [0, 0, 1.0]})
    mean = chapter.play_by_type(rows.assign(type="other", round=1, n_rounds=1)).loc[
        "Other", "All rounds"
    ]
    assert (mean.low, mean.value, mean.high) == pytest.approx((0, 1 / 3, 1))


def test_a_simulated_hump_peaks_in_the_middle():
    table = chapter.simulate_tables(pd.Series(["hump-shaped"]), noise=0)
    assert table.iloc[0, [0, 10, 20]].round().tolist() == [0, 1, 0]


def test_play_is_summarised_in_playing_order_and_never_across_a_gap():
    rows = {"round": [4, 2, 1], "share": [1, 0.5, 0], "others_share": [0, 0, 0.2]}
    summary = chapter.summarise_play(pd.DataFrame(rows).assign(participant="a"))
    assert summary.loc["a"].tolist() == pytest.approx([0, 0.5, 0.3])


def test_tables_that_were_made_to_match_play_are_recovered_from_it(run_chapter):
    results = run_chapter("strategy_types")
    assert results["people"] == 80
    assert results["claim.tables_agree_with_play.simulated"]
    assert results["recovery.Three summaries of play"] > 0.85
    assert results["recovery.Finite mixture"] > 0.85
    assert results["recovery.The study alone"] < 0.7
    assert results["finding"].startswith("Among simulated people")
