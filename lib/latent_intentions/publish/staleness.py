"""Decide which chapters must run again."""

import ast
from pathlib import Path
from typing import Any

import jupytext

from latent_intentions.panel.reading.files import data_files
from latent_intentions.publish.edition import OPENING_PAGE, Edition
from latent_intentions.publish.pairing import declared_parameters
from latent_intentions.report.dependencies import code_digest, imports_in
from latent_intentions.report.fingerprint import digest, digest_files
from latent_intentions.report.parameters import check_names
from latent_intentions.report.results import results_file, takeaway_files


class Ledger:
    """Remembers, for each executed chapter, the inputs that it ran on and what it wrote."""

    def __init__(self, edition: Edition) -> None:
        self.edition = edition
        self._declared = {
            chapter: declared_parameters(jupytext.read(edition.source(chapter)))
            for chapter in edition.chapters
        }
        valid = {name for names in self._declared.values() for name in names}
        check_names(edition.parameters, valid - {"output"})
        studies = edition.parameters.get("studies") or edition.root / "data" / "raw"
        self._data = {"studies": digest_files(Path(studies))}
        if own := edition.parameters.get("data"):
            self._data["data"] = digest(
                [(file.name, digest_files(file)) for file in data_files(own)]
            )

    def parameters(self, chapter: str) -> dict[str, Any]:
        """The edition's parameters that this chapter declares."""
        given = self.edition.parameters
        return {name: given[name] for name in self._declared[chapter] if name in given}

    def inputs(self, chapter: str) -> str:
        """A digest of all that a chapter depends on. Take it before the chapter runs."""
        others = self.edition.chapters if chapter == OPENING_PAGE else []
        return digest(
            digest_files(self.edition.source(chapter)),
            self.parameters(chapter),
            code_digest(self._imports(chapter), with_plots=True),
            digest_files(self.edition.root / "constraints.txt"),
            [self._data.get(name) for name in self._declared[chapter] if name in self._data],
            [digest_files(self._results(other)) for other in others if other != chapter],
        )

    def is_current(self, chapter: str) -> bool:
        stamp = self._stamp(chapter)
        return stamp.exists() and stamp.read_text() == self._state(chapter, self.inputs(chapter))

    def forget(self, chapter: str) -> None:
        for file in (self._stamp(chapter), *self._outputs(chapter)):
            file.unlink(missing_ok=True)

    def remember(self, chapter: str, inputs: str) -> None:
        self._stamp(chapter).write_text(self._state(chapter, inputs))

    def _imports(self, chapter: str) -> set[str]:
        source = self.edition.source(chapter)
        try:
            return imports_in(ast.parse(source.read_bytes()))
        except SyntaxError:  # running the chapter will name the cell
            return set()

    def _state(self, chapter: str, inputs: str) -> str:
        # The outputs count too: a chapter run by hand with other parameters rewrites its results.
        return digest(inputs, *map(digest_files, self._outputs(chapter)))

    def _outputs(self, chapter: str) -> list[Path]:
        takeaway = takeaway_files(self.edition.output, chapter)
        return [self.edition.executed(chapter), self._results(chapter), *takeaway]

    def _stamp(self, chapter: str) -> Path:
        return self.edition.executed(chapter).with_suffix(".stamp")

    def _results(self, chapter: str) -> Path:
        return results_file(self.edition.output, chapter)
