import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import latent_intentions as li


def ragged(count, seed=0, lengths=(1, 2, 7, 10, 20)):
    rng = np.random.default_rng(seed)
    return [rng.random((n, 2)) for n in rng.choice(lengths, count)]


def cheapest_path(x, y, allowed, i=0, j=0):
    if i == len(x) or j == len(y) or not allowed(i, j):
        return np.inf
    cost = np.sum((x[i] - y[j]) ** 2)
    if (i, j) == (len(x) - 1, len(y) - 1):
        return cost
    steps = (1, 0), (0, 1), (1, 1)
    return cost + min(cheapest_path(x, y, allowed, i + a, j + b) for a, b in steps)


def test_channels_share_one_path():
    x, y = np.array([[0, 0], [1, 0], [1, 1]]), np.array([[0, 0], [0, 1], [1, 1]])
    assert li.dtw_matrix([x, y])[0, 1] == pytest.approx(np.sqrt(2))
    assert li.dtw_matrix([x[:, 0], y[:, 0]])[0, 1] == li.dtw_matrix([x[:, 1], y[:, 1]])[0, 1] == 0


@pytest.mark.parametrize(("window", "squared"), [(0, 8), (1, 7), (2, 6), (0.25, 6), (None, 0)])
def test_only_a_band_tells_an_early_quitter_from_a_late_one(window, squared):
    pair = [[1] + [0] * 9, [1] * 9 + [0]]
    assert li.dtw_matrix(pair, window=window)[0, 1] ** 2 == pytest.approx(squared)


def test_equals_tslearn_on_unequal_lengths(tslearn):
    series = ragged(45, lengths=(1, 2, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 7, 20))
    np.testing.assert_allclose(li.dtw_matrix(series), tslearn.cdist_dtw(series), rtol=0, atol=1e-9)


@pytest.mark.parametrize("radius", [0, 1, 3])
def test_a_radius_is_tslearns_sakoe_chiba_band(tslearn, radius):
    series = ragged(10, lengths=(3, 7, 10))
    band = {"global_constraint": "sakoe_chiba", "sakoe_chiba_radius": radius}
    expected = [[tslearn.dtw(x, y, **band) for y in series] for x in series]
    np.testing.assert_allclose(li.dtw_matrix(series, window=radius), expected, rtol=0, atol=1e-9)


@given(st.integers(2, 6), st.integers(2, 6), st.sampled_from([0.0, 0.1, 0.25, 0.5, 1.0]))
def test_a_relative_band_gives_the_cheapest_of_all_paths_within_it(n, m, share):
    rng = np.random.default_rng(7 * n + m)
    x, y = rng.random((n, 2)), rng.random((m, 2))

    def allowed(i, j):
        return abs(i / (n - 1) - j / (m - 1)) <= max(share, 0.5 / (min(n, m) - 1)) + 1e-12

    expected = np.sqrt(cheapest_path(x, y, allowed) / max(n, m))
    for pair in ([x], [y]), ([y], [x]):
        assert li.dtw_matrix(*pair, window=share, normalize=True).item() == pytest.approx(expected)


def test_the_narrowest_band_leaves_a_path_between_any_two_lengths():
    assert li.dtw_matrix([np.ones((n, 2)) for n in range(1, 61)], window=0.0).max() == 0


def test_threads_and_two_sets_give_the_same_distances():
    series = ragged(400)
    whole = li.dtw_matrix(series, window=0.25, n_jobs=1)
    np.testing.assert_array_equal(whole, whole.T)
    np.testing.assert_allclose(li.dtw_matrix(series, window=0.25, n_jobs=3), whole, atol=1e-12)
    part = li.dtw_matrix(series[:50], series[50:], window=0.25)
    np.testing.assert_allclose(part, whole[:50, 50:], atol=1e-12)


@pytest.mark.parametrize(
    ("scale", "lagged", "variance", "mean", "first_pair"),
    [
        (1, False, 0.389590, 1.552637, 0.810093),
        (4 / 3, False, 0.451956, 1.705615, 0.881917),
        (1, True, 0.383872, 1.502999, 0.810093),
        (4 / 3, True, 0.456331, 1.660510, 0.881917),
    ],
)
def test_distances_in_the_authors_sample(authors_sample, scale, lagged, variance, mean, first_pair):
    series = authors_sample * [1, scale]
    if lagged:
        series = np.dstack([series[:, 1:, 0], series[:, :-1, 1]])
    distances = li.dtw_matrix(series)
    measured = distances.var(), distances.mean(), distances[0, 1]
    assert measured == pytest.approx((variance, mean, first_pair), abs=1e-5)


@pytest.mark.parametrize(("window", "mean"), [(0, 1.836080), (1, 1.714377), (2, 1.651562)])
def test_banded_distances_in_the_authors_sample(authors_sample, window, mean):
    assert li.dtw_matrix(authors_sample, window=window).mean() == pytest.approx(mean, abs=1e-5)


@pytest.mark.parametrize(
    ("series", "options", "message"),
    [
        ([], {}, "empty"),
        ([[0, 1], [1, np.nan]], {}, r"series\[1\] holds a missing"),
        ([[0, 1], []], {}, r"series\[1\] has shape"),
        ([np.ones((3, 2)), np.ones((3, 1))], {}, "same features"),
        ([np.ones((3, 2))], {"others": [np.ones(3)]}, "same features"),
        ([[0, 1]], {"window": -1}, "window"),
        ([[0, 1]], {"window": 2.5}, "window"),
        (np.zeros((23_000, 1)), {}, "limit"),
    ],
)
def test_bad_input_names_its_cause(series, options, message):
    with pytest.raises(ValueError, match=message):
        li.dtw_matrix(series, **options)
