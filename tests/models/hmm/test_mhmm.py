from itertools import product

import numpy as np
import pytest
from scipy.special import logsumexp

from tagsmith.models.hmm.mhmm import Pyramid, compute_lower_bounds, fit_hmm
from tagsmith.models.solvers.gaussians import compute_moments
from tests.models.hmm.sampling import sample_states

BOUNDARY = -1


def sample_pyramid(photo_count, noise, side=4):
    """Return blocks with one feature, whose mean is -1 in state 0 and 1 in state 1."""
    rng = np.random.default_rng(0)
    levels = (rng.normal(2 * states - 1, noise)[..., None] for states in sample_states(rng, photo_count, side))
    return Pyramid(*(compute_moments(blocks.astype(np.float32)) for blocks in levels))


def compute_exact_log_likelihood(transitions, log_emissions):
    """Sum over the 16 joint states of a 2-by-2 grid."""
    log_joints = []
    for a, b, c, d in product(range(2), repeat=4):
        top = transitions[BOUNDARY, BOUNDARY, a] * transitions[BOUNDARY, a, b]
        bottom = transitions[a, BOUNDARY, c] * transitions[b, c, d]
        log_emission = sum(log_emissions[block, ..., state] for block, state in enumerate((a, b, c, d)))
        log_joints.append(np.log(top * bottom) + log_emission)
    return logsumexp(log_joints, axis=0)


def test_fit_recovers_generating_means_and_transitions():
    hmm, _ = fit_hmm(sample_pyramid(200, noise=0.5), 2, 20)
    for gaussians in (hmm.coarse_gaussians, hmm.fine_gaussians):
        np.testing.assert_allclose(-gaussians[:, 0] / (2 * gaussians[:, 1]), [-1, 1], atol=0.1)
    np.testing.assert_allclose(hmm.coarse_transitions[[0, 1], :, [0, 1]], 0.9, atol=0.06)
    np.testing.assert_allclose(hmm.fine_transitions[0][:, [0, 1], [0, 1]], 0.1, atol=0.06)
    np.testing.assert_allclose(hmm.fine_transitions[1][:, [0, 1], [0, 1]], 0.9, atol=0.06)


@pytest.mark.parametrize("state_count", [2, 4])
def test_lower_bound_increases_monotonically(state_count):
    _, bounds = fit_hmm(sample_pyramid(30, noise=0.8), state_count, 25)
    assert np.diff(bounds).min() > -0.01
    assert bounds[-1] > bounds[0] + 20


def test_lower_bound_is_close_below_exact_log_likelihood():
    hmm, _ = fit_hmm(sample_pyramid(30, noise=0.8), 2, 10)
    pyramid = sample_pyramid(5, noise=0.8, side=2)
    coarse = (pyramid.coarse @ hmm.coarse_gaussians.T).reshape(4, 5, 2)
    fine = (pyramid.fine @ hmm.fine_gaussians.T).reshape(4, 4, 5, 2)
    children = np.stack([compute_exact_log_likelihood(transitions, fine) for transitions in hmm.fine_transitions], -1)
    gaps = compute_exact_log_likelihood(hmm.coarse_transitions, coarse + children) - compute_lower_bounds(hmm, pyramid)
    assert -1e-3 < gaps.min() <= gaps.max() < 0.7
