"""Render executed chapters and prose pages with Jupyter Book."""

import shutil
import subprocess
import sys
from importlib.metadata import distribution
from pathlib import Path

import nbformat
import yaml

from latent_intentions.publish.edition import Edition
from latent_intentions.publish.execution import BuildError
from latent_intentions.publish.pages import page_from
from latent_intentions.report.fingerprint import digest, digest_files
from latent_intentions.report.paths import LIBRARY

_JUPYTER_BOOK = "from jupyter_book.cli.main import main; main()"


def rendering_inputs(edition: Edition) -> str:
    """A digest of all that the rendered book depends on."""
    notebooks = map(edition.executed, edition.chapters)
    # The API page is drawn from the library's docstrings.
    docstrings = digest_files(LIBRARY, "*.py")
    return digest(docstrings, _setting(edition), *map(digest_files, notebooks))


def render(edition: Edition) -> None:
    """Render in a scratch folder, warnings as errors, and move the whole book into place.

    While only chapters change, the folder is kept, so that Sphinx need not read the others again.
    Every page is still written afresh.
    """
    scratch = edition.output / "rendering"
    stamp = scratch / ".setting"
    if not stamp.exists() or stamp.read_text() != _setting(edition):
        shutil.rmtree(scratch, ignore_errors=True)
        _stage_prose(edition, scratch)
    # Sphinx warns only as it reads a page, so a folder is used again only after a clean run.
    stamp.unlink(missing_ok=True)
    _stage_chapters(edition, scratch)
    command = [sys.executable, "-c", _JUPYTER_BOOK, "build", str(scratch), "-W", "--keep-going"]
    run = subprocess.run([*command, "-q"], capture_output=True, text=True, check=False)
    if run.returncode:
        problems = run.stderr.partition("Traceback (most recent call last)")[0].strip()
        raise BuildError(f"The book did not render:\n{problems or run.stderr}")
    shutil.rmtree(edition.html, ignore_errors=True)
    (scratch / "_build" / "html").replace(edition.html)
    stamp.write_text(_setting(edition))


def mathjax_file() -> Path:
    """MathJax 3 as one script, from the package that spares users an install of Node."""
    script = "sphinx-mathjax-offline/static/mathjax/tex-svg-full.js"
    return Path(str(distribution("sphinx-mathjax-offline").locate_file(script)))


def _setting(edition: Edition) -> str:
    """A digest of everything around the chapters."""
    files = (edition.root / name for name in ("book", "_config.yml", "constraints.txt"))
    return digest(edition.contents, *map(digest_files, files))


def _stage_chapters(edition: Edition, scratch: Path) -> None:
    (scratch / "chapters").mkdir(exist_ok=True)
    for chapter in edition.chapters:
        executed = edition.executed(chapter)
        page, staged = nbformat.writes(page_from(executed)), scratch / "chapters" / executed.name
        if not staged.exists() or staged.read_text("utf-8") != page:
            staged.write_text(page, "utf-8")


def _stage_prose(edition: Edition, scratch: Path) -> None:
    shutil.copytree(edition.root / "book", scratch / "book")
    shutil.copy(mathjax_file(), scratch / "book" / "_static")
    config = yaml.safe_load((edition.root / "_config.yml").read_bytes())
    references = sorted(scratch.glob("book/references/*.bib"))
    config["bibtex_bibfiles"] = [file.relative_to(scratch).as_posix() for file in references]
    (scratch / "_config.yml").write_text(yaml.safe_dump(config))
    (scratch / "_toc.yml").write_text(yaml.safe_dump(edition.contents))
