"""Annotation by probabilistic latent semantic analysis. These models use only the positive labels."""

import numpy as np
from scipy import sparse
from scipy.special import entr

from tagsmith.models.base.inputs import Matrix, normalize_weights
from tagsmith.models.base.parameters import CodebookSize, IterationCount, Proportion, TopicCount, Weight, WordWeight
from tagsmith.models.labels import LabelMatrix, Sparse
from tagsmith.models.representation.visual_words import VisualWordScorer
from tagsmith.models.solvers.aspect_em import AspectSolver


class AsymmetricPLSA(VisualWordScorer):
    """PLSA whose topics z are fitted on the words w, and then extended to the visual words v (Tian 2015, 1).

    It fits ``P(z | d)`` and ``P(w | z)`` on the words of the photos d, and then ``P(v | z)`` with ``P(z | d)`` fixed. A
    new photo is folded in with ``P(v | z)``, and a word scores ``P(w | d) = Σ_z P(w | z) P(z | d)``.

    Args:
        iterations: The number of EM iterations on the words.
        visual_iterations: The number for ``P(v | z)`` and for folding in. Early stopping prevents overfitting in both.
        prior_regions: The total pseudocount of each topic's visual words, distributed like the collection's.
    """

    def __init__(
        self,
        *,
        topics: TopicCount = 400,
        iterations: IterationCount = 25,
        visual_iterations: IterationCount = 5,
        prior_regions: Weight = 100.0,
        codebook_size: CodebookSize = 1000,
        word_weight: WordWeight = 0.0,
    ) -> None:
        self.topics = topics
        self.iterations = iterations
        self.visual_iterations = visual_iterations
        self.prior_regions = prior_regions
        self.codebook_size = codebook_size
        self.word_weight = word_weight

    def fit_counts(self, counts: Sparse, labels: LabelMatrix) -> None:
        has_positive = labels.positives.sum(axis=1) > 0
        counts = counts[has_positive]
        mixtures, self.word_topics_ = self._fit_word_topics(counts, labels.positives[has_positive])
        self.visual_topics_ = AspectSolver(counts).fit_topics(mixtures, self.visual_iterations, self.prior_regions)

    def score_counts(self, counts: Sparse) -> Matrix:
        return AspectSolver(counts).fit_mixtures(self.visual_topics_, self.visual_iterations) @ self.word_topics_.T

    def _fit_word_topics(self, counts: Sparse, positives: Sparse) -> tuple[Matrix, Matrix]:
        """Return ``P(z | d)`` and ``P(w | z)``."""
        return AspectSolver(positives).fit(self.topics, self.iterations)


class FusedPLSA(AsymmetricPLSA):
    """One PLSA on the words and one on the visual words, with each photo's two mixtures concatenated.

    This is a reconstruction of PLSA-FUSION, a baseline in Tian (2015). If the entropy of a photo's visual words exceeds
    the median, the weight of its visual mixture is multiplied by ``exp(-excess)``.

    Args:
        visual_topics: The number of topics of the PLSA on the visual words.
        visual_share: The maximum weight of the visual mixture.
    """

    def __init__(
        self,
        *,
        topics: TopicCount = 400,
        visual_topics: TopicCount = 50,
        visual_share: Proportion = 0.1,
        iterations: IterationCount = 25,
        visual_iterations: IterationCount = 5,
        prior_regions: Weight = 100.0,
        codebook_size: CodebookSize = 1000,
        word_weight: WordWeight = 0.0,
    ) -> None:
        super().__init__(
            topics=topics,
            iterations=iterations,
            visual_iterations=visual_iterations,
            prior_regions=prior_regions,
            codebook_size=codebook_size,
            word_weight=word_weight,
        )
        self.visual_topics = visual_topics
        self.visual_share = visual_share

    def _fit_word_topics(self, counts: Sparse, positives: Sparse) -> tuple[Matrix, Matrix]:
        word_mixtures, _ = super()._fit_word_topics(counts, positives)
        visual_mixtures, _ = AspectSolver(counts).fit(self.visual_topics, self.iterations)
        entropy_terms = sparse.csr_array(normalize_weights(counts))
        entropy_terms.data = entr(entropy_terms.data)
        entropies = entropy_terms.sum(axis=1)
        visual_weights = self.visual_share * np.exp(-np.maximum(entropies - np.median(entropies), 0))[:, None]
        mixtures = np.hstack([(1 - visual_weights) * word_mixtures, visual_weights * visual_mixtures])
        return mixtures, AspectSolver(positives).fit_topics(mixtures, self.visual_iterations)
