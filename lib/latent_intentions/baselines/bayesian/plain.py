"""The same model written plainly in PyMC, a row a decision, as a check on the fast form."""

from typing import Any

import numpy as np
import pandas as pd

from latent_intentions.baselines.bayesian.density import Choices, free_types, unpack
from latent_intentions.baselines.bayesian.fit import BayesianFit
from latent_intentions.baselines.bayesian.model import PRIOR_SD, TERMS
from latent_intentions.baselines.bayesian.sampling import Draws, aligned_draws, quiet
from latent_intentions.core.extras import require
from latent_intentions.panel.history import history_of


def plain_model(choices: Choices, n_types: int, *, labels: bool) -> Any:
    """A PyMC model in which each person's type is a variable, or else is summed out."""
    pm = require("pymc")
    pt = require("pytensor").tensor
    free, rows = free_types(n_types), np.arange(len(choices.level))
    offered = np.where(choices.feasible[choices.cell], 0.0, -1e10)[:, :, None]
    with pm.Model() as model:
        weights = pm.Normal("weights", 0, PRIOR_SD, shape=(free, len(TERMS)))
        shares = pm.Dirichlet("shares", np.ones(n_types))
        theta = pt.concatenate([weights, np.zeros((n_types - free, len(TERMS)))])
        values = pt.tensordot(choices.design[choices.cell], theta.T, 1) + offered
        chosen = pt.special.log_softmax(values, axis=1)[rows, choices.level]
        if labels:
            label = pm.Categorical("label", shares, shape=choices.n_people)
            pm.Potential("choices", chosen[rows, label[choices.person]].sum())
        else:
            by_person = pt.zeros((choices.n_people, n_types))[choices.person].inc(chosen)
            pm.Potential("choices", pt.logsumexp(by_person + pt.log(shares), axis=1).sum())
    return model


def sample_plainly(
    panel: pd.DataFrame, fit: BayesianFit, *, labels: bool, draws: int, chains: int = 2
) -> tuple[Draws, Any]:
    """Run PyMC's default samplers from the fit's mode: NUTS, and Gibbs for any `labels`.

    Returns the aligned draws, and PyMC's own trace.
    """
    choices = Choices.of(history_of(panel), fit.model.grid)
    theta, shares = pivot = unpack(fit.modes.point, fit.n_types)
    free = free_types(fit.n_types)
    start = {"weights": theta[:free], "shares": shares}
    with quiet(), plain_model(choices, fit.n_types, labels=labels):
        trace = require("pymc").sample(
            draws,
            tune=min(draws, 400),
            chains=chains,
            cores=1,
            initvals=start | ({"label": fit.labels.to_numpy()} if labels else {}),
            # Redrawn labels move the weights' posterior under NUTS, which then needs small steps.
            nuts={"target_accept": 0.95 if labels else 0.8},
            random_seed=fit.seed,
            progressbar=False,
            compute_convergence_checks=False,
        )
    theta, shares = (np.concatenate(trace.posterior[name].to_numpy()) for name in start)
    theta = np.pad(theta, [(0, 0), (0, fit.n_types - free), (0, 0)])
    divergences, rng = int(trace.sample_stats["diverging"].sum()), np.random.default_rng(fit.seed)
    return aligned_draws(choices, theta, shares, pivot, divergences, rng, chains), trace


def gibbs_comparison(panel: pd.DataFrame, fit: BayesianFit, draws: int) -> tuple[Draws, np.ndarray]:
    """With two types: the Gibbs sampler's draws, and how often it put each person in the second."""
    sampled, trace = sample_plainly(panel, fit, labels=True, draws=draws)
    return sampled, trace.posterior["label"].mean(["chain", "draw"]).to_numpy()
