"""A game's optimality conditions for one step, as a list of arithmetic instructions.

SymPy differentiates the user's functions once. The solver then interprets the instructions, so
a new game costs no compilation, and is plain data that pickles.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import sympy
from numpy.typing import NDArray

from latent_intentions.core.arrays import Floats

MULTIPLY_ADD, POWER, EXP, LOG, SIN, COS, TAN, TANH, ATAN = range(9)
_FUNCTIONS = {
    sympy.Pow: POWER,
    sympy.exp: EXP,
    sympy.log: LOG,
    sympy.sin: SIN,
    sympy.cos: COS,
    sympy.tan: TAN,
    sympy.tanh: TANH,
    sympy.atan: ATAN,
}

# The blocks of results. A point is (controls, state, parameters). The conditions are each
# player's costate, then the slope of each control's owner's cost in that control.
(
    NEXT_STATE,
    MARGINS,
    STATE_BY_POINT,
    CONDITIONS,
    MARGINS_BY_POINT,
    CONDITIONS_BY_POINT,
    CONDITIONS_BY_COSTATE,
) = range(7)


class Program(NamedTuple):
    """Instructions `(target, operation, a, b, c)`, and results `(row, column, register)`.

    Block b has rows `starts[b, 0]:starts[b + 1, 0]` of `code`, which may use the work of earlier
    blocks, and `starts[b, 1]:starts[b + 1, 1]` of `entries`. The registers begin with the point,
    a flag for the last step, the multipliers and the next step's costates. A row of `couplings`
    is `(condition, column, constraint, register, register)`: the condition's slope in the
    constraint's multiplier, and the constraint's slope in the column. The column after the point
    stands for a Newton step's right-hand side. `influence` marks, for each player, the controls and
    states that their choices can move.
    """

    code: NDArray[np.uint32]
    entries: NDArray[np.uint32]
    starts: NDArray[np.int64]
    registers: Floats
    owners: NDArray[np.int64]
    couplings: NDArray[np.uint32]
    influence: NDArray[np.bool_]
    n_players: int
    n_costates: int
    n_states: int
    n_parameters: int
    n_constraints: int


def build_program(
    controls: Sequence[sympy.Symbol],
    state: Sequence[sympy.Symbol],
    parameters: Sequence[sympy.Symbol],
    last: sympy.Symbol,
    next_state: Sequence[sympy.Expr],
    costs: Sequence[sympy.Expr],
    margins: Sequence[sympy.Expr],
    owners: Sequence[int],
) -> Program:
    """Derive every player's first-order conditions, and the derivatives that Newton steps need."""
    point = [*controls, *state, *parameters]
    multipliers = sympy.symbols(f"y:{len(margins)}", real=True)
    n_players, m = len(costs), len(controls)
    influence = np.zeros((n_players, m + len(state)), dtype=bool)
    influence[owners, np.arange(m)] = True
    state_by_point = _jacobian(next_state, point)
    for _ in state:  # an influence may pass through every state in turn
        for row, column, _slope in state_by_point:
            influence[:, m + row] |= influence[:, column]
    # A player needs a costate only for the states that they can move.
    costates = {
        (player, k): sympy.Symbol(f"costate{player}_{k}", real=True)
        for player, k in np.argwhere(influence[:, m:]).tolist()
    }
    every_costate = list(costates.values())

    def slope(player: int, symbol: sympy.Symbol) -> sympy.Expr:
        prices = (costates.get((player, k), 0) for k in range(len(state)))
        weights = [1, *prices, *(-multiplier for multiplier in multipliers)]
        terms = zip(weights, [costs[player], *next_state, *margins], strict=True)
        return sympy.Add(*(w * term.diff(symbol) for w, term in terms if term.has(symbol)))

    conditions = [slope(player, state[k]) for player, k in costates]
    conditions += [slope(player, symbol) for player, symbol in zip(owners, controls, strict=True)]
    blocks = {
        NEXT_STATE: _vector(next_state),
        MARGINS: _vector(margins),
        STATE_BY_POINT: state_by_point,
        CONDITIONS: _vector(conditions),
        MARGINS_BY_POINT: _jacobian(margins, point),
        CONDITIONS_BY_POINT: _jacobian(conditions, point),
        CONDITIONS_BY_COSTATE: _jacobian(conditions, every_costate),
    }
    writer = _Writer([*point, last, *multipliers, *every_costate])
    entries: list[tuple[int, int, int]] = []
    starts = [(0, 0)]
    for block in blocks.values():
        entries += [(row, column, writer.register(value)) for row, column, value in block]
        starts.append((len(writer.code), len(entries)))
    slopes_of = [[(len(point), sympy.S.One)] for _ in margins]
    for constraint, column, value in blocks[MARGINS_BY_POINT]:
        slopes_of[constraint].append((column, value))
    couplings = [
        (row, column, constraint, writer.register(by_multiplier), writer.register(value))
        for row, constraint, by_multiplier in _jacobian(conditions, multipliers)
        for column, value in slopes_of[constraint]
    ]
    return Program(
        np.array(writer.code, dtype=np.uint32).reshape(-1, 5),
        np.array(entries, dtype=np.uint32),
        np.array(starts, dtype=np.int64),
        np.array(writer.values),
        np.array(owners, dtype=np.int64),
        np.array(couplings, dtype=np.uint32).reshape(-1, 5),
        influence,
        n_players,
        len(costates),
        len(state),
        len(parameters),
        len(margins),
    )


def _vector(values: Iterable[sympy.Expr]) -> list[tuple[int, int, sympy.Expr]]:
    return [(row, 0, value) for row, value in enumerate(values)]


def _jacobian(
    values: Iterable[sympy.Expr], symbols: Sequence[sympy.Symbol]
) -> list[tuple[int, int, sympy.Expr]]:
    columns = {symbol: column for column, symbol in enumerate(symbols)}
    return [
        (row, columns[symbol], value.diff(symbol))
        for row, value in enumerate(values)
        for symbol in sorted(value.free_symbols & columns.keys(), key=columns.__getitem__)
    ]


class _Writer:
    """Gives each distinct subexpression one register, so that it is computed once."""

    def __init__(self, inputs: list[sympy.Symbol]) -> None:
        self.code: list[tuple[int, ...]] = []
        self.values = [0.0] * len(inputs)
        self._known: dict[sympy.Expr, int] = {symbol: place for place, symbol in enumerate(inputs)}

    def register(self, value: sympy.Expr) -> int:
        if value not in self._known:
            instruction = None if value.is_number else self._instruction(value)
            self._known[value] = len(self.values)
            if instruction:
                self.code.append((len(self.values), *instruction))
            self.values.append(0.0 if instruction else float(value))
        return self._known[value]

    def _instruction(self, value: sympy.Expr) -> tuple[int, ...]:
        if value.is_Add:
            *others, term = value.args
            operation, operands = MULTIPLY_ADD, (*_factors(term), sympy.Add(*others))
        elif value.is_Mul or (value.is_Pow and value.exp == 2):
            operation, operands = MULTIPLY_ADD, (*_factors(value), sympy.S.Zero)
        elif value.func in _FUNCTIONS:
            # Every instruction has three operands. A function ignores those that it does not need.
            operation, operands = (
                _FUNCTIONS[value.func],
                (value.args[0], value.args[-1], value.args[0]),
            )
        else:
            raise ValueError(
                f"The game uses {value}, which the solver cannot differentiate twice. Use "
                "arithmetic and SymPy's sqrt, exp, log, sin, cos, tan, tanh and atan."
            )
        return operation, *map(self.register, operands)


def _factors(value: sympy.Expr) -> tuple[sympy.Expr, sympy.Expr]:
    if value.is_Pow and value.exp == 2:
        return value.base, value.base
    return value.as_two_terms() if value.is_Mul else (value, sympy.S.One)
