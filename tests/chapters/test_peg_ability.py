import numpy as np
import pandas as pd
import pytest

from latent_intentions.peg.settings import EstimatorSettings
from latent_intentions.peg.solver import optimal_values
from latent_intentions.publish.definitions import load_definitions

peg_ability = load_definitions("peg_ability")


def test_the_results_of_a_small_run(run_chapter):
    results = run_chapter("peg_ability")
    assert results["replications"] == 2
    assert results["spearman"] > 0
    assert results["oracle_spearman"] > results["optimal_q_spearman"]
    assert results["coverage"] > 0.7


def test_reliability_is_the_mean_squared_correlation_of_the_logs():
    logs = pd.DataFrame({"truth": [0, 1, 2, 0, 1, 2], "beta": [0, 2, 4, 0, 2, 1]})
    study = np.exp(logs).assign(estimator="ours", replication=[0, 0, 0, 1, 1, 1])
    assert peg_ability.reliability(study)["ours"] == pytest.approx((1 + 0.5**2) / 2)


def test_win_rates_run_from_that_of_random_play_to_certainty():
    rates = peg_ability.win_rates(optimal_values(), np.array([0.0, 10.0]), games=4000)
    assert rates.tolist() == pytest.approx([0.039, 1], abs=0.01)


def test_no_variant_in_the_ablation_is_calibrated():
    assert not any(EstimatorSettings(**one).calibrate for one in peg_ability.ABLATION.values())
