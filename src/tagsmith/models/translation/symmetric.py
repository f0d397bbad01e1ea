"""The regularised symmetric translation model."""

import numpy as np

from tagsmith.models.base.inputs import Matrix, normalize_weights
from tagsmith.models.base.parameters import CodebookSize, IterationCount, Power, Weight, WordWeight
from tagsmith.models.labels import LabelMatrix, Sparse
from tagsmith.models.translation.alignment import Alignment
from tagsmith.models.translation.ibm_model1 import TranslationScorer

_MIN_PROBABILITY = 1e-40
_MAX_NEWTON_STEPS = 100
_ROW_SUM_TOLERANCE = 1e-6


class SymmetricTranslationModel(TranslationScorer):
    """Two translation models in opposite directions, regularised to agree (Kang 2007, 4.2).

    It maximises the sum of their log-likelihoods, minus λ times the symmetric KL divergence between their joint
    distributions of words and visual words. The marginals of the source terms are assumed to be uniform.

    Args:
        agreement: λ. With 0, the two models are independent.

    Attributes:
        backward_table_: ``p(visual word | word)``.
    """

    def __init__(
        self,
        *,
        agreement: Weight = 50_000.0,
        iterations: IterationCount = 30,
        power: Power = 0.3,
        codebook_size: CodebookSize = 500,
        word_weight: WordWeight = 0.0,
    ) -> None:
        self.agreement = agreement
        self.iterations = iterations
        self.power = power
        self.codebook_size = codebook_size
        self.word_weight = word_weight

    def fit_counts(self, counts: Sparse, labels: LabelMatrix) -> None:
        to_words, to_visual_words = Alignment(counts, labels.positives), Alignment(labels.positives, counts)
        forward, backward = to_words.create_uniform_table(), to_visual_words.create_uniform_table()
        for _ in range(self.iterations):
            forward = self._update_table(forward, to_words.compute_expected_counts(forward), backward)
            backward = self._update_table(backward, to_visual_words.compute_expected_counts(backward), forward)
        self.table_, self.backward_table_ = forward, backward

        forward_joint, backward_joint = forward / len(forward), backward.T / len(backward)
        divergence = np.sum((forward_joint - backward_joint) * np.log(forward_joint / backward_joint))
        log_likelihood = to_words.compute_log_likelihood(forward) + to_visual_words.compute_log_likelihood(backward)
        self.objective_ = log_likelihood - self.agreement * divergence

    def _update_table(self, table: Matrix, expected_counts: Matrix, reverse_table: Matrix) -> Matrix:
        """Return the table that maximises Kang's lower bound, with ``reverse_table`` fixed."""
        unnormalised = expected_counts
        if self.agreement:
            weight = self.agreement / len(table)
            target = np.ascontiguousarray(reverse_table.T) * (len(table) / len(reverse_table))
            unnormalised = _solve_normalised_quadratics(
                2 * weight / table, weight * np.log(table / target), expected_counts + weight * target
            )
        updated: Matrix = np.maximum(normalize_weights(unnormalised), _MIN_PROBABILITY)
        return updated


def _solve_normalised_quadratics(a: Matrix, b: Matrix, c: Matrix) -> Matrix:
    """Return the positive roots t of ``a t² + (b + μ) t = c``, with each row's μ such that the row sums to 1.

    The sum is convex and decreasing in μ, so Newton's method converges from any initial value.
    """
    four_ac = 4 * a * c
    # The initial μ assumes the roots of the previous EM iteration, which are proportional to 1 / a.
    mu = (c.sum(axis=1) - ((b / a).sum(axis=1) + 1) / (1 / a).sum(axis=1))[:, None]
    for _ in range(_MAX_NEWTON_STEPS):
        linear = b + mu
        radical = np.sqrt(linear * linear + four_ac)
        stable_sum = radical + np.abs(linear)  # avoids catastrophic cancellation
        roots: Matrix = np.where(linear > 0, 2 * c / stable_sum, stable_sum / (2 * a))
        excess = roots.sum(axis=1, keepdims=True) - 1
        if np.abs(excess).max() < _ROW_SUM_TOLERANCE:
            break
        mu += excess / (roots / radical).sum(axis=1, keepdims=True)
    return roots
