"""The base class of the models that propagate labels from similar training photos."""

import numpy as np

from tagsmith.models.base.estimator import TrainingData, WordScorer
from tagsmith.models.base.holdout import HOLDOUT_SIZE, HeldOutScores
from tagsmith.models.base.inputs import Matrix, Photos, generate_slices, is_bags
from tagsmith.models.labels import Sparse
from tagsmith.models.propagation.similarity import Similarity

type LabelTables = tuple[Sparse, Matrix, Matrix]


class PropagationScorer(WordScorer):
    """Scores the word w by ``Σ_i K(x, i) (label_weights[i, w] + smoothing_weights[i] background[w])``.

    K is normalised to sum to 1 over the training photos i whose label for w is known, which makes scores comparable
    between photos. A subclass implements ``create_similarity`` and ``build_label_tables``.

    Attributes:
        known_weights_: The default weight of each training photo in the normalisation of K.
        exceptions_: Sparse corrections to ``known_weights_``, of shape (training photos, words).
    """

    def create_similarity(self) -> Similarity:
        """Return the unfitted kernel K."""
        raise NotImplementedError

    def build_label_tables(self, positives: Sparse) -> LabelTables:
        """Return ``label_weights``, ``smoothing_weights`` and ``background``."""
        raise NotImplementedError

    def fit_training_data(self, training_data: TrainingData) -> None:
        labels = training_data.labels
        self.similarity_ = self.create_similarity().fit(training_data.photos, labels.positives)
        self.label_weights_, self.smoothing_weights_, self.background_ = self.build_label_tables(labels.positives)
        self.known_weights_ = np.where(labels.is_keyworded, 1, labels.unknown_weight).astype(np.float32)
        self.exceptions_ = labels.known_overrides * (1 - labels.unknown_weight)

    def fit_and_predict_held_out(self, training_data: TrainingData) -> HeldOutScores:
        """Hold out each photo's group by zeroing its kernel entries, unless the codebook was fitted on the labels."""
        self.fit_training_data(training_data)
        if self.similarity_.word_weight and is_bags(training_data.photos):
            return self.predict_held_out(training_data)
        rows = np.arange(len(training_data.groups))
        if is_bags(training_data.photos):  # kernels between bags are slow
            rows = np.random.default_rng(0).permutation(rows)[:HOLDOUT_SIZE]
        scores = []
        for batch in generate_slices(len(rows)):
            log_kernel = self.similarity_.compute_log_kernel(training_data.photos[rows[batch]])
            log_kernel[training_data.groups[rows[batch], None] == training_data.groups] = -np.inf
            scores.append(self.propagate_labels(log_kernel))
        return HeldOutScores(rows, np.concatenate(scores))

    def score_batch(self, photos: Photos) -> Matrix:
        return self.propagate_labels(self.similarity_.compute_log_kernel(photos))

    def compute_support(self, photo: Photos, training_data: TrainingData) -> Sparse:
        return self.label_weights_ * _exponentiate_rows(self.similarity_.compute_log_kernel(photo)).T

    def propagate_labels(self, log_kernel: Matrix) -> Matrix:
        """Return scores from ``log_kernel``, which has shape (photos, training photos)."""
        kernel = _exponentiate_rows(log_kernel)
        normalisers = (kernel @ self.known_weights_)[:, None]
        if self.exceptions_.nnz:
            normalisers = normalisers + kernel @ self.exceptions_
        propagated = kernel @ self.label_weights_
        # If nearly all the weight is on unknown labels, rounding can make `normalisers` smaller than `propagated`.
        scores: Matrix = propagated / np.maximum(normalisers, propagated).clip(1e-30)
        if self.smoothing_weights_.any():
            scores += np.outer(kernel @ self.smoothing_weights_ / kernel.sum(axis=1).clip(1e-30), self.background_)
        return scores.clip(0, 1)


def _exponentiate_rows(log_kernel: Matrix) -> Matrix:
    """Return the kernel, scaled so that each row's maximum is 1. A row that is all -inf becomes 0."""
    kernel: Matrix = np.exp(log_kernel - log_kernel.max(axis=1, keepdims=True, initial=-1e30))
    return kernel
