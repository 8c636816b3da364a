"""The data that a public-goods chapter analyses."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

import pandas as pd

from latent_intentions.economy.corpus import simulate_panel
from latent_intentions.panel.anonymous import anonymised
from latent_intentions.panel.exclusions import Exclusion, exclude, exclusion_table
from latent_intentions.panel.reading.experiment import read_experiment
from latent_intentions.panel.reading.files import Source
from latent_intentions.panel.reading.request import Pairs
from latent_intentions.panel.studies.catalogue import (
    STUDIES,
    load_studies,
    missing_studies,
    study_name,
)
from latent_intentions.report import paths
from latent_intentions.report.text import counted

MIN_ROUNDS = 5


class Announcer(Protocol):
    def announce(self, kind: str, description: str) -> None: ...


@dataclass(frozen=True)
class Corpus:
    """A chapter's data.

    `panel` holds the standard games of at least `MIN_ROUNDS` rounds, and `everything` all that
    was loaded. `exclusions` (`reason, people, decisions`) adds up to the difference. `kind` is
    "studies", "simulated" or "own". `missing` holds the ids of the studies that `folder` lacks.

    A user's own data have anonymous ids, and every treatment counts as standard. `original` then
    holds the ids of each row of `panel` as the files gave them, and must reach no page.
    """

    panel: pd.DataFrame
    everything: pd.DataFrame
    kind: str
    exclusions: pd.DataFrame
    folder: Path
    missing: tuple[str, ...]
    notes: tuple[str, ...] = ()
    skipped: tuple[str, ...] = field(default=(), repr=False)
    original: pd.DataFrame | None = field(default=None, repr=False)


def load_corpus(
    chapter: Announcer,
    *,
    data: Source | None = None,
    endowment: float | None = None,
    columns: Pairs = None,
    where: Pairs = None,
    studies: str | Path | None = None,
    participants: int = 2938,
    seed: int = 0,
) -> Corpus:
    """The user's `data`, or else the public studies, or else a simulation. The page says which."""
    if data is not None:
        corpus = own_corpus(
            data, endowment=endowment, columns=columns, where=where, studies=studies
        )
    elif any(option is not None for option in (endowment, columns, where)):
        raise ValueError("endowment, columns and where describe your own data. Give data too.")
    else:
        corpus = public_corpus(studies, participants=participants, seed=seed)
    chapter.announce(corpus.kind, _describe(corpus))
    return corpus


def public_corpus(
    studies: str | Path | None = None, *, participants: int = 2938, seed: int = 0
) -> Corpus:
    """The public studies or, with none present, the simulated corpus."""
    folder = _folder(studies)
    missing = missing_studies(folder)
    if len(missing) < len(STUDIES):
        kind, everything = "studies", load_studies(folder, standard_only=False)
    else:
        kind = "simulated"
        everything = simulate_panel(participants=participants, seed=seed).assign(standard=True)
    panel, treated = exclude(everything, ~everything["standard"], "Not the standard game")
    panel, short = _without_short_games(panel)
    return Corpus(panel, everything, kind, exclusion_table([treated, short]), folder, missing)


def own_corpus(
    data: Source,
    *,
    endowment: float | None = None,
    columns: Pairs = None,
    where: Pairs = None,
    studies: str | Path | None = None,
) -> Corpus:
    """A user's experiment, under anonymous ids."""
    experiment = read_experiment(data, endowment=endowment, columns=columns, where=where)
    everything = anonymised(experiment.panel).assign(standard=True)
    everything = everything.sort_values(["participant", "round"])
    original = experiment.original.loc[everything.index[everything["n_rounds"] >= MIN_ROUNDS]]
    everything = everything.reset_index(drop=True)
    panel, short = _without_short_games(everything)
    if panel.empty:
        raise ValueError(
            f"{experiment.original['file'].iloc[0]}: the longest game has "
            f"{everything['n_rounds'].max()} rounds, and the analyses need at least {MIN_ROUNDS}."
        )
    folder = _folder(studies)
    return Corpus(
        panel,
        everything,
        "own",
        exclusion_table([*experiment.exclusions, short]),
        folder,
        missing_studies(folder),
        experiment.notes,
        experiment.skipped,
        original.reset_index(drop=True),
    )


def _folder(studies: str | Path | None) -> Path:
    return paths.STUDIES if studies is None else Path(studies).expanduser()


def _without_short_games(panel: pd.DataFrame) -> tuple[pd.DataFrame, Exclusion]:
    reason = f"Games of fewer than {MIN_ROUNDS} rounds"
    return exclude(panel, panel["n_rounds"] < MIN_ROUNDS, reason)


def _describe(corpus: Corpus) -> str:
    size = f"{corpus.panel['person'].nunique():,} people and {len(corpus.panel):,} decisions"
    if corpus.kind == "simulated":
        return (
            f"The {size} on this page come from a simulation, and say nothing about real "
            "behaviour. Run `make data` and build again for the real studies."
        )
    if corpus.kind == "own":
        description = f"{size}, in {counted(corpus.panel['unit'].nunique(), 'independent unit')}."
        if (treatments := corpus.panel["treatment"].nunique()) > 1:
            description += (
                f" The {treatments} treatments are pooled unless a section says otherwise."
            )
        return description
    count = len(STUDIES) - len(corpus.missing)
    description = f"{size} from {counted(count, 'public study', 'public studies')}."
    if corpus.missing:
        names = ", ".join(map(study_name, corpus.missing))
        description += f" Missing from this build: {names}. Run `make data` for the rest."
    return description
