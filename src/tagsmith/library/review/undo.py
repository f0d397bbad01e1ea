"""Saving a review's answers as steps, and undoing them."""

from typing import NamedTuple

from tagsmith.errors import TagsmithError
from tagsmith.keywords.paths import get_keyword_key
from tagsmith.library.catalog.records import DecisionType, Photo
from tagsmith.library.decisions.store import DecisionChange, validate_word
from tagsmith.library.review.schemas import Answer
from tagsmith.library.review.state import ReviewState

MAX_ANSWERS_PER_STEP = 10_000


class _Step(NamedTuple):
    answers: list[Answer]
    inverse: list[tuple[str, str, DecisionType | None]]  # by photo id, because a refresh replaces the photo objects


class UndoStack:
    """The steps since the review was opened."""

    def __init__(self) -> None:
        self._steps: list[_Step] = []

    @property
    def can_undo(self) -> bool:
        return bool(self._steps)

    def apply_answers(self, state: ReviewState, answers: list[Answer]) -> None:
        """Save all of ``answers`` as one step, or none of them."""
        if len(answers) > MAX_ANSWERS_PER_STEP:
            raise TagsmithError(f"one step can have at most {MAX_ANSWERS_PER_STEP:,} answers, got {len(answers):,}")
        if not state.is_complete:
            raise TagsmithError("the files are still being read: try again in a moment")
        resolve_spelling = state.vocabulary.resolve_spelling
        answers = [Answer(item.photo, resolve_spelling(validate_word(item.word)), item.accepted) for item in answers]
        changes = [_convert_answer(state.index.photos[state.get_row(answer.photo)], answer) for answer in answers]
        if changes:
            inverse = state.decisions.apply_changes(changes)
            self._steps.append(_Step(answers, [(photo.id, word, decision) for photo, word, decision in inverse]))

    def undo_step(self, state: ReviewState) -> list[Answer]:
        """Undo the last step, except for photos that are no longer in the library, and return its answers."""
        if not self._steps:
            return []
        photos, rows = state.index.photos, state.index.rows_by_id
        state.decisions.apply_changes(
            DecisionChange(photos[rows[photo_id]], word, decision)
            for photo_id, word, decision in self._steps[-1].inverse
            if photo_id in rows
        )
        return self._steps.pop().answers


def _convert_answer(photo: Photo, answer: Answer) -> DecisionChange:
    """An answer about one of the photo's own keywords verifies or rejects that keyword."""
    keyword = photo.find_source_keyword(answer.word)
    confirmed_keys = map(get_keyword_key, photo.get_decided_words(DecisionType.CONFIRMED))
    if keyword and get_keyword_key(keyword) not in confirmed_keys:
        word, positive, negative = keyword, DecisionType.KEYWORD_VERIFIED, DecisionType.KEYWORD_REJECTED
    else:
        word, positive, negative = answer.word, DecisionType.CONFIRMED, DecisionType.REJECTED
    return DecisionChange(photo, word, None if answer.accepted is None else positive if answer.accepted else negative)
