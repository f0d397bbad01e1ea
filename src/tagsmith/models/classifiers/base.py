"""The base class of the models that fit one kernel classifier per word."""

import numpy as np
from scipy import sparse
from scipy.special import expit
from threadpoolctl import threadpool_limits

from tagsmith.models.base.estimator import TrainingData, WordScorer
from tagsmith.models.base.inputs import Indices, Matrix, Photos
from tagsmith.models.base.metrics import Mask
from tagsmith.models.labels import Sparse
from tagsmith.models.representation.pooling import RegionPooler, compute_gaussian_kernel, compute_similarity_support
from tagsmith.models.solvers.sampling import draw_priority_sample

_MAX_POSITIVES = 500
_EXTRA_NEGATIVES = 400  # the sample has up to this many more negatives than positives
_MIN_HARDNESS = 1e-3
_CONSTANT_WORD_LOG_ODDS = 20.0  # for a word that every photo has; negated for a word that none has


class KernelClassifier(WordScorer):
    """Scores the word w by ``expit(Σ_i dual_coef[i, w] K(x, i) + intercept[w])``, over pooled region features.

    Each word is fitted on a weighted sample of its positives and negatives, which favours the negatives that are close
    to a positive. A subclass implements ``fit_binary``.
    """

    bandwidth: float

    def fit_training_data(self, training_data: TrainingData) -> None:
        self.pooler_ = RegionPooler().fit(training_data.photos)
        vectors, labels = self.pooler_.transform(training_data.photos), training_data.labels
        kernel = compute_gaussian_kernel(vectors, vectors, self.bandwidth)
        uniforms = 1 - np.random.default_rng(0).random(len(kernel))
        positives, known = labels.positives.T.toarray() > 0, labels.get_known_mask().T
        has_examples, dual_coef = positives.any(axis=1), np.zeros(positives.shape, np.float32)
        self.intercept_ = np.where(has_examples, _CONSTANT_WORD_LOG_ODDS, -_CONSTANT_WORD_LOG_ODDS).astype(np.float32)
        with threadpool_limits(1):  # the matrices are too small for multithreaded BLAS
            for word in np.flatnonzero(has_examples & ~positives.all(axis=1)):
                label_weights = np.where(known[word], 1, labels.unknown_weight)
                rows, sample_weight = _sample_training_rows(kernel, positives[word], label_weights, uniforms)
                dual_coef[word, rows], self.intercept_[word] = self.fit_binary(
                    kernel[rows].take(rows, axis=1), positives[word, rows], sample_weight
                )
        is_support = dual_coef.any(axis=0)
        self.support_vectors_, self.dual_coef_ = vectors[is_support], sparse.csr_array(dual_coef[:, is_support].T)

    def score_batch(self, photos: Photos) -> Matrix:
        kernel = compute_gaussian_kernel(self.pooler_.transform(photos), self.support_vectors_, self.bandwidth)
        scores: Matrix = expit(kernel @ self.dual_coef_ + self.intercept_)
        return scores

    def compute_support(self, photo: Photos, training_data: TrainingData) -> Sparse:
        return compute_similarity_support(photo, training_data)

    def fit_binary(self, kernel: Matrix, targets: Mask, sample_weight: Matrix) -> tuple[Matrix, float]:
        """Return one word's dual coefficients and intercept. ``targets`` contains both classes."""
        raise NotImplementedError


def _sample_training_rows(
    kernel: Matrix, targets: Mask, label_weights: Matrix, uniforms: Matrix
) -> tuple[Indices, Matrix]:
    """Return one word's sampled rows and their weights. ``label_weights`` discounts the unknown labels."""
    positive_rows, positive_weights = draw_priority_sample(targets * 1.0, _MAX_POSITIVES, uniforms)
    hardness = ~targets * label_weights * (np.square(kernel[positive_rows].max(axis=0)) + _MIN_HARDNESS)
    negative_rows, negative_weights = draw_priority_sample(hardness, _EXTRA_NEGATIVES + len(positive_rows), uniforms)
    sample_weight = np.concatenate([positive_weights, negative_weights * label_weights[negative_rows]])
    return np.concatenate([positive_rows, negative_rows]), sample_weight
