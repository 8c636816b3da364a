import pytest

import latent_intentions as li
from latent_intentions.baselines.mixture_model import planted_mixture
from latent_intentions.economy.engine import play
from latent_intentions.publish.definitions import load_definitions

chapter = load_definitions("finite_mixture")


def test_an_empty_rule_is_marked_and_loses_its_name():
    fit = li.fit_mixture(play(planted_mixture((1, 0, 0, 0)), 60), n_starts=2)
    assert chapter.parameter_table(fit).loc["Free rider", "Share of people"] == "0% (on a bound)"
    assert chapter.describe_bounds(fit).endswith("the free rider's name.")


def test_planted_rules_come_back_and_the_shares_add_up(run_chapter):
    results = run_chapter("finite_mixture")
    assert results["planted_recovered"] > 0.85
    shares = [share for key, share in results.items() if key.startswith("share_")]
    assert (len(shares), sum(shares)) == (4, pytest.approx(1))
    assert results["share_free_rider"] > 0.05
