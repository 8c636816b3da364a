"""Open a saved fit."""

from pathlib import Path
from typing import Any

from latent_intentions.baselines.bayesian.fit import BayesianFit
from latent_intentions.baselines.bayesian.model import LogitTypes
from latent_intentions.baselines.bayesian.modes import ModeSearch
from latent_intentions.baselines.bayesian.sampling import PosteriorDraws
from latent_intentions.baselines.classo import ClassoFit
from latent_intentions.baselines.classo.model import SlopeGroups
from latent_intentions.baselines.mixture import MixtureFit
from latent_intentions.baselines.mixture_model import Mixture
from latent_intentions.clustering.choice import ChoiceOfK
from latent_intentions.clustering.partition import Partition
from latent_intentions.clustering.spectral import Spectrum
from latent_intentions.clustering.trajectories import Metric, Trajectories
from latent_intentions.clustering.typology import Typology
from latent_intentions.core.archive import read_archive
from latent_intentions.core.em import EMResult
from latent_intentions.core.fit import Fit
from latent_intentions.core.levels import Grid
from latent_intentions.intentions.features import Features
from latent_intentions.intentions.fit import IntentionFit, with_features
from latent_intentions.intentions.linear import LinearModel
from latent_intentions.intentions.motives.fit import MotiveFit
from latent_intentions.intentions.motives.model import MotiveModel, Parameters
from latent_intentions.intentions.published import TabularModel
from latent_intentions.intentions.settings import Settings
from latent_intentions.intentions.tabular import TabularHIQL
from latent_intentions.stats.estimate import Estimate

# All that a file can make us build.
_CLASSES: tuple[type, ...] = (
    *(EMResult, Estimate, Grid),
    *(Typology, ChoiceOfK, Metric, Partition, Spectrum, Trajectories),
    *(IntentionFit, Settings, LinearModel, TabularHIQL, TabularModel),
    *(MotiveFit, MotiveModel, Parameters),
    *(MixtureFit, Mixture),
    *(BayesianFit, LogitTypes, ModeSearch, PosteriorDraws),
    *(ClassoFit, SlopeGroups),
)


def load_fit(path: str | Path, *, features: Features | None = None) -> Any:
    """Open a fit that its `.save` wrote, in this release or an earlier one.

    Args:
        path: The file. Opening it runs no code from it.
        features: For intentions fitted with features of your own, the same `features` again. The
            fit opens without them, but needs them to predict and for its intervals.

    Returns:
        A fit of the kind that was saved, which predicts and assigns exactly as that one did.
    """
    fit = read_archive(Path(path).expanduser(), {kind.__name__: kind for kind in _CLASSES})
    if not isinstance(fit, Fit):
        raise ValueError(f"{path} is not a saved fit. Give the path that the fit was saved to.")
    if features is None:
        return fit
    if not isinstance(fit, IntentionFit):
        raise ValueError(f"{path} holds a {type(fit).__name__}. Load it without `features`.")
    return with_features(fit, features)
