"""EM for the aspect model (PLSA), ``P(x | d) = Σ_z P(z | d) P(x | z)``, over documents d, topics z and terms x."""

import numpy as np
from scipy import sparse

from tagsmith.models.base.inputs import Matrix, generate_slices, normalize_weights
from tagsmith.models.labels import Sparse

_EPSILON = np.float32(1e-12)  # keeps EM from producing subnormal numbers, which are slow
_BACKGROUND_PSEUDOCOUNT = np.float32(0.01)


class AspectSolver:
    """Fits the aspect model to a sparse count matrix of shape (documents, terms).

    In all methods, ``mixtures`` is ``P(z | d)``, of shape (documents, topics), and ``topics`` is ``P(x | z)``, of shape
    (terms, topics).
    """

    def __init__(self, counts: Sparse) -> None:
        self._counts = sparse.csr_array(counts, dtype=np.float32)
        document_count, term_count = self._counts.shape
        batches = ((rows, self._counts[rows].tocoo()) for rows in generate_slices(document_count))
        self._nonzero_indices = [(rows, batch.row.astype(np.intp) * term_count + batch.col) for rows, batch in batches]

    def fit(self, topic_count: int, iterations: int, seed: int = 0) -> tuple[Matrix, Matrix]:
        """Return ``mixtures`` and ``topics``, fitted from a random initialisation."""
        rng = np.random.default_rng(seed)
        mixtures: Matrix = rng.random((self._counts.shape[0], topic_count), np.float32) + 0.5
        topics: Matrix = rng.random((self._counts.shape[1], topic_count), np.float32) + 0.5
        mixtures, topics = _normalize_in_place(mixtures, 1), _normalize_in_place(topics, 0)
        for _ in range(iterations):
            ratios = self._compute_count_ratios(mixtures, topics)
            mixture_factors, topic_factors = ratios @ topics, ratios.T @ mixtures
            mixtures, topics = _apply_update(mixtures, mixture_factors, 1), _apply_update(topics, topic_factors, 0)
        return mixtures, topics

    def fit_topics(self, mixtures: Matrix, iterations: int, prior_count: float = 0) -> Matrix:
        """Return ``topics``, with ``mixtures`` fixed.

        Args:
            prior_count: The total pseudocount of each topic, distributed like the terms of the whole collection.
        """
        background = compute_background(self._counts)[:, None]
        topics = np.tile(background, mixtures.shape[1])
        for _ in range(iterations):
            factors = self._compute_count_ratios(mixtures, topics).T @ mixtures
            topics = _apply_update(topics, factors, 0, prior_count * background)
        return topics

    def fit_mixtures(self, topics: Matrix, iterations: int) -> Matrix:
        """Return ``mixtures``, with ``topics`` fixed ("folding in"). The documents are independent of each other."""
        mixtures: Matrix = np.full((self._counts.shape[0], topics.shape[1]), 1 / topics.shape[1], np.float32)
        for _ in range(iterations):
            mixtures = _apply_update(mixtures, self._compute_count_ratios(mixtures, topics) @ topics, 1)
        return mixtures

    def compute_log_likelihood(self, mixtures: Matrix, topics: Matrix) -> float:
        return float(self._counts.data @ np.log(self._compute_probabilities(mixtures, topics), dtype=float))

    def _compute_probabilities(self, mixtures: Matrix, topics: Matrix) -> Matrix:
        """Return ``P(x | d)`` at the nonzero counts. A batched dense product is faster than gathering the factors."""
        return np.concatenate([(mixtures[rows] @ topics.T).take(indices) for rows, indices in self._nonzero_indices])

    def _compute_count_ratios(self, mixtures: Matrix, topics: Matrix) -> Sparse:
        """Return ``count(d, x) / P(x | d)``."""
        counts = self._counts
        ratios = counts.data / self._compute_probabilities(mixtures, topics)
        return sparse.csr_array((ratios, counts.indices, counts.indptr), counts.shape)


def compute_background(counts: Sparse) -> Matrix:
    """Return the smoothed distribution of the terms over all documents."""
    background: Matrix = normalize_weights(counts.sum(axis=0) + _BACKGROUND_PSEUDOCOUNT)
    return background


def _apply_update(previous: Matrix, factors: Matrix, axis: int, pseudocounts: Matrix | float = 0) -> Matrix:
    """Return the multiplicative EM update of ``previous``, computed in the memory of ``factors``."""
    factors *= previous
    factors += pseudocounts + _EPSILON
    return _normalize_in_place(factors, axis)


def _normalize_in_place(weights: Matrix, axis: int) -> Matrix:
    weights /= weights.sum(axis=axis, keepdims=True)
    return weights
