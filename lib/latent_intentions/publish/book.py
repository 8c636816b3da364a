"""One build from start to end."""

import shutil
from html import escape

from filelock import FileLock, Timeout

from latent_intentions.publish.edition import OPENING_PAGE, Edition
from latent_intentions.publish.execution import BuildError, run_chapters
from latent_intentions.publish.pages import warnings_in
from latent_intentions.publish.pairing import sync_pairs
from latent_intentions.publish.rendering import render, rendering_inputs
from latent_intentions.publish.staleness import Ledger
from latent_intentions.report.cache import prune_cache


def build_book(edition: Edition, jobs: int) -> None:
    """Run the stale chapters and render the book, unless all of it is current."""
    edition.output.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(edition.output / "build.lock", timeout=0):
            _build(edition, jobs)
    except Timeout:
        raise BuildError(f"Another build is writing to {edition.output}. Wait for it.") from None
    print(f"The book is at {edition.html / 'index.html'}")


def _build(edition: Edition, jobs: int) -> None:
    sync_pairs(edition.root)
    ledger = Ledger(edition)
    stamp = edition.html / ".inputs"
    is_rendered = stamp.exists() and stamp.read_text() == rendering_inputs(edition)
    if is_rendered and all(map(ledger.is_current, edition.chapters)):
        print("Nothing has changed.")
        return

    # The old pages go first, so that not even a killed build leaves them looking current.
    _replace_book_with_notice(edition, "The build is running, or was stopped. Run it again.")
    _remove_leftovers(edition)
    try:
        body = [chapter for chapter in edition.chapters if chapter != OPENING_PAGE]
        for stage in (body, [chapter for chapter in edition.chapters if chapter not in body]):
            _run_stale(ledger, stage, jobs)
        print("Rendering", flush=True)
        inputs = rendering_inputs(edition)
        render(edition)
        stamp.write_text(inputs)
    except BuildError as error:
        _replace_book_with_notice(edition, str(error))
        raise


def _run_stale(ledger: Ledger, chapters: list[str], jobs: int) -> None:
    stale = [chapter for chapter in chapters if not ledger.is_current(chapter)]
    for chapter in stale:
        ledger.forget(chapter)
    run_chapters(ledger, stale, jobs)
    for chapter in stale:
        for warning in warnings_in(ledger.edition.executed(chapter)):
            print(f"{chapter} warned: {warning}")


def _remove_leftovers(edition: Edition) -> None:
    """Results of chapters that left the book, and fits that have long gone unused."""
    for file in (edition.output / "results").glob("*.json"):
        if file.stem not in edition.chapters:
            file.unlink()
    prune_cache(edition.output / "cache")


def _replace_book_with_notice(edition: Edition, message: str) -> None:
    shutil.rmtree(edition.html, ignore_errors=True)
    edition.html.mkdir()
    page = (
        '<!doctype html><meta charset="utf-8"><title>No book</title><h1>The book is not built</h1>'
    )
    (edition.html / "index.html").write_text(f"{page}<pre>{escape(message)}</pre>", "utf-8")
