from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hmmlearn.hmm import CategoricalHMM

from latent_intentions.core.messages import (
    Chain,
    filter_chain,
    likeliest_path,
    pair_posteriors,
    smooth_chain,
)


def random_chain(lengths, n_contexts, seed=0):
    rng = np.random.default_rng(seed)
    return Chain(
        start=rng.dirichlet(np.ones(3)),
        switching=rng.dirichlet(np.ones(3), size=(n_contexts, 3)),
        context=rng.integers(n_contexts, size=sum(lengths)),
        likelihood=rng.dirichlet(np.ones(4), size=3).T,
        observation=rng.integers(4, size=sum(lengths)),
        bounds=np.cumsum([0, *lengths]),
    )


def test_a_case_worked_by_hand():
    chain = Chain(
        start=np.array([0.5, 0.5]),
        switching=np.array([[[0.9, 0.1], [0.2, 0.8]]]),
        context=np.zeros(4, dtype=int),
        likelihood=np.array([[0.8, 0.3], [0.2, 0.7]]),
        observation=np.array([0, 1, 1, 0]),
        bounds=np.array([0, 4]),
    )
    result = smooth_chain(chain)
    assert result.log_likelihood == pytest.approx(-3.1902397783, abs=1e-10)
    first = [0.45789806, 0.30887712, 0.33744716, 0.58897041]
    np.testing.assert_allclose(result.posterior[:, 0], first, atol=1e-8)
    pairs = [[0.864885, 0.239337], [0.370410, 1.525368]]
    np.testing.assert_allclose(result.switch_counts[0], pairs, atol=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_messages_equal_a_sum_over_all_paths(seed):
    chain = random_chain([5], n_contexts=4, seed=seed)
    paths = np.array(list(product(range(3), repeat=5)))
    moves = chain.switching[chain.context[1:], paths[:, :-1], paths[:, 1:]]
    prior = chain.start[paths[:, 0]] * moves.prod(axis=1)
    seen = chain.likelihood[chain.observation, paths].cumprod(axis=1)
    joint, state = prior * seen[:, -1], np.eye(3)[paths]
    posterior = joint / joint.sum()

    smoothed, filtered = smooth_chain(chain), filter_chain(chain)
    np.testing.assert_allclose(smoothed.step_likelihood.cumprod(), prior @ seen)
    np.testing.assert_allclose(smoothed.posterior, np.einsum("p,ptk->tk", posterior, state))
    so_far = np.einsum("p,pt,ptk->tk", prior, seen / (prior @ seen), state)
    np.testing.assert_allclose(filtered.filtered, so_far)
    ahead = np.einsum("tj,tjk->tk", so_far[:-1], chain.switching[chain.context[1:]])
    np.testing.assert_allclose(filtered.predicted, [chain.start, *ahead])
    pairs = np.einsum("p,ptj,ptk->tjk", posterior, state[:, :-1], state[:, 1:])
    np.testing.assert_allclose(pair_posteriors(chain), [np.zeros((3, 3)), *pairs])
    assert likeliest_path(chain).tolist() == paths[joint.argmax()].tolist()


def test_many_sequences_short_and_long_equal_hmmlearn():
    lengths = [1, 7, 10_000, 2]
    chain = random_chain(lengths, n_contexts=1)
    peer = CategoricalHMM(3)
    peer.startprob_, peer.transmat_ = chain.start, chain.switching[0]
    peer.emissionprob_ = chain.likelihood.T
    log_likelihood, posterior = peer.score_samples(chain.observation[:, None], lengths)
    result = smooth_chain(chain)
    assert result.log_likelihood == pytest.approx(log_likelihood)
    np.testing.assert_allclose(result.posterior, posterior, atol=1e-9)
    assert result.switch_counts.sum() == pytest.approx(sum(lengths) - len(lengths))
    np.testing.assert_allclose(result.observation_counts.sum(1), np.bincount(chain.observation))


def test_weights_scale_each_sequences_counts():
    chain = random_chain([4, 6], n_contexts=2)
    result = smooth_chain(chain, np.array([0.0, 2.0]))
    totals = [
        result.start_counts.sum(),
        result.switch_counts.sum(),
        result.observation_counts.sum(),
    ]
    assert totals == pytest.approx([2, 10, 12])


def test_impossible_and_malformed_chains_are_refused():
    chain = random_chain([4], n_contexts=1)
    with pytest.raises(ValueError, match="step 0 is impossible"):
        filter_chain(replace(chain, likelihood=np.zeros((4, 3))))
    with pytest.raises(ValueError, match="outside its table"):
        replace(chain, observation=np.array([0, 1, 2, 4]))


def test_a_state_that_cannot_be_reached_overflows_nothing():
    # The data favour the second state by 1e600, but the chain starts in the first and stays.
    steps = np.zeros(6, dtype=np.intp)
    likelihood = np.array([[1e-100, 1.0]])
    chain = Chain(np.array([1.0, 0.0]), np.eye(2)[None], steps, likelihood, steps, np.array([0, 6]))
    smoothed = smooth_chain(chain)
    assert smoothed.posterior == pytest.approx(np.tile([1.0, 0.0], (6, 1)))
    assert smoothed.switch_counts[0] == pytest.approx(np.array([[5.0, 0.0], [0.0, 0.0]]))
