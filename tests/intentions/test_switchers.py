from itertools import product

import numpy as np
import pandas as pd
import pytest

import latent_intentions as li
from latent_intentions.intentions.model import chain_of
from latent_intentions.intentions.motives.switchers import count_reversals, is_switcher, side_of

SIDES = {"f": -1, "-": 0, "c": 1}


@pytest.mark.parametrize(
    ("game", "reversals", "switcher"),
    [
        ("cccccfffff", 0, False),
        ("cccffffccc", 1, False),
        ("cccffccfff", 2, True),
        ("c--ff-c--f", 2, True),
        ("c-c-c-c-c-", 0, False),
        ("fcfffffffffcfff", 3, False),
    ],
)
def test_the_rule_worked_by_hand(game, reversals, switcher):
    sides = np.array([[SIDES[side] for side in game]])
    assert (count_reversals(sides)[0], is_switcher(sides)[0]) == (reversals, switcher)


def test_the_figures_equal_a_sum_over_all_paths():
    shares = np.array([1, 0, 0.6, 0, 1, 0.1])
    rows = {"participant": "a", "round": range(1, 7), "share": shares, "others_share": 0.5}
    fit = li.fit_intentions(pd.DataFrame(rows))
    paths, rounds = np.array(list(product(range(3), repeat=6))), np.arange(6)
    chances = np.zeros(len(paths))
    for style, share in zip(fit.model.styles, fit.model.style_shares, strict=True):
        chain = chain_of(style, fit.decisions)
        moves = chain.switching[rounds[1:], paths[:, :-1], paths[:, 1:]].prod(axis=1)
        chances += (
            share * chain.start[paths[:, 0]] * moves * chain.likelihood[rounds, paths].prod(1)
        )
    chances /= chances.sum()
    sides = np.array([side_of(motive, shares) for motive in fit.model.motives])[paths, rounds]
    person = fit.people.loc["a"]
    assert 0.1 < chances @ is_switcher(sides) < 0.9
    assert person["switcher"] == pytest.approx(chances @ is_switcher(sides), abs=0.04)
    assert person["reversals"] == pytest.approx(chances @ count_reversals(sides), abs=0.15)
    assert person["keep"] == pytest.approx(chances @ (paths == 0).mean(axis=1))


def test_planted_switchers_are_found_and_their_lookalikes_are_not():
    panel = li.simulate_panel(300, lengths=[20])
    called = li.fit_intentions(panel).people["switcher"] > 0.5
    rates = called.groupby(panel.groupby("participant")["true_type"].first()).mean()
    assert rates["switcher"] > 0.85
    assert rates.drop("switcher").max() <= 0.05
