from itertools import combinations, product

import numpy as np
import pytest

from tagsmith.models.base.metrics import select_top_words
from tagsmith.models.crf.distances import ConstantDistance, GoogleDistance
from tagsmith.models.crf.estimator import ConditionalRandomField
from tagsmith.models.translation.ibm_model1 import Cooccurrence, TranslationModel
from tests.models.gradients import assert_gradient_matches_finite_differences


@pytest.fixture
def crf(count_data):
    return ConditionalRandomField(TranslationModel(), GoogleDistance(), candidates=4).fit(*count_data)


def test_gradient_matches_finite_differences(crf):
    rng = np.random.default_rng(0)
    log_odds = rng.normal(size=(30, 8))
    known = rng.random((30, 4)) < 0.8
    positives = known * rng.integers(2, size=(30, 4))
    potentials = crf.compute_potentials(log_odds, select_top_words(log_odds, 4))
    assert_gradient_matches_finite_differences(
        crf.compute_objective, np.array([0.7, -0.4]), potentials, positives, known
    )


def test_candidates_score_their_marginals_and_other_words_keep_their_order(crf):
    crf.weights_ = unary_weight, pairwise_weight = np.array([0.8, 1.5])
    photo = np.arange(24.0)[None]
    p = crf.scorer_.decision_function(photo)[0]
    candidates, other_words = np.split(np.argsort(-p), [4])

    def compute_state_weight(state):
        pairs = combinations(candidates[state], 2)
        pairwise = sum(-np.log(crf.distance_.compute_distances(np.array([x]), np.array([y]))[0]) for x, y in pairs)
        unary = np.log(np.where(state, p[candidates], 1 - p[candidates])).sum()
        return np.exp(unary_weight * unary + pairwise_weight * pairwise)

    states = np.array(list(product([False, True], repeat=4)))
    expected = np.average(states, 0, list(map(compute_state_weight, states)))
    scores = crf.decision_function(photo)[0]
    np.testing.assert_allclose(scores[candidates], expected, atol=2e-3)
    assert np.argsort(-scores)[4:].tolist() == other_words.tolist()


def test_pairwise_weight_is_positive_only_for_an_informative_distance():
    rng = np.random.default_rng(0)
    scenes = rng.integers(6, size=1500)
    Y = np.eye(6, dtype=int)[scenes].repeat(2, axis=1)
    X = rng.poisson(np.eye(6)[scenes] + 0.3)
    assert ConditionalRandomField(Cooccurrence(), GoogleDistance()).fit(X, Y).weights_[1] > 0.5
    assert ConditionalRandomField(Cooccurrence(), ConstantDistance()).fit(X, Y).weights_[1] < 0
