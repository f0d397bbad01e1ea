import numpy as np
import pytest
from scipy.special import expit, logit

from tagsmith.models.base.grouping import assign_groups
from tagsmith.models.base.inputs import normalize_rows
from tagsmith.models.calibration import ThresholdClassifier
from tagsmith.models.fusion.estimator import Fusion
from tagsmith.models.labels import Label


def test_zero_shot_scores_need_no_tagged_photo(siglip_data, word_vectors):
    X, Y = siglip_data
    assert Fusion(word_vectors=word_vectors).fit(X, 0 * Y).score(X, Y) > 0.9


def test_fit_rejects_embeddings_of_the_wrong_shape(siglip_data, word_vectors):
    X, Y = siglip_data
    with pytest.raises(ValueError, match="SigLIP 2 embeddings of width 768, got 24"):
        Fusion(word_vectors=word_vectors).fit(X[:, :24], Y)
    with pytest.raises(ValueError, match=r"one row per column of Y, got \(2, 768\)"):
        Fusion(word_vectors=word_vectors[:2]).fit(X, Y)


def test_examples_override_permuted_word_vectors(siglip_data, word_vectors):
    X, Y = siglip_data
    model = Fusion(word_vectors=np.roll(word_vectors, 1, axis=0))
    assert model.fit(X[:0], Y[:0]).score(X[200:], Y[200:]) < 0.2
    assert model.fit(X[:200], Y[:200]).score(X[200:], Y[200:]) > 0.9


def test_unused_word_penalty_is_bounded_and_preserves_recall(siglip_data, word_vectors):
    X, Y = siglip_data
    without_first_word = Y * (np.arange(len(word_vectors)) > 0)
    penalised, zero_shot = (
        ThresholdClassifier(Fusion(word_vectors=word_vectors)).fit(X, labels) for labels in (without_first_word, 0 * Y)
    )
    penalties = logit(zero_shot.predict_proba(X)[:, 0]) - logit(penalised.predict_proba(X)[:, 0])
    np.testing.assert_allclose(penalties, penalties.mean(), atol=0.02)
    assert 0 < penalties.mean() <= 1.5
    penalised_recall, zero_shot_recall = (model.predict(X)[Y[:, 0] > 0, 0].mean() for model in (penalised, zero_shot))
    assert zero_shot_recall > 0.5
    assert penalised_recall > 0.9 * zero_shot_recall


def test_text_reliability_is_low_only_for_misleading_word_vectors(siglip_data, word_vectors):
    X, Y = siglip_data
    reflected = 2 * word_vectors.mean(axis=0) - word_vectors[:3]
    model = Fusion(word_vectors=np.vstack([reflected, word_vectors[3:]])).fit(X[:100], Y[:100])
    assert model.base_learners_.text_reliability_[:3].max() < 0.3
    assert model.base_learners_.text_reliability_[3:].min() > 0.9


def test_word_independent_of_the_features_is_unlearnable_and_never_predicted(vector_data):
    X, Y = vector_data
    random_word = np.random.default_rng(1).random((600, 1)) < 0.4
    model = ThresholdClassifier(Fusion()).fit(X[:400], np.hstack([Y, random_word])[:400])
    assert model.scorer_.get_unlearnable_columns().tolist() == [8]
    assert not model.predict(X[400:])[:, 8].any()


def test_event_specific_word_is_unlearnable_only_with_groups(vector_data):
    rng = np.random.default_rng(0)
    events = np.repeat(np.arange(120), 5)
    X = normalize_rows(vector_data.X[events] + 0.12 * rng.normal(size=(600, 24)))
    Y = np.hstack([vector_data.Y[events], (rng.random((120, 1)) < 0.3)[events]])
    assert 8 not in Fusion().fit(X, Y).get_unlearnable_columns()
    assert 8 in Fusion().fit(X, Y, events).get_unlearnable_columns()


def test_probabilities_stay_calibrated_when_half_the_keywords_are_missing():
    rng = np.random.default_rng(0)
    Y = rng.random((1500, 12)) < 0.3
    X = normalize_rows(Y @ rng.normal(size=(12, 48)) + 0.7 * rng.normal(size=(1500, 48)))
    complete, incomplete = (
        Fusion().fit(X[:1000], (Y & (rng.random(Y.shape) < fraction))[:1000]) for fraction in (1, 0.5)
    )
    assert complete.completeness_ == 1
    assert incomplete.completeness_ == pytest.approx(0.6, abs=0.12)
    probabilities = incomplete.predict_proba(X[1000:])
    assert Y[1000:][probabilities > 0.5].mean() == pytest.approx(probabilities[probabilities > 0.5].mean(), abs=0.12)


def test_burst_is_fitted_as_one_photo(siglip_data, word_vectors):
    X, Y = siglip_data
    noise = 0.001 * np.random.default_rng(0).normal(size=(360, X.shape[1]))
    duplicates = normalize_rows(np.repeat(X[:60], 6, axis=0) + noise)
    groups = assign_groups(np.full(360, np.nan), duplicates)
    expected = Fusion(word_vectors=word_vectors).fit(X[:60], Y[:60])
    actual = Fusion(word_vectors=word_vectors).fit(duplicates, np.repeat(Y[:60], 6, axis=0), groups)
    np.testing.assert_array_equal(actual.positive_counts_, expected.positive_counts_)
    assert np.abs(actual.predict_proba(X[60:]) - expected.predict_proba(X[60:])).mean() < 0.01


def test_out_of_distribution_photos_get_few_predictions(vector_data):
    X = np.pad(vector_data.X, ((0, 0), (0, 24)))
    model = ThresholdClassifier(Fusion()).fit(X[:400], vector_data.Y[:400])
    outliers = normalize_rows(0.6 * X[400:] + np.roll(X[:200], 24, axis=1))
    assert model.predict(outliers).sum() < 0.2 * model.predict(X[400:]).sum()


def test_unknown_label_is_not_treated_as_a_negative(vector_data):
    X, Y = vector_data
    is_masked = (Y[:400, 7] > 0) & (np.arange(400) % 4 > 0)

    def compute_mean_probability(label):
        labels = np.column_stack([Y[:400], np.ones(400, np.int8)])
        labels[is_masked, 7] = label
        return Fusion().fit(X[:400], labels).predict_proba(X[400:])[Y[400:, 7] > 0, 7].mean()

    assert compute_mean_probability(Label.UNKNOWN) > 1.5 * compute_mean_probability(0)


def test_low_rank_solver_over_several_word_blocks_matches_exact_accuracy():
    """4,100 photos exceed the landmarks. With 2,008 words, they also exceed the 8 million entries of one block."""
    rng, train_count, rare_word_count = np.random.default_rng(0), 4100, 2000
    Y = rng.random((train_count + 600, 8)) < np.linspace(0.05, 0.4, 8)
    Y[~Y.any(axis=1), -1] = True
    X = normalize_rows(Y @ rng.normal(size=(8, 8)) + rng.normal(size=(len(Y), 8)))
    train_X, test_X, train_Y, test_Y = *np.split(X, [train_count]), *np.split(Y, [train_count])
    expected = Fusion().fit(train_X, train_Y).score(test_X, test_Y)

    model = Fusion(most_exact=0)
    rows, held_out = model.fit_held_out(train_X, np.hstack([train_Y, np.eye(train_count, rare_word_count, dtype=bool)]))
    assert len(model.base_learners_.landmarks_) < train_count
    assert model.score(test_X, np.pad(test_Y, [(0, 0), (0, rare_word_count)])) > expected - 0.02 > 0.5
    np.testing.assert_allclose(expit(held_out[:, :8].astype(float)).mean(axis=0), train_Y[rows].mean(axis=0), atol=0.05)


def test_confirmations_without_rejections_do_not_inflate_base_rates(siglip_data, word_vectors):
    X, Y = siglip_data
    confirmed = Y * Label.CONFIRMED * (np.arange(len(Y)) < 30)[:, None]
    predicted = ThresholdClassifier(Fusion(word_vectors=word_vectors)).fit(X, confirmed).predict(X[30:])
    assert Y[30:][predicted].mean() > 0.8
    assert predicted[Y[30:] > 0].mean() > 0.5


def test_training_photo_scores_one_for_its_keyword_and_high_for_a_missing_one(siglip_data, word_vectors):
    X, Y = siglip_data
    missing_word = Y[0].argmax()
    Y[0] = np.roll(Y[0], 1)
    probabilities = Fusion(word_vectors=word_vectors).fit(X, Y).predict_proba(X[:1])[0]
    assert probabilities[Y[0].argmax()] == pytest.approx(1)
    assert probabilities[missing_word] > 0.5
