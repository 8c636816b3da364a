"""The colour of each type, intention and model, the same in every figure."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.colors import to_hex, to_rgb

from latent_intentions.drawing.theme import BLUE, GREEN, GREY, INK, ORANGE, PURPLE, RED, SKY

_TYPE_COLOURS = {
    "free rider": RED,
    "low contributor": "#8C510A",
    "fading cooperator": "#B5A800",
    "threshold switcher": ORANGE,
    "frequent switcher": PURPLE,
    "moderate contributor": "#5F6B7A",
    "conditional cooperator": GREEN,
    "rising contributor": "#5E3C99",
    "high contributor": SKY,
    "consistent cooperator": BLUE,
}
# The simulated corpus has its own words for three of its planted types.
_SAME_AS = {
    "cooperator": "consistent cooperator",
    "quitter": "threshold switcher",
    "switcher": "frequent switcher",
}
_LIGHTER = ("lower", "steadier", "flatter", "mates give less")
_DARKER = ("higher", "jumpier", "steeper", "mates give more")
_INTENTION_COLOURS = {
    "keep": "#A50026",
    "give little": "#F46D43",
    "hold": "#7F7F7F",
    "waver": "#F2B84B",
    "give half": "#C2A5CF",
    "match": "#1B9E77",
    "invest": "#74ADD1",
    "give much": "#4575B4",
    "give": "#313695",
}
# HIQL's forms are blues and purples.
_MODEL_COLOURS = {
    "default hiql": BLUE,
    "hiql": BLUE,
    "hiql forecaster": "#313695",
    "hiql without switching": SKY,
    "fixed types": SKY,
    "published hiql": PURPLE,
    "published hiql with inertia": "#5E3C99",
    "finite mixture": ORANGE,
    "bayesian types": RED,
    "c-lasso": "#8C510A",
    "dtw types": GREEN,
    "gradient boosting": INK,
    "gru": INK,
}


def type_colour(name: str) -> str:
    """A type's colour. A qualifier in brackets gives a shade of it, and an unknown name is grey.

    >>> type_colour("free rider")
    '#d55e00'
    """
    base, _, qualifier = name.removesuffix(")").partition(" (")
    colour = np.array(to_rgb(_TYPE_COLOURS.get(_SAME_AS.get(base, base), GREY)))
    if qualifier in _LIGHTER:
        colour += 0.4 * (1 - colour)
    elif qualifier in _DARKER:
        colour *= 0.7
    red, green, blue = colour
    return to_hex((red, green, blue))


def intention_colours(names: Sequence[str]) -> list[Any]:
    """The colour of each name's word. A word that comes again gets a paler shade."""
    words = [name.lstrip("0123456789 ") for name in names]
    colours = []
    for position, word in enumerate(words):
        strength = 0.55 ** words[:position].count(word)
        colours.append(tuple(1 - strength * (1 - np.array(to_rgb(_INTENTION_COLOURS[word])))))
    return colours


def model_colour(name: str) -> str:
    """A model's colour. The naive ones are grey.

    >>> model_colour("Fixed types") == model_colour("HIQL without switching")
    True
    """
    return _MODEL_COLOURS.get(name.lower(), GREY)
