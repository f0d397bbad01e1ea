"""The base class of all models, and the validated training data that its subclasses receive."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.utils.validation import check_is_fitted

from tagsmith.models.base.holdout import HeldOutScores, generate_holdout_folds
from tagsmith.models.base.inputs import Indices, Matrix, Photos, generate_slices, get_feature_width, validate_features
from tagsmith.models.base.parameters import check_parameters
from tagsmith.models.labels import LabelMatrix, Sparse


@dataclass(frozen=True)
class TrainingData:
    """The validated arguments of ``fit``, split into labelled and untagged photos.

    Attributes:
        photos: The features of the photos that have at least one label.
        labels: Their labels.
        groups: Their group indices. The photos of one group are always in the same fold.
        untagged: The features of the other photos.
    """

    photos: Photos
    labels: LabelMatrix
    groups: Indices
    untagged: Photos

    @classmethod
    def from_arrays(cls, photos: Photos, Y: Any, groups: Any = None) -> Self:
        """Split validated features by whether their row of ``Y`` has a label. By default, no photos share a group."""
        labels = LabelMatrix.from_labels(Y)
        groups = np.arange(photos.shape[0]) if groups is None else np.unique(groups, return_inverse=True)[1]
        if not photos.shape[0] == np.shape(Y)[0] == len(groups):
            raise ValueError(
                "X, Y and groups must have one row for each photo, "
                f"got {photos.shape[0]}, {np.shape(Y)[0]} and {len(groups)} rows"
            )
        untagged = photos[np.setdiff1d(np.arange(len(groups)), labels.rows)]
        is_prefix = labels.rows.max(initial=-1) < len(labels.rows)  # a slice avoids a copy
        labelled = photos[: len(labels.rows)] if is_prefix else photos[labels.rows]
        return cls(labelled, labels, groups[labels.rows], untagged)

    def select_rows(self, rows: Indices) -> Self:
        """Return the labelled photos at ``rows``, with all the untagged photos."""
        return type(self)(self.photos[rows], self.labels.select_rows(rows), self.groups[rows], self.untagged)

    def split_folds(self) -> list[tuple[Self, Indices]]:
        """Return the training subset and the test rows of each fold whose training subset has a positive label."""
        folds = ((self.select_rows(train), test) for train, test in generate_holdout_folds(self.groups))
        return [(subset, test_rows) for subset, test_rows in folds if subset.labels.positives.nnz]


class WordScorer(BaseEstimator):
    """Base class of the models. It scores every word for each photo, independently of the other photos in the batch.

    ``X`` has one vector, or one bag of region vectors, per photo. ``Y`` is a sparse or dense matrix of
    :class:`~tagsmith.models.labels.Label` values. A model that uses the words' text embeddings takes them as the
    constructor parameter ``word_vectors``, because cross-validation would slice an argument of ``fit`` by photo.

    A subclass implements ``fit_training_data``, ``score_batch`` and ``compute_support``. Its scores are log-odds if
    it has ``predict_proba``, and are between 0 and 1 otherwise.
    """

    @property
    def needs_examples(self) -> bool:
        """Whether ``fit`` requires at least one positive label."""
        return True

    def fit(self, X: Any, Y: Any, groups: Any = None) -> Self:
        """Fit the model. Photos with the same value in ``groups`` are held out together."""
        self.fit_training_data(self._validate_training_data(X, Y, groups))
        return self

    def fit_held_out(self, X: Any, Y: Any, groups: Any = None) -> HeldOutScores:
        """Fit the model, and return out-of-fold scores for some or all of the labelled photos."""
        return self.fit_and_predict_held_out(self._validate_training_data(X, Y, groups))

    def decision_function(self, X: Any) -> Matrix:
        """Return scores of shape (photos, words). A higher score means that the word is more probable."""
        return self.score_in_chunks(self._validate_test_features(X))

    def score(self, X: Any, Y: Any) -> float:
        """Return the mean average precision of one-word queries, over the known labels of ``Y``."""
        from sklearn.metrics import average_precision_score

        labels = LabelMatrix.from_labels(Y)
        scores = self.decision_function(X)[labels.rows]
        columns = zip(labels.positives.toarray().T, labels.get_known_mask().T, scores.T, strict=True)
        average_precisions = [
            average_precision_score(targets[known], word_scores[known])
            for targets, known, word_scores in columns
            if targets.any()
        ]
        return float(np.mean(average_precisions))

    def fit_training_data(self, training_data: TrainingData) -> None:
        """Set the fitted attributes from validated data."""
        raise NotImplementedError

    def score_batch(self, photos: Photos) -> Matrix:
        """Return ``decision_function`` for one batch of validated features."""
        raise NotImplementedError

    def compute_support(self, photo: Photos, training_data: TrainingData) -> Sparse:
        """Return the weight of each training photo in one photo's scores, of shape (training photos, words).

        Args:
            photo: Validated features with one row.
            training_data: The data on which the model was fitted.
        """
        raise NotImplementedError

    def predict_regions(self, regions: Matrix) -> Matrix | None:
        """Return probabilities of shape (regions, words) for one photo, or None if the model has no word alignment."""
        return None

    def get_unlearnable_columns(self) -> Indices:
        """Return the columns of the words that the model cannot predict from image content."""
        return np.empty(0, np.intp)

    def adjust_thresholds(self, thresholds: Matrix) -> Matrix:
        """Return the words' decision thresholds after any model-specific adjustment."""
        return thresholds

    def fit_and_predict_held_out(self, training_data: TrainingData) -> HeldOutScores:
        """Fit on validated data and return out-of-fold scores. A model with a closed form for them overrides this."""
        self.fit_training_data(training_data)
        return self.predict_held_out(training_data)

    def predict_held_out(self, training_data: TrainingData) -> HeldOutScores:
        """Return out-of-fold scores, fitting one clone per fold of ``training_data``."""
        rows, scores = [np.empty(0, np.intp)], [np.empty((0, training_data.labels.positives.shape[1]), np.float32)]
        for subset, test_rows in training_data.split_folds():
            rows.append(test_rows)
            scores.append(self.fit_clone(subset).score_in_chunks(training_data.photos[test_rows]))
        return HeldOutScores(np.concatenate(rows), np.concatenate(scores))

    def fit_clone(self, training_data: TrainingData) -> Self:
        """Return a clone that is fitted on ``training_data``."""
        estimator: Self = clone(self)
        estimator.n_features_in_ = get_feature_width(training_data.photos)
        estimator.fit_training_data(training_data)
        return estimator

    def score_in_chunks(self, photos: Photos) -> Matrix:
        """Return ``decision_function`` for validated features, computed in batches to bound the memory."""
        return np.concatenate([self.score_batch(photos[rows]) for rows in generate_slices(photos.shape[0])])

    def _validate_training_data(self, X: Any, Y: Any, groups: Any) -> TrainingData:
        check_parameters(self)
        photos = validate_features(X)
        training_data = TrainingData.from_arrays(photos, Y, groups)
        if self.needs_examples and not training_data.labels.positives.nnz:
            raise ValueError(f"{type(self).__name__} needs at least one tagged photo, but Y has no positive label")
        self.n_features_in_ = get_feature_width(photos)
        return training_data

    def _validate_test_features(self, X: Any) -> Photos:
        check_is_fitted(self)
        photos = validate_features(X)
        if get_feature_width(photos) != self.n_features_in_:
            raise ValueError(f"X has {get_feature_width(photos)} features, but the model has {self.n_features_in_}")
        return photos
