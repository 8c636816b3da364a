import pandas as pd
import pytest

import latent_intentions as li
from latent_intentions.evaluation.decline import fall


def test_the_fall_is_within_person_and_skips_those_who_left():
    panel = pd.DataFrame(
        {
            "participant": list("aaabbcc"),
            "round": [1, 2, 3, 1, 2, 1, 2],
            "n_rounds": [3, 3, 3, 2, 2, 3, 3],
            "share": [1, 0.9, 0.2, 0.5, 0.3, 0, 1],
        }
    ).assign(unit=lambda rows: rows["participant"])
    assert fall(panel).value == pytest.approx(0.5)
    assert fall(panel, before_end=1).value == pytest.approx((0.1 + 0 - 1) / 3)


def test_people_who_never_change_show_no_fall():
    estimate = fall(li.simulate_panel(400, types=["free rider", "cooperator"]))
    assert estimate.low < 0 < estimate.high
