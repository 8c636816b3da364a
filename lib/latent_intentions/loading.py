"""Open a saved fit."""

from pathlib import Path
from typing import Any

from latent_intentions.core.archive import read_archive
from latent_intentions.core.em import EMResult
from latent_intentions.core.levels import Grid
from latent_intentions.stats.estimate import Estimate

# All that a file can make us build.
_SHARED: tuple[type, ...] = (EMResult, Estimate, Grid)

_TYPOLOGY: tuple[type, ...] = ()

_INTENTIONS: tuple[type, ...] = ()

_BASELINES: tuple[type, ...] = ()


def load_fit(path: str | Path) -> Any:
    """Open a fit that its `.save` wrote, in this release or an earlier one."""
    classes = (*_SHARED, *_TYPOLOGY, *_INTENTIONS, *_BASELINES)
    return read_archive(Path(path).expanduser(), {kind.__name__: kind for kind in classes})
