import pickle
from dataclasses import replace

import numpy as np
import pytest
import sympy
from scipy.optimize import minimize

from latent_intentions.games.equilibrium import roll_out, solve_game
from latent_intentions.games.game import Parameter, define_game
from latent_intentions.publish.definitions import load_definitions

chapter = load_definitions("level_two")
STEPS = 4
CHASE_START, CHASE_WEIGHTS = np.array([0.3, -0.6]), np.array([2.0, 0.4])


def chase(maths, shared):
    """A nonlinear game with no potential: one player closes a gap that the other widens."""

    def dynamics(x, u):
        return [x[0] + 0.5 * u[0] + 0.2 * maths.sin(x[1]), x[1] + 0.5 * maths.tanh(u[1]) + u[0] / 9]

    def costs(x, u, w):
        gap = (x[0] - x[1]) ** 2
        return [w[0] * gap + u[0] ** 2, -w[1] * maths.log(1 + gap) + maths.exp(u[1]) + u[1] ** 2]

    def constraints(x, u, w):
        return [u[0] + 0.9, u[1] + 0.55, *([x[0] + x[1] + 1.2 + w[1]] if shared else [])]

    def final_costs(x, w):
        return [maths.sqrt(1 + x[0] ** 2), maths.cos(x[1]) / 4]

    return dynamics, costs, constraints, final_costs


def define_chase(shared):
    *functions, final_costs = chase(sympy, shared)
    weights = [Parameter("pursuit", 0, 0, 5), Parameter("flight", 1, 0, 5)]
    sizes = {"n_states": 2, "controls": [1, 1], "horizon": STEPS}
    return define_game(*functions, parameters=weights, final_costs=final_costs, **sizes)


@pytest.fixture(scope="module")
def crowded_chase():
    return define_chase(shared=True)


def chase_totals(controls, shared):
    dynamics, costs, constraints, final_costs = chase(np, shared)
    x, paid, margins = CHASE_START, np.zeros(2), []
    for u in controls:
        x = dynamics(x, u)
        paid += costs(x, u, CHASE_WEIGHTS)
        margins += constraints(x, u, CHASE_WEIGHTS)
    return paid + final_costs(x, CHASE_WEIGHTS), np.array(margins)


def lane_totals(controls, start, targets):
    push, cars = controls.reshape(-1, 2, 2), start.reshape(2, 4)
    speed = cars[:, 2:] + 0.1 * push.cumsum(axis=0)
    place = cars[:, :2] + (0.1 * speed - 0.005 * push).cumsum(axis=0)
    paid = (place[..., 0] - targets) ** 2 + (0.5 * (speed - [0, 2]) ** 2 + 0.1 * push**2).sum(-1)
    apart = np.linalg.norm(place[:, 0] - place[:, 1], axis=1) - 2
    margins = apart, place[..., 0], 4 - place[..., 0], speed[..., 1], push + 5, 3 - push
    return paid.sum(axis=0), np.concatenate([margin.ravel() for margin in margins])


def slsqp(totals, controls, columns, players, offset=0.0):
    """Minimise the players' summed cost over the columns, holding the other controls still."""

    def outcome(own):
        plan = controls.copy()
        plan[:, columns] = own.reshape(len(plan), -1)
        return plan, *totals(plan)

    found = minimize(
        lambda own: outcome(own)[1][players].sum(),
        controls[:, columns].ravel() + offset,
        method="SLSQP",
        constraints={"type": "ineq", "fun": lambda own: outcome(own)[2] + 1e-11},
        options={"ftol": 1e-12, "maxiter": 200},
    )
    return outcome(found.x)[0]


@pytest.mark.parametrize("seed", range(2))
def test_a_random_three_player_lq_game_has_its_analytic_solution(seed):
    rng = np.random.default_rng(seed)
    roots = rng.normal(size=(3, 2, 2))
    exact = chapter.LinearQuadratic(
        rng.normal(size=(2, 2)) / 2, rng.normal(size=(2, 4)), roots @ roots.mT, [1, 2, 1], 6
    )
    start, weights = rng.normal(size=2), rng.uniform(0.2, 3, 3)
    found = solve_game(exact.game, start, weights)
    np.testing.assert_allclose(found.controls, exact.equilibrium(start, weights), atol=1e-9)


def test_one_step_by_hand():
    # Each plays -weight / (1 + the sum of the weights).
    exact = chapter.shared_state(horizon=1)
    found = solve_game(exact.game, [1], [1, 3], gradients=True)
    np.testing.assert_allclose(found.controls, [[-0.2, -0.6]])
    np.testing.assert_allclose(exact.equilibrium([1], [1, 3]), [[-0.2, -0.6]])
    np.testing.assert_allclose(found.by_parameters[0, 0], [-0.16, 0.04])


def test_the_lane_change_agrees_with_slsqp_on_the_summed_cost():
    found = solve_game(chapter.lane_change_game(), chapter.START, [1, 1])
    assert found.residual <= 1e-8
    np.testing.assert_allclose(found.controls[0], [-1.4447, 3, -3.9505, 0.8890], atol=1e-4)
    other = slsqp(
        lambda u: lane_totals(u, chapter.START, 1), np.zeros((15, 4)), [0, 1, 2, 3], [0, 1]
    )
    np.testing.assert_allclose(found.controls, other, atol=1e-4)
    margins = lane_totals(found.controls, chapter.START, 1)[1]
    assert margins.min() > -1e-8 and found.multipliers.min() >= 0


@pytest.mark.parametrize("car", [0, 1])
def test_the_plans_behind_the_deadlock_are_best_responses(car):
    start, targets = chapter.drive(chapter.both_want_lane_one(3, 3)).states[-1], np.array([3, 1])
    plan = solve_game(chapter.lane_change_game(), start, targets).controls
    reply = slsqp(
        lambda u: lane_totals(u, start, targets), plan, [2 * car, 2 * car + 1], [car], 0.1
    )
    np.testing.assert_allclose(reply, plan, atol=1e-3)


def test_a_game_with_no_potential_agrees_with_iterated_best_responses():
    plan = np.zeros((STEPS, 2))
    for player in [0, 1] * 10:
        plan = slsqp(lambda u: chase_totals(u, False), plan, [player], [player])
    found = solve_game(define_chase(shared=False), CHASE_START, CHASE_WEIGHTS)
    assert found.multipliers.max() > 0.01
    np.testing.assert_allclose(found.controls, plan, atol=1e-5)

    def cross_slope(player, step=1e-4):
        corners = [(a, b) for a in (-1, 1) for b in (-1, 1)]
        moved = [plan + np.outer(np.eye(STEPS)[0], corner) * step for corner in corners]
        return np.dot([1, -1, -1, 1], [chase_totals(u, False)[0][player] for u in moved]) / step**2

    assert cross_slope(0) * cross_slope(1) < 0


@pytest.mark.parametrize("player", [0, 1])
def test_nobody_gains_by_deviating_under_a_shared_constraint(crowded_chase, player):
    found = solve_game(crowded_chase, CHASE_START, CHASE_WEIGHTS)
    assert found.multipliers[:, 2].max() > 0.01
    reply = slsqp(lambda u: chase_totals(u, True), found.controls, [player], [player], 0.3)
    np.testing.assert_allclose(reply, found.controls, atol=1e-5)


def test_gradients_match_finite_differences(crowded_chase):
    torch = pytest.importorskip("torch")
    from latent_intentions.games.differentiable import torch_equilibrium

    cases = (
        (crowded_chase, CHASE_START, CHASE_WEIGHTS),
        (chapter.lane_change_game(), chapter.START, [1.0, 1.2]),
    )
    for game, start, parameters in cases:
        inputs = [torch.tensor(np.array(x), requires_grad=True) for x in (start, [parameters] * 2)]

        def first_steps(start, parameters, game=game):
            controls, states, _ = torch_equilibrium(game, start, parameters)
            return controls[1, ::3], states[0, -1]

        assert torch.autograd.gradcheck(first_steps, inputs, eps=2e-5, atol=1e-5, rtol=0)


def test_a_failed_solve_is_reported_and_never_differentiated():
    torch = pytest.importorskip("torch")
    from latent_intentions.games.differentiable import torch_equilibrium

    starts = np.array([chapter.START, [1, 1, 0, 1, 1.5, 1, 0, 1]])
    found = solve_game(chapter.lane_change_game(), starts, [1, 1], gradients=True)
    assert found.status.tolist() == ["solved", "did not converge"]
    assert np.isnan(found.controls[1]).all() and np.isnan(found.by_parameters[1]).all()

    targets = torch.ones(2, dtype=torch.float64, requires_grad=True)
    controls, _, solved = torch_equilibrium(chapter.lane_change_game(), starts, targets)
    with pytest.raises(ValueError, match="failed solve"):
        controls.sum().backward(retain_graph=True)
    controls[solved].sum().backward()
    np.testing.assert_allclose(targets.grad, found.by_parameters[0].sum(axis=(0, 1)))


def one_move(cost, constraints=None):
    sizes = {"n_states": 0, "controls": [1], "parameters": [], "horizon": 1}
    return define_game(lambda x, u: x, lambda x, u, _: [cost(u[0])], constraints, **sizes)


def test_a_stationary_point_that_is_no_minimum_is_not_an_equilibrium():
    hump = solve_game(one_move(lambda u: (u**2 - 1) ** 2), [], [])
    assert abs(hump.controls.item()) == pytest.approx(1)
    assert not solve_game(one_move(lambda u: -(u**2)), [], []).solved
    assert not solve_game(one_move(lambda u: sympy.log(u - 5)), [], []).solved


def test_every_function_is_evaluated_rightly():
    game = one_move(lambda u: (sympy.tan(u) - 1) ** 2 + (sympy.atan(u) - np.arctan(np.pi / 4)) ** 2)
    assert solve_game(game, [], [], guess=0.6).controls.item() == pytest.approx(np.pi / 4)


def test_a_batch_over_starts_windows_and_agents_equals_single_solves():
    game = pickle.loads(pickle.dumps(chapter.lane_change_game()))
    states = chapter.drive(chapter.both_want_lane_one(3, 3), 2).path[::3]
    beliefs = np.random.default_rng(0).uniform(0.5, 3.5, (2, 1, 2, 2))
    batch = solve_game(game, states[:, None], beliefs)
    assert batch.controls.shape == (2, 3, 2, 15, 4) and batch.solved.all()
    single = solve_game(game, states[2], beliefs[1, 0, 1])
    np.testing.assert_array_equal(batch.controls[1, 2, 1], single.controls)
    np.testing.assert_array_equal(batch.states[1, 2, 1], roll_out(game, states[2], single.controls))


def test_bad_input_names_its_cause():
    game = chapter.shared_state().game
    for problem, attempt in [
        ("must end in", lambda: solve_game(game, [1], [1, 2, 3])),
        ("NaN", lambda: solve_game(game, [np.nan], [1, 2])),
        ("horizon", lambda: replace(game, horizon=0)),
        ("selection", lambda: replace(game, selection="best")),
        ("SymPy's functions", lambda: one_move(np.sin)),
        ("avoid `if`", lambda: one_move(lambda u: u if u > 0 else 0)),
        ("differentiate twice", lambda: one_move(abs)),
        ("a - b", lambda: one_move(lambda u: u**2, lambda x, u, _: [u[0] >= 1])),
    ]:
        with pytest.raises(ValueError, match=problem):
            attempt()


@pytest.mark.parametrize("horizon", [30, 60])
def test_long_horizons_escape_the_saddles_that_newton_steps_find(horizon):
    rng = np.random.default_rng(0)
    starts, targets = rng.normal(chapter.START, 0.05, (6, 8)), rng.uniform(0.5, 3.5, (6, 2))
    found = solve_game(replace(chapter.lane_change_game(), horizon=horizon), starts, targets)
    assert found.solved.all()
    for plan, start, target in zip(found.controls, starts, targets, strict=True):
        assert lane_totals(plan, start, target)[1].min() > -1e-8
