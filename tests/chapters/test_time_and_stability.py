import numpy as np
import pandas as pd
import pytest

import latent_intentions as li
from latent_intentions.economy.corpus import PlayerType
from latent_intentions.publish.definitions import load_definitions
from latent_intentions.report.intentions import describe_people
from latent_intentions.stats.estimate import Estimate

chapter = load_definitions("time_and_stability")


def flippers(flip, length, seed=0):
    types = [PlayerType("a", "keep", "give", flip), PlayerType("b", "give", "keep", flip)]
    return li.simulate_panel(300, seed, types=types, lengths=[length])


@pytest.fixture(scope="module")
def instrument():
    return li.fit_intentions(flippers(0.1, 20), 2, form="published", n_starts=2)


@pytest.mark.parametrize(("long_flip", "slope"), [(0.1, 0.0), (0.2, 0.05)])
def test_a_slope_on_length_is_found_only_where_the_rate_differs(instrument, long_flip, slope):
    panel = pd.concat([flippers(0.1, 7), flippers(long_flip, 28, seed=1)])
    found = chapter.length_slope(describe_people(panel, instrument), "switches", "transitions")
    assert found.value == pytest.approx(slope, abs=0.012)
    assert (found.low > 0) == (slope > 0)


def test_one_length_and_absent_kinds_are_not_measurable(instrument):
    statistics = chapter.time_statistics(
        li.simulate_panel(24, types="cooperator", lengths=[10]), instrument
    )
    absent = ["free riders who adopt a rival", "frequent switchers' switch rate", "giving"]
    assert [statistics[name] for name in absent] == [None] * 3


def test_asymmetries_worked_by_hand():
    others = [0.5, 0.6, 0.4, 0.5, 0.3, 0.3, 0.3]
    # After the rises: no change, twice. After the falls: -0.1 and -0.3. The last news is none.
    own = [0.5, 0.5, 0.5, 0.4, 0.4, 0.1, 0.9]
    rows = {"participant": "a", "unit": "a", "round": range(1, 8), "others_share": others}
    found = chapter.asymmetries(pd.DataFrame(rows).assign(share=own))
    assert (found["inertia"].value, found["variability"].value) == pytest.approx((1, 0.1))


def test_a_model_implies_the_statistics_of_its_own_data(instrument):
    panel = flippers(0.1, 20)
    implied, seen = (
        chapter.implied_statistics(instrument, panel, instrument),
        chapter.time_statistics(panel, instrument),
    )
    assert implied["rate down"] == pytest.approx(seen["rate down"].value, abs=0.006)
    assert np.isnan(implied["giving"])


@pytest.mark.parametrize(
    ("seen", "implied", "ending"),
    [
        (Estimate(0.29, 0.25, 0.33), 0.30, "no evidence of switching."),
        (Estimate(0.29, 0.25, 0.33), 0.37, "no evidence of switching."),
        (Estimate(0.29, 0.25, 0.33), 0.10, "miss something here."),
        (Estimate(-0.014, -0.018, -0.011), -0.01, "miss something here."),
        (Estimate(-0.014, -0.018, -0.011), 0.02, "miss something here."),
        (Estimate(0.0, 0.0, 0.47), 0.62, "no evidence of switching."),
        (None, 0.1, "people who never switch."),
    ],
)
def test_only_a_figure_that_fixed_types_fall_short_of_counts(seen, implied, ending):
    assert chapter.describe_rival("a rate", seen, implied, ".1%").endswith(ending)


def test_each_claim_gets_one_verdict(run_chapter):
    results = run_chapter("time_and_stability")
    assert results["claims_held"] + results["claims_failed"] + results["claims_open"] == 8
