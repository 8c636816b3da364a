"""Predict how groups will play from their members' strategy tables alone."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import DTypeLike, NDArray
from scipy.optimize import minimize
from scipy.special import softmax

from latent_intentions.baselines.strategy_tables import CONDITIONAL, FREE_RIDER, OTHER
from latent_intentions.core.arrays import Floats, Indices
from latent_intentions.core.levels import Grid
from latent_intentions.core.messages import smooth_chain
from latent_intentions.economy.casts import Cast, shares_played
from latent_intentions.economy.engine import Game, Population
from latent_intentions.intentions.agents import IntentionAgents
from latent_intentions.intentions.features import feature_table
from latent_intentions.intentions.history import Decisions, View
from latent_intentions.intentions.model import IntentionModel, chain_of
from latent_intentions.stats.clustered import clustered_mean, clustered_root_mean_square
from latent_intentions.stats.estimate import Estimate

KINDS = (FREE_RIDER, CONDITIONAL, OTHER)
LEANINGS = ("giving", "opening gift", "distance from the others")
WITH_TYPES, NO_TYPES = "With types", "No types"
MIXED = "mixed"

_PRIOR_SD = 2.0


@dataclass(frozen=True, eq=False)
class Leaning:
    """People from `model` who, whatever their intention, put extra `weights` on the `LEANINGS`."""

    model: IntentionModel
    weights: Floats

    @property
    def grid(self) -> Grid:
        return self.model.grid

    @property
    def start(self) -> Floats:
        return self.model.start

    @property
    def n_parameters(self) -> int:
        return self.model.n_parameters + len(self.weights)

    def action_values(self, view: View, dtype: DTypeLike = np.float64) -> NDArray:
        extra = np.tensordot(self.weights, feature_table(LEANINGS, view), 1)
        return self.model.action_values(view, dtype) + extra.astype(dtype)

    def switching_at(self, view: View) -> tuple[Floats, Indices]:
        return self.model.switching_at(view)

    def rewards(self) -> pd.DataFrame:
        """The rewards before the leaning is added."""
        return self.model.rewards()

    def reordered(self, order: Indices) -> "Leaning":
        return replace(self, model=self.model.reordered(order))

    def agents(self, n_people: int, rng: np.random.Generator) -> IntentionAgents:
        """Draw people for the engine."""
        return IntentionAgents(self, n_people, rng)


def fit_leanings(model: IntentionModel, panel: pd.DataFrame, traits: pd.DataFrame) -> pd.DataFrame:
    """What each trait adds to the weights on the `LEANINGS`, with `model` otherwise held fixed.

    `traits` has a row for each of the panel's, and a column of zeros and ones for each trait.
    """
    decisions = Decisions.of(panel, model.grid)
    has, steps = traits.to_numpy(dtype=float)[decisions.history.order], np.arange(len(decisions))
    features = feature_table(LEANINGS, decisions.view)
    values = np.where(decisions.feasible.T, model.action_values(decisions.view), -np.inf)

    def loss(flat: Floats) -> tuple[float, Floats]:
        weights = has @ flat.reshape(has.shape[1], -1)
        policies = softmax(values + np.einsum("nf,fan->an", weights, features), axis=1)
        smoothed = smooth_chain(chain_of(model, decisions, policies))
        expected = np.einsum("nk,kan->an", smoothed.posterior, policies)
        excess = features[:, decisions.actions, steps] - (features * expected).sum(axis=1)
        prior = flat / _PRIOR_SD**2
        penalty = float(flat @ prior) / 2
        return penalty - smoothed.log_likelihood, prior - (excess @ has).T.ravel()

    found = minimize(loss, np.zeros(has.shape[1] * len(LEANINGS)), jac=True, method="L-BFGS-B")
    return pd.DataFrame(found.x.reshape(has.shape[1], -1), traits.columns, list(LEANINGS))


def kinds_of(types: pd.Series) -> pd.Series:
    """Table types, with the rare ones counted as "other"."""
    return types.where(types.isin(KINDS), OTHER)


def typed_populations(
    model: IntentionModel, training: pd.DataFrame, kinds: pd.Series, study: str
) -> dict[str, dict[str, Population]]:
    """A population for each of the `KINDS` in one study, `WITH_TYPES` and with `NO_TYPES`.

    Both learn from the people in `training` who have a kind, and both let each study lean its own
    way. They differ only in whether the kind adds a leaning too.
    """
    training = training[training["participant"].isin(kinds.index)]
    if study not in set(training["study"]):
        raise ValueError(f"Nobody from the study {study!r} has both training play and a type.")
    studies = pd.get_dummies(training["study"])
    kind = pd.get_dummies(pd.Categorical(training["participant"].map(kinds), KINDS))
    typed = fit_leanings(model, training, studies.join(kind.set_axis(studies.index)))
    alike = Leaning(model, fit_leanings(model, training, studies).loc[study].to_numpy())
    return {
        WITH_TYPES: {k: Leaning(model, typed.loc[[study, k]].sum().to_numpy()) for k in KINDS},
        NO_TYPES: dict.fromkeys(KINDS, alike),
    }


def predict_paths(
    populations: Mapping[str, Mapping[str, Population]],
    panel: pd.DataFrame,
    kinds: pd.Series,
    *,
    copies: int = 200,
    seed: int = 0,
) -> pd.DataFrame:
    """Each group's mean share by round: the `real` one, and a column for each model's prediction.

    The panel's groups are partners who all play one game. Predictions read only who is in a group,
    and `members` names the kind that most of them have.
    """
    people = panel.drop_duplicates("participant").sort_values(["group", "participant"])
    rules = people[["n_rounds", "group_size", "endowment", "choice_step"]].drop_duplicates()
    n_rounds, size, endowment, step = rules.iloc[0]
    if len(rules) > 1 or (people.groupby("group").size() != size).any():
        raise ValueError("The groups must be complete, and share one size, length and endowment.")
    game = Game(int(n_rounds), int(size), endowment, step)
    kind = people["participant"].map(kinds)
    paths = panel.groupby(["group", "round"]).agg(
        treatment=("treatment", "first"), real=("share", "mean")
    )
    for name, by_kind in populations.items():
        cast = Cast([by_kind[k] for k in KINDS], kind.map(KINDS.index).to_numpy())
        shares = shares_played(cast, copies * len(people), game, seed)
        means = shares.reshape(game.n_rounds, copies, -1, game.group_size).mean(axis=(1, 3))
        index = pd.MultiIndex.from_product([people["group"].unique(), range(1, game.n_rounds + 1)])
        paths[name] = pd.Series(means.T.ravel(), index).reindex(paths.index)
    most = kind.groupby(people["group"]).agg(_majority).rename("members")
    return paths.reset_index().join(most, on="group")


def group_error(paths: pd.DataFrame, model: str) -> Estimate:
    """The root mean squared error of a model's predictions for single groups."""
    return clustered_root_mean_square(paths[model] - paths["real"], paths["group"])


def gain_from_types(paths: pd.DataFrame) -> Estimate:
    """How much lower the mean squared error is `WITH_TYPES` than with `NO_TYPES`."""
    typed, untyped = ((paths[model] - paths["real"]) ** 2 for model in (WITH_TYPES, NO_TYPES))
    return clustered_mean(untyped - typed, paths["group"])


def _majority(kinds: pd.Series) -> str:
    counts = kinds.value_counts()
    return counts.index[0] if 2 * counts.iloc[0] > len(kinds) else MIXED
