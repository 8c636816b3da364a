"""The Q-network that agents and the ability estimator share, and its checkpoints."""

import pickle
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from latent_intentions.core.extras import require
from latent_intentions.core.threads import one_thread

if TYPE_CHECKING:
    import torch
else:
    torch = require("torch")

_FORMAT = 1
_ROWS_AT_ONCE = 4096


class QNetwork(torch.nn.Module):
    """A ReLU network with the given layer sizes, from observations in [0, 1] to action values.

    One more output, the state's value, is added to every action's (a duelling head).

    >>> QNetwork([16, 128, 128, 32], seed=0).values(np.zeros((5, 16))).shape
    (5, 32)
    """

    def __init__(self, sizes: list[int], seed: int = 0) -> None:
        super().__init__()
        self.sizes = [int(size) for size in sizes]
        # Drawn by numpy: torch's own layers would use its global generator, which threads share.
        rng = np.random.default_rng(seed)
        self.layers = [
            tuple(
                torch.nn.Parameter(torch.tensor(rng.uniform(-1, 1, shape) / inputs**0.5).float())
                for shape in ((inputs, outputs), (outputs,))
            )
            for inputs, outputs in pairwise([*self.sizes[:-1], self.sizes[-1] + 1])
        ]
        self.weights = torch.nn.ParameterList([part for layer in self.layers for part in layer])

    def __reduce__(self) -> tuple[Any, ...]:
        # Torch's pickles hold memory addresses, so equal networks would get different cache keys.
        arrays = [weight.detach().cpu().numpy() for weight in self.weights]
        return _from_arrays, (self.sizes, arrays, str(self.weights[0].device))

    def forward(self, observations: torch.Tensor) -> torch.Tensor:
        activations = 2 * observations - 1
        for weight, bias in self.layers[:-1]:
            activations = torch.addmm(bias, activations, weight).relu_()
        weight, bias = self.layers[-1]
        activations = torch.addmm(bias, activations, weight)
        return activations[:, 1:] + activations[:, :1]

    @one_thread()
    @torch.no_grad()
    def values(self, observations: NDArray) -> NDArray[np.float32]:
        """Action values as an array, wherever the network lives."""
        device = self.layers[0][0].device
        rows = torch.as_tensor(observations, dtype=torch.float32, device=device)
        return torch.cat([self(part) for part in rows.split(_ROWS_AT_ONCE)]).cpu().numpy()


def _from_arrays(sizes: list[int], arrays: list[NDArray], device: str) -> QNetwork:
    network = QNetwork(sizes)
    network.weights.load_state_dict({str(i): torch.tensor(part) for i, part in enumerate(arrays)})
    return network.to(device)


def save_checkpoint(network: QNetwork, file: str | Path) -> None:
    """Store a network as tensors and numbers alone.

    Args:
        network: The network, such as `train_agent().network`.
        file: Where to write it.
    """
    torch.save({"format": _FORMAT, "sizes": network.sizes, "state": network.state_dict()}, file)


def load_checkpoint(file: str | Path, device: str = "cpu") -> QNetwork:
    """Load what `save_checkpoint` stored. A file that holds code is refused, and none is run.

    Args:
        file: The checkpoint.
        device: Where torch is to keep the network.

    Returns:
        The network, which `NetworkValues` turns into a player's Q.
    """
    try:
        stored = torch.load(file, map_location="cpu", weights_only=True)
        if not isinstance(stored, dict) or stored["format"] != _FORMAT:
            raise KeyError("format")
        network = QNetwork(stored["sizes"])
        network.load_state_dict(stored["state"])
    except (pickle.UnpicklingError, RuntimeError, LookupError, EOFError) as error:
        raise ValueError(f"{file} is not a checkpoint that save_checkpoint wrote.") from error
    return network.to(device)
