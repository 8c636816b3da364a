"""Abilities in peg solitaire, estimated against true."""

from collections.abc import Sequence

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.ticker import NullFormatter

from latent_intentions.drawing import theme


def plot_recovery(study: pd.DataFrame, estimators: Sequence[str]) -> np.ndarray:
    """Estimated against true beta in a study's first replication, with any intervals given."""
    first = study[study["replication"] == study["replication"].iloc[0]]
    size = theme.WIDTH, min(3.4, 0.4 + theme.WIDTH / len(estimators))
    panels = plt.subplots(1, len(estimators), figsize=size, sharey=True, squeeze=False)[1][0]
    shown = first.loc[first["estimator"].isin(estimators), ["truth", "beta"]].to_numpy()
    ends = shown.min() / 1.6, shown.max() * 1.6
    for axes, name in zip(panels, estimators, strict=True):
        rows = first[first["estimator"] == name]
        axes.plot(ends, ends, color=theme.INK, linestyle="--", linewidth=0.8)
        axes.vlines(rows["truth"], rows["low"], rows["high"], color=theme.SKY, linewidth=0.7)
        axes.plot(rows["truth"], rows["beta"], "o", color=theme.BLUE, markersize=2.5)
        axes.set(xscale="log", yscale="log", xlim=ends, ylim=ends, title=name, xlabel="True β")
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter("{x:,.10g}")
            axis.set_minor_formatter(NullFormatter())
    panels[0].set_ylabel("Estimated β")
    return panels
