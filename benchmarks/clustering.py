"""DTW, the sweep over k and clustering at scale, each beside its peer."""

import os
import tempfile
import time
from collections.abc import Callable
from functools import partial
from unittest.mock import patch

import numpy as np
from benchmarks.harness import in_fresh_process, peak_gibibytes, time_peer
from benchmarks.tables import duration, race_row, write_table
from benchmarks.timing import best_time
from sklearn.cluster import KMeans, SpectralClustering
from sklearn.manifold import spectral_embedding

import latent_intentions as li
from latent_intentions.clustering.kmeans import kmeans
from latent_intentions.clustering.spectral import authors_affinity, authors_sweep
from latent_intentions.clustering.trajectories import AUTHORS_METRIC, trajectories
from latent_intentions.publish.definitions import load_definitions

SERIES = 1000
RADIUS = 4
KS = range(2, 13)


def dtw_race(lengths: list[int], radius: int | None) -> dict[str, str]:
    rng = np.random.default_rng(0)
    series = [rng.random((n, 2)) for n in rng.choice(lengths, SERIES)]
    ours = best_time(partial(li.dtw_matrix, series, window=radius, n_jobs=1))
    dtai = time_peer("dtw_dtaidistance", ["dtaidistance==2.5.1"], series=series, radius=radius)
    # aeon's band is a share of the length. On unequal lengths it has a shape of its own.
    share = None if radius is None else (radius + 0.5) / np.mean(lengths)
    aeon = time_peer("dtw_aeon", ["aeon==1.6.0"], series=series, share=share)
    np.testing.assert_allclose(ours.result, dtai.result, rtol=0, atol=1e-9)
    if radius is None or len(lengths) == 1:
        np.testing.assert_allclose(ours.result, aeon.result, rtol=0, atol=1e-9)
    rounds = f"{lengths[0]}" if len(lengths) == 1 else f"{min(lengths)} to {max(lengths)}"
    band = "no band" if radius is None else f"band of {radius}"
    return race_row(
        f"All-pairs DTW, {SERIES:,} series of {rounds} rounds, {band}",
        ours.seconds,
        {"dtaidistance": dtai.seconds, "aeon": aeon.seconds},
        "10×, aiming at 20×" if len(lengths) == 1 else "10×",
    )


def squared_error(points: np.ndarray, labels: np.ndarray) -> float:
    clusters = (points[labels == label] for label in np.unique(labels))
    return sum(len(cluster) * cluster.var(axis=0).sum() for cluster in clusters)


def sweep_race(people: int) -> dict[str, str]:
    distances = AUTHORS_METRIC.distances(trajectories(li.simulate_panel(people)))

    def each_k() -> dict[int, np.ndarray]:
        weights = authors_affinity(distances)
        model = partial(SpectralClustering, affinity="precomputed", random_state=0)
        return {k: model(k).fit_predict(weights) for k in KS}

    ours, peer = best_time(partial(authors_sweep, distances, KS)), best_time(each_k)
    # k-means has many near-equal optima here, so the labels are compared by its own objective.
    points = spectral_embedding(authors_affinity(distances), n_components=KS[-1], drop_first=False)
    errors = [[squared_error(points[:, :k], run.result[k]) for k in KS] for run in (ours, peer)]
    np.testing.assert_allclose(*errors, rtol=0.05)
    work = f"Spectral clustering of {people:,} people at k = 2 to 12"
    return race_row(work, ours.seconds, {"scikit-learn": peer.seconds}, "5×")


def cost_of_clustering(people: int) -> dict[str, str]:
    li.cluster_players(li.simulate_panel(100))
    panel = li.simulate_panel(people)
    started = time.process_time()
    li.cluster_players(panel)
    seconds = time.process_time() - started
    memory = f"{peak_gibibytes():.2f} GiB"
    return {"People": f"{people:,}", "Time": duration(seconds), "Memory": memory}


def scikit_kmeans(points: np.ndarray, k: int, *, seed: int = 0) -> np.ndarray:
    return KMeans(k, n_init=10, random_state=seed).fit(points).cluster_centers_


def waits(kmeans: Callable[..., np.ndarray], people: int, refits: int) -> dict[str, float]:
    """What a user waits for when the spectral step uses this `kmeans`."""
    panel = li.simulate_panel(people)
    resample_groups = load_definitions("how_many_types").resample_groups
    steps = {
        "First call, with compilation": partial(li.cluster_players, panel),
        "Later call": partial(li.cluster_players, panel),
        f"The chapter's {refits} refits": partial(resample_groups, panel, refits=refits),
    }
    seconds = {}
    with patch("latent_intentions.clustering.spectral.kmeans", kmeans):
        for name, step in steps.items():
            started = time.process_time()
            step()
            seconds[name] = time.process_time() - started
    return seconds


def kmeans_rows(people: int, refits: int = 50) -> list[dict[str, str]]:
    runs = []
    for method in kmeans, scikit_kmeans:
        with tempfile.TemporaryDirectory() as empty, patch.dict(os.environ, NUMBA_CACHE_DIR=empty):
            runs.append(in_fresh_process(waits, method, people, refits))
    ours, theirs = runs
    return [
        {
            "People": f"{people:,}",
            "Work": name,
            "With our k-means": duration(ours[name]),
            "With scikit-learn's": duration(theirs[name]),
        }
        for name in ours
    ]


def compare_kmeans() -> None:
    write_table(
        "bench-clustering-kmeans",
        [row for people in (48, 200, 2560) for row in kmeans_rows(people)],
        method="""Why the library has its own k-means: `li.cluster_players(panel)` on the simulated
        corpus, and the refits of the chapter "How many types?", which every report runs. Processor
        time on one thread, with ten starts each. Compilation happens once after installing.""",
    )


if __name__ == "__main__":
    compare_kmeans()
    write_table(
        "bench-clustering-scale",
        [in_fresh_process(cost_of_clustering, people) for people in (300, 3000, 30_000)],
        method="""`li.cluster_players(panel)` on the simulated corpus, with the choice of k:
        processor time, and the peak memory of the whole process. The target for 30,000 people is
        2 minutes and 4 GiB.""",
    )
    write_table(
        "bench-clustering",
        [
            dtw_race(lengths, radius)
            for lengths in ([17], [7, 10, 20, 30])
            for radius in (None, RADIUS)
        ]
        + [sweep_race(people) for people in (362, 2938)],
        method="""Processor time on one thread each, without compilation. The DTW peers are
        dtaidistance 2.5.1 and aeon 1.6.0, on two channels, and their distances equal ours to 1e-9
        (but for aeon's band on unequal lengths, which has another shape). The two sweeps reach
        k-means errors within 5% of each other at every k.""",
    )
