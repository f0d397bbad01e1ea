"""Step 6 of ``Fusion``: detection of words, such as years, that image content does not predict.

A word's learnability L is the posterior probability that its separation level (see ``separability``) is above chance,
given its out-of-fold scores. With the stacked log-odds s and the word's base rate r, its probability is
``L expit(s) + (1 - L) r``.
"""

import numpy as np
from scipy.special import expit, logit

from tagsmith.models.base.inputs import Indices, Matrix
from tagsmith.models.fusion.separability import compute_level_log_likelihoods, compute_level_posteriors
from tagsmith.models.fusion.stacking import OutOfFoldBlock

_LEVEL_PRIOR = np.array([0.07, 0.03, 0.05, 0.15, 0.3, 0.4])  # for each of SEPARATION_LEVELS
_RIDGE_TO_LOG_ODDS_SCALE = 4
_MIN_PHOTOS_FOR_EVIDENCE = 25
_MAX_SHRUNK_LEARNABILITY = 0.99


def compute_rank_evidence(block: OutOfFoldBlock, groups: Indices) -> Matrix:
    """Return the log-likelihood of each separation level for each word of ``block``."""
    features = block.features
    # The stacked log-odds would leak labels, because the stacking weights were fitted on these photos.
    scores = features.gp_log_odds + _RIDGE_TO_LOG_ODDS_SCALE * features.ridge_scores
    has_examples = features.positive_counts > 0
    negatives = block.known & ~block.positives
    return compute_level_log_likelihoods(scores, block.positives & has_examples, negatives & has_examples, groups)


def estimate_learnability(rank_evidence: Matrix, photo_count: int) -> Matrix:
    """Return L for each row of ``rank_evidence``.

    The evidence is tempered in small training sets, where holding out one example lowers its word's score so much that
    every word would appear to be at chance.
    """
    evidence_weight = max(0, 1 - _MIN_PHOTOS_FOR_EVIDENCE / max(photo_count, 1))
    return 1 - compute_level_posteriors(evidence_weight * rank_evidence, _LEVEL_PRIOR)[:, 0]


def shrink_to_base_rates(log_odds: Matrix, learnability: Matrix, base_rates: Matrix) -> Matrix:
    """Overwrite ``log_odds`` with ``logit(L expit(log_odds) + (1 - L) r)`` where L is not close to 1, and return it."""
    columns = np.flatnonzero(learnability < _MAX_SHRUNK_LEARNABILITY)
    weights = learnability[columns]
    log_odds[:, columns] = logit(weights * expit(log_odds[:, columns]) + (1 - weights) * base_rates[columns])
    return log_odds
