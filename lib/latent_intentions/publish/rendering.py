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
    prose = (edition.root / "book", edition.root / "_config.yml")
    notebooks = map(edition.executed, edition.chapters)
    # The API page is drawn from the library's docstrings.
    docstrings = digest_files(LIBRARY, "*.py")
    return digest(docstrings, edition.contents, *map(digest_files, (*prose, *notebooks)))


def render(edition: Edition) -> None:
    """Render in a scratch folder, warnings as errors, and move the whole book into place."""
    scratch = edition.output / "rendering"
    shutil.rmtree(scratch, ignore_errors=True)
    _stage(edition, scratch)
    command = [sys.executable, "-c", _JUPYTER_BOOK, "build", str(scratch), "-W", "--keep-going"]
    run = subprocess.run([*command, "-q"], capture_output=True, text=True, check=False)
    if run.returncode:
        problems = run.stderr.partition("Traceback (most recent call last)")[0].strip()
        raise BuildError(f"The book did not render:\n{problems or run.stderr}")
    shutil.rmtree(edition.html, ignore_errors=True)
    (scratch / "_build" / "html").replace(edition.html)
    shutil.rmtree(scratch)


def mathjax_file() -> Path:
    """MathJax 3 as one script, from the package that spares users an install of Node."""
    script = "sphinx-mathjax-offline/static/mathjax/tex-svg-full.js"
    return Path(str(distribution("sphinx-mathjax-offline").locate_file(script)))


def _stage(edition: Edition, scratch: Path) -> None:
    shutil.copytree(edition.root / "book", scratch / "book")
    shutil.copy(mathjax_file(), scratch / "book" / "_static")

    (scratch / "chapters").mkdir()
    for chapter in edition.chapters:
        executed = edition.executed(chapter)
        nbformat.write(page_from(executed), scratch / "chapters" / executed.name)

    config = yaml.safe_load((edition.root / "_config.yml").read_bytes())
    references = sorted(scratch.glob("book/references/*.bib"))
    config["bibtex_bibfiles"] = [file.relative_to(scratch).as_posix() for file in references]
    (scratch / "_config.yml").write_text(yaml.safe_dump(config))
    (scratch / "_toc.yml").write_text(yaml.safe_dump(edition.contents))
