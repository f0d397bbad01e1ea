"""Correlated label propagation."""

from collections.abc import Callable
from typing import Literal

import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn.base import clone

from tagsmith.models.base.inputs import Matrix
from tagsmith.models.base.parameters import Scale
from tagsmith.models.labels import Sparse
from tagsmith.models.propagation.base import LabelTables, PropagationScorer
from tagsmith.models.propagation.similarity import EmbeddingSimilarity, Similarity

LabelKernel = Literal["delta", "sigmoid", "exponential", "count"]

LABEL_KERNELS: dict[LabelKernel, Callable[[Matrix, float], Matrix]] = {
    "delta": lambda overlap, decay: np.sign(overlap),
    "sigmoid": lambda overlap, decay: expit(overlap),
    "exponential": lambda overlap, decay: 1 - np.exp2(-decay * overlap),
    "count": lambda overlap, decay: overlap,
}


class CorrelatedLabelPropagation(PropagationScorer):
    """Label propagation with diminishing returns on the words of one training photo (Kang 2007, 5.3).

    The words are sorted by frequency. With ``T_k`` the first k of them, word k scores ``f(T_k) - f(T_k-1)``, where
    ``f(T) = Σ_i K(x, i) Ω(|T ∩ S_i|)`` and ``S_i`` is the set of words of training photo i.

    Args:
        similarity: K. The default is ``EmbeddingSimilarity()``.
        label_kernel: Ω. With ``"count"``, the model is kernel-weighted nearest neighbours.
        decay: The rate of the exponential label kernel, ``1 - 2 ** (-decay x)``.
        rare_first: Whether to sort by ascending frequency. Descending order gives rare words very low scores.
    """

    def __init__(
        self,
        *,
        similarity: Similarity | None = None,
        label_kernel: LabelKernel = "exponential",
        decay: Scale = 0.6,
        rare_first: bool = True,
    ) -> None:
        self.similarity = similarity
        self.label_kernel = label_kernel
        self.decay = decay
        self.rare_first = rare_first

    def create_similarity(self) -> Similarity:
        similarity: Similarity = clone(self.similarity or EmbeddingSimilarity())
        return similarity

    def build_label_tables(self, positives: Sparse) -> LabelTables:
        """The j-th word of a training photo, in sorted order, has the weight ``Ω(j) - Ω(j - 1)`` for every query."""
        counts = positives.sum(axis=0)
        self.word_order_ = np.argsort(counts if self.rare_first else -counts, kind="stable")
        weights = sparse.csr_array(positives[:, self.word_order_]).sorted_indices()
        ranks = np.arange(weights.nnz) - np.repeat(weights.indptr[:-1], np.diff(weights.indptr))
        omega = LABEL_KERNELS[self.label_kernel]
        weights.data = (omega(ranks + 1.0, self.decay) - omega(ranks + 0.0, self.decay)).astype(np.float32)
        return weights[:, np.argsort(self.word_order_)], np.zeros(positives.shape[0]), np.zeros(positives.shape[1])
