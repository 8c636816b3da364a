# ---
# jupyter:
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # What does a treatment change?
#
# An experiment usually ends with a comparison of mean contributions. But a mean can rise because
# people who wanted to keep their tokens now want to give, or only because matchers have better
# company. This chapter tests what a treatment does to the three motives, with the
# independent unit as the piece of evidence.

# %% tags=["parameters"]
data = None  # your own file or folder; None uses the public studies
endowment = None  # the endowment, where your file does not give it
columns = None  # your file's column for each role, where it is not recognised
where = None  # the rows of your file to keep
studies = None  # the folder of public studies; None is data/raw
participants = 2938  # people to simulate where there are no data
control = None  # the treatment that your others are compared with; None goes by their names
permutations = 1999  # relabellings behind each p-value
sham_splits = 200  # splits with no true difference, behind each false-positive rate
seed = 0  # seeds every random draw
output = None  # the folder for results and cached fits; None is _build

# %% tags=["remove-input"]

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

import latent_intentions as li
from latent_intentions.core.fit import Fit
from latent_intentions.core.parallel import map_tasks
from latent_intentions.drawing import theme
from latent_intentions.drawing.intentions import plot_mix, stage_of_game
from latent_intentions.economy.corpus import Types, simulate_panel
from latent_intentions.evaluation.treatments import (
    LEVEL,
    MAX_TREATMENTS,
    MEAN,
    control_among,
    treatment_outcomes,
)
from latent_intentions.intentions.motives.fit import MotiveFit
from latent_intentions.panel.schema import complete_panel
from latent_intentions.report.chapter import Chapter
from latent_intentions.report.claims import CANNOT_TELL
from latent_intentions.report.corpus import load_corpus
from latent_intentions.report.text import counted, listed, plain, with_interval
from latent_intentions.stats.clustered import clustered_share
from latent_intentions.stats.estimate import Estimate
from latent_intentions.stats.permutation import Contrast, permutation_test

chapter = Chapter("treatments", output)
corpus = load_corpus(
    chapter,
    data=data,
    endowment=endowment,
    columns=columns,
    where=where,
    studies=studies,
    participants=participants,
    seed=seed,
)
findings = []

# %% [markdown]
# ## The test
#
# We fit the types and the motives to all treatments together, without telling either model who was
# in which. For each treatment we then work out the mean contribution, each type's share of the
# people, each motive's share of the decisions, how often motives change, and the share of
# Switchers. The motives are anchored and need no seed, so “keep” means
# the same in each experiment below, and in yours.
#
# If the treatment did nothing, its label could be moved to other units and the differences would
# be about as large. The *p*-value is the share of such relabellings that give a difference at
# least as large, measured in standard errors.
#
# - **Between groups**, whole units trade labels.
# - **Within groups**, where the same people play both treatments, each unit keeps its people and a
#   coin decides whether its two labels swap. This is the paired test.
#
# Among ten or so outcomes, one will often look significant by luck. The *adjusted* *p*-value
# therefore compares each outcome with the *largest* difference in each relabelling
# {cite:p}`westfall1993`. We say that an outcome *differs* if its adjusted *p*-value is at most
# 0.05. Otherwise we cannot tell, which is not to say that there is no effect. The intervals come
# from resampling units and are not adjusted, so one can miss zero where the test cannot tell.


# %% tags=["remove-input"]
def plot_differences(
    differences: pd.Series, marked: pd.Series, label: str, axes: Axes | None = None
) -> Axes:
    """A row for each `Estimate`, with a filled point where it is `marked`."""
    axes = axes or plt.subplots(figsize=(theme.WIDTH, 0.9 + 0.24 * len(differences)))[1]
    axes.axvline(0, color=theme.GREY, linewidth=0.8)
    for row, (estimate, is_marked) in enumerate(zip(differences, marked, strict=True)):
        colour = theme.BLUE if is_marked else theme.GREY
        axes.plot(np.clip([estimate.low, estimate.high], -1, 1), [row, row], color=colour)
        axes.plot(estimate.value, row, "o", color=colour, mfc=colour if is_marked else "white")
    axes.set_yticks(range(len(differences)), differences.index)
    axes.set_ylim(len(differences) - 0.5, -0.5)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.set_xlabel(label[:90], parse_math=False)
    return axes


def plot_treatments(panel: pd.DataFrame, fit: MotiveFit, names: list[str]) -> Figure:
    """For each named treatment, the motives through the game under the mean contribution."""
    grid, stage = theme.panels(len(names), 2.1, sharey=True), stage_of_game(panel)
    for axes, name in zip(grid, names, strict=True):
        rows = panel["treatment"] == name
        plot_mix(axes, stage[rows], fit.posterior[rows], fit.names)
        mean = panel["share"][rows].groupby(stage[rows]).mean()
        axes.plot(mean, color="white", lw=3.5)
        axes.plot(mean, color=theme.INK, lw=1.5, label="Mean share given")
        axes.set_title(
            f"{name[:30]}\nn = {panel['participant'][rows].nunique():,}", parse_math=False
        )
    figure = grid[0].figure
    figure.supxlabel("Round of the game", size=9)
    figure.supylabel("Mix of motives", size=9)
    handles, labels = grid[0].get_legend_handles_labels()
    figure.legend(handles[::-1], labels[::-1], loc="outside right center")
    return figure


def show_motives(panel: pd.DataFrame, fit: MotiveFit, names: list[str], name: str) -> None:
    chapter.figure(
        plot_treatments(panel, fit, names),
        f"{name}-motives",
        caption="What people want through the game in each treatment, and what they give.",
        alt="For each treatment, stacked areas of three motives under a line of mean giving.",
    )
    if fit.unlike_reference:
        chapter.say(f"These data are unlike the reference: {fit.unlike_reference}.")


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
        "and so are Switchers. A motive's row is its share of the decisions. Switches are a share "
        "of the steps from one round to the next, and go up if the new motive gives more. "
        "Differences are in percentage points.",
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
    opening = (
        f"Under “{treated}” the mean contribution moves by {mean} of the endowment."
        if MEAN in found
        else f"We cannot tell whether “{treated}” moves the mean contribution, whose difference is "
        f"{mean} of the endowment."
    )
    moves = [
        f"{outcome.split()[-1]} by {with_interval(change, '+.1%')}"
        for outcome, change in found.items()
        if outcome.startswith("Intention")
    ]
    if not moves:
        return f"{opening} We cannot tell whether any motive's share moves."
    return f"{opening} Among the motives, the test finds that it moves {listed(moves)}."


def describe_keep(treatment: str, contrast: Contrast) -> str:
    keep = contrast.table.loc["Intention 1 keep"]
    if keep["p_adjusted"] > LEVEL:
        return f"With {treatment}, the share of keep is not clearly different."
    control, treated = keep.iloc[:2]
    return f"With {treatment}, keep has {treated:.0%} of decisions, against {control:.0%} without."


# %%
def fit_and_compare(panel: pd.DataFrame, k: int | None = None, **design: str) -> tuple:
    typology = chapter.cached(li.cluster_players, panel, k, seed=seed)
    fit = chapter.cached(li.fit_intentions, panel)
    tests = chapter.cached(
        li.compare_treatments,
        panel,
        typology,
        fit,
        n_permutations=permutations,
        seed=seed,
        **design,
    )
    return typology, fit, tests


# %% [markdown] tags=["not-own-data"]
# ## A known effect
#
# We simulate 120 people in each of two treatments. The treatment turns some cooperators into free
# riders, so that the share of free riders rises from 25% to 55%. So should the share of keep.
# Nobody matches and nobody switches, so any difference found in those would be false.


# %% tags=["remove-input", "not-own-data"]
def simulate_treatments(
    people: int, seed: int = 0, *, control: Types | None = None, treated: Types | None = None
) -> pd.DataFrame:
    """Ten rounds in groups of four, with `people` in each treatment, drawn from the given types."""
    panels = []
    seeds = np.random.SeedSequence(seed).generate_state(2).tolist()
    for name, types, panel_seed in zip(
        ("control", "treated"), (control, treated), seeds, strict=True
    ):
        panel = simulate_panel(people, panel_seed, types=types, lengths=[10])
        ids = {
            column: f"{name}/" + panel[column]
            for column in ("participant", "person", "group", "unit")
        }
        panels.append(panel.assign(treatment=name, **ids))
    return complete_panel(pd.concat(panels))


# %% tags=["not-own-data"]
planted = simulate_treatments(
    120,
    seed,
    control={"free rider": 0.25, "cooperator": 0.75},
    treated={"free rider": 0.55, "cooperator": 0.45},
)
*_, planted_tests = fit_and_compare(planted, k=2)

# %% tags=["remove-input", "not-own-data"]
show_contrast(
    chapter,
    planted_tests["treated"],
    "planted",
    control="control",
    treated="treated",
    simulated=True,
)
drawn = (planted["true_type"] == "free rider").groupby(planted["treatment"]).mean()
chapter.say(f"""
    The planted difference in the share of free riders is 30 percentage points. Types are drawn at
    random, so among these {planted["person"].nunique()} people it is
    {100 * (drawn["treated"] - drawn["control"]):.1f}, and that is the figure to look for in the
    table.
""")

# %% [markdown] tags=["not-own-data"]
# ## Between groups: giving or taking
#
# In {cite:t}`gaechter2017`, some groups *give* to a common project, while others *take* from a pool
# that starts full. The payoffs are the same, and we count what is left in the pool as the
# contribution. Partners and strangers were run under both frames, so labels move only among
# partners, or among strangers.
#
# Here and below we ask for three types, so that the two experiments are described in equal detail.
# Types are found afresh in each experiment, and need not be those of the earlier chapters.

# %% tags=["not-own-data"]
everything = corpus.everything
framing = everything.query("study == 'gaechter_2017' and treatment in ['giving', 'taking']")
if len(framing):
    *fits, framing_tests = fit_and_compare(framing, 3, control="giving", strata="matching")
    sessions = framing.assign(unit=framing["lab_session"])
    by_session = chapter.cached(
        li.compare_treatments,
        sessions,
        *fits,
        control="giving",
        strata="matching",
        n_permutations=permutations,
        seed=seed,
    )["taking"]

# %% tags=["remove-input", "not-own-data"]
ABSENT = "This build lacks that study, so the test is not run. `make data` brings it."
if len(framing):
    taking = framing_tests["taking"]
    show_motives(framing, fits[1], ["giving", "taking"], "framing")
    differing = show_contrast(chapter, taking, "framing", control="giving", treated="taking")
    chapter.say(f"""
        Each lab session had one frame, so a cautious reader would relabel the
        {sessions["unit"].nunique()} sessions in place of the groups. That test finds a difference
        in {(by_session.table["p_adjusted"] <= LEVEL).sum()} of the outcomes, and its smallest
        adjusted *p*-value is {by_session.table["p_adjusted"].min():.3f}.
    """)
    findings.append(describe_keep("a taking frame", taking))
    chapter.record(framing_differs=differing, framing_p=taking.table["p_adjusted"].min())
else:
    chapter.say(ABSENT)

# %% [markdown] tags=["not-own-data"]
# ## Within groups: punishment
#
# The participants of {cite:t}`herrmann2008` played ten rounds without punishment and ten in which
# they could pay to reduce one another's earnings. We keep those who played both.
#
# Does punishment make people want to give, or does it only stop them keeping? Our rewards know
# nothing of its cost or of the fear of it, so someone who gives so as not to be punished is read as
# wanting to. The motives below describe what people aim at under the threat, and are no evidence of
# what they would want without it.

# %% tags=["not-own-data"]
punishment = everything.query("study == 'herrmann_2008'")
punishment = punishment[punishment.groupby("person")["treatment"].transform("nunique") == 2]
if len(punishment):
    _, threatened, punishment_tests = fit_and_compare(punishment, 3)

# %% tags=["remove-input", "not-own-data"]
if len(punishment):
    punished = punishment_tests["punishment"]
    show_motives(punishment, threatened, ["no punishment", "punishment"], "punishment")
    differing = show_contrast(
        chapter, punished, "punishment", control="no punishment", treated="punishment"
    )
    second = (punishment.query("treatment == 'punishment'")["game_order"] == 2).mean()
    chapter.say(f"""
        Punishment came second for {second:.0%} of these people. The test compares the two games,
        and cannot separate punishment from having played before.
    """)
    findings.append(describe_keep("punishment", punished))
    chapter.record(punishment_differs=differing, punishment_p=punished.table["p_adjusted"].min())
else:
    chapter.say(ABSENT)

# %% tags=["remove-input"]
names = sorted(set(corpus.panel["treatment"])) if corpus.kind == "own" else []
if names:
    chapter.say("## Your treatments")
if len(names) == 1:
    chapter.say("""
        These data hold one treatment, so there is nothing to compare. If your file has a treatment
        column that was not recognised, name it with `NAMES='treatment=COLUMN'`.
    """)
elif len(names) > MAX_TREATMENTS:
    chapter.say(f"""
        These data hold {len(names)} treatments, and at most {MAX_TREATMENTS} are compared. Choose
        some with `WHERE`.
    """)
elif names:
    baseline = control_among(names) if control is None else str(control)
    typology, fit, tests = fit_and_compare(corpus.panel, control=baseline)
    chapter.say(f"""
        The control is “{plain(baseline)}”; `PARAMS='control=NAME'` chooses another. The comparison
        uses the motives and the {counted(typology.k, "type")} of the earlier chapters.
    """)
    if len(tests) > 1:
        chapter.say("Adjusted p-values also allow for the number of treatments.")
    show_motives(corpus.panel, fit, [baseline, *tests], "own")
    changed = 0
    for number, (name, test) in enumerate(tests.items(), start=1):
        changed += (
            show_contrast(chapter, test, f"contrast-{number}", control=baseline, treated=name) > 0
        )
    chapter.record(treatments=len(names), treatments_that_differ=changed)
    findings.append(
        f"{counted(changed, 'treatment differs', 'treatments differ')} from the control."
        if changed
        else "We cannot tell the treatments apart."
    )

# %% [markdown] tags=["not-own-data"]
# ## Where it breaks
#
# **Relabelling people in place of units.** Group mates copy one another. To see what that does,
# we split a simulated population, most of whom match the others, into two sham treatments by
# group. Every difference found is then false. We repeat this for many splits, and test each twice.


# %% tags=["remove-input", "not-own-data"]
def sham_rejections(
    panel: pd.DataFrame,
    *fits: Fit,
    relabel: str = "unit",
    n_splits: int = 200,
    seed: int = 0,
) -> Estimate:
    """How often the adjusted test finds a difference between random halves of the units.

    `relabel` is the column whose values the test takes to be independent.
    """
    totals, counts = treatment_outcomes(panel, fits)
    people = (
        panel.drop_duplicates("participant").set_index("participant", drop=False).loc[totals.index]
    )
    unit = pd.factorize(people["unit"], sort=True)[0]

    def rejects(split: int) -> bool:
        rng = np.random.default_rng([seed, split])
        treated = rng.permutation(unit.max() + 1)[unit] % 2
        test = permutation_test(
            totals,
            counts,
            treated,
            people[relabel],
            n_permutations=199,
            seed=int(rng.integers(2**32)),
        )
        return test.table["p_adjusted"].min() <= LEVEL

    return clustered_share(
        map_tasks(rejects, range(n_splits), label="sham splits"), range(n_splits)
    )


# %% tags=["not-own-data"]
matchers = {"conditional cooperator": 0.7, "free rider": 0.15, "cooperator": 0.15}
untreated = li.simulate_panel(160, seed, types=matchers, lengths=[10])
fits = (
    chapter.cached(li.cluster_players, untreated, 2, seed=seed),
    chapter.cached(li.fit_intentions, untreated),
)
false_positives = {
    moved: chapter.cached(
        sham_rejections, untreated, *fits, relabel=moved, n_splits=sham_splits, seed=seed
    )
    for moved in ("unit", "participant")
}

# %% tags=["remove-input", "not-own-data"]
by_unit, by_person = false_positives.values()
chapter.table(
    pd.DataFrame({"False positives": [by_unit, by_person]}, ["Units", "People"]).rename_axis(
        "The test relabels"
    ),
    "sham",
    caption=f"The share of {sham_splits} sham splits in which some outcome passes the adjusted "
    f"test. It should be {LEVEL:.0%}.",
    formats=".1%",
    simulated=True,
)
chapter.say(f"""
    Relabelling units errs in {with_interval(by_unit, ".1%")} of the splits, which is
    {"in line with" if by_unit.low <= LEVEL else "above"} the promised rate. Relabelling people
    errs in {with_interval(by_person, ".1%")}. `make validate` repeats this check on fresh
    experiments, with both models refitted each time.
""")
chapter.record(planted_switching_p=planted_tests["treated"].table.loc["All switches", "p_adjusted"])
chapter.record(false_positives_units=by_unit.value, false_positives_people=by_person.value)

# %% [markdown]
# ## Key ideas
#
# - Fit once, blind to the treatment. Types fitted separately to each treatment are not comparable.
# - The test is only as good as its unit. If a whole lab session gets one treatment, and sessions
#   differ in ways of their own, make the session the unit: `NAMES='matching_group=session'`.
# - Few units cannot give a small *p*-value, however many decisions they hold.
# - The test says that play differs. Calling the difference one of motives takes the model's word,
#   and the intervals take the fitted types and motives as given. One model serves both treatments,
#   which pulls their estimated switching rates towards each other.
# - Where a treatment leads whole groups to give everything, giving and matching look alike, so the
#   split between those two is less sure than the fall in keep.

# %% [markdown] tags=["not-own-data"]
# ## Exercises
#
# **1.** How many groups does each of two equal treatments need before a two-sided test can reach
# 0.05 at all? How many if the same groups play both?

# %% tags=["solution", "not-own-data"]
from scipy.special import comb

groups = np.arange(1, 10)
between, within = 2 / comb(2 * groups, groups), 2 / 2.0**groups
chapter.say(f"""
    The observed labelling and its mirror image are always as extreme as each other, so the smallest
    *p*-value is 2 over the number of labellings. Between groups, that is the number of ways to
    pick the treated half, and it takes {groups[between <= LEVEL][0]} groups in each treatment.
    Within groups, each group doubles the number, and it takes {groups[within <= LEVEL][0]} in all.
""")

# %% tags=["remove-cell"]
chapter.finish(" ".join(findings))
