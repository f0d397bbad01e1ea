"""Active learning: selection of the photos whose labels would improve a word's ranking most."""

import numpy as np
from scipy.special import expit

from tagsmith.models.base.inputs import Indices, Matrix
from tagsmith.models.base.metrics import Mask

_MAX_CANDIDATES = 256


def select_uncertain_rows(log_odds: Matrix, is_candidate: Mask) -> Indices:
    """Return, in ascending order, the candidate rows whose ``log_odds`` are closest to 0."""
    rows = np.flatnonzero(is_candidate)
    if len(rows) > _MAX_CANDIDATES:
        rows = np.sort(rows[np.argpartition(np.abs(log_odds[rows]), _MAX_CANDIDATES)[:_MAX_CANDIDATES]])
    return rows


def select_queries(
    log_odds: Matrix, covariance: Matrix, expected_positives: float, count: int
) -> tuple[Indices, Matrix]:
    """Return the indices of up to ``count`` candidates to label, best first, and the utility of each label.

    Ranking errors come from errors in the log-odds of uncertain photos. The utility of a label is therefore the
    reduction in the variance of the candidates' log-odds, each weighted by its ``p (1 - p)``. Selection is greedy: the
    covariance is conditioned on each query before the next is chosen, so near-duplicates are not selected together.

    Args:
        log_odds: The candidates' current log-odds.
        covariance: The posterior covariance of ``log_odds``.
        expected_positives: The expected number of photos with the word. Utilities are divided by 1 plus this number,
            which gives all words equal weight.
    """
    label_variances = expit(log_odds) * expit(-log_odds)
    importance, covariance = label_variances / (1 + expected_positives), covariance.copy()
    queries, query_utilities = list[int](), []
    for _ in range(min(count, len(label_variances))):
        gains = label_variances / (1 + label_variances * covariance.diagonal())
        utilities = gains * (importance @ covariance**2)
        utilities[queries] = -1
        query = int(utilities.argmax())
        queries.append(query)
        query_utilities.append(utilities[query])
        covariance -= gains[query] * np.outer(covariance[query], covariance[query])
    return np.array(queries, np.intp), np.array(query_utilities)
