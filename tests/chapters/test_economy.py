import numpy as np
import pandas as pd
import pytest

import latent_intentions as li
from latent_intentions.baselines.naive import fit_frequencies
from latent_intentions.economy.corpus import planted_population
from latent_intentions.economy.engine import Game, play
from latent_intentions.economy.restaging import restage
from latent_intentions.publish.definitions import load_definitions

economy = load_definitions("economy")


def test_the_results_of_a_small_run(run_chapter):
    results = run_chapter("economy")
    assert results["path_rmse_true_population"] < 0.05 < 0.2 < results["path_rmse_impostor"]
    assert results["path_rmse"] < results["path_rmse_impostor"]
    assert results["collapsed_with_no_free_rider"] < results["collapsed_with_three_free_riders"]
    assert results["claim.types-help-simulation.ours"] == "not measurable here"
    assert results["claim.tailored-policies.simulated"]
    low, lead, high = (results[f"welfare_over_sorting{end}"] for end in ("_low", "", "_high"))
    assert low <= lead <= high
    assert abs(lead) < 0.1


def test_a_mixed_population_repeats_its_roles():
    mixed = economy.MixedPopulation(
        [economy.Committed(0), economy.Committed(1)], roles=[0, 1, 1, 1]
    )
    assert economy.shares_played(mixed, 8, Game(n_rounds=1)).tolist() == [[0, 1, 1, 1, 0, 1, 1, 1]]


def test_a_mixed_population_gives_each_part_its_own_peoples_past():
    # Matchers aim at 0.95 of what they saw, less 0.02, and open as if they had seen 0.55.
    matchers = planted_population(["conditional cooperator"], noise=0)
    mixed = economy.MixedPopulation(
        [matchers, economy.Committed(1.0), economy.Committed(0.0)], [0, 1, 2, 0]
    )
    assert economy.shares_played(mixed, 4, Game(2, 2)).tolist() == [
        [0.5, 1, 0, 0.5],
        [0.95, 1, 0, 0],
    ]


@pytest.mark.parametrize("roles", [[], [2], [-1]])
def test_a_role_must_name_a_population(roles):
    with pytest.raises(ValueError, match="role"):
        economy.shares_played(
            economy.MixedPopulation([economy.Committed(0), economy.Committed(1)], roles), 4, Game()
        )


def test_the_path_error_by_hand():
    panel = pd.DataFrame({"unit": list("aabb"), "round": [1, 2] * 2, "share": 0.5})
    assert economy.path_error(panel, np.array([[0.5, 0.7, 0.5, 0.7]])).value == pytest.approx(
        0.02**0.5
    )


def test_no_unit_is_restaged_by_a_model_that_saw_it():
    panel = play(
        economy.MixedPopulation([economy.Committed(0), economy.Committed(1)], [0] * 4 + [1] * 4),
        8,
        Game(3),
    )
    fitters = {"mean": lambda training: economy.Committed(training["share"].mean())}
    shares = economy.restage_held_out(fitters, panel)["mean"]
    assert shares[0].tolist() == (1 - panel["share"]).tolist()


def test_the_true_model_passes_and_one_without_dynamics_fails():
    population = planted_population(["quitter", "conditional cooperator"])
    panel = play(population, 400)
    assert economy.path_error(panel, restage(population, panel, 10, seed=1)).value < 0.03
    assert economy.path_error(panel, restage(fit_frequencies(panel), panel, 10)).low > 0.1


@pytest.mark.parametrize("n_units", [8, 60])
@pytest.mark.parametrize("true_error", [0, 0.03, 0.2])
def test_the_interval_covers_the_true_path_error(true_error, n_units):
    rng = np.random.default_rng(0)
    panel = pd.DataFrame({"unit": np.arange(n_units).repeat(5), "round": [*range(5)] * n_units})
    covered = 0
    for _ in range(20):
        shares = rng.normal(0.5, 0.2, (n_units, 1)) + rng.normal(0, 0.1, (n_units, 5))
        simulated = np.full((1, len(panel)), 0.5 + true_error)
        error = economy.path_error(panel.assign(share=shares.ravel()), simulated)
        covered += error.low <= true_error <= error.high
    assert covered >= 17
    assert error.high - error.low < 1.5 / n_units**0.5


def test_rounds_count_by_their_decisions_unless_told_otherwise():
    panel = pd.DataFrame({"unit": list("abcc"), "round": [1, 1, 1, 2], "share": [0, 0, 0, 1.0]})
    assert economy.path_error(panel, np.zeros((1, 4))).value == pytest.approx(0.25**0.5)
    assert economy.path_error(panel, np.zeros((1, 4)), weighted=False).value == pytest.approx(
        0.5**0.5
    )


def test_statistics_by_hand():
    panel = li.simulate_panel(8, lengths=[3])
    shares = np.r_[np.tile([1, 1, 0.4], 4), np.zeros(12)]
    found = economy.play_statistics(economy.with_shares(panel, shares))
    assert [e.value for e in found.values()] == pytest.approx([0.4, 0.4, 0.5, 1 / 3, 0.3])


def test_exact_matchers_tip_where_arithmetic_says():
    # They open with 0.5, and each round keep (3 - free riders) / 3 of it, less a little.
    matchers = planted_population(["conditional cooperator"], noise=0)
    compositions = {
        "matchers": economy.Composition(matchers),
        "saints": economy.Composition(economy.Committed(1.0)),
    }
    points = economy.tipping_points(economy.tipping_study(compositions, [2, 4], groups=2))
    assert points.loc["matchers"].tolist() == [2, 1]
    assert points.loc["saints"].isna().all()
