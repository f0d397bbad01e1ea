import numpy as np
import pytest
from scipy.special import expit
from sklearn.gaussian_process import GaussianProcessClassifier
from sklearn.gaussian_process.kernels import RBF

from tagsmith.models.solvers.laplace import LaplacePosterior

KERNEL = 4 * RBF(1)


def fit_posterior(X, y):
    return LaplacePosterior(KERNEL(X).astype(np.float32), np.zeros(len(X), np.float32), y, np.ones(len(X), np.float32))


def test_posterior_matches_scikit_learn(vector_data):
    X, y, queries = vector_data.X[:80], vector_data.Y[:80, 7] > 0, vector_data.X[80:120]
    mean, variance = GaussianProcessClassifier(KERNEL, optimizer=None).fit(X, y).latent_mean_and_variance(queries)
    posterior, cross_kernel = fit_posterior(X, y), KERNEL(queries, X)
    np.testing.assert_allclose(cross_kernel @ posterior.dual, mean, atol=0.01)
    np.testing.assert_allclose(4 - posterior.compute_explained_covariance(cross_kernel).diagonal(), variance, rtol=0.02)


@pytest.mark.parametrize("groups", [np.arange(60), np.random.default_rng(0).integers(0, 30, 60)])
def test_influence_approximates_refitting_without_the_group(vector_data, groups):
    X, y = vector_data.X[:60], vector_data.Y[:60, 7] > 0
    posterior = fit_posterior(X, y)
    in_sample = KERNEL(X) @ posterior.dual
    expected = [
        KERNEL(X[[row]], X[is_train])[0] @ fit_posterior(X[is_train], y[is_train]).dual
        for row, is_train in enumerate(groups[:, None] != groups)
    ]
    assert np.abs(expit(in_sample) - expit(expected)).max() > 0.2
    np.testing.assert_allclose(expit(in_sample - posterior.compute_influence(groups)), expit(expected), atol=0.02)
