"""Models that translate visual words into words: co-occurrence and IBM Model 1. They use only the positive labels.

B holds the photos' visual word counts, and W their positive labels.
"""

import numpy as np
from scipy.ndimage import gaussian_filter

from tagsmith.models.base.inputs import Matrix, get_grid_side, normalize_weights
from tagsmith.models.base.parameters import CodebookSize, IterationCount, Power, Weight, WordWeight
from tagsmith.models.labels import LabelMatrix, Sparse
from tagsmith.models.representation.visual_words import VisualWordScorer
from tagsmith.models.translation.alignment import Alignment

_BLUR_SIGMA_CELLS = 1.5


class TranslationScorer(VisualWordScorer):
    """Scores a word by the power mean of ``table_``, which holds ``p(word | visual word)``, over a photo's regions.

    Kang (2007) uses the arithmetic mean, ``power=1``. A lower power favours the words that several regions support.
    """

    table_: Matrix
    power: float

    def score_counts(self, counts: Sparse) -> Matrix:
        scores: Matrix = (normalize_weights(counts) @ self.table_**self.power) ** (1 / self.power)
        return scores

    def predict_regions(self, regions: Matrix) -> Matrix:
        """Return each region's translation, blurred if the regions form a grid, and reweighted by the photo's total."""
        probabilities = self.table_[self.codebook_.quantise_regions(regions)]
        if side := get_grid_side(len(regions)):
            grid = gaussian_filter(probabilities.reshape(side, side, -1), _BLUR_SIGMA_CELLS, axes=(0, 1))
            probabilities = grid.reshape(probabilities.shape)
        return self.expand_to_all_words(normalize_weights(probabilities * np.sqrt(probabilities.sum(axis=0))))


class Cooccurrence(TranslationScorer):
    """``p(word | visual word) ∝ BᵀW``: every region of a photo is counted with all of that photo's words."""

    def __init__(
        self,
        *,
        power: Power = 1.0,
        codebook_size: CodebookSize = 500,
        word_weight: WordWeight = 0.0,
    ) -> None:
        self.power = power
        self.codebook_size = codebook_size
        self.word_weight = word_weight

    def fit_counts(self, counts: Sparse, labels: LabelMatrix) -> None:
        self.table_ = normalize_weights((counts.T @ labels.positives).toarray())


class TranslationModel(TranslationScorer):
    """IBM Model 1 from visual words k to words w (Kang 2007, 3.1.1), with a prior that favours rare words (4.1).

    With t for ``table_``, EM maximises ``Σ_i Σ_(w in i) log Σ_k t[k, w] B[i, k] + alpha Σ_w log Σ_k t[k, w]``.

    Args:
        alpha: The strength of the prior that all words have equal total probability in t. 0 is unregularised.
    """

    def __init__(
        self,
        *,
        alpha: Weight = 0.0,
        iterations: IterationCount = 30,
        power: Power = 1.0,
        codebook_size: CodebookSize = 500,
        word_weight: WordWeight = 0.0,
    ) -> None:
        self.alpha = alpha
        self.iterations = iterations
        self.power = power
        self.codebook_size = codebook_size
        self.word_weight = word_weight

    def fit_counts(self, counts: Sparse, labels: LabelMatrix) -> None:
        alignment = Alignment(counts, labels.positives)
        # The rows of unseen visual words start at 0. Otherwise the prior alone would determine them.
        table = alignment.create_uniform_table() * (counts.sum(axis=0) > 0)[:, None]
        for _ in range(self.iterations):
            expected_counts = alignment.compute_expected_counts(table)
            if self.alpha:
                expected_counts += self.alpha * normalize_weights(table, axis=0)
            table = normalize_weights(expected_counts)
        self.table_ = table
        log_prior = self.alpha * np.log(table.sum(axis=0).clip(1e-300)).sum()
        self.objective_ = alignment.compute_log_likelihood(table) + log_prior
