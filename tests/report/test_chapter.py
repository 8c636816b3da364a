import json
import math

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from latent_intentions.report import chapter as chapter_module
from latent_intentions.report.chapter import Chapter
from latent_intentions.report.claims import Claim
from latent_intentions.report.parameters import check_injected
from latent_intentions.stats.estimate import Estimate


@pytest.fixture
def shown(monkeypatch):
    outputs = []
    monkeypatch.setattr(
        chapter_module, "display", lambda item, **_: outputs.append(getattr(item, "data", item))
    )
    return outputs


def test_results_are_one_flat_object_written_at_the_finish(tmp_path, shown):
    chapter = Chapter("example", tmp_path)
    chapter.record(k=np.int64(3), gap=math.nan)
    chapter.claim(Claim("rise", "It rises", "A", "up", "the slope", above=0), Estimate(2, 1, 3))
    file = tmp_path / "results" / "example.json"
    assert not file.exists()
    chapter.finish("It rose.")
    results = json.loads(file.read_text())
    assert (results["k"], results["gap"], results["claim.rise.verdict"]) == (3, None, "holds")
    with pytest.raises(TypeError, match="one number"):
        chapter.record(shares=[0.5])


@pytest.mark.parametrize(("kind", "labelled"), [("simulated", True), ("studies", False)])
def test_simulated_data_is_labelled_on_the_image_and_in_the_caption(
    tmp_path, shown, kind, labelled
):
    chapter = Chapter("example", tmp_path)
    chapter.announce(kind, "")
    figure, axes = plt.subplots(figsize=(1, 1))
    chapter.figure(axes, "empty", caption="Nothing.", alt="Empty axes")
    assert ("Simulated" in shown[-1]) == labelled
    assert [text.get_text() for text in figure.texts] == ["SIMULATED DATA"] * labelled


def test_a_table_escapes_its_text(tmp_path, shown):
    frame = pd.DataFrame({"<b>": ["<script>"], "People": [1200]})
    Chapter("example", tmp_path).table(frame, "t", caption="<i>")
    assert not any(tag in shown[-1] for tag in ("<b>", "<script>", "<i>"))
    assert "1,200" in shown[-1]


def test_a_misspelt_papermill_parameter_is_an_error():
    declared = "seed = 0  # seeds every draw\noutput = None"
    check_injected(["", declared, "# Parameters\nseed = 1\n"])
    with pytest.raises(ValueError, match=r"sede\. The valid ones are: output, seed"):
        check_injected(["", declared, "# Parameters\nsede = 1\n"])
