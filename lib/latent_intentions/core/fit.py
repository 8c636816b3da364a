"""What every fit of a panel offers, whatever its method."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from latent_intentions.core.archive import write_archive

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Fit(ABC):
    """The members that types, intentions and the economists' models have in common.

    Attributes:
        k: The number of types or intentions.
        names: A name for each of them.
        labels: Each participant's type, or main intention, indexed by participant.
    """

    # A subclass may hold these as fields, for which a real property would become the default.
    if TYPE_CHECKING:

        @property
        def k(self) -> int: ...
        @property
        def names(self) -> Collection[str]: ...
        @property
        def labels(self) -> pd.Series: ...

    @property
    def types(self) -> pd.Series:
        """The name of each participant's type, or main intention."""
        return self.labels.map(dict(enumerate(self.names))).rename("type")

    @abstractmethod
    def summary(self) -> pd.DataFrame:
        """The estimates in plain numbers: `estimate`, `standard_error`, `low` and `high`.

        Intervals are at 95%, and clustered by unit. NaN marks a figure that has none.
        """

    def plot(self) -> "Figure":
        """The one figure that explains the fit."""
        from latent_intentions.drawing.theme import stamp_simulated

        figure = self._draw()
        if self._is_simulated():
            stamp_simulated(figure, inside=True)
        return figure

    def save(self, path: str | Path) -> None:
        """Write the fit to a file that `load_fit` opens, in this release and every later one.

        The file holds the participants' ids and their play, and no code.
        """
        write_archive(self, Path(path).expanduser())

    @abstractmethod
    def _draw(self) -> "Figure":
        """What `plot` shows."""

    @abstractmethod
    def _headline(self) -> str:
        """What was fitted, to how many people, and whether the search converged."""

    def _cautions(self) -> list[str]:
        """A sentence for each thing about the fit that is fragile."""
        return []

    def _is_simulated(self) -> bool:
        """The library's simulators say so in the ids of their people."""
        return bool(self.labels.index.str.contains("simulated").all())

    def _notes(self) -> list[str]:
        return [*self._cautions(), *(["These data are simulated."] if self._is_simulated() else [])]

    def __repr__(self) -> str:
        width = max(map(len, self._shares()))
        shares = [f"  {name:<{width}}  {share:4.0%}" for name, share in self._shares().items()]
        return "\n".join([self._headline(), *shares, *self._notes()])

    def _repr_html_(self) -> str:
        table = pd.DataFrame({"people": self._shares()}).to_html(float_format="{:.0%}".format)
        cautions = "".join(f"<p>{escape(caution)}</p>" for caution in self._notes())
        return f"<p><b>{escape(self._headline())}</b></p>{table}{cautions}"

    def _shares(self) -> dict[str, float]:
        """The share of people under each name."""
        types = self.types
        names = self.names.values() if isinstance(self.names, dict) else self.names
        return {name: float((types == name).mean()) for name in names}


def summary_table(
    index: pd.Index, estimate: ArrayLike, standard_error: ArrayLike, low: ArrayLike, high: ArrayLike
) -> pd.DataFrame:
    """The table that `Fit.summary` returns. An interval that the data cannot bound becomes NaN."""
    columns = {"estimate": estimate, "standard_error": standard_error, "low": low, "high": high}
    numbers = {name: np.asarray(column, dtype=float) for name, column in columns.items()}
    return pd.DataFrame(numbers, index).replace([-np.inf, np.inf], np.nan)
