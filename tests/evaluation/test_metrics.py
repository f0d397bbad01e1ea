import numpy as np
import pytest
from sklearn.metrics import average_precision_score, precision_recall_fscore_support

from tagsmith.evaluation.metrics import Predictions

PHOTO_COUNT = 200
WORD_COUNT = 30
ALL_WORDS = np.ones(WORD_COUNT, bool)


def generate_truth_and_scores(seed):
    rng = np.random.default_rng(seed)
    truth = rng.random((PHOTO_COUNT, WORD_COUNT)) < np.linspace(0.05, 0.3, WORD_COUNT)
    return truth, truth + rng.normal(size=truth.shape)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("top_k", [1, 5, 10])
def test_top_k_metrics_match_scikit_learn(seed, top_k):
    truth, scores = generate_truth_and_scores(seed)
    scores[:, 3] = -99  # this word is never predicted
    predicted = scores >= np.sort(scores)[:, [-top_k]]
    precision, recall, f_scores, _ = precision_recall_fscore_support(truth, predicted, average=None, zero_division=0)
    predictions = Predictions.from_scores(truth, scores)
    assert predictions.compute_counts(top_k).compute_metrics(ALL_WORDS) == pytest.approx(
        {
            "precision": precision.mean(),
            "recall": recall.mean(),
            "f1": 2 / (1 / precision.mean() + 1 / recall.mean()),
            "mean_f": f_scores.mean(),
            "n_plus": sum(recall > 0),
        }
    )
    photo_precision = precision_recall_fscore_support(truth.T, predicted.T, average=None, zero_division=0)[0]
    assert predictions.compute_photo_metrics(top_k) == pytest.approx(
        {"top_precision": photo_precision.mean(), "coverage": np.mean(photo_precision > 0)}
    )


@pytest.mark.parametrize("seed", range(3))
def test_average_precision_matches_scikit_learn_with_ties_weights_and_unknown_labels(seed):
    truth, scores = generate_truth_and_scores(seed)
    rng, scores = np.random.default_rng(seed), scores.round(1)
    weights = rng.integers(3, size=(2, PHOTO_COUNT)).astype(float)
    is_known = truth | (rng.random(truth.shape) < 0.8)
    expected = [
        [
            average_precision_score(truth[:, column], scores[:, column], sample_weight=row * is_known[:, column])
            for column in range(WORD_COUNT)
        ]
        for row in weights
    ]
    actual = Predictions.from_scores(truth, scores, is_known).compute_average_precisions(weights)
    np.testing.assert_allclose(actual, expected)


def test_means_exclude_words_without_positive_test_photos():
    predictions = Predictions.from_scores(np.array([[True, False, False]]), np.array([[1.0, 2, 3]]))
    expected = dict.fromkeys(["precision", "recall", "f1", "mean_f", "n_plus", "map"], 1)
    assert predictions.compute_main_metrics(np.ones(3, bool)) == expected


def test_bootstrap_interval_width_matches_variation_between_test_sets():
    test_sets = [Predictions.from_scores(*generate_truth_and_scores(seed)) for seed in range(100)]
    metrics_by_test_set = [predictions.compute_main_metrics(ALL_WORDS) for predictions in test_sets]
    intervals = test_sets[0].compute_intervals(ALL_WORDS, seed=0)
    for name in ("precision", "recall", "f1", "mean_f", "map"):
        low, high = intervals[name]
        values = [metrics[name] for metrics in metrics_by_test_set]
        assert low < values[0] < high
        assert high - low == pytest.approx(2 * 1.96 * np.std(values), rel=0.3)
