"""The multi-label maximum entropy model.

In this module, ``fields`` are the unary terms ``b + Wx``, of shape (photos, words), and ``couplings`` is R.
"""

from typing import Annotated

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit

from tagsmith.errors import TagsmithError
from tagsmith.models.base.inputs import Matrix, Photos, normalize_weights, validate_features
from tagsmith.models.base.metrics import Mask
from tagsmith.models.base.parameters import CodebookSize, Interval, IterationCount, Scale, WordWeight
from tagsmith.models.labels import LabelMatrix, Sparse
from tagsmith.models.representation.visual_words import VisualWordScorer
from tagsmith.models.solvers.enumeration import compute_marginal_log_loss, compute_marginals, enumerate_states

_MAX_WORDS = 2000
_MEAN_FIELD_STEPS = 30
_LBFGS_HISTORY_SIZE = 5
_MAX_LOG_ODDS = 700  # exp overflows float64 at about 709


class MaximumEntropyModel(VisualWordScorer):
    """``p(t | x) ∝ exp(tᵀ(b + Rt/2 + Wx))`` over binary word vectors t (Kang 2007, 5.2). A word scores its marginal.

    x holds the square roots of the visual words' relative frequencies. For a small vocabulary, training and inference
    are exact. For a larger one, training maximises the pseudo-likelihood, and inference is by mean field.

    Args:
        exact_words: The maximum number of words for which all values of t are enumerated.
        penalty: The precision of the Gaussian prior on W.
        pair_penalty: The precision of the Gaussian prior on R.

    Attributes:
        weights_: W, with b as its last row.
        couplings_: R, which is symmetric with a zero diagonal.
    """

    def __init__(
        self,
        *,
        exact_words: Annotated[int, Interval(0, 12)] = 10,
        penalty: Scale = 0.05,
        pair_penalty: Scale = 30.0,
        iterations: IterationCount = 60,
        codebook_size: CodebookSize = 500,
        word_weight: WordWeight = 0.0,
    ) -> None:
        self.exact_words = exact_words
        self.penalty = penalty
        self.pair_penalty = pair_penalty
        self.iterations = iterations
        self.codebook_size = codebook_size
        self.word_weight = word_weight

    def fit_counts(self, counts: Sparse, labels: LabelMatrix) -> None:
        if (word_count := labels.positives.shape[1]) > _MAX_WORDS:
            raise TagsmithError(f"mmem supports at most {_MAX_WORDS:,} keywords, got {word_count:,}")
        design = _build_design_matrix(counts)
        initial = np.zeros((design.shape[1] + word_count, word_count))
        self.base_rates_ = labels.positives.sum(axis=0) / (counts.shape[0] + 1)
        initial[design.shape[1] - 1] = np.log(self.base_rates_)
        options = {"maxiter": self.iterations, "maxcor": _LBFGS_HISTORY_SIZE}
        result = minimize(
            self.compute_objective, initial.ravel(), (design, labels), "L-BFGS-B", jac=True, options=options
        )
        self.weights_, self.couplings_ = _unpack_parameters(result.x, word_count)

    def compute_objective(self, parameters: Matrix, design: Sparse, labels: LabelMatrix) -> tuple[float, Matrix]:
        """Return the negative log posterior and its gradient. ``parameters`` is W, b and R, stacked and flattened."""
        weights, couplings = _unpack_parameters(parameters, labels.positives.shape[1])
        compute_loss = _compute_exact_loss if len(couplings) <= self.exact_words else _compute_pseudo_likelihood_loss
        loss, field_gradient, coupling_gradient = compute_loss(design @ weights, couplings, labels)
        penalty_gradient = self.penalty * weights
        penalty_gradient[-1] = 0  # b is not penalised
        loss += (np.sum(penalty_gradient * weights) + self.pair_penalty * np.sum(couplings * couplings) / 2) / 2
        coupling_gradient = _symmetrise_couplings(coupling_gradient + self.pair_penalty * couplings / 2)
        return loss, np.vstack([design.T @ field_gradient + penalty_gradient, coupling_gradient]).ravel()

    def score_counts(self, counts: Sparse) -> Matrix:
        fields = _build_design_matrix(counts) @ self.weights_
        if len(self.couplings_) <= self.exact_words:
            return compute_marginals(_compute_energies(fields, self.couplings_))
        marginals: Matrix = expit(fields + self.base_rates_ @ self.couplings_)
        for _ in range(_MEAN_FIELD_STEPS):  # damped, because full steps can oscillate
            marginals = (marginals + expit(fields + marginals @ self.couplings_)) / 2
        return marginals

    def predict_word_sets(self, X: Photos) -> Mask:
        """Return each photo's most probable t, as in Kang (2007), or above ``exact_words``, its marginals over 0.5."""
        counts = self.codebook_.count_visual_words(validate_features(X))
        if len(self.couplings_) > self.exact_words:
            return self.expand_to_all_words(self.score_counts(counts)) > 0.5
        best_states = _compute_energies(_build_design_matrix(counts) @ self.weights_, self.couplings_).argmax(axis=1)
        return self.expand_to_all_words(enumerate_states(len(self.couplings_))[best_states]) > 0


def _build_design_matrix(counts: Sparse) -> Sparse:
    return sparse.hstack([normalize_weights(counts).sqrt(), np.ones((counts.shape[0], 1))], "csr", float)


def _unpack_parameters(parameters: Matrix, word_count: int) -> tuple[Matrix, Matrix]:
    rows = parameters.reshape(-1, word_count)
    return rows[:-word_count], _symmetrise_couplings(rows[-word_count:])


def _symmetrise_couplings(matrix: Matrix) -> Matrix:
    """Return the symmetric part of ``matrix``, with a zero diagonal."""
    return (matrix + matrix.T) / 2 - np.diag(matrix.diagonal())


def _compute_energies(fields: Matrix, couplings: Matrix) -> Matrix:
    states = enumerate_states(len(couplings))
    energies: Matrix = fields @ states.T + np.sum(states @ couplings * states, axis=1) / 2
    return energies


def _compute_exact_loss(fields: Matrix, couplings: Matrix, labels: LabelMatrix) -> tuple[float, Matrix, Matrix]:
    """Return the negative log-likelihood, and its gradients with respect to ``fields`` and ``couplings``."""
    states, energies = enumerate_states(len(couplings)), _compute_energies(fields, couplings)
    loss, energy_gradient = compute_marginal_log_loss(energies, labels.positives.toarray(), labels.get_known_mask())
    return loss, energy_gradient @ states, (states.T * energy_gradient.sum(axis=0)) @ states / 2


def _compute_pseudo_likelihood_loss(
    fields: Matrix, couplings: Matrix, labels: LabelMatrix
) -> tuple[float, Matrix, Matrix]:
    """Return the log loss of each known label given the photo's other positives, and the same two gradients."""
    positives, known = labels.positives.toarray(), labels.get_known_mask()
    log_odds = fields + labels.positives @ couplings
    odds = np.exp(np.minimum(log_odds, _MAX_LOG_ODDS))
    residuals = (odds / (1 + odds) - positives) * known
    return np.sum((np.log1p(odds) - positives * log_odds) * known), residuals, labels.positives.T @ residuals
