import math

import pytest

from latent_intentions.report.claims import Claim
from latent_intentions.stats.estimate import Estimate

ABOUT_A_FIFTH = Claim(
    "share", "A fifth switch", "A source", "21%", "their share", 0.16, 0.26, ".0%"
)


@pytest.mark.parametrize(
    ("estimate", "verdict"),
    [
        (Estimate(0.2, 0.18, 0.22), "holds"),
        (Estimate(0.1, 0.05, 0.15), "does not hold"),
        (Estimate(0.3, 0.27, 0.33), "does not hold"),
        (Estimate(0.2, 0.15, 0.25), "cannot tell"),
        (Estimate(0.2, -math.inf, math.inf), "cannot tell"),
        (Estimate(0.2, math.nan, math.nan), "cannot tell"),
        (None, "cannot tell"),
    ],
)
def test_the_verdict_follows_the_whole_interval(estimate, verdict):
    assert ABOUT_A_FIFTH.verdict(estimate) == verdict


def test_the_rule_reads_as_words():
    assert ABOUT_A_FIFTH.rule == "between 16% and 26%"
    assert Claim("fall", "", "", "", "", below=-0.5).rule == "below −0.50"


def test_a_claim_that_cannot_fail_is_refused():
    with pytest.raises(ValueError, match="needs `above`"):
        Claim("anything", "", "", "", "")


def test_an_interval_that_would_round_to_the_bound_gains_a_digit():
    claim = Claim("key", "A claim", "A source", "none", "A gain", above=0, spec=".3f")
    assert claim.shown(Estimate(0.008, -0.0003, 0.017)) == "0.0080 (−0.0003 to 0.0170)"
    assert claim.shown(Estimate(0.008, 0, 0.017)) == "0.008 (0.000 to 0.017)"
