"""The disk cache through which chapters keep and share their fits."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import joblib
from filelock import FileLock

from latent_intentions.report.cache_key import cache_key

Result = TypeVar("Result")

_LARGEST_CACHE = "2G"


def call_cached(
    folder: Path, function: Callable[..., Result], /, *args: Any, **kwargs: Any
) -> Result:
    """Call a function, or load what the same call returned before.

    The key is the data, the settings with their defaults filled in, and the code and versions that
    the function depends on. A chapter that asks for a fit which another is computing waits for it.
    """
    call = inspect.signature(function).bind(*args, **kwargs)
    call.apply_defaults()
    key = cache_key((function, dict(call.arguments)))

    (folder / "locks").mkdir(parents=True, exist_ok=True)
    remembered = joblib.Memory(folder, verbose=0).cache(_compute, ignore=["compute"])
    with FileLock(folder / "locks" / f"{key}.lock"):
        return remembered(key, lambda: function(*args, **kwargs))


def prune_cache(folder: Path) -> None:
    """Drop the fits that were used longest ago, once the cache has grown large."""
    joblib.Memory(folder, verbose=0).reduce_size(_LARGEST_CACHE)


def _compute(key: str, compute: Callable[[], Result]) -> Result:
    return compute()
