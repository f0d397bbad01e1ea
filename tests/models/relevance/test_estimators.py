"""Tests of the relevance models against direct implementations of their formulas."""

import numpy as np
from scipy.special import softmax
from scipy.stats import entropy, multivariate_normal

from tagsmith.models.relevance.estimators import (
    ContinuousRelevanceModel,
    CrossMediaRelevanceModel,
    MultipleBernoulliRelevanceModel,
)


def smooth_counts(counts, smoothing, collection):
    """Return the rows of ``counts`` as distributions, with Jelinek-Mercer smoothing towards ``collection``."""
    background = collection.sum(axis=0) / collection.sum()
    return (1 - smoothing) * counts / counts.sum(axis=1, keepdims=True) + smoothing * background


def test_cmrm_matches_its_formula(count_data):
    X, Y, queries = count_data.X.toarray()[:200], count_data.Y[:200], count_data.X.toarray()[200:]
    kernel = softmax(queries @ np.log(smooth_counts(X, 0.6, X)).T, axis=1)
    model = CrossMediaRelevanceModel(smoothing=0.6, word_smoothing=0.2, evidence=1000).fit(X, Y)
    np.testing.assert_allclose(model.decision_function(queries), kernel @ smooth_counts(Y, 0.2, Y), atol=1e-3)


def test_direct_retrieval_scores_the_negative_kl_divergence(count_data):
    X, Y, test_X = count_data.X.toarray()[:200], count_data.Y[:200], count_data.X.toarray()[200:]
    query_model = smooth_counts(Y, 0.2, Y)[:, [3, 6]].prod(axis=1) @ smooth_counts(X, 0.6, X)
    expected = [-entropy(query_model, photo) for photo in smooth_counts(test_X, 0.6, X)]
    model = CrossMediaRelevanceModel(smoothing=0.6, word_smoothing=0.2, direct=True).fit(X, Y)
    np.testing.assert_allclose(model.score_query(test_X, [3, 6]), expected, atol=1e-3)
    np.testing.assert_allclose(np.log(model.decision_function(test_X)[:, 3]), model.score_query(test_X, [3]), atol=1e-4)
    assert model.score(test_X, count_data.Y[200:]) > 0.7


def test_crm_and_mbrm_match_their_formulas(bag_data):
    bags, Y, query = bag_data.X[:40], bag_data.Y[:40], bag_data.X[50]
    covariance = np.vstack(bags).var(axis=0) * 0.3 * np.sqrt(6)
    densities = [
        np.mean([multivariate_normal(region, covariance).pdf(query) for region in bag], axis=0) for bag in bags
    ]
    kernel = softmax(np.log(densities).sum(axis=1))

    crm = ContinuousRelevanceModel(bandwidth=0.3, evidence=100, prior_words=2).fit(bags, Y)
    word_probabilities = (Y + 2 * Y.sum(axis=0) / Y.sum()) / (Y.sum(axis=1, keepdims=True) + 2)
    np.testing.assert_allclose(crm.decision_function([query])[0], kernel @ word_probabilities, atol=1e-4)

    mbrm = MultipleBernoulliRelevanceModel(bandwidth=0.3, evidence=100, word_smoothing=40 / (160 + 40)).fit(bags, Y)
    word_probabilities = (160.0 * Y + Y.sum(axis=0)) / (160 + 40)
    np.testing.assert_allclose(mbrm.decision_function([query])[0], kernel @ word_probabilities, atol=1e-4)
