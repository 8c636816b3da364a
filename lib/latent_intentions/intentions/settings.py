"""The options of a fit, and the estimator that they select."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any, Literal, get_args

from latent_intentions.core.em import EMResult
from latent_intentions.core.levels import FIVE_LEVELS, Grid
from latent_intentions.intentions.features import FEATURES, Feature, Features, named_features
from latent_intentions.intentions.history import Decisions
from latent_intentions.intentions.published import fit_tabular
from latent_intentions.intentions.search import fit_linear
from latent_intentions.intentions.tabular import Switching

Form = Literal["motives", "features", "published", "published with inertia"]

MAX_STARTS = 1000
# On held-out groups of the public studies the score is flat from 0 to 0.6, and falls beyond.
DISCOUNT = 0.3


@dataclass(frozen=True)
class Settings:
    """The options of `fit_intentions`, which explains them. `formulas` defines the `features`."""

    form: Form = "motives"
    switching: Switching | None = None
    discount: float | None = None
    features: tuple[str, ...] | None = None
    grid: Grid = FIVE_LEVELS
    n_starts: int = 10
    seed: int = 0
    formulas: Mapping[str, Feature] = field(
        default_factory=dict, repr=False, compare=False, metadata={"stored": False}
    )

    @classmethod
    def of(cls, features: Features | None = None, **options: Any) -> "Settings":
        """From the options as a user gives them."""
        if features is None:
            return cls(**options)
        named = named_features([features] if isinstance(features, str) else features)
        own = {name: feature for name, feature in named.items() if name not in FEATURES}
        return cls(features=tuple(named), formulas=own, **options)

    def __post_init__(self) -> None:
        if self.form not in get_args(Form):
            raise ValueError(f"form is {self.form!r}; choose from {get_args(Form)}.")
        if self.switching not in (None, *get_args(Switching)):
            raise ValueError(f"switching is {self.switching!r}; choose from {get_args(Switching)}.")
        if self.discount is not None and not 0 <= self.discount < 1:
            raise ValueError(f"discount is {self.discount}; it must be at least 0 and under 1.")
        if not isinstance(self.grid, Grid):
            raise ValueError(
                f"grid is {self.grid!r}; give a Grid, such as core.levels.equal_bins(5)."
            )
        checked_count("n_starts", self.n_starts, MAX_STARTS)
        if self.features is not None and self.form != "features":
            raise ValueError(f"The form {self.form!r} has rewards of its own, not features.")

    @property
    def is_tabular(self) -> bool:
        return self.form.startswith("published")

    @property
    def switching_in_use(self) -> Switching:
        return self.switching or ("constant" if self.is_tabular else "state")

    @property
    def discount_in_use(self) -> float:
        if self.discount is not None:
            return self.discount
        return 0.9 if self.is_tabular else DISCOUNT

    def estimate(self, decisions: Decisions, n_intentions: int) -> EMResult:
        """Fit the forecaster or the table that these settings describe."""
        shared: dict[str, Any] = {
            "switching": self.switching_in_use,
            "discount": self.discount_in_use,
            "grid": self.grid,
            "n_starts": self.n_starts,
            "seed": self.seed,
        }
        if not self.is_tabular:
            features = self.features or tuple(FEATURES)
            return fit_linear(decisions, n_intentions, features, self.formulas, **shared)
        return fit_tabular(decisions, n_intentions, inertia=self.form != "published", **shared)


def checked_count(name: str, count: Any, most: int) -> int:
    if not isinstance(count, Integral) or not 1 <= int(count) <= most:
        raise ValueError(f"{name} is {count!r}; give a whole number from 1 to {most}.")
    return int(count)
