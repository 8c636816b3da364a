"""Dependent dynamic time warping between many series at once.

One pair's recursion is serial, so the kernel puts different pairs in the SIMD lanes: one query
against a block of series of equal length, stored as [channel][time][lane].
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from numbers import Integral
from typing import NamedTuple

import numpy as np
from joblib import effective_n_jobs
from numba import njit
from numpy import uint64
from numpy.typing import ArrayLike

Window = int | float | None
SeriesSet = Sequence[ArrayLike] | np.ndarray

MAX_DISTANCES = 500_000_000
_LANES = 64
# Stands for infinity, which fast arithmetic may assume away.
_BLOCKED = 1e300
_LARGEST_VALUE = 1e100
_PAIRS_WORTH_A_THREAD = 50_000


class _Stack(NamedTuple):
    """Series laid end to end."""

    values: np.ndarray
    starts: np.ndarray
    lengths: np.ndarray
    by_length: np.ndarray


def dtw_matrix(
    series: SeriesSet,
    others: SeriesSet | None = None,
    *,
    window: Window = None,
    normalize: bool = False,
    n_jobs: int = -1,
) -> np.ndarray:
    """All pairwise DTW distances among `series`, or from each of `series` to each of `others`.

    This is the dynamic time warping of Sakoe and Chiba (1978), with one warping path for all
    features. With the defaults the values are tslearn's.

    Args:
        series: Arrays of rounds x features, or of rounds alone. Their lengths may differ.
        others: More series with the same features. None stands for `series` itself.
        window: The limit on warping. An integer is a Sakoe-Chiba radius in rounds, as in tslearn.
            A float from 0 to 1 is a share of the game: 0.25 matches two rounds only if they lie
            within a quarter of the game of each other, whatever the two lengths.
        normalize: Divide by the square root of the longer length, which makes a distance a
            typical gap per round.
        n_jobs: The most threads to use; -1 is one for each core.

    Returns:
        The distances, as series x others.

    >>> early, late = [1, 0, 0, 0, 0], [1, 1, 1, 1, 0]
    >>> float(dtw_matrix([early, late])[0, 1])
    0.0
    >>> round(float(dtw_matrix([early, late], window=1)[0, 1]) ** 2)
    2
    """
    radius, share = _parse_window(window)
    queries = _stack(series, "series")
    targets = queries if others is None else _stack(others, "others")
    channels = queries.values.shape[1]
    if targets.values.shape[1] != channels:
        raise ValueError(
            f"series have {channels} features but others have {targets.values.shape[1]}. "
            "Give both the same features."
        )
    shape = len(queries.lengths), len(targets.lengths)
    if shape[0] * shape[1] > MAX_DISTANCES:
        raise ValueError(
            f"{shape[0]:,} x {shape[1]:,} distances exceed the limit of {MAX_DISTANCES:,} (4 GB). "
            "Pass a sample as `others`, or use cluster_players, which does so itself."
        )
    distances = np.empty(shape)
    blocks = _blocks(targets.lengths[targets.by_length])

    def fill(part: np.ndarray) -> None:
        # A tuple's length is known to the compiler, so the loop over channels is unrolled.
        settings: tuple = others is None, radius, share, bool(normalize), (0,) * channels
        arrays: tuple = distances, *queries, *targets, np.ascontiguousarray(part)
        _fill_blocks(*arrays, *settings)

    threads = min(effective_n_jobs(n_jobs), 1 + distances.size // _PAIRS_WORTH_A_THREAD)
    if threads == 1:
        fill(blocks)
    else:
        parts = 4 * threads
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(fill, [blocks[first::parts] for first in range(parts)]))
    return distances


def _parse_window(window: Window) -> tuple[int, float]:
    """The radius in rounds and the share of the game; -1 marks the one that does not apply."""
    if window is None:
        return -1, -1.0
    if isinstance(window, Integral) and window >= 0:
        return min(int(window), 2**31), -1.0
    if isinstance(window, float | np.floating) and 0 <= window <= 1:
        return -1, float(window)
    raise ValueError(
        f"window is {window!r}. Give None, a whole number of rounds such as 2, "
        "or a share of the game from 0 to 1 such as 0.25."
    )


def _stack(series: SeriesSet, name: str) -> _Stack:
    arrays = [np.asarray(one, dtype=float) for one in series]
    if not arrays:
        raise ValueError(f"{name} is empty. Give at least one series.")
    arrays = [one[:, None] if one.ndim == 1 else one for one in arrays]
    for index, one in enumerate(arrays):
        if one.ndim != 2 or one.size == 0 or one.shape[1] != arrays[0].shape[1]:
            raise ValueError(
                f"{name}[{index}] has shape {one.shape}. Each series must be a (rounds, features) "
                "array with at least one round, and all need the same features."
            )
    lengths = np.array([len(one) for one in arrays])
    ends = np.cumsum(lengths)
    values = np.ascontiguousarray(np.concatenate(arrays))
    usable = np.abs(values) < _LARGEST_VALUE
    if not usable.all():
        index = int(np.searchsorted(ends, np.argmin(usable.all(axis=1)), side="right"))
        raise ValueError(
            f"{name}[{index}] holds a missing or infinite value, or one beyond {_LARGEST_VALUE}. "
            "Leave that round out: series need no padding to a common length."
        )
    return _Stack(values, ends - lengths, lengths, np.argsort(lengths, kind="stable"))


def _blocks(sorted_lengths: np.ndarray) -> np.ndarray:
    """The start and stop of each run of equally long series that fits in the lanes."""
    position = np.arange(len(sorted_lengths))
    rank_in_length = position - np.searchsorted(sorted_lengths, sorted_lengths)
    starts = position[rank_in_length % _LANES == 0]
    return np.column_stack([starts, np.append(starts[1:], len(position))])


@njit(cache=True, nogil=True)
def _set_band(low: np.ndarray, high: np.ndarray, n: int, m: int, radius: int, share: float) -> None:
    """Row i of the cost table may use the columns from low[i] up to, but not, high[i]."""
    for i in range(n):
        first, last = 0, m - 1
        if radius >= 0:
            first, last = i - radius - max(n - m, 0), i + radius + max(m - n, 0)
        elif share >= 0 and min(n, m) > 1:
            # Half a step of the shorter series is the least width at which a path exists.
            width = max(share, 0.5 / (min(n, m) - 1)) + 1e-12
            first = int(np.ceil((i / (n - 1) - width) * (m - 1)))
            last = int(np.floor((i / (n - 1) + width) * (m - 1)))
        low[i], high[i] = max(first, 0), min(last + 1, m)


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _fill_blocks(
    distances: np.ndarray,
    values: np.ndarray,
    starts: np.ndarray,
    lengths: np.ndarray,
    by_length: np.ndarray,
    target_values: np.ndarray,
    target_starts: np.ndarray,
    target_lengths: np.ndarray,
    targets_by_length: np.ndarray,
    blocks: np.ndarray,
    symmetric: bool,
    radius: int,
    share: float,
    normalize: bool,
    channels: tuple[int, ...],
) -> None:
    # Indices are unsigned throughout: handling of negative ones would stop vectorisation.
    lanes = uint64(_LANES)
    low = np.empty(lengths.max(), np.uint64)
    high = np.empty_like(low)
    for b in range(len(blocks)):
        members = targets_by_length[blocks[b, 0] : blocks[b, 1]]
        m = target_lengths[members[0]]
        stride = uint64(m) * lanes
        block = np.zeros(len(channels) * m * _LANES)
        for lane, member in enumerate(members):
            for c in range(len(channels)):
                for j in range(m):
                    block[(c * m + j) * _LANES + lane] = target_values[target_starts[member] + j, c]
        # Cell (i, j) of the cost table lives in slot n + j - i. It overwrites its diagonal
        # neighbour, and the other two lie one slot to either side, which the compiler can see.
        cells = np.empty((len(low) + m + 1) * _LANES)
        n = 0
        for query in by_length[: blocks[b, 1] if symmetric else len(by_length)]:
            if lengths[query] != n:
                n = lengths[query]
                _set_band(low, high, n, m, radius, share)
            filled = uint64(0)
            for lane in range(lanes):
                cells[uint64(n) * lanes + lane] = 0.0
            for i in range(n):
                time, shift = uint64(starts[query] + i), uint64(n - i) * lanes
                begin, end = low[i] * lanes, high[i] * lanes
                for column in range(filled, high[i]):
                    for lane in range(lanes):
                        cells[shift + column * lanes + lanes + lane] = _BLOCKED
                for lane in range(lanes):
                    cells[shift + begin - lanes + lane] = _BLOCKED
                filled = high[i]
                # One flat loop over columns and lanes.
                for p in range(begin, end):
                    slot = shift + p
                    diagonal, up, left = cells[slot], cells[slot + lanes], cells[slot - lanes]
                    cost = diagonal if diagonal < up else up
                    cost = cost if cost < left else left
                    for c in range(len(channels)):
                        gap = values[time, c] - block[uint64(c) * stride + p]
                        cost += gap * gap
                    cells[slot] = cost
            scale = 1.0 / max(n, m) if normalize else 1.0
            for lane in range(lanes):
                cells[lane] = np.sqrt(cells[stride + lane] * scale)
            for lane in range(len(members)):
                distances[uint64(query), uint64(members[lane])] = cells[lane]
            if symmetric:
                for lane in range(len(members)):
                    distances[uint64(members[lane]), uint64(query)] = cells[lane]
