"""Annotation by latent semantic analysis."""

from typing import Self

import numpy as np
from scipy import sparse

from tagsmith.models.base.inputs import Matrix, Photos, normalize_rows, normalize_weights
from tagsmith.models.base.parameters import CodebookSize, Scale, TopicCount, WordWeight
from tagsmith.models.labels import Sparse
from tagsmith.models.propagation.base import LabelTables, PropagationScorer
from tagsmith.models.propagation.similarity import Similarity
from tagsmith.models.representation.codebook import Codebook


class LatentSimilarity(Similarity):
    """``K = exp(gamma cos)``, after projecting the tf-idf features on their leading singular vectors."""

    def __init__(self, *, topics: int, gamma: float, codebook_size: int, word_weight: float) -> None:
        self.topics = topics
        self.gamma = gamma
        self.codebook_size = codebook_size
        self.word_weight = word_weight

    def fit(self, photos: Photos, positives: Sparse = None) -> Self:
        from sklearn.utils.extmath import randomized_svd

        self.codebook_ = Codebook(self.codebook_size, self.word_weight).fit(photos, positives)
        counts = self.codebook_.count_visual_words(photos)
        self.idf_ = np.log1p(counts.shape[0] / (counts > 0).sum(axis=0).clip(1), dtype=np.float32)
        features = self._compute_root_tfidf(counts)
        self.projection_ = randomized_svd(features, min(self.topics, *features.shape), random_state=0)[2].T
        self.vectors_ = normalize_rows(features @ self.projection_)
        return self

    def compute_log_kernel(self, photos: Photos) -> Matrix:
        features = self._compute_root_tfidf(self.codebook_.count_visual_words(photos))
        return self.gamma * normalize_rows(features @ self.projection_) @ self.vectors_.T

    def _compute_root_tfidf(self, counts: Sparse) -> Sparse:
        return sparse.csr_array(normalize_weights(counts * self.idf_)).sqrt()


class LatentSemanticAnalysis(PropagationScorer):
    """Averages the training photos' labels, weighted by their similarity in a latent space (Kang 2007, 3.1.3).

    With ``B ≈ T S Dᵀ`` the truncated SVD of the photos' visual words, a photo x is projected to ``x D``, and a word
    scores ``Σ_i K(x, i) [word in S_i]``. B holds the square roots of normalised tf-idf weights, so that large uniform
    areas do not dominate the SVD.

    Args:
        topics: The number of singular vectors.
        gamma: The inverse temperature of ``K = exp(gamma cos)``.
    """

    def __init__(
        self,
        *,
        topics: TopicCount = 100,
        gamma: Scale = 20.0,
        codebook_size: CodebookSize = 1000,
        word_weight: WordWeight = 0.0,
    ) -> None:
        self.topics = topics
        self.gamma = gamma
        self.codebook_size = codebook_size
        self.word_weight = word_weight

    def create_similarity(self) -> Similarity:
        return LatentSimilarity(
            topics=self.topics, gamma=self.gamma, codebook_size=self.codebook_size, word_weight=self.word_weight
        )

    def build_label_tables(self, positives: Sparse) -> LabelTables:
        return positives, np.zeros(positives.shape[0], np.float32), np.zeros(positives.shape[1], np.float32)
