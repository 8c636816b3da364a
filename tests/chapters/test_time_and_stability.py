import numpy as np
import pandas as pd
import pytest

import latent_intentions as li
from latent_intentions.economy.corpus import PlayerType
from latent_intentions.economy.engine import Game, play
from latent_intentions.publish.definitions import load_definitions
from latent_intentions.stats.estimate import Estimate
from latent_intentions.stats.folds import split_units

chapter = load_definitions("time_and_stability")


def flippers(flip, length, seed=0, n_people=300):
    types = [PlayerType("a", "keep", "give", flip), PlayerType("b", "give", "keep", flip)]
    return li.simulate_panel(n_people, seed, types=types, lengths=[length])


def described(*panels):
    panel = pd.concat(panels, ignore_index=True)
    return chapter.describe_people(panel, li.fit_intentions(panel))


@pytest.mark.parametrize(("long_flip", "slope"), [(0.1, 0.0), (0.2, 0.05)])
def test_a_slope_on_length_is_found_only_where_the_rate_differs(long_flip, slope):
    people = described(flippers(0.1, 7), flippers(long_flip, 28, seed=1))
    found = chapter.length_slope(people, "switches", "transitions")
    assert found.value == pytest.approx(slope, abs=0.012)
    assert (found.low > 0) == (slope > 0)


def test_a_slope_that_the_null_has_too_is_taken_away():
    people, null = (
        described(li.simulate_panel(120, seed, types="quitter", lengths=[7, 28])) for seed in (0, 1)
    )
    assert chapter.length_slope(people, "switches", "transitions").high < -0.03
    excess = chapter.length_slope(people, "switches", "transitions", less=null)
    assert excess.low < 0 < excess.high


def test_one_length_and_absent_kinds_are_not_measurable():
    people = described(li.simulate_panel(24, types="cooperator", lengths=[10]))
    assert set(chapter.length_effects(people, people, "unit").values()) == {None}
    assert chapter.share_of("switcher", chapter.jumpy(people)) is None


def test_the_peak_of_a_mean_worked_by_hand():
    stage, values = pd.Series([0, 1, 0, 1]), np.array([0.9, 0.4, 0.1, 0.2])
    assert chapter.peak_of_mean(values, stage, pd.Series(list("aabb"))).value == 0.5


@pytest.mark.parametrize("name", ["Drift", "Jumps"])
def test_the_blends_gradient_equals_finite_differences(name):
    panel, rng = li.simulate_panel(16, lengths=[8]), np.random.default_rng(0)
    model = li.fit_intentions(panel).model
    likelihood = chapter.BlendLikelihood(panel, model, chapter.DYNAMICS[name])
    point = likelihood.start + rng.normal(0, 0.3, len(likelihood.start))
    for step in 1e-2 * rng.normal(size=(5, len(point))):
        up, down = (likelihood.evaluate(point + move)[0].sum() for move in (step, -step))
        assert likelihood.evaluate(point)[1] @ step == pytest.approx((up - down) / 2, abs=1e-3)


def test_jumps_win_among_people_who_jump_and_lose_among_people_who_drift():
    leads = []
    for panel in flippers(0.1, 20, n_people=120), play(chapter.Drifters(), 240, Game(20)):
        scores = chapter.score_dynamics(panel, split_units(panel, 2)[0].test)
        leads.append(chapter.lead(scores, "Jumps", "Drift"))
    assert leads[0].low > 0 > leads[1].high


def test_asymmetries_worked_by_hand():
    others = [0.5, 0.6, 0.4, 0.5, 0.3, 0.3, 0.3]
    # After the rises: no change, twice. After the falls: -0.1 and -0.3. The last news is none.
    own = [0.5, 0.5, 0.5, 0.4, 0.4, 0.1, 0.9]
    rows = {"participant": "a", "unit": "a", "round": range(1, 8), "others_share": others}
    found = chapter.asymmetries(pd.DataFrame(rows).assign(share=own))
    assert (found["inertia"].value, found["variability"].value) == pytest.approx((1, 0.1))


@pytest.mark.parametrize(
    ("seen", "implied", "ending"),
    [
        (Estimate(0.29, 0.25, 0.33), 0.26, "no evidence of switching."),
        (Estimate(0.29, 0.25, 0.33), 0.37, "no evidence of switching."),
        (Estimate(0.29, 0.25, 0.33), 0.10, "miss something here."),
        (None, 0.1, "people who never switch."),
    ],
)
def test_only_a_figure_that_the_rivals_fall_short_of_counts(seen, implied, ending):
    assert chapter.describe_rival(seen, implied).endswith(ending)


def test_each_claim_gets_one_verdict(run_chapter):
    results = run_chapter("time_and_stability")
    assert results["claims_held"] + results["claims_failed"] + results["claims_open"] == 10
    assert results["planted_accuracy"] > 0.85
