"""The base class of the parametric models over visual word counts."""

from dataclasses import replace

import numpy as np

from tagsmith.models.base.estimator import TrainingData, WordScorer
from tagsmith.models.base.holdout import HeldOutScores
from tagsmith.models.base.inputs import Matrix, Photos, normalize_weights
from tagsmith.models.labels import LabelMatrix, Sparse
from tagsmith.models.representation.codebook import Codebook


class VisualWordScorer(WordScorer):
    """Quantises photos into visual word counts, and models only the words that have examples. Other words score 0.

    A subclass implements ``fit_counts`` and ``score_counts``.
    """

    codebook_size: int
    word_weight = 0.0  # the default for subclasses without this parameter, and for saved models that lack the field

    def fit_training_data(self, training_data: TrainingData) -> None:
        self._fit_codebook_and_model(training_data)

    def fit_and_predict_held_out(self, training_data: TrainingData) -> HeldOutScores:
        """The clones reuse this model's codebook, unless it was fitted on the labels, which it would leak."""
        quantised_data = self._fit_codebook_and_model(training_data)
        return self.predict_held_out(training_data if self.word_weight else quantised_data)

    def score_batch(self, photos: Photos) -> Matrix:
        return self.expand_to_all_words(self.score_counts(self.codebook_.count_visual_words(photos)))

    def compute_support(self, photo: Photos, training_data: TrainingData) -> Sparse:
        """Weight each training photo by its fraction of all occurrences of the query's visual words."""
        fractions = normalize_weights(self.codebook_.count_visual_words(training_data.photos), axis=0)
        return training_data.labels.positives * (fractions @ self.codebook_.count_visual_words(photo).T).toarray()

    def expand_to_all_words(self, scores: Matrix) -> Matrix:
        """Return ``scores`` with a zero column inserted for each word that has no example."""
        expanded = np.zeros((len(scores), len(self.has_examples_)), np.float32)
        expanded[:, self.has_examples_] = scores
        return expanded

    def fit_counts(self, counts: Sparse, labels: LabelMatrix) -> None:
        """Fit on visual word counts. ``labels`` has only the words that have examples."""
        raise NotImplementedError

    def score_counts(self, counts: Sparse) -> Matrix:
        """Return the scores of the words that have examples."""
        raise NotImplementedError

    def _fit_codebook_and_model(self, training_data: TrainingData) -> TrainingData:
        """Fit, and return ``training_data`` with its photos replaced by their counts."""
        photos, labels = training_data.photos, training_data.labels
        self.codebook_ = Codebook(self.codebook_size, self.word_weight).fit(photos, labels.positives)
        self.has_examples_ = labels.positives.sum(axis=0) > 0
        counts = self.codebook_.count_visual_words(photos)
        self.fit_counts(counts, labels.select_columns(np.flatnonzero(self.has_examples_)))
        return replace(training_data, photos=counts)
