import numpy as np
import pytest

from tagsmith.models.solvers.sampling import draw_priority_sample


def test_weighted_sum_is_unbiased_and_zero_importance_is_never_sampled():
    rng = np.random.default_rng(0)
    importance = rng.random(500) ** 4 * (np.arange(500) >= 100)
    samples = [draw_priority_sample(importance, 50, 1 - rng.random(500)) for _ in range(200)]
    assert min(rows.min() for rows, _ in samples) >= 100
    estimates = [weights @ importance[rows] for rows, weights in samples]
    assert np.mean(estimates) == pytest.approx(importance.sum(), rel=0.03)
