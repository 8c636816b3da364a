"""A comparison of treatments as a figure, a table and computed prose."""

from latent_intentions.evaluation.treatments import LEVEL, MEAN
from latent_intentions.report.chapter import Chapter
from latent_intentions.report.claims import CANNOT_TELL
from latent_intentions.report.figures.treatments import plot_differences
from latent_intentions.report.text import counted, listed, plain, with_interval
from latent_intentions.stats.permutation import Contrast


def show_contrast(
    chapter: Chapter,
    contrast: Contrast,
    name: str,
    *,
    control: str,
    treated: str,
    simulated: bool | None = None,
) -> int:
    """Show one treatment against the control, and return the number of outcomes that differ."""
    table = contrast.table
    differs = table["p_adjusted"] <= LEVEL
    chapter.figure(
        plot_differences(table["difference"], differs, f"“{treated}” less “{control}”"),
        name,
        caption=f"The test finds a difference in {differs.sum()} of the {len(table)} outcomes, "
        f"which have filled points. It rests on {_design(contrast)}. Lines are 95% intervals, each "
        "for its own outcome alone.",
        alt="A point with an interval for each outcome, beside a line at zero.",
        simulated=simulated,
    )
    shown = table.assign(verdict=differs.map({True: "differs", False: CANNOT_TELL}))
    shown.columns = [f"“{control}”", f"“{treated}”", "Difference", "p", "Adjusted p", "Verdict"]
    chapter.table(
        shown.rename_axis("Outcome"),
        name,
        caption="The contribution is a share of the endowment, a type is a share of the people, "
        "and an intention is a share of the decisions. Switches are a share of the steps from one "
        "round to the next, and go up if the new intention gives more. Differences are in "
        "percentage points.",
        formats=dict.fromkeys(shown, ".1%") | {"p": ".4f", "Adjusted p": ".4f"},
        simulated=simulated,
    )
    chapter.say(_reading(contrast, plain(treated)))
    return int(differs.sum())


def _design(contrast: Contrast) -> str:
    paired = contrast.paired_units
    control, treated = contrast.control_units - paired, contrast.treated_units - paired
    parts = [f"{counted(paired, 'unit')} with both treatments"] if paired else []
    if control or treated:
        parts.append(
            f"{counted(treated, 'treated unit')} against {counted(control, 'control unit')}"
        )
    return listed(parts)


def _reading(contrast: Contrast, treated: str) -> str:
    if contrast.smallest_p > LEVEL:
        return (
            f"With {_design(contrast)}, no result could give an adjusted p-value below "
            f"{contrast.smallest_p:.3f}. We cannot tell whether the treatments differ, whatever "
            "the intervals suggest."
        )
    found = contrast.table.loc[contrast.table["p_adjusted"] <= LEVEL, "difference"]
    if found.empty:
        return (
            "No outcome differs by more than relabelling the units would explain. That does not "
            "show that there is no effect: the intervals say how large one could still be."
        )
    mean = with_interval(contrast.table.loc[MEAN, "difference"], "+.1%")
    largest = max(found.index, key=lambda outcome: abs(found[outcome].value))
    opening = (
        f"Under “{treated}” the mean contribution moves by {mean} of the endowment."
        if MEAN in found
        else f"We cannot tell whether “{treated}” moves the mean contribution, whose difference is "
        f"{mean} of the endowment."
    )
    return (
        f"{opening} Of the outcomes that pass the adjusted test, the one that moves most is "
        f"“{largest}”, by {with_interval(found[largest], '+.1%')}."
    )
