import numpy as np
import pandas as pd
import pytest

from latent_intentions.evaluation.entrants import (
    BLACK_BOXES,
    ENTRANTS,
    FREQUENCIES,
    HIQL,
    LAST_CHOICE,
)
from latent_intentions.evaluation.forecasts import Forecasts
from latent_intentions.panel.schema import ensure_panel
from latent_intentions.publish.definitions import load_definitions

chapter = load_definitions("all_models")


def test_people_are_picked_on_the_first_half_and_scored_on_the_second():
    shares = {"share": [0, 0, 1, 0], "round": [1, 2, 1, 2], "others_share": 0.5}
    panel = ensure_panel(pd.DataFrame({"participant": list("aabb"), **shares}))
    keeps = np.tile([0.85, 0.05, 0.05, 0.04, 0.01], (4, 1))
    forecasts = Forecasts(panel, {"keeps": keeps, "blind": np.full((4, 5), 0.2)})
    assert chapter.after_giving_up(forecasts, "keeps").tolist() == [False, False, False, True]
    gain = chapter.follow_up_gain(forecasts, "blind", ("keeps",))
    assert gain.value == pytest.approx(np.log(0.2 / 0.85))


def test_typologies_are_crossed_and_agree_whatever_their_names():
    typologies = pd.DataFrame({"a": list("xxyy"), "b": list("2211"), "c": list("1222")})
    assert chapter.agreement_table(typologies).loc["a", ["b", "c"]].tolist() == [1, 0]
    crossed = chapter.cross_table(typologies, "a").loc["c"]
    assert crossed.to_dict("index") == {"1": {"x": 1, "y": 0}, "2": {"x": 1, "y": 2}}


def test_a_family_plays_a_game_of_the_length_asked_for():
    assert len(chapter.simulate_family(LAST_CHOICE, 8, n_rounds=7)) == 56


def test_every_model_is_scored_and_intentions_beat_plain_frequencies(run_chapter):
    results = run_chapter("all_models")
    scores = {name: results[f"log_score.{name}"] for name in ENTRANTS}
    assert results["best"] == max(scores, key=scores.get)
    assert results["yardstick"] == max(BLACK_BOXES, key=scores.get)
    assert scores[HIQL] > scores[FREQUENCIES] + 0.1
