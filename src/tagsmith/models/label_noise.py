"""Detection of wrong and missing keywords from out-of-fold scores."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from tagsmith.models.base.inputs import Indices, Matrix, generate_slices
from tagsmith.models.base.metrics import Mask
from tagsmith.models.labels import LabelMatrix

_NOISE_FRACTION = 0.03  # the assumed fraction of keywords that are wrong
_FREQUENCY_EXPONENT = 0.25  # a word's noise rate is proportional to this power of its frequency
_DAMPING_EXPONENT = 3
_MIN_MISSING_PROBABILITY = 0.05
_ROW_BATCH_SIZE = 2048


class LabelIssues(NamedTuple):
    """Parallel arrays with one entry per suspected label error. ``words`` holds column indices."""

    rows: Indices
    words: Indices
    is_wrong: Mask  # true for a wrong keyword, false for a missing one
    scores: Matrix  # the probability that the error is real


def find_label_issues(held_out: Matrix, labels: LabelMatrix, is_audited: Mask) -> LabelIssues:
    """Return every keyword and every probable missing word, in descending order of the probability of an error.

    A keyword is present either because it applies, with its out-of-fold probability p, or through label noise, with a
    small probability s that increases with the word's frequency. It is wrong with probability ``s / (s + p)``. A
    negative label is a missing keyword with probability p.

    Args:
        held_out: Out-of-fold log-odds, with the shape of ``labels``.
        is_audited: Whether to report the issues of each word.
    """
    batches = [_score_keywords(held_out, labels, is_audited), *_generate_missing_keywords(held_out, labels, is_audited)]
    issues = LabelIssues(*map(np.concatenate, zip(*batches, strict=True)))
    order = np.argsort(-issues.scores, kind="stable")
    return LabelIssues(issues.rows[order], issues.words[order], issues.is_wrong[order], issues.scores[order])


def _score_keywords(held_out: Matrix, labels: LabelMatrix, is_audited: Mask) -> LabelIssues:
    positive_counts, keywords = labels.positives.sum(axis=0), labels.positives.tocoo()
    probabilities = expit(held_out[keywords.coords].astype(np.float32))
    propensities = positive_counts**_FREQUENCY_EXPONENT
    wrong_keywords_per_photo = _NOISE_FRACTION * positive_counts.sum() / max(len(held_out), 1)
    noise_rates = wrong_keywords_per_photo * propensities / max(propensities.sum(), 1)

    # If most examples of a word appear wrong, the model has not learned the word, so its noise rate is damped.
    initial_scores = _compute_noise_posterior(noise_rates[keywords.col], probabilities)
    wrong_fractions = np.bincount(keywords.col, initial_scores, len(positive_counts)) / positive_counts.clip(1)
    noise_rates = noise_rates * (2 - 2 * wrong_fractions).clip(0, 1) ** _DAMPING_EXPONENT
    scores = _compute_noise_posterior(noise_rates[keywords.col], probabilities)

    reported = np.flatnonzero((is_audited & (positive_counts > 1))[keywords.col])
    return LabelIssues(keywords.row[reported], keywords.col[reported], np.ones(len(reported), bool), scores[reported])


def _generate_missing_keywords(held_out: Matrix, labels: LabelMatrix, is_audited: Mask) -> Iterator[LabelIssues]:
    for batch in generate_slices(len(held_out), _ROW_BATCH_SIZE):
        batch_labels = labels.select_rows(np.arange(len(held_out))[batch])
        probabilities = expit(held_out[batch].astype(np.float32))
        negatives = batch_labels.get_known_mask() & (batch_labels.positives.toarray() == 0)
        rows, columns = np.nonzero(is_audited & negatives & (probabilities > _MIN_MISSING_PROBABILITY))
        yield LabelIssues(rows + batch.start, columns, np.zeros(len(rows), bool), probabilities[rows, columns])


def _compute_noise_posterior(noise_rates: Matrix, probabilities: Matrix) -> Matrix:
    return noise_rates / (noise_rates + probabilities + 1e-30)
