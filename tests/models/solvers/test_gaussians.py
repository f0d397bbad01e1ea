import numpy as np
from scipy.stats import norm

from tagsmith.models.solvers.gaussians import compute_moments, fit_gaussians


def test_moments_times_natural_parameters_is_the_log_density():
    points = np.random.default_rng(0).normal([1, -2, 0], [0.5, 1, 2], (50, 3))
    actual = compute_moments(points) @ fit_gaussians(compute_moments(points).sum(axis=0))
    expected = norm.logpdf(points, points.mean(axis=0), points.std(axis=0)).sum(axis=1)
    np.testing.assert_allclose(actual, expected, rtol=1e-5)
