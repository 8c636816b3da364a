"""The settings of the ability estimator."""

from dataclasses import dataclass


@dataclass(frozen=True)
class EstimatorSettings:
    """The keyword settings of `estimate_abilities`.

    Each round is an M-step of `steps` batches of moves, and then an E-step.
    """

    rounds: int = 50
    steps: int | None = None  #: None passes over the log about 12 times in all
    batch: int = 512
    hidden: tuple[int, ...] = (64, 64)
    learning_rate: float = 0.03
    anneal: bool = True  #: let the learning rate fall to 0 along a cosine
    head: str = "q"  #: people choose by "q" itself, or by "advantages" normalised in each position
    bellman_weight: float = 0.0
    cql_weight: float = 0.0
    tau: float = 1.0  #: the temperature of the soft Bellman equation
    recentre: bool = True  #: fix the scale by holding the sample's mean log beta at the stated one
    sd_log_beta: float | None = None  #: the prior's spread; None estimates it
    calibrate: bool = True  #: allow for the fit's own error, measured on a log simulated from it
    force_intervals: bool = False  #: give intervals on a large board too, to study how they fail

    def __post_init__(self) -> None:
        if self.head not in ("q", "advantages"):
            raise ValueError(f"The head must be 'q' or 'advantages', not {self.head!r}.")
        for name in ("rounds", "steps", "batch", "learning_rate", "tau", "sd_log_beta"):
            if (value := getattr(self, name)) is not None and not value > 0:
                raise ValueError(f"`{name}` must be above 0, not {value}.")
        if not (self.bellman_weight >= 0 and self.cql_weight >= 0):
            raise ValueError("`bellman_weight` and `cql_weight` must be 0 or more.")
