"""A dynamic game, defined by its dynamics, costs and constraints."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import sympy
from numpy.typing import NDArray

from latent_intentions.games.program import Program, build_program

MAX_HORIZON = 10_000


class Parameter(NamedTuple):
    """A number in `owner`'s objective (players count from 0), and the range that it may take."""

    name: str
    owner: int
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class DynamicGame:
    """What `define_game` returns. Change `horizon` or `selection` with `dataclasses.replace`.

    `selection` says which of several equilibria is played. "newton" takes the one that Newton's
    method reaches, and only if that fails does as "downhill" does: it turns away from points that
    a small joint change of plans would upset, such as two cars that block each other.
    """

    parameters: tuple[Parameter, ...]
    horizon: int
    program: Program = field(repr=False)
    selection: str = "newton"

    def __post_init__(self) -> None:
        if self.selection not in ("newton", "downhill"):
            raise ValueError(f"`selection` is {self.selection!r}; use 'newton' or 'downhill'.")
        if not (isinstance(self.horizon, int | np.integer) and 1 <= self.horizon <= MAX_HORIZON):
            raise ValueError(
                f"The horizon is {self.horizon!r}; give a whole number from 1 to {MAX_HORIZON:,}."
            )

    @property
    def n_players(self) -> int:
        return self.program.n_players

    @property
    def n_states(self) -> int:
        return self.program.n_states

    @property
    def n_controls(self) -> int:
        return len(self.program.owners)

    @property
    def owners(self) -> NDArray[np.int64]:
        """The player who sets each control."""
        return self.program.owners


def define_game(
    dynamics: Callable[..., Any],
    costs: Callable[..., Any],
    constraints: Callable[..., Any] | None = None,
    *,
    n_states: int,
    controls: Sequence[int],
    parameters: Sequence[Parameter],
    horizon: int,
    final_costs: Callable[..., Any] | None = None,
) -> DynamicGame:
    """Define a game in which player i sets the next `controls[i]` entries of the vector u.

    The functions are called once, on arrays of SymPy symbols, so they may use arithmetic and
    SymPy's smooth functions but no `if`. Costs and constraints see the state that u leads to.

    Args:
        dynamics: `dynamics(x, u)` gives the next state.
        costs: `costs(x, u, theta)` gives each player's cost for one step.
        constraints: `constraints(x, u, theta)` gives numbers that must not be negative. Each binds
            everyone who can affect it, with one multiplier for all.
        n_states: The length of x.
        controls: How many controls each player has.
        parameters: The entries of theta.
        horizon: The steps in a plan.
        final_costs: `final_costs(x, theta)` is added to the costs at the horizon.

    Returns:
        The game, with its optimality conditions derived.

    >>> tug = define_game(
    ...     lambda x, u: x + u[0] + u[1],
    ...     lambda x, u, goal: (x[0] - goal) ** 2 + u**2,
    ...     n_states=1, controls=[1, 1], horizon=5,
    ...     parameters=[Parameter("first goal", 0, -1, 1), Parameter("second goal", 1, -1, 1)],
    ... )
    >>> tug.n_players, tug.n_controls
    (2, 2)
    """
    parameters = tuple(Parameter(*parameter) for parameter in parameters)
    _check_sizes(n_states, controls, parameters)
    x, u, theta = (
        np.array(sympy.symbols(f"{name}:{size}", real=True), dtype=object)
        for name, size in (("x", n_states), ("u", sum(controls)), ("theta", len(parameters)))
    )
    last = sympy.Symbol("last", real=True)
    after = _trace("dynamics", dynamics, n_states, x, u)
    paid = _trace("costs", costs, len(controls), after, u, theta)
    if final_costs is not None:
        paid = paid + last * _trace("final_costs", final_costs, len(controls), after, theta)
    margins = []
    if constraints is not None:
        margins = [*_trace("constraints", constraints, None, after, u, theta)]
    owners = [player for player, count in enumerate(controls) for _ in range(count)]
    program = build_program([*u], [*x], [*theta], last, [*after], [*paid], margins, owners)
    return DynamicGame(parameters, horizon, program)


def _check_sizes(n_states: int, controls: Sequence[int], parameters: Sequence[Parameter]) -> None:
    if n_states < 0 or len(controls) == 0 or min(controls) < 1:
        raise ValueError("A game needs `n_states` of 0 or more, and a control for every player.")
    for name, owner, low, high in parameters:
        if owner not in range(len(controls)):
            raise ValueError(f"The owner of {name!r} must be a player, 0 to {len(controls) - 1}.")
        if not (np.isfinite([low, high]).all() and low < high):
            raise ValueError(f"{name!r} needs a finite range, with `low` below `high`.")


def _trace(name: str, function: Callable[..., Any], size: int | None, *inputs: NDArray) -> NDArray:
    try:
        values = np.ravel(np.asarray(function(*(part.copy() for part in inputs)), dtype=object))
        traced = np.array([sympy.sympify(value, strict=True) for value in values], dtype=object)
    except (TypeError, IndexError, ValueError) as error:
        raise ValueError(
            f"`{name}` failed on symbols ({error}). Return a flat list, use SymPy's functions in "
            "place of NumPy's, avoid `if`, and check `n_states`, `controls` and `parameters`."
        ) from error
    if not all(isinstance(value, sympy.Expr) for value in traced):
        raise ValueError(f"`{name}` must return numbers: write a >= b as a - b.")
    if size is not None and len(traced) != size:
        raise ValueError(f"`{name}` must return {size} values, and returned {len(traced)}.")
    return traced
