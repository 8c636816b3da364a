"""An explorer of types and people that needs no server and no network."""

import json
from collections.abc import Mapping
from importlib.resources import files

import numpy as np
import pandas as pd

from latent_intentions.clustering.describe import members
from latent_intentions.clustering.names import Clusters
from latent_intentions.clustering.trajectories import Trajectories, on_common_clock
from latent_intentions.drawing.colours import type_colour
from latent_intentions.panel.studies.catalogue import STUDIES, study_name

MOST_PEOPLE = 600
# A summary of fewer people would all but give their rows away.
_LEAST_FOR_SUMMARY = 5


def embeddable(play: Trajectories, kind: str) -> np.ndarray:
    """Whose rows a page may hold: the simulated, and those of studies with an open licence.

    `kind` is the corpus's. A user's own people are never embedded, whatever their study's name.
    """
    if kind == "studies":
        open_studies = [study.id for study in STUDIES.values() if study.may_embed]
        return play.people["study"].isin(open_studies).to_numpy()
    return np.full(len(play), kind == "simulated")


def explorer_data(play: Trajectories, clusterings: Mapping[str, Clusters], kind: str) -> dict:
    """All that the page holds: each type's quartiles, and the embeddable people without ids."""
    shown = play.take(embeddable(play, kind)).sample(MOST_PEOPLE, np.random.default_rng(0))
    points = int(np.clip(np.median(play.n_rounds), 2, 30))
    labels = [one.labels.reindex(shown.people.index, fill_value=-1) for one in clusterings.values()]
    people = [
        {
            "source": "Simulated" if kind == "simulated" else study_name(study),
            "own": _rounded(shown.own[row, :length]),
            "others": _rounded(shown.others[row, :length]),
            "labels": [int(one.iloc[row]) for one in labels],
        }
        for row, (study, length) in enumerate(shown.people[["study", "n_rounds"]].to_numpy())
    ]
    views = [
        {"title": title, "types": [_summary(*one, points) for one in members(play, fit).items()]}
        for title, fit in clusterings.items()
    ]
    return {"simulated": kind == "simulated", "views": views, "people": people}


def explorer_html(play: Trajectories, clusterings: Mapping[str, Clusters], kind: str) -> str:
    """The explorer, as a fragment of HTML."""
    data = json.dumps(explorer_data(play, clusterings, kind), separators=(",", ":"))
    template = files(__package__).joinpath("explorer.html").read_text(encoding="utf-8")
    return template.replace("EXPLORER_DATA", data.replace("<", "\\u003c"))


def _summary(name: str, people: Trajectories, points: int) -> dict:
    summary = {"name": name.capitalize(), "colour": type_colour(name), "people": len(people)}
    if len(people) < _LEAST_FOR_SUMMARY:
        return summary
    own, others = (
        pd.DataFrame(on_common_clock(shares, people.n_rounds, points))
        for shares in (people.own, people.others)
    )
    lines = {"low": own.quantile(0.25), "high": own.quantile(0.75), "own": own.median()}
    lines["others"] = others.median()
    return summary | {key: _rounded(line.to_numpy()) for key, line in lines.items()}


def _rounded(shares: np.ndarray) -> list[float | None]:
    return [None if np.isnan(share) else round(float(share), 2) for share in shares]
