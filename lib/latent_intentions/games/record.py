"""What an onlooker saw of a game."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from latent_intentions.core.arrays import Floats
from latent_intentions.games.play import Play


@dataclass(frozen=True, eq=False)
class Record:
    """`controls` has a row a step, and `states` one more for the start. NaN is "not seen".

    The players planned anew every `replan` steps, which make a window. The two noises are
    standard deviations, of which only the ratio matters. If `state_noise` is 0 and the whole state
    is seen at the start of each window, those states are taken as given. Otherwise the first
    state is estimated too, and the whole path is predicted from it.

    >>> Record(np.zeros((7, 1)), np.zeros((6, 2)), replan=3).n_windows
    2
    """

    states: Floats
    controls: Floats
    replan: int
    state_noise: float = 0.0
    control_noise: float = 0.0

    def __post_init__(self) -> None:
        for name in ("states", "controls"):
            values = np.array(getattr(self, name), dtype=float)
            if values.ndim != 2 or np.isinf(values).any():
                raise ValueError(f"`{name}` must be a table of numbers or NaN, with a row a step.")
            values.flags.writeable = False
            object.__setattr__(self, name, values)
        steps = len(self.controls)
        if len(self.states) != steps + 1:
            raise ValueError(f"{steps} rows of controls need {steps + 1} of states, start first.")
        if self.replan < 1 or steps == 0 or steps % self.replan:
            raise ValueError(
                f"{steps} steps do not fill windows of {self.replan}. Pad them with rows of NaN."
            )
        if not (self.state_noise >= 0 and self.control_noise >= 0):
            raise ValueError("`state_noise` and `control_noise` must be 0 or more.")

    @property
    def n_windows(self) -> int:
        return len(self.controls) // self.replan

    @property
    def window_starts(self) -> Floats:
        return self.states[: -1 : self.replan]

    @property
    def starts_known(self) -> bool:
        return self.state_noise == 0 and not np.isnan(self.window_starts).any()

    def between(self, first: int, stop: int) -> "Record":
        """The record of windows `first` up to, but not including, `stop`."""
        begin, end = first * self.replan, stop * self.replan
        return replace(self, states=self.states[begin : end + 1], controls=self.controls[begin:end])


def observe(
    play: Play,
    *,
    control_noise: float = 0.0,
    state_noise: float = 0.0,
    controls: Sequence[int] | None = None,
    states: Sequence[int] | None = None,
    seed: int = 0,
) -> Record:
    """Simulate an onlooker who sees the listed columns at each step, with normal noise.

    Args:
        play: One play, from `play_game`.
        control_noise: The standard deviation of the noise on controls.
        state_noise: The same for states.
        controls: The columns of the controls that are seen; by default, all.
        states: The same for states. By default all are seen, but only at each window's start.
        seed: Fixes the noise.

    Returns:
        The record, with NaN for what was not seen.
    """
    rng = np.random.default_rng(seed)
    used = rng.normal(play.controls, control_noise)
    path = rng.normal(play.path, state_noise)
    seen_used, seen_path = np.full_like(used, np.nan), np.full_like(path, np.nan)
    columns = slice(None) if controls is None else list(controls)
    seen_used[:, columns] = used[:, columns]
    if states is None:
        seen_path[: -1 : play.replan] = path[: -1 : play.replan]
    else:
        seen_path[:, list(states)] = path[:, list(states)]
    return Record(seen_path, seen_used, play.replan, state_noise, control_noise)
