"""Tests of the subclasses of ``KernelClassifier``."""

import numpy as np
import pytest
from scipy.special import expit, logit
from sklearn.svm import SVC

from tagsmith.models.base.inputs import normalize_rows
from tagsmith.models.classifiers.cbsa import SoftAnnotation, fit_bayes_point
from tagsmith.models.classifiers.rvm import RelevanceVectorMachine


def sample_quadrants(photo_count):
    """Return points on a circle, their labels, and the true probability of word 0, which is high in two quadrants.

    Every point has word 1.
    """
    rng = np.random.default_rng(1)
    angles = rng.uniform(0, 2 * np.pi, photo_count)
    probabilities = expit(6 * np.sin(2 * angles))
    Y = np.column_stack([rng.random(photo_count) < probabilities, np.ones(photo_count)])
    return np.column_stack([np.cos(angles), np.sin(angles)]), Y, probabilities


@pytest.mark.parametrize("model", [SoftAnnotation(), SoftAnnotation(machine="bpm"), RelevanceVectorMachine()], ids=repr)
def test_nonlinear_boundary_is_learned_from_a_subsample(model):
    X, Y, probabilities = sample_quadrants(2500)
    scores = model.fit(X[:2200], Y[:2200]).decision_function(X[2200:])
    assert ((scores[:, 0] > 0.5) == (probabilities[2200:] > 0.5)).mean() > 0.9
    assert scores[:, 1].min() > 0.99


def test_svm_without_subsampling_matches_scikit_learn(vector_data):
    X, Y = vector_data
    model = SoftAnnotation(bandwidth=0.25, cost=2).fit(X[:150], Y[:150])
    features = model.pooler_.transform(X)
    margins = SVC(C=2, gamma=2).fit(features[:150], Y[:150, 5]).decision_function(features)
    np.testing.assert_allclose(logit(model.decision_function(X)[:, 5]), 3 * margins, atol=0.02)


def test_bayes_point_is_near_the_centre_of_the_version_space():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(14, 2)).astype(np.float32)
    y, design = X @ [1, 0.5] > 0.3, np.column_stack([X, np.ones(14)])
    hyperplanes = normalize_rows(rng.normal(size=(100_000, 3)))
    centre = hyperplanes[((hyperplanes @ design.T > 0) == y).all(axis=1)].mean(axis=0)
    dual_coef, intercept = fit_bayes_point(X @ X.T, y, np.full(14, 1e4))
    np.testing.assert_array_equal(X @ X.T @ dual_coef + intercept > 0, y)
    actual, expected = normalize_rows(np.array([[*dual_coef @ X, intercept], centre]))
    assert actual @ expected > 0.98


def test_rvm_is_calibrated_and_sparser_than_svm():
    X, Y, probabilities = sample_quadrants(400)
    rvm, svm = RelevanceVectorMachine().fit(X, Y), SoftAnnotation().fit(X, Y)
    assert np.abs(rvm.decision_function(X)[:, 0] - probabilities).mean() < 0.05
    assert len(rvm.support_vectors_) < len(svm.support_vectors_) / 3
