import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from tagsmith.models.classifiers.maximum_entropy import MaximumEntropyModel
from tagsmith.models.labels import Label, LabelMatrix
from tests.models.gradients import assert_gradient_matches_finite_differences

pytestmark = pytest.mark.parametrize("exact_words", [10, 0], ids=["exact", "approximate"])


def test_gradient_matches_finite_differences(count_data, exact_words):
    Y = count_data.Y[:40, 4:].copy()
    Y[::3, 0], Y[:, 3] = Label.UNKNOWN, np.maximum(Y[:, 3], ~Y[:, 1:3].any(axis=1))
    point = np.random.default_rng(0).normal(size=(5 + 4) * 4) / 3
    objective, design = MaximumEntropyModel(exact_words=exact_words).compute_objective, count_data.X[:40, -5:]
    assert_gradient_matches_finite_differences(objective, point, design.astype(float), LabelMatrix.from_labels(Y))


def test_model_without_couplings_matches_logistic_regression(count_data, exact_words):
    X, Y = count_data
    model = MaximumEntropyModel(exact_words=exact_words, penalty=1, pair_penalty=1e4, iterations=3000).fit(X, Y)
    features = np.sqrt(X.toarray() / X.sum(axis=1)[:, None])
    expected = LogisticRegression(alpha=1, tol=1e-8).fit(features, Y[:, 5]).predict_proba(features)[:, 1]
    np.testing.assert_allclose(model.decision_function(X)[:, 5], expected, atol=0.01)


def test_couplings_reflect_label_correlations(exact_words):
    word, independent_word = np.random.default_rng(0).random((2, 400)) < [[0.7], [0.2]]
    X, Y = sparse.csr_array(np.ones((400, 1))), np.column_stack([word, word, ~word, independent_word])
    model = MaximumEntropyModel(exact_words=exact_words, pair_penalty=3).fit(X, Y)
    assert model.couplings_[0, 1] > 1
    assert model.couplings_[0, 2] < -1
    assert abs(model.couplings_[0, 3]) < 1
    assert model.predict_word_sets(X[:1]).tolist() == [[True, True, False, False]]
