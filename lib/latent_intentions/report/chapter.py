"""A running chapter: how it shows things, shares fits and records its results."""

import base64
import inspect
import io
from collections.abc import Callable, Mapping
from html import escape
from pathlib import Path
from typing import Any, TypeVar

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from IPython import get_ipython
from IPython.display import HTML, Markdown, display
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from threadpoolctl import threadpool_limits

from latent_intentions.drawing.theme import stamp_simulated, use_theme
from latent_intentions.report.cache import call_cached
from latent_intentions.report.claims import Claim, verdict_badge
from latent_intentions.report.latex import latex_table
from latent_intentions.report.parameters import check_injected
from latent_intentions.report.paths import OUTPUT
from latent_intentions.report.results import (
    TAKEAWAY,
    Scalar,
    as_scalar,
    results_file,
    write_results,
)
from latent_intentions.report.text import number, with_interval
from latent_intentions.stats.estimate import Estimate

Result = TypeVar("Result")


class Chapter:
    """Made in a notebook's first code cell after the parameters, and finished in its last."""

    def __init__(self, name: str, output: str | Path | None = None) -> None:
        if shell := get_ipython():
            check_injected(shell.user_ns["In"])
        self.name = name
        self.output = OUTPUT if output is None else Path(output)
        self.kind = "exact"
        self._results: dict[str, Scalar] = {}
        results_file(self.output, name).unlink(missing_ok=True)
        use_theme()
        threadpool_limits(1)  # as in the build, so that a notebook run by hand gives its numbers

    def announce(self, kind: str, description: str) -> None:
        """Say which data the page shows: "studies", "own" or "simulated".

        After "simulated", every figure, table and claim is labelled so, unless it opts out.
        """
        heading = {"studies": "Real studies", "own": "Your data", "simulated": "Simulated data"}
        self.kind = kind
        self.say(f'<div class="banner {kind}">\n\n**{heading[kind]}.** {description}\n\n</div>')

    def cached(self, function: Callable[..., Result], /, *args: Any, **kwargs: Any) -> Result:
        """Call a function, the library's or the chapter's, through the cache that all share."""
        return call_cached(self.output / "cache", function, *args, **kwargs)

    def say(self, markdown: str) -> None:
        """Show computed prose. Pass any user's text through `text.plain` first."""
        display(Markdown(inspect.cleandoc(markdown)))

    def figure(
        self,
        drawn: Figure | Axes | np.ndarray,
        name: str,
        *,
        caption: str,
        alt: str,
        simulated: bool | None = None,
    ) -> None:
        """Show a figure, given itself or its axes. The caption, in plain text, states its claim."""
        figure = drawn if isinstance(drawn, Figure) else np.ravel(np.asarray(drawn))[0].figure
        if self._is_simulated(simulated):
            stamp_simulated(figure)
        image = io.BytesIO()
        figure.savefig(image, format="png", bbox_inches="tight")
        if self.kind == "own":
            figure.savefig(self._takeaway("figures", f"{name}.pdf"), bbox_inches="tight")
        plt.close(figure)
        self.image(image.getvalue(), name, "png", caption=caption, alt=alt, simulated=simulated)

    def image(
        self,
        content: bytes,
        name: str,
        suffix: str,
        *,
        caption: str,
        alt: str,
        simulated: bool | None = None,
    ) -> None:
        """Show a finished "png" or "gif", and keep a copy under `figures/` in the output."""
        file = self.output / "figures" / f"{self.name}-{name}.{suffix}"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
        mime = f"image/{suffix}"
        bundle = {mime: base64.b64encode(content).decode(), "text/plain": alt}
        display(bundle, raw=True, metadata={mime: {"alt": alt}})
        display(HTML(f'<p class="figure-caption">{self._labelled(caption, simulated)}</p>'))

    def table(
        self,
        frame: pd.DataFrame,
        name: str,
        *,
        caption: str,
        formats: str | Mapping[str, str] = ".2f",
        index: bool = True,
        simulated: bool | None = None,
    ) -> None:
        """Show a table. Cells may be `Estimate`s; `formats` is one spec, or one for each column."""
        cells = frame.astype(object)
        for position, column in enumerate(frame.columns):
            spec = formats if isinstance(formats, str) else formats.get(column, ".2f")
            cells.iloc[:, position] = [_cell(value, spec) for value in cells.iloc[:, position]]
        if index and any(frame.index.names):
            cells, index = cells.reset_index(allow_duplicates=True), False
        if cells.columns.nlevels == 1:
            cells = cells.rename_axis(columns=None)
        if self.kind == "own":
            title = "Simulated. " * self._is_simulated(simulated) + caption
            latex = latex_table(cells, caption=title, label=f"{self.name}-{name}", index=index)
            self._takeaway("tables", f"{name}.tex").write_text(latex, encoding="utf-8")
        body = cells.to_html(index=index, border=0, classes="numbers", table_id=f"table-{name}")
        label = self._labelled(caption, simulated)
        display(HTML(f'<p class="table-caption">{label}</p><div class="scrolls">{body}</div>'))

    def claim(
        self, claim: Claim, estimate: Estimate | None, *, simulated: bool | None = None
    ) -> str:
        """Judge a claim, show the verdict, and record its row for the opening page.

        Pass None where these data cannot measure it. An exact value is its own interval.
        """
        verdict = claim.verdict(estimate)
        ours = "not measurable here" if estimate is None else claim.shown(estimate)
        row = {
            "statement": claim.statement,
            "source": claim.source,
            "theirs": claim.theirs,
            "measure": claim.measure,
            "rule": claim.rule,
            "ours": ours,
            "verdict": verdict,
            "simulated": self._is_simulated(simulated),
        } | {part: getattr(estimate, part, None) for part in ("value", "low", "high")}
        self.record(**{f"claim.{claim.key}.{field}": value for field, value in row.items()})
        display(
            HTML(
                f'<div class="claim"><p><b>Claim:</b> {escape(claim.statement.rstrip("."))} '
                f"({escape(claim.source)}).</p><p><b>Test:</b> {escape(claim.measure)}, which "
                f"must be {claim.rule}.</p><p><b>Result:</b> {self._labelled(ours, simulated)}: "
                f"{verdict_badge(verdict)}</p></div>"
            )
        )
        return verdict

    def record(self, **values: Any) -> None:
        """Add headline numbers to the chapter's results."""
        self._results |= {name: as_scalar(name, value) for name, value in values.items()}

    def finish(self, finding: str = "") -> None:
        """Write the results file. `finding` is one computed sentence for the opening page."""
        self.record(data=self.kind, finding=" ".join(finding.split()))
        write_results(self.output, self.name, self._results)

    def _takeaway(self, kind: str, name: str) -> Path:
        folder = self.output / TAKEAWAY / kind
        folder.mkdir(parents=True, exist_ok=True)
        return folder / f"{self.name}-{name}"

    def _is_simulated(self, simulated: bool | None) -> bool:
        return self.kind == "simulated" if simulated is None else simulated

    def _labelled(self, text: str, simulated: bool | None) -> str:
        label = '<span class="simulated-tag">Simulated</span> '
        return (label if self._is_simulated(simulated) else "") + escape(text)


def _cell(value: Any, spec: str) -> str:
    if isinstance(value, Estimate):
        # A narrow column may break before the interval, but not inside it.
        return with_interval(value, spec).replace(" to ", "\N{NO-BREAK SPACE}to\N{NO-BREAK SPACE}")
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, int | np.integer):
        return number(int(value), ",")
    if isinstance(value, float | np.floating):
        return number(float(value), spec)
    return "–" if value is None or value is pd.NA else str(value)
