"""What a typology offers as a `Fit`."""

from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import latent_intentions as li
from latent_intentions.clustering.choice import ChoiceOfK, gap_separation, null_bar
from latent_intentions.clustering.planted import planted_panel
from latent_intentions.clustering.trajectories import AUTHORS_METRIC

THREE = ["free rider", "threshold switcher", "consistent cooperator"]
CASES = {
    "chosen": lambda: li.cluster_players(planted_panel(THREE, 48)),
    "one chosen": lambda: li.cluster_players(planted_panel(["random"], 48)),
    "one given": lambda: li.cluster_players(planted_panel(THREE, 24), 1),
    "all the same": lambda: li.cluster_players(planted_panel(["free rider"], 8, noise=0)),
    "landmarks": lambda: li.cluster_players(
        planted_panel(THREE, 48).iloc[6:], 4, landmarks=20, metric=AUTHORS_METRIC
    ),
}


def lines_of(figure):
    return [line.get_xydata() for axes in figure.axes for line in axes.lines]


@pytest.mark.parametrize("case", CASES)
def test_a_loaded_fit_answers_exactly_as_before(case, tmp_path):
    fit = CASES[case]()
    fit.save(tmp_path / "types.fit")
    loaded = li.load_fit(tmp_path / "types.fit")
    new = planted_panel(THREE, 12, lengths=[8], seed=1)
    for answer in (
        lambda one: one.assign(new),
        lambda one: one.probabilities_so_far(new),
        lambda one: one.summary(),
        lambda one: one.profiles,
        lambda one: pd.concat([one.labels, one.types, one.confidence], axis=1),
    ):
        pd.testing.assert_frame_equal(answer(loaded), answer(fit), check_exact=True)
    assert (repr(loaded), loaded.metric) == (repr(fit), fit.metric)
    np.testing.assert_equal(lines_of(loaded.plot()), lines_of(fit.plot()))


def test_the_summary_worked_by_hand(panel_of):
    shares = np.repeat([0, 0, 0.2, 1, 0, 0.2, 0.8, 0.9], 6).reshape(8, 6)
    summary = li.cluster_players(panel_of(shares), 2).summary()
    assert summary["estimate"].tolist() == pytest.approx([5 / 8, 0.08, 3 / 8, 0.9])
    # The two groups hold three and two free riders, so their shares are 3/4 and 2/4.
    assert summary.loc[("free rider", "share of people"), "standard_error"] == pytest.approx(1 / 8)
    assert (summary["low"] <= summary["estimate"]).all()
    assert (summary["estimate"] <= summary["high"]).all()


def test_the_plot_has_each_types_mean_and_leaves_no_figure_open():
    panel = planted_panel(THREE, 24, lengths=[10])
    fit, open_before = li.cluster_players(panel), plt.get_fignums()
    for axes, name in zip(fit.plot().axes, THREE, strict=True):
        mean = panel[panel["true_type"] == name].groupby("round")["share"].mean()
        heaviest = max(axes.lines, key=lambda line: line.get_linewidth())
        np.testing.assert_allclose(heaviest.get_xydata(), mean.reset_index())
        assert axes.get_title() == f"{name.capitalize()}\n8 people"
    assert plt.get_fignums() == open_before


def test_the_repr_is_short_and_cautions_only_where_there_is_cause():
    clear = li.cluster_players(planted_panel(THREE, 120))
    headline, *shares, note = repr(clear).splitlines()
    assert note == "These data are simulated."
    assert headline.startswith("3 types among 120 participants")
    assert [line.split()[-1] for line in shares] == ["33%"] * 3
    assert "threshold switcher" in clear._repr_html_()
    assert "under 0.5 for 100%" in repr(replace(clear, confidence=clear.confidence / 3))
    assert "no proof that people are alike" in repr(CASES["one chosen"]())
    assert "Independent units: 12" in repr(CASES["chosen"]())
    assert "a random 20 people" in repr(CASES["landmarks"]())


@pytest.mark.parametrize(
    ("lead", "close"), [(-0.1, False), (-0.01, True), (0.01, True), (0.1, False)]
)
def test_a_count_near_its_bar_is_a_close_call(lead, close):
    null = 0.2, 0.3
    table = pd.DataFrame({"candidate": [True], "silhouette": null_bar(null, 100) + lead})
    choices = [ChoiceOfK(2 if lead > 0 else 1, "", table, null)]
    if lead > 0:
        choices.append(ChoiceOfK(2, "", table.assign(separation=gap_separation(100) + lead)))
    for choice in choices:
        assert ("close to its bar" in " ".join(choice.cautions(100))) == close
