"""Estimating how well the model knows each word."""

from functools import partial

import numpy as np

from tagsmith.library.review.schemas import Advice, WordReport
from tagsmith.library.review.scores import IncrementalScores
from tagsmith.library.review.state import ReviewState
from tagsmith.library.search.ranking import select_top_indices
from tagsmith.models.base.metrics import compute_precision_recall_f

_MIN_EXAMPLES_TO_ESTIMATE = 3
_GOOD_F_MEASURE = 0.5
_MIN_EXAMPLES_IF_GOOD = 10
_MIN_EXAMPLES_IF_POOR = 50
_LISTED_EXAMPLE_COUNT = 4


def get_word_report(state: ReviewState, word: str) -> WordReport:
    assert state.model is not None
    return state.model.reports.get_or_compute(word, partial(_build_report, state, state.model.scores))


def _build_report(state: ReviewState, scores: IncrementalScores, word: str) -> WordReport:
    """Precision and recall are counted on held-out keyworded photos, or with too few, expected from probabilities."""
    size, probabilities = state.index.directory_size, scores.score_word(word)
    is_predicted, is_keyworded = probabilities >= scores.get_threshold(word), state.index.is_keyworded[:size]
    example_rows = state.index.find_rows_with_word(word)
    directory_rows = example_rows[example_rows < size]
    if len(keyworded_rows := directory_rows[is_keyworded[directory_rows]]) >= _MIN_EXAMPLES_TO_ESTIMATE:
        counts = np.array(
            [is_predicted[keyworded_rows].sum(), (is_predicted & is_keyworded).sum(), len(keyworded_rows)]
        )
    else:
        counts = np.array([probabilities[is_predicted].sum(), is_predicted.sum(), probabilities.sum()])
    precision, recall, f_measure = map(float, compute_precision_recall_f(*counts.astype(float)))

    advice: Advice = "fine"
    if not scores.is_learnable(word):
        advice = "not learnable"
    elif len(example_rows) < (_MIN_EXAMPLES_IF_GOOD if f_measure >= _GOOD_F_MEASURE else _MIN_EXAMPLES_IF_POOR):
        advice = "needs examples"
    has_estimate = len(example_rows) >= _MIN_EXAMPLES_TO_ESTIMATE
    listed_rows = directory_rows[select_top_indices(probabilities[directory_rows], _LISTED_EXAMPLE_COUNT)]
    return WordReport(
        word,
        is_builtin=not state.vocabulary.is_user_word(word),
        examples=len(example_rows),
        rejections=len(state.vocabulary.eligibility.find_rejected_rows(word, state.index)),
        candidates=int((state.get_unlabeled_mask(word)[:size] & is_predicted).sum()),
        precision=precision if has_estimate else None,
        recall=recall if has_estimate else None,
        advice=advice,
        photos=[state.create_card(row) for row in listed_rows],
    )
