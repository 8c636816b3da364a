"""The M-step: fit the shared Q to everybody's choices, when their betas are given."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from latent_intentions.core.arrays import Floats
from latent_intentions.core.threads import one_thread
from latent_intentions.peg.board import DISCOUNT, Board, Integers
from latent_intentions.peg.moves import PlayedMoves
from latent_intentions.peg.network import QNetwork, torch
from latent_intentions.peg.settings import EstimatorSettings

# Finite, so that an illegal jump has no probability, and no NaN comes of its gradient.
_EXCLUDED = -1e30
_PASSES, _FEWEST_STEPS = 12, 4


def normalised_advantages(q: torch.Tensor, legal: torch.Tensor) -> torch.Tensor:
    """Q less its mean over the legal jumps, in units of its standard deviation over them."""
    count = legal.sum(dim=1, keepdim=True).clamp(min=1)
    q = torch.where(legal, q, 0)
    centred = torch.where(legal, q - q.sum(dim=1, keepdim=True) / count, 0)
    return centred / (centred.square().sum(dim=1, keepdim=True) / count + 1e-6).sqrt()


@dataclass
class SharedValues:
    """The fitted values that people choose by: a network's Q or advantages, times `gain`."""

    network: QNetwork
    board: Board
    head: str
    gain: float = 1.0

    def __call__(self, positions: Integers) -> NDArray[np.floating]:
        q = self.network.values(self.board.observe(positions))
        if self.head == "advantages":
            legal = torch.from_numpy(self.board.legal(positions))
            q = normalised_advantages(torch.from_numpy(q), legal).numpy()
        return self.gain * q


class Fitter:
    """Takes Adam steps on random batches of moves."""

    def __init__(
        self, played: PlayedMoves, settings: EstimatorSettings, seed: int, device: str
    ) -> None:
        board = played.board
        network = QNetwork([board.n_holes, *settings.hidden, board.n_actions], seed).to(device)
        self.values = SharedValues(network, board, settings.head)
        self.played, self.settings, self.device = played, settings, device
        self.rng, self.steps_taken = np.random.default_rng([seed, 2]), 0
        self.optimiser = torch.optim.Adam(network.parameters(), betas=(0.9, 0.99), fused=True)
        needed = _PASSES * len(played.action) // (settings.rounds * settings.batch)
        self.steps = settings.steps or max(needed, _FEWEST_STEPS)

    @one_thread()
    def improve(self, beta: Floats) -> None:
        """One round of steps."""
        settings = self.settings
        shape = self.steps, settings.batch
        for rows in self.rng.integers(len(self.played.action), size=shape):
            progress = self.steps_taken / (settings.rounds * self.steps)
            decay = (1 + math.cos(math.pi * progress)) / 2 if settings.anneal else 1
            self.optimiser.param_groups[0]["lr"] = settings.learning_rate * decay
            self.optimiser.zero_grad()
            self.loss(rows, beta).backward()
            self.optimiser.step()
            self.steps_taken += 1

    def loss(self, rows: Integers, beta: Floats) -> torch.Tensor:
        """The mean negative log-likelihood of these moves, plus the two penalties."""
        settings, board, gain = self.settings, self.values.board, self.values.gain
        positions, actions = self.played.position[rows], self.played.action[rows]
        q, legal = self._q(positions)
        chosen = self._tensor(actions)
        values = gain * normalised_advantages(q, legal) if settings.head == "advantages" else q
        logits = values * self._tensor(beta[self.played.person[rows], None].astype(np.float32))
        loss = torch.nn.functional.cross_entropy(torch.where(legal, logits, _EXCLUDED), chosen)
        if settings.cql_weight:
            # logsumexp Q(s, .) - Q(s, a) is the negative log-likelihood at beta = 1.
            gap = torch.nn.functional.cross_entropy(torch.where(legal, q, _EXCLUDED), chosen)
            loss = loss + settings.cql_weight * gap
        if settings.bellman_weight:
            after = board.play(positions, actions)
            with torch.no_grad():
                later, possible = self._q(after)
                tempered = torch.where(possible, later / settings.tau, _EXCLUDED)
                soft_value = settings.tau * tempered.logsumexp(dim=1)
                future = torch.where(possible.any(dim=1), soft_value, 0)
            rewards = self._tensor(board.rewards(after).astype(np.float32))
            error = q.gather(1, chosen[:, None])[:, 0] - (rewards + DISCOUNT * future)
            loss = loss + settings.bellman_weight * error.square().mean()
        return loss

    def _q(self, positions: Integers) -> tuple[torch.Tensor, torch.Tensor]:
        values = self.values
        q = values.network(self._tensor(values.board.observe(positions)))
        scale = values.gain if values.head == "q" else 1.0
        return scale * q, self._tensor(values.board.legal(positions))

    def _tensor(self, array: np.ndarray) -> torch.Tensor:
        return torch.from_numpy(array).to(self.device)
