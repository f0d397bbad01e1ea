"""A Bayesian rank test of how well scores separate a word's positives from its negatives, valid for few positives.

At the separation level ``a``, a positive's score is distributed like the maximum score of ``a`` random negatives, so
level 1 is chance. Its rank k among N negatives is then beta-binomial, with this likelihood ratio against chance:

    Λ(k) = a Γ(k + a) Γ(N + 2) / (Γ(k + 1) Γ(N + 1 + a)).

A fraction ε of the positives is assumed to rank at random, so a positive contributes ``log(ε + (1 - ε) Λ(k))``.
"""

import numpy as np
from scipy.special import gammaln, softmax

from tagsmith.models.base.inputs import Indices, Matrix
from tagsmith.models.base.metrics import Mask

SEPARATION_LEVELS = np.array([1, 1.6, 3, 8, 40, 300])

_OUTLIER_FRACTION = 0.05  # ε
_MAX_NEGATIVES = 4000
_LEVEL_PRIOR_WORDS = 4  # the prior over the levels has the weight of this many words
_EM_ITERATIONS = 20


def compute_level_log_likelihoods(scores: Matrix, positives: Mask, negatives: Mask, groups: Indices) -> Matrix:
    """Return log-likelihood ratios of shape (words, levels). The positives of one group have a total weight of 1."""
    levels, stride = SEPARATION_LEVELS, 1 + len(scores) // _MAX_NEGATIVES
    log_likelihoods = np.zeros((positives.shape[1], len(levels)))
    sorted_negatives = np.sort(np.where(negatives[::stride], scores[::stride], np.inf).T)
    negative_counts = negatives[::stride].sum(axis=0)
    for word, (negative_scores, count) in enumerate(zip(sorted_negatives, negative_counts, strict=True)):
        rows = np.flatnonzero(positives[:, word])
        positive_scores = scores[rows, word, None]
        ranks = (
            negative_scores.searchsorted(positive_scores) + negative_scores.searchsorted(positive_scores, "right")
        ) / 2
        log_gamma_ratios = (
            gammaln(ranks + levels) - gammaln(ranks + 1) + gammaln(count + 2) - gammaln(count + 1 + levels)
        )
        ratios = _OUTLIER_FRACTION + (1 - _OUTLIER_FRACTION) * levels * np.exp(log_gamma_ratios)
        _, group_indices, group_sizes = np.unique(groups[rows], return_inverse=True, return_counts=True)
        log_likelihoods[word] = (1 / group_sizes[group_indices]) @ np.log(ratios)
    return log_likelihoods


def compute_level_posteriors(log_likelihoods: Matrix, prior: Matrix) -> Matrix:
    """Return probabilities of shape (words, levels), after adapting ``prior`` to all words by empirical-Bayes EM."""
    level_weights = prior
    for _ in range(_EM_ITERATIONS):
        posteriors: Matrix = softmax(log_likelihoods + np.log(level_weights), axis=1)
        level_weights = posteriors.sum(axis=0) + _LEVEL_PRIOR_WORDS * prior
    return posteriors
