import numpy as np
import pytest

import latent_intentions as li
from latent_intentions.baselines.naive import fit_last_choice
from latent_intentions.economy.engine import Game, play
from latent_intentions.economy.restaging import restage


class Echo:
    """Opens with a share set by the seat, and then repeats the others' mean."""

    def agents(self, n_people, rng):
        return self

    def act(self, situation, rng):
        return np.arange(len(situation.own)) % 16 / 20 if situation.round == 1 else situation.others

    def hidden(self):
        return {}


@pytest.mark.parametrize("matching", ["partners", "strangers"])
def test_restaging_keeps_who_met_whom_in_any_row_order(matching):
    panel = play(Echo(), 16, Game(4), matching=matching).sample(frac=1, random_state=0)
    assert restage(Echo(), panel)[0] == pytest.approx(panel["share"].to_numpy())


def test_restaging_reads_no_contribution():
    panel = li.simulate_panel(40)
    fit = fit_last_choice(panel)
    blank = panel.assign(share=0.0, contribution=0.0, others_share=0.0)
    assert np.array_equal(restage(fit, panel, 2), restage(fit, blank, 2))


def test_stand_ins_fill_a_group_and_absentees_keep_their_seat():
    panel = play(Echo(), 4, Game(3))
    alone = panel[panel["participant"] == panel["participant"][0]]
    assert restage(Echo(), alone)[0] == pytest.approx(alone["share"].to_numpy())
    assert restage(Echo(), panel.drop(4))[0] == pytest.approx(panel["share"].drop(4).to_numpy())
