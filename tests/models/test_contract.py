"""Tests of the behaviour that all registered methods share."""

import numpy as np
import pytest
from scipy import sparse
from scipy.special import expit
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV

from tagsmith.models.base.estimator import TrainingData
from tagsmith.models.base.inputs import validate_features
from tagsmith.models.calibration import ThresholdClassifier
from tagsmith.models.labels import Label
from tagsmith.tagger import serialization
from tagsmith.tagger.registry import METHODS, get_method
from tagsmith.tagger.settings import configure_scorer

SMALL_MODEL_SETTINGS = {
    "codebook_size": 30,
    "topics": 16,
    "visual_topics": 8,
    "alpha": 5,
    "agreement": 500,
    "alphabet": 3,
    "branches": 5,
    "concepts": 12,
    "distance": "flickr",  # the distance with the most fitted parameters
}
# The other methods use only the positive labels.
METHODS_USING_NEGATIVES = pytest.mark.parametrize(
    "method", ["fusion", "clp", "knn", "cmrm", "crm", "mbrm", "mmem", "lsa", "cbsa", "cotraining", "rvm"]
)
EMBEDDING_METHODS = pytest.mark.parametrize("method", ["fusion", "clp", "knn"])


@pytest.fixture(params=[*METHODS, "fusion-crf", "mbrm-crf"])
def method(request):
    return request.param


@pytest.fixture
def model(method):
    entry = get_method(method)
    return configure_scorer(entry, entry.features[0], SMALL_MODEL_SETTINGS)[0]


@pytest.fixture
def data(method, vector_data, bag_data):
    return vector_data if get_method(method).features[0] == "embedding" else bag_data


def fit_and_score(model, X, Y, queries):
    return clone(model).fit(X, Y).decision_function(queries)


def compute_duplicate_precisions(model, data, photo_count, copy_count):
    """Return the held-out top-1 precision on duplicated photos with unrelated labels, without and with groups."""
    X = np.repeat(data.X[:photo_count], copy_count, axis=0)
    Y = np.repeat(np.roll(data.Y[:photo_count], 1, axis=0), copy_count, axis=0)

    def compute_precision(groups):
        rows, held_out = model.fit_held_out(X, Y, groups)
        return Y[rows, held_out.argmax(axis=1)].mean()

    groups = np.repeat([f"burst {index}" for index in range(photo_count)], copy_count)
    return compute_precision(None), compute_precision(groups)


def test_grid_search_finds_a_model_that_beats_chance(model, data):
    name, value = next(item for item in model.get_params().items() if type(item[1]) in (int, float))
    search = GridSearchCV(model, {name: [value, value + type(value)(1)]}, cv=2, error_score="raise")
    assert search.fit(data.X, sparse.csr_array(data.Y)).best_score_ > 0.6 > 2 * data.Y.mean()


def test_scores_are_independent_of_the_batch(model, data):
    model.fit(data.X[:50], data.Y[:50])
    expected = np.vstack([model.decision_function(data.X[[row]]) for row in (3, 70, 599)])
    np.testing.assert_allclose(model.decision_function(data.X)[[3, 70, 599]], expected, atol=1e-4)


def test_refitted_clone_and_loaded_model_give_identical_scores(model, data, tmp_path):
    X, Y, queries = data.X[:60], data.Y[:60] * (np.arange(60) < 40)[:, None], data.X[60:80]
    expected = model.fit(X, Y).decision_function(queries)
    assert np.isfinite(expected).all()
    np.testing.assert_array_equal(fit_and_score(model, X, Y, queries), expected)
    serialization.write_state(tmp_path / "model", {"model": model})
    with serialization.open_state(tmp_path / "model") as saved:
        loaded = saved["model"]
    np.testing.assert_array_equal(loaded.decision_function(queries), expected)


def test_word_without_examples_has_the_lowest_mean_score(model, data):
    scores = fit_and_score(model, data.X[:60], np.insert(data.Y[:60, 2:], 3, 0, axis=1), data.X[60:100])
    assert np.isfinite(scores).all()
    assert scores.mean(axis=0).argmin() == 3


def test_untagged_photos_are_not_treated_as_negatives(method, model, data):
    Y = data.Y[:300].copy()
    Y[100:] = 0
    expected, actual = (fit_and_score(model, data.X[:count], Y[:count], data.X[300:]) for count in (100, 300))
    if get_method(method).uses_untagged:
        expected, actual = (
            (expit(scores) if hasattr(model, "predict_proba") else scores).mean(0) for scores in (expected, actual)
        )
    np.testing.assert_allclose(actual, expected, atol=0.03 if get_method(method).uses_untagged else 1e-5)


@METHODS_USING_NEGATIVES
def test_confirmed_label_does_not_imply_negatives_for_other_words(model, data):
    queries = data.X[400:][data.Y[400:, 7] == 1]

    def compute_mean_score(label):
        Y = data.Y[:400].copy()
        masked_rows = np.flatnonzero(Y[:, 7])[::2]
        Y[masked_rows] = 0
        Y[masked_rows, 0] = label
        return fit_and_score(model, data.X[:400], Y, queries)[:, 7].mean()

    assert compute_mean_score(Label.CONFIRMED) > compute_mean_score(Label.KEYWORD) + 0.03


@METHODS_USING_NEGATIVES
def test_rejected_labels_lower_the_scores_of_similar_photos(model, data):
    Y = data.Y[:400].copy()
    Y[200:] = 0
    before = fit_and_score(model, data.X[:400], Y, data.X[400:])
    Y[200:, 7] = Label.REJECTED * data.Y[200:400, 7]
    after = fit_and_score(model, data.X[:400], Y, data.X[400:])
    is_similar = data.Y[400:, 7] == 1
    assert after[is_similar, 7].mean() < before[is_similar, 7].mean()


def test_groups_reduce_label_leakage_between_duplicates(model, data):
    ungrouped, grouped = compute_duplicate_precisions(model, data, photo_count=40, copy_count=5)
    assert ungrouped > grouped + 0.1


@EMBEDDING_METHODS
def test_duplicates_leak_labels_unless_grouped(model, data):
    ungrouped, grouped = compute_duplicate_precisions(model, data, photo_count=100, copy_count=3)
    assert ungrouped > 0.9
    assert grouped < 0.6


@pytest.mark.parametrize("photo_count", [0, 1, 2])
def test_minimal_training_data_gives_valid_probabilities(model, data, photo_count):
    if model.needs_examples and not photo_count:
        with pytest.raises(ValueError, match="at least one tagged photo"):
            model.fit(data.X, 0 * data.Y)
        return
    classifier = ThresholdClassifier(model).fit(data.X[:photo_count], data.Y[:photo_count])
    probabilities = classifier.predict_proba(data.X[:20])
    assert probabilities.shape == (20, 8)
    assert ((probabilities >= 0) & (probabilities <= 1)).all()


@EMBEDDING_METHODS
def test_bag_is_scored_as_its_mean_vector(model, data):
    bags = [np.tile(vector, (1 + row % 3, 1)) for row, vector in enumerate(data.X[:60])]
    expected = fit_and_score(model, data.X[:50], data.Y[:50], data.X[50:60])
    actual = fit_and_score(model, bags[:50], data.Y[:50], [*bags[50:], np.empty((0, 24))])
    np.testing.assert_allclose(actual[:-1], expected, atol=1e-3)
    assert np.isfinite(actual).all()


def test_bags_are_accepted_including_empty_ones(model, bag_data):
    X, Y = bag_data
    empty_bag = np.empty((0, 6))
    model.fit([*X[:199], empty_bag], Y[:200])
    assert np.isfinite(model.decision_function([X[0], empty_bag])).all()
    assert model.score(X[200:], Y[200:]) > 0.5


def test_support_is_nonzero_only_on_positive_labels(model, data):
    X, Y = data.X[:100], data.Y[:100]
    training_data = TrainingData.from_arrays(validate_features(X), Y)
    support = model.fit(X, Y).compute_support(validate_features(data.X[[200]]), training_data).toarray()
    assert (support[Y == 0] == 0).all()
    assert support.min() == 0 < support.sum(axis=0)[data.Y[200] > 0].min()


def test_high_probabilities_are_calibrated(model, data):
    probabilities = ThresholdClassifier(model).fit(data.X[:300], data.Y[:300]).predict_proba(data.X[300:])
    is_probable = probabilities > 0.5
    assert data.Y[300:][is_probable].mean() == pytest.approx(probabilities[is_probable].mean(), abs=0.1)


@EMBEDDING_METHODS
def test_calibration_is_tight_and_fitted_thresholds_beat_one_half(model, data):
    classifier = ThresholdClassifier(model).fit(data.X[:300], data.Y[:300])
    probabilities, truth = classifier.predict_proba(data.X[300:]), data.Y[300:] > 0
    is_probable = probabilities > 0.5
    assert truth[is_probable].mean() == pytest.approx(probabilities[is_probable].mean(), abs=0.06)

    def compute_mean_f(predicted):
        return np.mean(2 * (predicted & truth).sum(axis=0) / (predicted.sum(axis=0) + truth.sum(axis=0)))

    assert compute_mean_f(classifier.predict(data.X[300:])) > compute_mean_f(is_probable)


def test_unfitted_use_and_invalid_labels_are_rejected(model, data):
    with pytest.raises(NotFittedError, match="is not fitted yet"):
        model.decision_function(data.X)
    with pytest.raises(ValueError, match="one row for each photo, got 5, 6 and 5 rows"):
        model.fit(data.X[:5], data.Y[:6])
    with pytest.raises(ValueError, match=r"Label values, got 0\.5"):
        model.fit(data.X, data.Y / 2)
