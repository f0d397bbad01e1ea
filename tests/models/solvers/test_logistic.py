import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from tagsmith.models.solvers.logistic import fit_logistic


def test_zero_mean_prior_matches_scikit_learn(vector_data):
    X, y, sample_weight = vector_data.X.astype(float), vector_data.Y[:, 5], np.linspace(0.5, 3, 600)
    expected = LogisticRegression(alpha=2, fit_intercept=False, tol=1e-10).fit(X, y, sample_weight).coef_[0]
    np.testing.assert_allclose(fit_logistic(X, y, sample_weight, np.zeros(24), 2 * np.eye(24)), expected, atol=1e-3)


def test_empty_data_returns_the_prior_mean():
    prior_mean = np.array([1.0, -2.0])
    coefficients = fit_logistic(np.empty((0, 2)), np.empty(0), np.empty(0), prior_mean, np.eye(2))
    np.testing.assert_array_equal(coefficients, prior_mean)


def test_label_frequency_corrects_for_unlabelled_positives():
    rng = np.random.default_rng(0)
    design = np.column_stack([np.ones(20_000), rng.normal(size=20_000)])
    targets = rng.random(20_000) < 0.5 * expit(design @ [-1, 3])
    coefficients = fit_logistic(design, targets * 1.0, np.ones(20_000), np.zeros(2), np.eye(2), label_frequency=0.5)
    np.testing.assert_allclose(coefficients, [-1, 3], atol=0.2)
