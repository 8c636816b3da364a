import pytest

from latent_intentions.publish import staleness
from latent_intentions.publish.edition import Edition, read_contents
from latent_intentions.report.results import write_results


def ledger_of(book, **parameters):
    root = book.root
    return staleness.Ledger(Edition(root, root / "_build", read_contents(root), parameters))


def stale(book, **parameters):
    ledger = ledger_of(book, **parameters)
    return {name for name in ledger.edition.chapters if not ledger.is_current(name)}


@pytest.fixture
def built(tiny_book):
    ledger = ledger_of(tiny_book)
    for chapter in ("body", "findings"):
        write_results(ledger.edition.output, chapter, {"k": 2})
        ledger.edition.executed(chapter).parent.mkdir(exist_ok=True)
        ledger.edition.executed(chapter).write_text("executed")
        ledger.remember(chapter, ledger.inputs(chapter))
    return tiny_book


def test_touching_a_file_changes_nothing(built):
    (built.root / "notebooks" / "body.py").touch()
    assert stale(built) == set()


def test_an_edit_reruns_its_own_chapter(built):
    built.write("body", last_cell="x = 1", parameters="studies = None")
    assert stale(built) == {"body"}


def test_a_parameter_reruns_the_chapters_that_declare_it(built):
    assert stale(built, seed=1) == {"body", "findings"}
    assert stale(built, studies="elsewhere") == {"body"}


def test_new_data_reruns_the_chapters_that_read_it(built):
    (built.root / "data" / "raw" / "study.csv").write_text("1")
    assert stale(built) == {"body"}


def test_a_changed_library_reruns_everything(built, monkeypatch):
    monkeypatch.setattr(staleness, "code_digest", lambda *_, **__: "another")
    assert stale(built) == {"body", "findings"}


def test_results_rewritten_by_hand_rerun_the_chapter_and_the_opening_page(built):
    write_results(built.root / "_build", "body", {"k": 3})
    assert stale(built) == {"body", "findings"}
