import numpy as np
import pandas as pd
import pytest

import latent_intentions as li
from latent_intentions.publish.definitions import load_definitions
from latent_intentions.report.corpus import own_corpus


@pytest.fixture(scope="module")
def chapter():
    return load_definitions("take_away")


@pytest.fixture(scope="module")
def export():
    panel = li.simulate_panel(24, types=["free rider", "cooperator"], lengths=[6])
    seat = pd.factorize(panel.participant)[0]
    rows = panel[["group", "contribution", "endowment", "true_type"]]
    return rows.assign(session=seat // 12 + 7, subject=seat % 12 + 1, period=panel["round"] + 10)


def test_the_analysis_sees_no_original_id_and_does_not_depend_on_them(export):
    panel = own_corpus(export).panel
    renamed = export.assign(subject="Ada " + (99 - export.subject).astype(str)).iloc[::-1]
    pd.testing.assert_frame_equal(own_corpus(renamed).panel, panel)
    assert "true_type" not in panel
    assert "simulated" not in panel.to_csv()


def test_short_games_are_refused(export):
    with pytest.raises(ValueError, match="longest game has 4 rounds"):
        own_corpus(export, where="period=11..14")


def test_results_merge_back_on_the_original_ids(chapter, export, tmp_path):
    short_game = export[export.period < 13].assign(session=lambda rows: rows.session + 5)
    corpus = own_corpus(pd.concat([short_game, export]))
    typology, fit = li.cluster_players(corpus.panel, 2), li.fit_intentions(corpus.panel, 2)
    chapter.write_csv_and_stata(chapter.people_table(corpus, typology, fit), tmp_path / "people")
    chapter.write_csv_and_stata(chapter.decision_table(corpus, fit), tmp_path / "decisions")
    mine = export.rename(columns={"subject": "participant", "period": "round"})
    for read, suffix in ((pd.read_csv, "csv"), (pd.read_stata, "dta")):
        people = mine.merge(read(tmp_path / f"people.{suffix}"), on=["session", "participant"])
        assert len(people) == len(export)
        assert ((people.type == 1) == (people.true_type == "free rider")).all()
        assert ((people.p_type_1 > people.p_type_2) == (people.type == 1)).all()
        np.testing.assert_allclose(people.p_type_1 + people.p_type_2, 1)
        assert people.p_switcher.max() < 0.01
        keys = ["session", "participant", "round", "contribution"]
        decisions = mine.merge(read(tmp_path / f"decisions.{suffix}"), on=keys)
        assert len(decisions) == len(export)
        assert ((decisions.intention == 1) == (decisions.true_type == "free rider")).all()
    methods = chapter.methods_paragraph(corpus, typology, fit, seed=3)
    for fact in ("144 decisions by 24 people", "(48 rows)", pd.__version__, "seed was 3"):
        assert fact in methods


def test_ids_stay_text(chapter, tmp_path):
    ids = ["007", "=1+1", "@me", "李"]
    chapter.write_csv_and_stata(pd.DataFrame({"participant": ids}), tmp_path / "people")
    assert pd.read_stata(tmp_path / "people.dta").participant.tolist() == ids
    assert pd.read_csv(tmp_path / "people.csv").participant.tolist() == [
        "007",
        "'=1+1",
        "'@me",
        "李",
    ]


def test_the_files_hold_everybody_under_the_recorded_counts(run_chapter, output):
    results = run_chapter("take_away")
    people = pd.read_csv(output / "takeaway" / "people.csv")
    assert len(people) == 48
    assert people["type"].max() == results["types"]
    assert people.filter(like="time_intention").shape[1] == results["intentions"]
    assert "by 48 people" in (output / "takeaway" / "methods.txt").read_text()
