from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

from latent_intentions.core.episodes import Episodes
from latent_intentions.core.levels import equal_bins
from latent_intentions.core.mdp import solve
from latent_intentions.intentions.inverse import inverse_action_values
from latent_intentions.intentions.tabular import fit_hiql

POLICIES = np.array([[[0.8, 0.15, 0.05], [0.6, 0.3, 0.1]], [[0.1, 0.2, 0.7], [0.05, 0.15, 0.8]]])


def simulate(stay, people=3000, rounds=20, seed=0, restricted=0.0):
    """`stay[s][k]` is the chance of keeping intention k on entering state s."""
    rng = np.random.default_rng(seed)
    states = rng.integers(2, size=(people, rounds))
    hidden = rng.integers(2, size=(people, rounds))
    for t in range(1, rounds):
        keep = rng.random(people) < np.array(stay)[states[:, t], hidden[:, t - 1]]
        hidden[:, t] = np.where(keep, hidden[:, t - 1], 1 - hidden[:, t - 1])
    feasible = np.ones((people * rounds, 3), dtype=bool)
    feasible[: int(restricted * len(feasible)), 1] = False
    odds = POLICIES[hidden.ravel(), states.ravel()] * feasible
    actions = (odds / rng.exponential(size=odds.shape)).argmax(axis=1)
    return Episodes(states.ravel(), actions, np.arange(people + 1) * rounds, 2, 3, feasible)


def test_inverse_action_values_match_a_worked_case_and_give_the_policy_back():
    transitions = [[[0.9, 0.1], [0.2, 0.8]], [[0.7, 0.3], [0.1, 0.9]]]
    policy = [[0.8, 0.2], [0.3, 0.7]]
    rewards = inverse_action_values(transitions, policy, 0.9)
    expected = [[0.5950062, -0.5950062], [-0.50776977, 0.50776977]]
    np.testing.assert_allclose(rewards, expected, atol=1e-7)
    solution = solve(transitions, rewards, 0.9)
    np.testing.assert_allclose(solution.v, [5.66965919, 5.35810052], atol=1e-7)
    np.testing.assert_allclose(softmax(solution.q, axis=1), policy)


@pytest.mark.parametrize("restricted", [0.0, 0.5])
def test_planted_policies_and_switching_come_back_and_the_objective_never_falls(restricted):
    result = fit_hiql(simulate([[0.88, 0.93]] * 2, restricted=restricted), 2, n_starts=3)
    assert result.converged
    assert np.diff(result.history).min() >= 0
    np.testing.assert_allclose(np.diag(result.parameters.switching[0]), [0.88, 0.93], atol=0.025)
    np.testing.assert_allclose(result.parameters.policies, POLICIES, atol=0.025)


def test_state_dependent_switching_comes_back():
    stay = [[0.98, 0.98], [0.7, 0.9]]
    model = fit_hiql(simulate(stay), 2, switching="state", n_starts=3).parameters
    np.testing.assert_allclose(np.einsum("skk->sk", model.switching), stay, atol=0.04)


def test_fixed_types_show_no_switching():
    steps = simulate([[1, 1]] * 2)
    assert np.diag(fit_hiql(steps, 2, n_starts=2).parameters.switching[0]).min() > 0.995
    fixed = fit_hiql(steps, 2, switching="none", n_starts=2).parameters
    assert (fixed.switching[0] == np.eye(2)).all()
    assert fixed.n_parameters == 2 * 2 * 2 + 1


def test_transitions_do_not_link_one_episode_to_the_next():
    steps = Episodes.from_pairs([([0, 0], [0, 0]), ([1, 1], [0, 0])], 2, 1)
    np.testing.assert_allclose(steps.estimate_transitions(1e-12)[:, 0], np.eye(2), atol=1e-9)


def test_bad_trajectories_and_settings_are_refused():
    steps = Episodes.from_pairs([([0, 1], [0, 1])], 2, 2)
    with pytest.raises(ValueError, match="from 0 to 0"):
        replace(steps, n_states=1)
    with pytest.raises(ValueError, match="infeasible"):
        replace(steps, feasible=np.array([[True, False]] * 2))
    with pytest.raises(ValueError, match="switching must be"):
        fit_hiql(steps, 2, switching="sometimes")


@pytest.mark.parametrize(
    ("inertia", "switching", "expected"),
    [
        (False, "constant", [-1.2578, -1.153, -1.113, -1.075]),
        (False, "none", [-1.2578, -1.183, -1.143, -1.120]),
        (True, "constant", [-1.0483, -1.009, -1.007, -1.005]),
        (True, "none", [-1.0483, -1.016, -1.008, -1.013]),
    ],
)
def test_held_out_scores_on_the_authors_sample(studies_folder, inertia, switching, expected):
    rows = pd.read_csv(studies_folder / "studies/hausladen_sample/1_pgg_10rounds.csv")
    rows = rows.sort_values(["uid", "period"])
    own = equal_bins(5).level_of(rows["contr_nrmd"]).reshape(-1, 10)
    others = equal_bins(5).level_of(rows["contr_oth_nrmd"] * 4 / 3).reshape(-1, 10)
    states = (5 * others + own if inertia else others)[:, :-1]
    fold = (rows["uid"].unique() + 2) // 4 % 5

    def steps(people):
        episodes = zip(states[people], own[people, 1:], strict=True)
        return Episodes.from_pairs(episodes, 25 if inertia else 5, 5)

    for k, score, allowed in zip([1, 2, 3, 4], expected, [1e-4, 5e-3, 5e-3, 1e-2], strict=True):
        fits = [fit_hiql(steps(fold != f), k, switching=switching) for f in range(5)]
        scores = [fit.parameters.score(steps(fold == f)) for f, fit in enumerate(fits)]
        assert np.average(scores, weights=np.bincount(fold)) == pytest.approx(score, abs=allowed)
