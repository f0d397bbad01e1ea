"""Relevance models: ``p(word | photo) = Σ_i p(i | photo) p(word | i)``, over training photos i with word sets S_i."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.special import entr, softmax

from tagsmith.models.base.estimator import TrainingData, WordScorer
from tagsmith.models.base.holdout import HeldOutScores
from tagsmith.models.base.inputs import Matrix, Photos, normalize_weights, validate_features
from tagsmith.models.base.parameters import CodebookSize, Proportion, Scale, Weight, WordWeight
from tagsmith.models.labels import Sparse
from tagsmith.models.propagation.base import LabelTables, PropagationScorer
from tagsmith.models.propagation.similarity import ContinuousSimilarity, DiscreteSimilarity, Similarity


class CrossMediaRelevanceModel(PropagationScorer):
    """The relevance model over visual words, with Jelinek-Mercer smoothing (Kang 2007, 3.1.2).

    The other parameters are those of :class:`~tagsmith.models.propagation.similarity.DiscreteSimilarity`.

    Args:
        word_smoothing: The weight of the collection's word distribution in ``p(word | i)``.
        direct: Whether to score each word as a one-word query of ``score_query``. That is suitable for ranking photos,
            but not for ranking the words of one photo.
    """

    similarity_: DiscreteSimilarity
    word_weight = 0.0  # the default for saved models that lack the field

    def __init__(
        self,
        *,
        smoothing: Proportion = 0.7,
        word_smoothing: Proportion = 0.1,
        evidence: Scale = 10.0,
        direct: bool = False,
        codebook_size: CodebookSize = 500,
        word_weight: WordWeight = 0.0,
    ) -> None:
        self.smoothing = smoothing
        self.word_smoothing = word_smoothing
        self.evidence = evidence
        self.direct = direct
        self.codebook_size = codebook_size
        self.word_weight = word_weight

    def create_similarity(self) -> Similarity:
        return DiscreteSimilarity(
            smoothing=self.smoothing,
            evidence=self.evidence,
            codebook_size=self.codebook_size,
            word_weight=self.word_weight,
        )

    def build_label_tables(self, positives: Sparse) -> LabelTables:
        label_weights = sparse.csr_array(normalize_weights(positives) * (1 - self.word_smoothing))
        smoothing_weights = np.full(positives.shape[0], self.word_smoothing, np.float32)
        return label_weights, smoothing_weights, normalize_weights(positives.sum(axis=0))

    def fit_and_predict_held_out(self, training_data: TrainingData) -> HeldOutScores:
        return (WordScorer if self.direct else PropagationScorer).fit_and_predict_held_out(self, training_data)

    def score_batch(self, photos: Photos) -> Matrix:
        if not self.direct:
            return super().score_batch(photos)
        word_probabilities = self.label_weights_.toarray() + np.outer(self.smoothing_weights_, self.background_)
        divergences = self._compute_divergences(photos, normalize_weights(word_probabilities, axis=0))
        scores: Matrix = np.exp(-divergences) * (self.background_ > 0)
        return scores

    def score_query(self, X: Photos, query: Sequence[int]) -> Matrix:
        """Return each photo's score for ``query``, a list of columns of ``Y``, by direct retrieval.

        The query is expanded to ``p(k | query) ∝ Σ_i p(k | i) Π_w p(w | i)`` over visual words k. A photo scores the
        negative KL divergence from that distribution to its own smoothed distribution of visual words.
        """
        smoothing_terms = np.outer(self.smoothing_weights_, self.background_[list(query)])
        word_probabilities = self.label_weights_[:, query].toarray() + smoothing_terms
        relevance = softmax(np.log(word_probabilities.clip(1e-30)).sum(axis=1))
        return -self._compute_divergences(validate_features(X), relevance[:, None])[:, 0]

    def _compute_divergences(self, photos: Photos, relevance: Matrix) -> Matrix:
        """Return KL divergences of shape (photos, queries), from ``relevance`` of shape (training photos, queries)."""
        similarity = self.similarity_
        background = self.smoothing * similarity.background_
        query_models = (1 - self.smoothing) * (similarity.frequencies_.T @ relevance) + background[:, None]
        log_ratios = similarity.compute_log_ratios(normalize_weights(similarity.codebook_.count_visual_words(photos)))
        expected_log_likelihoods = log_ratios @ query_models + np.log(background) @ query_models
        divergences: Matrix = np.maximum(-entr(query_models).sum(axis=0) - expected_log_likelihoods, 0)
        return divergences


class ContinuousRelevanceModel(PropagationScorer):
    """The relevance model over unquantised region features, with Dirichlet smoothing (Kang 2007, 3.2.3).

    The other parameters are those of :class:`~tagsmith.models.propagation.similarity.ContinuousSimilarity`.

    Args:
        prior_words: μ in ``p(w | i) = ([w in S_i] + μ p(w)) / (|S_i| + μ)``.
    """

    def __init__(self, *, bandwidth: Scale = 0.1, evidence: Scale = 1.5, prior_words: Weight = 0.1) -> None:
        self.bandwidth = bandwidth
        self.evidence = evidence
        self.prior_words = prior_words

    def create_similarity(self) -> Similarity:
        return ContinuousSimilarity(bandwidth=self.bandwidth, evidence=self.evidence)

    def build_label_tables(self, positives: Sparse) -> LabelTables:
        totals = (positives.sum(axis=1) + self.prior_words).clip(1e-9)
        label_weights = sparse.csr_array(positives / totals[:, None])
        return label_weights, self.prior_words / totals, normalize_weights(positives.sum(axis=0))


class MultipleBernoulliRelevanceModel(PropagationScorer):
    """The continuous relevance model with one Bernoulli variable per word, so that a photo's words do not compete.

    The other parameters are those of :class:`~tagsmith.models.propagation.similarity.ContinuousSimilarity`.

    Args:
        word_smoothing: ``N / (μ + N)`` in ``p(w | i) = (μ [w in S_i] + N_w) / (μ + N)``, where N_w of the N training
            photos have the word w.
    """

    def __init__(self, *, bandwidth: Scale = 0.1, evidence: Scale = 1.5, word_smoothing: Proportion = 0.01) -> None:
        self.bandwidth = bandwidth
        self.evidence = evidence
        self.word_smoothing = word_smoothing

    def create_similarity(self) -> Similarity:
        return ContinuousSimilarity(bandwidth=self.bandwidth, evidence=self.evidence)

    def build_label_tables(self, positives: Sparse) -> LabelTables:
        smoothing_weights = np.full(positives.shape[0], self.word_smoothing, np.float32)
        return positives * (1 - self.word_smoothing), smoothing_weights, positives.sum(axis=0) / positives.shape[0]
