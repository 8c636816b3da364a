"""What the mixture, the Bayesian types and C-Lasso owe to whoever holds their fit."""

import io
import subprocess
import sys
from functools import partial

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import latent_intentions as li
from latent_intentions.baselines.bayesian.fit import fit_best_mode
from latent_intentions.baselines.bayesian.model import planted_types
from latent_intentions.baselines.bayesian.sampling import quiet
from latent_intentions.core.levels import equal_bins
from latent_intentions.economy.engine import play

PANEL = play(planted_types((0.6, 0, 0.4)), 100)
FITTERS = {
    "mixture": partial(li.fit_mixture, n_starts=2),
    "sampled": partial(li.fit_bayesian_types, max_types=2, n_starts=2, draws=250),
    "best mode": partial(fit_best_mode, n_types=3, grid=equal_bins(4)),
    "C-Lasso": partial(li.fit_classo, k=2, c=1.0),
    "C-Lasso, tested": partial(li.fit_classo, c=1.0, regressors=["others_last"]),
}


@pytest.fixture(scope="module")
def fits():
    return {name: fitter(PANEL) for name, fitter in FITTERS.items()}


@pytest.fixture(params=FITTERS)
def fit(request, fits):
    return fits[request.param]


def pixels(figure):
    figure.savefig(image := io.BytesIO(), format="raw", dpi=40)
    return np.frombuffer(image.getvalue(), np.uint8)


def test_a_fit_names_everybody_and_introduces_itself_briefly(fit):
    names = list(fit.names.values()) if isinstance(fit.names, dict) else fit.names
    assert len(names) == fit.k
    assert fit.types.index.tolist() == sorted(set(PANEL["participant"]))
    assert set(fit.types) <= set(names)
    assert "100 people" in repr(fit).splitlines()[0]
    assert len(repr(fit).splitlines()) <= 10


def test_the_summary_is_plain_numbers_and_each_interval_holds_its_estimate(fit):
    summary = fit.summary()
    assert summary.dtypes.to_dict() == dict.fromkeys(
        ["estimate", "standard_error", "low", "high"], float
    )
    assert not np.isinf(summary).any(axis=None)
    assert summary["low"].isna().equals(summary["standard_error"].isna())
    bounded = summary.dropna()
    assert bounded["estimate"].between(bounded["low"], bounded["high"]).all()


def test_the_summaries_hold_the_fits_own_estimates(fits):
    mixture, sampled, classo = fits["mixture"], fits["sampled"], fits["C-Lasso"]
    assert mixture.summary()["estimate"].tolist() == mixture.estimates["value"].tolist()
    confused = sampled.summary().loc["Type 2, confused", "share"]
    assert confused["low"] < 0.4 < confused["high"]
    assert confused["standard_error"] == pytest.approx(sampled.draws.shares[:, :, 1].std())
    slope = classo.summary().loc["Group 2", "others_last"]
    assert slope["estimate"] == classo.slopes.loc[1, "others_last"]
    assert 1.96 < (slope["high"] - slope["estimate"]) / slope["standard_error"] < 2.3


def test_a_plot_leaves_no_figure_open_and_no_style_behind(fit):
    figures, size = plt.get_fignums(), plt.rcParams["font.size"]
    with plt.rc_context({"font.size": size + 7}):
        assert all(axes.lines for axes in fit.plot().axes)
        assert (plt.get_fignums(), plt.rcParams["font.size"]) == (figures, size + 7)


def test_a_loaded_fit_is_whole(fit, tmp_path):
    fit.save(tmp_path / "fit")
    loaded, new = li.load_fit(tmp_path / "fit"), li.simulate_panel(12, lengths=[6])
    assert (type(loaded), repr(loaded)) == (type(fit), repr(fit))
    np.testing.assert_array_equal(loaded.predict(new), fit.predict(new))
    np.testing.assert_array_equal(pixels(loaded.plot()), pixels(fit.plot()))
    pd.testing.assert_frame_equal(loaded.summary(), fit.summary(), check_exact=True)
    pd.testing.assert_frame_equal(play(loaded, 8), play(fit, 8), check_exact=True)
    for member in "labels", "posterior", "estimates", "held_out", "criteria", "constant", "slopes":
        ours, theirs = getattr(fit, member, None), getattr(loaded, member, None)
        assert theirs is None if ours is None else theirs.equals(ours), member


def test_a_sampled_fit_opens_without_pymc(fits, tmp_path):
    fits["sampled"].save(tmp_path / "fit")
    script = (
        "import sys, latent_intentions as li\n"
        "sys.modules.update(pymc=None, pytensor=None, arviz=None)\n"
        "fit = li.load_fit(sys.argv[1])\n"
        "fit.summary(), fit.plot(), fit.predict(li.simulate_panel(8))\n"
        "print(fit)"
    )
    shown = subprocess.check_output([sys.executable, "-c", script, tmp_path / "fit"], text=True)
    assert shown.strip() == repr(fits["sampled"])


@pytest.mark.filterwarnings("error::RuntimeWarning", "ignore::DeprecationWarning:arviz")
def test_arviz_reads_the_draws_of_a_loaded_fit(fits, tmp_path):
    with quiet():
        import arviz as az
    fit = fits["sampled"]
    fit.save(tmp_path / "fit")
    trace = li.load_fit(tmp_path / "fit").inference_data
    assert trace.posterior["theta"].dims == ("chain", "draw", "free_type", "term")
    assert trace.sample_stats.equals(fit.inference_data.sample_stats)
    assert az.bfmi(trace).min() > 0.3
    table = az.summary(trace, round_to="none")
    assert table["r_hat"].max() == pytest.approx(fit.draws.r_hat)
    assert table.loc["theta[Type 1, c]", "mean"] == pytest.approx(fit.model.theta[0, 0])
    assert az.plot_trace(trace).shape == (2, 2)
    plt.close()
    assert fits["best mode"].inference_data is None


def test_a_mixture_of_one_unit_says_that_it_has_no_intervals():
    fit = li.fit_mixture(PANEL.assign(unit="all"), n_starts=1)
    assert fit.summary()[["standard_error", "low", "high"]].isna().all(axis=None)
    assert "none has an interval" in repr(fit)
    assert "Only one start" in repr(fit)
