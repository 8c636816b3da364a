import shutil

import pandas as pd
import pytest

import latent_intentions as li
from latent_intentions.report import dependencies
from latent_intentions.report.cache import call_cached
from latent_intentions.report.cache_key import cache_key

CHAPTER = """
from dataclasses import dataclass
import latent_intentions as li

SCALE = 2
COLOUR = "red"
fit = "a result of the chapter's, whose name is also an attribute"

@dataclass
class Line:
    slope: float = 1.0

    def fit(self, x):
        return self.slope * x

def helper(x):
    return Line().fit(x) + 1

def experiment(x):
    return [SCALE * helper(x) for _ in range(2)], li.fit_mixture

def draw():
    return COLOUR
"""


def panel(*shares):
    return pd.DataFrame({"participant": "a", "share": shares})


def key_of(source):
    namespace = {"__name__": "__main__"}
    exec(source, namespace)
    return cache_key(namespace["experiment"])


def forget_the_library():
    for function in "_state_of", "_imports_of", "_syntax", "_versions":
        getattr(dependencies, function).cache_clear()


@pytest.fixture
def library(tmp_path, monkeypatch):
    """Edit a copy of the library's source, from which keys are then made."""
    copy = tmp_path / "library"
    shutil.copytree(dependencies.LIBRARY, copy, ignore=shutil.ignore_patterns("__pycache__"))
    monkeypatch.setattr(dependencies, "LIBRARY", copy)

    def append(file, line):
        (copy / file).write_text((copy / file).read_text() + line + "\n")
        forget_the_library()

    yield append
    forget_the_library()


def test_the_same_call_is_computed_once_however_it_is_spelt(tmp_path, capsys):
    def total(panel, k=2):
        print("computed")
        return panel["share"].sum() * k

    assert call_cached(tmp_path, total, panel(0.5, 1.0)) == 3
    assert call_cached(tmp_path, total, k=2, panel=panel(0.5, 1.0, 0.0).iloc[:2]) == 3
    assert capsys.readouterr().out == "computed\n"
    assert call_cached(tmp_path, total, panel(0.5)) == 1
    assert call_cached(tmp_path, total, panel(0.5), k=4) == 2


@pytest.mark.parametrize(
    ("old", "new", "matters"),
    [
        ('"red"', '"blue"', False),
        ("def helper(x):", "# A comment\n\ndef helper(x):", False),
        ("a result of", "another result of", False),
        ("SCALE = 2", "SCALE = 3", True),
        ("+ 1", "+ 2", True),
        ("self.slope * x", "self.slope / x", True),
        ("= 1.0", "= 1.5", True),
        ("li.fit_mixture", "li.fit_classo", True),
    ],
)
def test_a_chapters_function_is_keyed_by_all_that_it_reads_and_nothing_else(old, new, matters):
    assert (key_of(CHAPTER.replace(old, new)) != key_of(CHAPTER)) == matters


@pytest.mark.parametrize(
    ("file", "line", "matters"),
    [
        ("drawing/theme.py", 'BLUE = "#000080"', False),
        ("report/text.py", 'NOTHING = "none at all"', False),
        ("intentions/fit.py", "NEGLIGIBLE = 1", False),
        ("core/em.py", "# A comment", False),
        ("core/em.py", "_ROUNDING = 1", True),
    ],
)
def test_a_fit_is_keyed_by_the_modules_that_it_rests_on(library, file, line, matters):
    before = cache_key(li.fit_mixture), key_of(CHAPTER)
    library(file, line)
    assert (cache_key(li.fit_mixture) != before[0]) == matters
    assert (key_of(CHAPTER) != before[1]) == matters


@pytest.mark.parametrize(
    ("package", "discarded"),
    [
        ("torch", {"compare_models"}),
        ("pytensor", {"compare_models", "fit_bayesian_types"}),
        ("numpy", {"compare_models", "fit_bayesian_types", "fit_mixture"}),
    ],
)
def test_an_upgrade_discards_the_fits_that_use_the_package(
    library, monkeypatch, package, discarded
):
    names = "compare_models", "fit_bayesian_types", "fit_mixture"
    before = {name: cache_key(getattr(li, name)) for name in names}
    version = dependencies.metadata.version
    monkeypatch.setattr(
        dependencies.metadata, "version", lambda name: "99" if name == package else version(name)
    )
    forget_the_library()
    assert {name for name in names if cache_key(getattr(li, name)) != before[name]} == discarded


def test_a_package_imported_inside_a_chapters_function_counts(library, monkeypatch):
    source = "def experiment():\n    from tslearn.metrics import dtw\n    return dtw"
    before, version = key_of(source), dependencies.metadata.version
    monkeypatch.setattr(
        dependencies.metadata, "version", lambda name: "99" if name == "tslearn" else version(name)
    )
    forget_the_library()
    assert key_of(source) != before


def test_a_fit_has_the_same_key_once_it_has_been_through_the_cache(tmp_path):
    panel = li.simulate_panel(8, lengths=[5])
    made, loaded = (
        call_cached(tmp_path, li.fit_intentions, panel, 1, form="features") for _ in "ab"
    )
    assert cache_key(made) == cache_key(loaded)
