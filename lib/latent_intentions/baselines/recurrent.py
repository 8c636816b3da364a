"""A small gated recurrent network (GRU) that reads each person's game round by round."""

from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from latent_intentions.baselines.past import N_HABITS, Past, past_of
from latent_intentions.core.arrays import Floats, Indices
from latent_intentions.core.extras import require
from latent_intentions.core.levels import FIVE_LEVELS, Grid
from latent_intentions.core.threads import one_thread
from latent_intentions.stats.scores import mean_log_score

torch = require("torch")

_HIDDEN = 24
_DROPOUT = 0.2
_LEARNING_RATE = 0.005
_WEIGHT_DECAY = 0.1
_AVERAGING = 0.98
_BATCH_DECISIONS = 800
_MAX_EPOCHS = 60
_PATIENCE = 3
_RULED_OUT = -1e4


@dataclass(frozen=True)
class RecurrentFit:
    """A trained network, and the `centre` and `spread` that standardise its inputs."""

    network: Any
    centre: Floats
    spread: Floats
    grid: Grid

    @property
    def n_parameters(self) -> int:
        return sum(weights.numel() for weights in self.network.parameters())

    @one_thread()
    def predict(self, panel: pd.DataFrame) -> Floats:
        """One-step-ahead probabilities of the levels, a row for each of the panel's."""
        past = past_of(panel, self.grid)
        sequences = _Sequences.of(past, self.centre, self.spread)
        probabilities = np.zeros(past.feasible.shape)
        with torch.no_grad():
            for rows in sequences.batches(np.arange(len(past.history.participants)), 20_000):
                logits = sequences.logits(self.network, rows).double()
                probabilities[rows[rows >= 0]] = logits.softmax(1).numpy()
        return past.history.as_given(probabilities)

    def score(self, panel: pd.DataFrame) -> float:
        """The mean one-step-ahead log-probability of a decision."""
        return mean_log_score(self.predict(panel), panel, self.grid)


@dataclass(frozen=True)
class _Sequences:
    inputs: Any
    level_features: Any
    offsets: Any
    chosen: Any
    bounds: Indices

    @classmethod
    def of(cls, past: Past, centre: NDArray, spread: NDArray) -> "_Sequences":
        # Clipping keeps a design unlike any seen in training from driving the network wild.
        inputs = np.nan_to_num((_inputs(past) - centre) / spread).clip(-4, 4)
        offsets = np.where(past.feasible, 0, _RULED_OUT)
        inputs, level_features, offsets = (
            torch.tensor(x).float() for x in (inputs, _level_features(past), offsets)
        )
        return cls(inputs, level_features, offsets, torch.tensor(past.chosen), past.history.bounds)

    def batches(self, people: Indices, size: int) -> list[Indices]:
        """Row numbers (steps x people, -1 as padding) of about `size` decisions of like games."""
        lengths = np.diff(self.bounds)
        people = people[np.argsort(lengths[people], kind="stable")]
        batch_of = (np.cumsum(lengths[people]) - 1) // size
        batches = []
        for members in np.split(people, np.flatnonzero(np.diff(batch_of)) + 1):
            steps = np.arange(lengths[members].max())[:, None]
            batches.append(np.where(steps < lengths[members], self.bounds[members] + steps, -1))
        return batches

    def logits(self, network: Any, rows: Indices, dropout: Any = None) -> Any:
        played = rows >= 0
        embedded = network["embedding"](self.inputs[rows]).relu()
        state = torch.cat([embedded, network["gru"](embedded)[0]], dim=2)[played]
        if dropout is not None:
            state = state * (torch.rand(state.shape, generator=dropout) > _DROPOUT) / (1 - _DROPOUT)
        weights = network["feature_weights"](state)[:, None]
        by_feature = (self.level_features[rows[played]] * weights).sum(dim=2)
        return network["level_logits"](state) + by_feature + self.offsets[rows[played]]

    def loss(self, network: Any, rows: Indices, dropout: Any = None) -> Any:
        logits = self.logits(network, rows, dropout)
        chosen = self.chosen[rows[rows >= 0]]
        return torch.nn.functional.cross_entropy(logits, chosen, reduction="sum")


def fit_recurrent(panel: pd.DataFrame, *, seed: int = 0, grid: Grid = FIVE_LEVELS) -> RecurrentFit:
    """Train the network until it stops improving on a part of the panel's own units.

    The network that is kept is a running average of the weights, which is steadier than the last.

    >>> import latent_intentions as li
    >>> panel = li.simulate_panel(16, lengths=[5])
    >>> fit_recurrent(panel).predict(panel).shape
    (80, 5)
    """
    return _train(past_of(panel, grid), grid, seed)


@one_thread()
def _train(past: Past, grid: Grid, seed: int) -> RecurrentFit:
    rng = np.random.default_rng(seed)
    inputs = pd.DataFrame(_inputs(past))
    # An input that never varied taught the network nothing, so it is silenced.
    spread = inputs.std().where(lambda sd: sd > 1e-9, np.inf).to_numpy()
    centre = inputs.mean().to_numpy()
    sequences, generator = _Sequences.of(past, centre, spread), torch.Generator().manual_seed(seed)
    tuning = past.tuning_rows(seed)[past.history.bounds[:-1]]
    tuning_batches = sequences.batches(np.flatnonzero(tuning), 20_000)
    size = min(_BATCH_DECISIONS, max(len(inputs) // 8, 1))

    n_levels, n_level_features = sequences.level_features.shape[1:]
    network = _new_network(len(centre), n_levels, n_level_features, generator)
    average = deepcopy(network)
    weights, averaged = list(network.parameters()), list(average.parameters())
    optimiser = torch.optim.AdamW(weights, _LEARNING_RATE, weight_decay=_WEIGHT_DECAY, fused=True)
    best, best_loss, best_epoch, steps = average, np.inf, 0, 0
    for epoch in range(_MAX_EPOCHS):
        batches = sequences.batches(rng.permutation(np.flatnonzero(~tuning)), size)
        for index in rng.permutation(len(batches)):
            optimiser.zero_grad()
            (sequences.loss(network, batches[index], generator) / size).backward()
            optimiser.step()
            steps += 1
            with torch.no_grad():
                for mean, latest in zip(averaged, weights, strict=True):
                    mean.lerp_(latest, max(1 - _AVERAGING, 4 / (steps + 3)))
        with torch.no_grad():
            loss = sum(float(sequences.loss(average, rows)) for rows in tuning_batches)
        if loss < best_loss:
            best, best_loss, best_epoch = deepcopy(average), loss, epoch
        elif epoch - best_epoch >= _PATIENCE:
            break
    return RecurrentFit(best, centre, spread, grid)


def _inputs(past: Past) -> Floats:
    habits = past.by_level[:, :, :N_HABITS].reshape(len(past.general), -1)
    return np.column_stack([past.general, habits, np.isnan(past.history.own)])


def _level_features(past: Past) -> Floats:
    """How habitual each level is, and how far above or below each anchor."""
    habits, gaps = np.split(np.nan_to_num(past.by_level), [N_HABITS], axis=2)
    return np.concatenate([habits, gaps.clip(min=0), gaps.clip(max=0)], axis=2)


def _new_network(n_inputs: int, n_levels: int, n_level_features: int, generator: Any) -> Any:
    # Built without weights, because torch would draw them from its global generator.
    layers = {
        "embedding": torch.nn.Linear(n_inputs, 2 * _HIDDEN, device="meta"),
        "gru": torch.nn.GRU(2 * _HIDDEN, _HIDDEN, device="meta"),
        "level_logits": torch.nn.Linear(3 * _HIDDEN, n_levels, device="meta"),
        "feature_weights": torch.nn.Linear(3 * _HIDDEN, n_level_features, device="meta"),
    }
    network = torch.nn.ModuleDict(layers).to_empty(device="cpu")
    for weights in network.parameters():
        torch.nn.init.uniform_(weights, -0.1, 0.1, generator=generator)
    return network
