"""Active learning: the words and photos whose answers would improve the model most."""

import numpy as np

from tagsmith.library.decisions.keyword_index import Rows
from tagsmith.library.review.schemas import Question, Questions
from tagsmith.library.review.state import ReviewState
from tagsmith.library.search.ranking import EXCLUDED, select_top_indices
from tagsmith.tagger.hierarchy import Probabilities

_PHOTOS_PER_WORD = 8
_MAX_WORDS = 12
_MAX_PHOTOS = 24


def select_word_queries(state: ReviewState, word: str) -> tuple[Rows, Probabilities]:
    """Return the rows to ask about for one word, and their expected gains. Keyworded photos are already labeled."""
    model = state.model
    assert model is not None

    def select(word: str) -> tuple[Rows, Probabilities]:
        is_candidate = state.get_unlabeled_mask(word) & ~state.index.is_keyworded
        return model.scores.select_queries(word, is_candidate, _PHOTOS_PER_WORD)

    return model.queries.get_or_compute(word, select)


def build_questions(state: ReviewState) -> Questions:
    """Rank words by the total gain of their photos, and photos by their total gain over all words."""
    if not state.model:
        return Questions([], [])
    queries = {word: select_word_queries(state, word) for word in state.vocabulary.list_offered_words()}
    photo_gains = np.full(state.index.directory_size, EXCLUDED)
    for rows, gains in queries.values():
        photo_gains[rows] = photo_gains[rows].clip(0) + gains
    word_gains = {word: gains.sum() for word, (rows, gains) in queries.items() if len(rows)}
    questions = []
    for word in sorted(word_gains, key=lambda word: -word_gains[word])[:_MAX_WORDS]:
        probabilities, rows = state.model.scores.score_word(word), queries[word][0]
        rows = rows[np.argsort(-probabilities[rows])]
        questions.append(Question(word, [state.create_card(row, probabilities[row]) for row in rows]))
    return Questions(questions, [state.create_card(row) for row in select_top_indices(photo_gains, _MAX_PHOTOS)])
