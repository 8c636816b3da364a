"""The reference: parameters fitted to the public studies, from which every other fit starts.

`make reference` writes `reference.json`. It holds no one's play: only the parameters, and a short
hash of each unit that they were fitted to.
"""

import json
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from latent_intentions.intentions.motives.likelihood import Prior
from latent_intentions.intentions.motives.model import Parameters, habits_of
from latent_intentions.intentions.motives.rewards import INERTIA
from latent_intentions.panel.order import play_hashes, total_hash

REFERENCE_FILE = Path(__file__).with_name("reference.json")

# How far a lab's parameters are expected to lie from the reference. What the motives want is held
# closest, so that it means the same everywhere. Who holds them, and for how long, may differ more.
_BETWEEN_LABS = {
    "wants": 0.25,
    "scales": 0.25,
    "habits": 0.25,
    "style_logits": 1.0,
    "start_logits": 1.0,
    "switch_logits": 0.7,
    "cue_weights": 0.5,
}
# Degrees of freedom. Heavy tails let a lab that plainly differs in one respect say so.
_HEAVY_TAILS, _NORMAL_TAILS = 4.0, 1e6
# With no reference, priors keep every parameter finite. All but one are weak.
_VAGUE_MEAN = {
    "wants": 0.0,
    "scales": -0.7,
    "habits": 0.0,
    "style_logits": [0, 0, 0, -3, -3, -3],
    "start_logits": 0.0,
    "switch_logits": -2.0,
    "cue_weights": 0.0,
}
_VAGUE_SD = {
    "wants": 1.5,
    "scales": 1.0,
    "habits": 3.0,
    "style_logits": 1.0,
    "start_logits": 2.0,
    # Left free, a fit sends steady givers back and forth between give and match, to soak up noise.
    "switch_logits": 0.6,
    "cue_weights": 3.0,
}
# Units with fewer distinct shares than this could be played again by chance in another lab.
_DISTINCTIVE = 5


def published_parameters(motives: tuple[str, ...]) -> Parameters:
    """The reference that ships with the library."""
    return Parameters.filled(motives, _stored()["parameters"][", ".join(motives)])


def prior_around(reference: Parameters, motives: tuple[str, ...]) -> Prior:
    sd = Parameters.filled(motives, _BETWEEN_LABS).pack()
    return Prior(reference.pack(), sd, np.full(len(sd), _HEAVY_TAILS))


def vague_prior(motives: tuple[str, ...]) -> Prior:
    mean, sd = (Parameters.filled(motives, part).pack() for part in (_VAGUE_MEAN, _VAGUE_SD))
    return Prior(mean, sd, np.full(len(sd), _NORMAL_TAILS))


def first_guess(motives: tuple[str, ...]) -> Parameters:
    """Where a fit with no reference starts: a steady style, a looser one and a jumpy one."""
    guess = Parameters.filled(motives, _VAGUE_MEAN | {"scales": [0, -1, -2]})
    guess.habits[:, habits_of(motives).index(INERTIA)] = [1, -0.5, -2]
    return guess


def reference_has_seen(panel: pd.DataFrame) -> bool:
    """Whether the panel has a study of the shipped reference, or a whole unit under any name."""
    if panel["study"].isin(_stored()["studies"]).any():
        return True
    return not set(_stored()["units"]).isdisjoint(_unit_hashes(panel))


def write_reference(fitted: dict[tuple[str, ...], Parameters], panel: pd.DataFrame) -> None:
    """Store the parameters that were fitted to `panel`, for each set of motives."""
    parameters = {
        ", ".join(motives): {name: part.round(4).tolist() for name, part in asdict(found).items()}
        for motives, found in fitted.items()
    }
    stored = {
        "studies": sorted(panel["study"].unique()),
        "people": panel["person"].nunique(),
        "decisions": len(panel),
        "parameters": parameters,
        "units": _unit_hashes(panel),
    }
    lines = [f"{json.dumps(key)}: {json.dumps(value)}" for key, value in stored.items()]
    REFERENCE_FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


@cache
def _stored() -> dict[str, Any]:
    return json.loads(REFERENCE_FILE.read_bytes())


def _unit_hashes(panel: pd.DataFrame) -> list[str]:
    unit = pd.factorize(panel["unit"])[0]
    distinctive = panel["share"].round(9).groupby(unit).nunique().to_numpy() >= _DISTINCTIVE
    hashes = total_hash(play_hashes(panel), unit)[distinctive]
    return [f"{value >> 24:010x}" for value in np.unique(hashes).tolist()]
