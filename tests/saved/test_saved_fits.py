"""The files in `format-1` were saved from simulated people, and must open in every later release.

Never write them again. `answers.json` holds what each fit said about `newcomers.csv` when it was
saved. A new format gets a folder of its own.
"""

import io
import json
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import latent_intentions as li

FOLDER = Path(__file__).parent / "format-1"
ANSWERS = json.loads((FOLDER / "answers.json").read_text())


@pytest.mark.parametrize("name", ANSWERS)
def test_a_fit_in_format_1_answers_as_it_did(name):
    fit, then = li.load_fit(FOLDER / f"{name}.fit"), ANSWERS[name]
    newcomers = pd.read_csv(FOLDER / "newcomers.csv")
    assert (fit.k, fit.types.to_dict()) == (then["k"], then["types"])
    np.testing.assert_allclose(fit.summary()["estimate"], then["estimates"], atol=1e-6)
    says = fit.probabilities_so_far if name == "typology" else fit.predict
    np.testing.assert_allclose(says(newcomers), then["probabilities"], atol=1e-6)


@pytest.mark.parametrize("name", ANSWERS)
def test_every_kind_of_fit_has_the_same_members(name):
    fit = li.load_fit(FOLDER / f"{name}.fit")
    assert len(fit.names) == fit.k >= fit.labels.nunique()
    assert fit.summary().columns.tolist() == ["estimate", "standard_error", "low", "high"]
    assert len(repr(fit).splitlines()) <= 12
    assert "<table" in fit._repr_html_()
    assert "simulated" in repr(fit)
    figure = fit.plot()
    assert isinstance(figure, Figure)
    figure.draw_without_rendering()
    [stamp] = [text for text in figure.texts if "SIMULATED" in text.get_text()]
    assert figure.bbox.count_contains(stamp.get_window_extent().corners()) == 4


def with_description(change):
    content = io.BytesIO()
    with ZipFile(FOLDER / "motives.fit") as old, ZipFile(content, "w") as new:
        for name in old.namelist():
            part = old.read(name)
            new.writestr(name, json.dumps(change(json.loads(part))) if name == "fit.json" else part)
    return content.getvalue()


WHOLE = (FOLDER / "motives.fit").read_bytes()
BAD_FILES = {
    "empty": (b"", "damaged"),
    "text": (b"participant,round", "not a saved fit"),
    "cut short": (WHOLE[: len(WHOLE) // 2], "damaged"),
    "overwritten": (WHOLE[:200] + bytes(50) + WHOLE[250:], "damaged"),
    "newer": (with_description(lambda d: d | {"format": 2}), "later release.*Upgrade"),
    "another class": (
        with_description(lambda d: d | {"fit": {"class": "Path", "fields": {}}}),
        "not a saved fit",
    ),
    "no fit in it": (with_description(lambda d: d | {"fit": [1, 2]}), "not a saved fit"),
}


@pytest.mark.parametrize("case", BAD_FILES)
def test_a_bad_file_gets_a_clear_error(case, tmp_path):
    content, message = BAD_FILES[case]
    (tmp_path / "mine.fit").write_bytes(content)
    with pytest.raises(ValueError, match=f"mine.fit.*{message}"):
        li.load_fit(tmp_path / "mine.fit")


def test_a_fit_opens_and_predicts_with_no_optional_extra():
    script = (
        "import sys, latent_intentions as li\n"
        "print(li.load_fit(sys.argv[1]).predict(li.simulate_panel(4, lengths=[5])).shape)\n"
        "assert not {'torch', 'pymc'} & set(sys.modules)"
    )
    command = [sys.executable, "-c", script, FOLDER / "motives.fit"]
    assert subprocess.check_output(command, text=True) == "(20, 5)\n"
