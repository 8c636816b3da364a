import html
import math

from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from latent_intentions.report.text import counted, listed, number, plain, with_interval
from latent_intentions.stats.estimate import Estimate


@given(st.text(alphabet="ab1. *_`$<>[](){}#|\\&!:-\n"))
def test_a_users_text_renders_as_itself(text):
    rendered = MarkdownIt().renderInline(plain(text))
    assert "<" not in rendered
    assert html.unescape(rendered) == " ".join(text.split())


def test_numbers():
    assert [number(x) for x in (-0.001, -0.5, math.nan)] == ["0.00", "−0.50", "–"]
    assert with_interval(Estimate(0.21, 0.18, 0.24), ".0%") == "21% (18% to 24%)"
    assert with_interval(Estimate(2, -math.inf, math.inf), ".0f") == "2 (no interval)"


def test_lists_and_counts():
    assert [listed(items) for items in ("", "a", "abc")] == ["none", "a", "a, b and c"]
    assert [counted(1, "game"), counted(2592, "person", "people")] == ["1 game", "2,592 people"]
