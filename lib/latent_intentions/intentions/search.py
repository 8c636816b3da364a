"""Fit linear rewards: many short runs from random starts, and long ones from the best."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from latent_intentions.core.arrays import Floats
from latent_intentions.core.em import EMResult, run_em
from latent_intentions.core.levels import Grid
from latent_intentions.core.optimise import maximise
from latent_intentions.core.parallel import map_tasks
from latent_intentions.intentions.features import FEATURES, Feature
from latent_intentions.intentions.history import Decisions
from latent_intentions.intentions.likelihood import Likelihood, prior_of
from latent_intentions.intentions.linear import CUES, LinearModel
from latent_intentions.intentions.planning import estimate_reactions
from latent_intentions.intentions.tabular import Switching

_SHORT_RUN = (5, 10, 15)
_STEPS_AN_ITERATION = 25
_MAX_ITERATIONS = 30
_TOLERANCE = 1e-5
_START_SD = 0.7
_APART = 6.0
# The decisions among which a large panel's starts compete: more than the paper's whole corpus.
_PILOT = 50_000


def fit_linear(
    decisions: Decisions,
    n_intentions: int,
    features: tuple[str, ...],
    formulas: Mapping[str, Feature],
    *,
    switching: Switching,
    discount: float,
    grid: Grid,
    n_starts: int,
    seed: int,
) -> EMResult[LinearModel]:
    """Maximise the penalised likelihood. The best fifth of the starts is run to the end.

    In a large panel the starts compete on a random part, and the winner goes on with all of it.
    """
    k = n_intentions
    blank = LinearModel(
        np.zeros((k, len(features))),
        np.zeros(k),
        np.zeros((k, k)),
        np.zeros((len(CUES), k)),
        estimate_reactions(decisions, grid),
        features,
        switching,
        discount,
        grid,
        tuple({**FEATURES, **formulas}[name].shared for name in features),
        formulas,
    )
    blank, rng = blank.unpack(prior_of(blank)[0]), np.random.default_rng(seed)
    starts = [
        blank.unpack(replace(blank, weights=rng.normal(0, _START_SD, blank.weights.shape)).pack())
        for _ in range(n_starts if k > 1 else 1)
    ]
    if k > 1 and "giving" in features:
        # Random starts tend to hand differences in giving to habit, so one start holds them apart.
        apart = np.outer(np.linspace(-_APART, _APART, k), np.array(features) == "giving")
        starts[0] = replace(starts[0], weights=apart)
    pilot = _pilot(decisions, rng)
    likelihood = Likelihood(pilot, blank, np.float32)
    ranked = map_tasks(partial(_short_run, likelihood), starts, label="starts")
    ranked.sort(key=lambda model: -likelihood.evaluate(model).objective)
    best = _converge(likelihood, ranked[: math.ceil(len(starts) / 5)])
    if pilot is decisions:
        return best
    return _converge(Likelihood(decisions, blank, np.float32), [best.parameters])


def _pilot(decisions: Decisions, rng: np.random.Generator) -> Decisions:
    """A random part of a large panel, in whole participants. A small panel is its own pilot."""
    if len(decisions) < 2 * _PILOT:
        return decisions
    n_people = len(decisions.bounds) - 1
    chosen = rng.choice(n_people, math.ceil(n_people * _PILOT / len(decisions)), replace=False)
    history = decisions.history
    return Decisions.of(history.panel[np.isin(history.person, chosen)], decisions.view.grid)


def _converge(likelihood: Likelihood, models: list[LinearModel]) -> EMResult[LinearModel]:
    return run_em(
        partial(_improve, likelihood, _STEPS_AN_ITERATION),
        models,
        tolerance=_TOLERANCE * len(likelihood.context),
        max_iterations=_MAX_ITERATIONS,
    )


def _short_run(likelihood: Likelihood, model: LinearModel) -> LinearModel:
    for steps in _SHORT_RUN:
        model = _improve(likelihood, steps, model)[1]
    return model


def _improve(likelihood: Likelihood, steps: int, model: LinearModel) -> tuple[float, LinearModel]:
    """EM, accelerated: quasi-Newton steps in coordinates that make the first one nearly EM's."""
    here, origin = likelihood.evaluate(model), model.pack()
    scale = solve_triangular(cholesky(likelihood.curvature(model, here)), np.eye(len(origin)))

    def objective(point: Floats) -> tuple[float, Floats]:
        there = here if np.array_equal(point, origin) else likelihood.evaluate(model.unpack(point))
        return there.objective, there.gradient

    best = maximise(objective, origin, scale, maxiter=steps, maxcor=steps, ftol=1e-7)
    return here.objective, model.unpack(best.point)
