"""Keywords that are probably wrong or missing, according to a fitted model's held-out scores."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tagsmith.keywords.paths import get_keyword_key, get_leaf
from tagsmith.library.audit.findings import Problem
from tagsmith.library.catalog.records import DecisionType, Photo
from tagsmith.library.decisions.eligibility import WordEligibility, filter_new_words
from tagsmith.library.training.job import TrainingResult
from tagsmith.models.label_noise import find_label_issues
from tagsmith.models.labels import LabelMatrix


class LabelIssue(NamedTuple):
    photo: Photo
    word: str
    problem: Problem
    score: float


class LabelIssueList:
    """Scores each keyword of the keyworded photos, and each probable word that they lack, for a ``fusion`` result."""

    def __init__(self, training: TrainingResult) -> None:
        labels, fusion = LabelMatrix.from_labels(training.Y), training.tagger.model.scorer_
        labels = labels.select_rows(np.flatnonzero(labels.is_keyworded))
        is_audited = np.arange(len(training.tagger.words)) < training.selection.vocabulary.user_word_count
        is_audited[fusion.get_unlearnable_columns()] = False
        self._issues = find_label_issues(fusion.training_scores_.held_out_, labels, is_audited)
        self._photos, self._words = [training.photos[row] for row in labels.rows], training.tagger.words

    def iter_unresolved(self, problem: Problem | None, eligibility: WordEligibility) -> Iterator[LabelIssue]:
        """Yield the issues that no decision has resolved, by decreasing score. ``problem`` selects one type."""
        rows, columns, is_wrong, scores = self._issues
        for index in np.flatnonzero(is_wrong == (problem == "wrong")) if problem else range(len(scores)):
            photo, word, score = self._photos[rows[index]], self._words[columns[index]], float(scores[index])
            if is_wrong[index]:
                if keyword := _find_undecided_keyword(photo, word):
                    yield LabelIssue(photo, keyword, "wrong", score)
            elif eligibility.is_eligible(photo, word) and filter_new_words([word], photo, photo.keywords):
                yield LabelIssue(photo, word, "missing", score)


def _find_undecided_keyword(photo: Photo, word: str) -> str | None:
    """Return the photo's own spelling of ``word``, or None if the word is only implied or has a decision."""
    leaf_key = get_keyword_key(get_leaf(word))
    for decided_word, decision in photo.decisions.items():
        if decision != DecisionType.MUTED and get_keyword_key(get_leaf(decided_word)) == leaf_key:
            return None
    return photo.find_source_keyword(word)
