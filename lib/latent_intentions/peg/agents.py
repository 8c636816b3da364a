"""DQN agents for peg solitaire."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from latent_intentions.peg.board import DISCOUNT, Board, Integers, get_board
from latent_intentions.peg.dqn import DQNSettings, Training, train_dqn
from latent_intentions.peg.environment import PegSolitaire
from latent_intentions.peg.network import QNetwork


def train_agent(
    board: str | Board = "4x4", *, seed: int = 0, device: str = "cpu", **settings: Any
) -> Training:
    """Train a deep Q-network (Mnih et al. 2015), evaluated on each of the board's starts.

    Args:
        board: "4x4" or "english".
        seed: Seeds the network and its play.
        device: Where torch trains it.
        **settings: Fields of `DQNSettings`.

    Returns:
        The best checkpoint as `network`, and the `history` of evaluations.

    >>> train_agent("4x4", updates=20, evaluate_every=10).history["update"].tolist()
    [10, 20]
    """
    board = get_board(board)
    trials = [{"options": {"hole": hole}} for hole in board.start_holes]
    chosen = replace(DQNSettings(discount=DISCOUNT), **settings)
    return train_dqn(partial(PegSolitaire, board), trials, chosen, seed=seed, device=device)


@dataclass(frozen=True)
class NetworkValues:
    """A network's Q as a function of positions, which is the form that players take.

    Args:
        network: From `train_agent` or `load_checkpoint`.
        board: The `Board` that it was trained on.
    """

    network: QNetwork
    board: Board

    def __call__(self, positions: Integers) -> NDArray[np.float32]:
        return self.network.values(self.board.observe(positions))
