"""Fitted intentions in words."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from latent_intentions.core.arrays import Floats
from latent_intentions.intentions.describe import WORDS
from latent_intentions.intentions.features import FEATURES, feature_table
from latent_intentions.intentions.fit import NEGLIGIBLE, IntentionFit
from latent_intentions.report.text import listed, number, with_interval
from latent_intentions.stats.estimate import Estimate

_MOST_FEATURES = 4
# Shared features also favour the extremes, so the sign of this weight alone would mislead.
_OVERLAPPED = "all or nothing"
_STOPPED = {
    "converged": "The fit converged.",
    "iteration limit": "The fit stopped at its iteration limit, and has not converged.",
    "objective fell": "The fit stopped because its objective fell, and has not converged.",
}
_PROFILE_COLUMNS = {
    "share": "Decisions",
    "gives": "Mean given",
    "responds": "Response",
    "ending": "Ending",
    "repeats": "Repeats",
    "scatter": "Scatter",
}


def profile_table(fit: IntentionFit) -> pd.DataFrame:
    """The fit's profile, headed for the page."""
    return fit.profile.set_index("name").rename_axis("Intention").rename(columns=_PROFILE_COLUMNS)


def describe_gain(gain: Estimate) -> str:
    """A change in log score, as the rest of a sentence.

    >>> describe_gain(Estimate(0.01, 0.005, 0.015))
    'gains 0.010 (0.005 to 0.015) nats a decision'
    """
    figure = f"{with_interval(gain, '.3f')} nats a decision"
    if round(gain.value, 3) == 0:
        return "changes the score by under 0.001 nats a decision"
    if np.isinf(gain.low):
        return f"changes the score by {figure}"
    if gain.low > 0:
        return f"gains {figure}"
    return f"does worse, at {figure}" if gain.high < 0 else f"makes no clear difference: {figure}"


def describe_likelier(gain: Estimate) -> str:
    """A change in log score as a change in probability, for readers who have not met nats.

    >>> describe_likelier(Estimate(0.01, 0.005, 0.015))
    'makes the choices seen 1.0% (0.5% to 1.5%) likelier'
    """
    if gain.low > NEGLIGIBLE:
        ratio = Estimate(*np.expm1([gain.value, gain.low, gain.high]))
        return f"makes the choices seen {with_interval(ratio, '.1%')} likelier"
    return "predicts worse" if gain.high < -NEGLIGIBLE else "makes no clear difference"


def describe_drift(panel: pd.DataFrame, posterior: Floats, names: Sequence[str]) -> str:
    """Which intention gains most, and which loses most, between the first round and the last."""
    first, last = (posterior[panel["round"] == t].mean(axis=0) for t in (1, panel["n_rounds"]))
    up, down = (last - first).argmax(), (last - first).argmin()
    return (
        f"From the first round to the last, “{names[up]}” goes from {first[up]:.0%} of people to "
        f"{last[up]:.0%}, and “{names[down]}” from {first[down]:.0%} to {last[down]:.0%}."
    )


def describe_rival(words: str, seen: Estimate | None, implied: float, spec: str) -> str:
    """What follows from setting a statistic beside its value among people who never switch."""
    if seen is None or np.isnan(implied) or np.isinf(seen.low):
        return "There is too little to compare with people who never switch."
    if seen.low <= implied <= seen.high:
        verdict = "inside the observed interval, so this figure is no evidence of switching"
    elif abs(implied) > abs(seen.value) and implied * seen.value >= 0:
        verdict = "even more than we observe, so this figure is no evidence of switching"
    else:
        verdict = "short of what we observe, so fixed types miss something here"
    shown = number(implied, spec)
    return f"Simulated fixed types, who never switch, show {words} of {shown}. That is {verdict}."


def describe_fit(fit: IntentionFit) -> str:
    """Why the fit stopped, and whether any intention or weight is idle."""
    names = [f"*{name}*" for name in fit.names]
    sentences = [_STOPPED[fit.stop_reason]]
    if fit.empty:
        sentences.append(f"Almost empty: {listed(names[k] for k in fit.empty)}.")
    sentences += [f"{names[j]} and {names[k]} act almost alike." for j, k in fit.duplicates]
    if fit.duplicates:
        sentences.append("Such twins differ mainly in how long they last and what follows them.")
    if len(sentences) == 1 and fit.n_intentions > 1:
        sentences.append("No intention is empty, and none duplicates another.")
    if idle := fit.intervals.unidentified:
        sentences.append(f"These data cannot identify {listed(f'*{name}*' for name in idle)}.")
    return " ".join(sentences)


def describe_intention(fit: IntentionFit, k: int) -> str:
    """The rule behind an intention's name, and the clear weights that sway its choices most."""
    weights = fit.intervals.rewards.loc[k]
    table = feature_table(list(weights.index), fit.decisions.view)
    sway = pd.Series(table.std(axis=1).mean(axis=1), weights.index) * fit.rewards.loc[k].abs()
    clear = [
        name
        for name in sway.sort_values(ascending=False).index
        if not FEATURES[name].shared
        and name != _OVERLAPPED
        and (weights[name].low > 0 or weights[name].high < 0)
    ][:_MOST_FEATURES]
    parts = [
        f"{verb} {listed(f'*{name}*' for name in names)}"
        for verb, sign in (("favour", 1), ("oppose", -1))
        if (names := [name for name in clear if sign * weights[name].value > 0])
    ]
    wants = (
        f"Its main weights {'; they '.join(parts)}." if parts else "No weight of its own is clear."
    )
    return f"**{fit.names[k]}** {WORDS[fit.names[k].split(' ', 1)[1]][0]}. {wants}"


def describe_pulls(fit: IntentionFit) -> str:
    """Which events clearly make a switch to which intention more likely."""
    sentences = [
        f"The {'higher' if sign > 0 else 'lower'} {cue}, the likelier a switch to {listed(names)}."
        for cue, pulls in fit.intervals.pulls.items()
        for sign in (1, -1)
        if (
            names := [
                f"*{fit.names[k]}*"
                for k, pull in enumerate(pulls)
                if min(sign * pull.low, sign * pull.high) > 0
            ]
        )
    ]
    return (
        " ".join(sentences) or "What happened in the round before has no clear effect on switching."
    )
