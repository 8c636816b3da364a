"""Tables and sentences about a fitted mixture."""

import numpy as np
import pandas as pd

from latent_intentions.baselines.mixture import MixtureFit
from latent_intentions.baselines.mixture_model import RULES
from latent_intentions.report.text import counted, listed, number, with_interval
from latent_intentions.stats.estimate import Estimate

_SAME_LIKELIHOOD = 0.01
# With an sd of more than the whole endowment, most choices are censored wherever the aim is.
_WIDE_SD = 1.0


def estimate_of(fit: MixtureFit, rule: str, parameter: str) -> Estimate:
    """One parameter and its interval, which is unbounded if it has no standard error."""
    row = fit.estimates.loc[rule, parameter]
    if not np.isfinite(row["standard_error"]):
        return Estimate(row["value"], -np.inf, np.inf)
    return Estimate(row["value"], row["low"], row["high"])


def parameter_table(fit: MixtureFit) -> pd.DataFrame:
    """A row a rule, with each parameter's interval, or the remark that it is on a bound."""
    specs = {"share": ".0%", "intercept": ".2f", "slope": ".2f", "sd": ".2f"}
    cells = {
        key: f"{number(row['value'], specs[key[1]])} (on a bound)"
        if row["on_bound"]
        else with_interval(estimate_of(fit, *key), specs[key[1]])
        for key, row in fit.estimates.loc[list(RULES)].iterrows()
    }
    table = pd.Series(cells).unstack().loc[list(RULES), list(specs)]
    table = table.fillna("–").set_axis(["Share of people", "Intercept", "Slope", "sd"], axis=1)
    return table.rename(index=str.capitalize).rename_axis("Rule")


def type_table(fit: MixtureFit, panel: pd.DataFrame) -> pd.DataFrame:
    """A row a type: its size, how sure the assignments are, and what its members did."""
    shares = panel["share"].set_axis(panel["participant"].map(fit.labels))
    table = pd.DataFrame(
        {
            "People": fit.labels.value_counts(),
            "Confidence": fit.posterior.max(axis=1).groupby(fit.labels).mean(),
            "Mean share": shares.groupby(level=0).mean(),
            "Gave nothing": (shares == 0).groupby(level=0).mean(),
            "Gave everything": (shares == 1).groupby(level=0).mean(),
        }
    )
    table = table.sort_values("People", ascending=False)
    return table.rename(index=str.capitalize).rename_axis("Type")


def describe_bounds(fit: MixtureFit) -> str:
    """Which parameters ended on a bound, and which types therefore go unnamed."""
    reached = fit.estimates.loc[fit.on_bound, "value"]
    if reached.empty:
        return "No parameter is on a bound, so all four types keep their names."
    where = listed(f"the {rule}'s {part} (at {number(x)})" for (rule, part), x in reached.items())
    text = f"**The fit has {counted(len(reached), 'parameter')} on a bound:** {where}."
    if unnamed := [rule for rule, name in fit.names.items() if name != rule]:
        whose = listed(f"the {rule}'s" for rule in unnamed)
        return f"{text} We therefore withhold {whose} name."
    return f"{text} All four types keep their names."


def describe_doubtful(fit: MixtureFit, panel: pd.DataFrame) -> str:
    """What people do whose rule is on a bound, or so noisy that its name may mislead."""
    sentences, rules = [], panel["participant"].map(fit.rules)
    for rule in RULES:
        shares, sd = panel.loc[rules == rule, "share"], fit.estimates["value"].get((rule, "sd"), 0)
        if fit.names[rule] != rule:
            doubt = "is on a bound"
        elif sd > _WIDE_SD:
            doubt = f"keeps its name, but its sd of {sd:.2f} is wider than the whole endowment"
        else:
            continue
        if len(shares):
            sentences.append(
                f"The {rule}'s rule {doubt}. The people assigned to it give nothing in "
                f"{(shares == 0).mean():.0%} of their decisions, and everything in "
                f"{(shares == 1).mean():.0%}."
            )
    return " ".join(sentences) or "Nobody is assigned to a rule that is on a bound or very noisy."


def describe_search(fit: MixtureFit) -> str:
    """How the starts fared, and whether the intervals can be had."""
    behind = fit.log_likelihood - np.array(fit.search.start_objectives)
    others = behind[behind > _SAME_LIKELIHOOD]
    text = (
        f"Of {len(behind)} starts, {len(behind) - len(others)} reached the best log-likelihood, "
        f"{number(fit.log_likelihood, ',.1f')}."
    )
    if len(others):
        text += (
            f" The nearest other peak is {others.min():,.2f} lower. The intervals describe the "
            "best peak alone."
        )
    if not fit.search.converged:
        text += f" **The best start did not converge** ({fit.search.stop_reason})."
    if np.isinf(fit.estimates["standard_error"]).any():
        text += " These data do not pin down every parameter, so we cannot give intervals."
    return text
