"""The read-only results of a review, computed from its state by the same code as the commands' results."""

from itertools import islice

import numpy as np

from tagsmith.library.audit.findings import Problem
from tagsmith.library.decisions.eligibility import filter_new_words
from tagsmith.library.review.schemas import Card, Detail, Page, Suggested, Suspect
from tagsmith.library.review.scores import IncrementalScores
from tagsmith.library.review.state import ReviewState
from tagsmith.library.search.query import parse_query
from tagsmith.library.search.ranking import EXCLUDED, Ranker, ReferenceImage, select_top_indices
from tagsmith.library.suggestion.job import select_tags

_MAX_SUGGESTIONS = 16
_MAX_UNLIKELY_SUGGESTIONS = 4
_EXAMPLES_PER_SUGGESTION = 4
_MAX_COMPARED_EXAMPLES = 2000


def search_photos(state: ReviewState, text: str, like: str | None, untagged: bool, offset: int, limit: int) -> Page:
    """Return one page of results. With no query and no reference photo, all photos are listed by name."""
    index, vocabulary, size = state.index, state.vocabulary, state.index.directory_size
    query = parse_query(text, vocabulary.user_words, index.names)
    is_listed = ~index.is_tagged[:size] if untagged else np.ones(size, bool)
    if like is None and query.is_empty:
        rows = np.flatnonzero(is_listed)
        return Page(len(rows), [state.create_card(row) for row in rows[offset : offset + limit]], [], [], "")

    reference = None
    if like is not None:
        row = state.get_row(like)
        reference = ReferenceImage(state.embeddings[row : row + 1][0], row)
        is_listed &= state.embeddings.is_filled[row]
    provider = state.model.scores if state.model else None
    ranker = Ranker(
        index, vocabulary.user_words, provider, vocabulary.eligibility, state.embeddings, state.query_encoder
    )
    scores = ranker.rank_photos(query, reference).scores
    scores[~is_listed] = EXCLUDED
    cards = [state.create_card(row, scores[row]) for row in select_top_indices(scores, offset + limit)[offset:]]
    return Page(int((scores >= 0).sum()), cards, query.words, query.excluded, query.text)


def describe_photo(state: ReviewState, row: int) -> Detail:
    photo, (file, *other_files) = state.index.photos[row], state.index.get_file_names(row)
    confirmed = photo.filter_confirmed(photo.keywords)
    keywords = [word for word in photo.keywords if word not in confirmed]
    suggestions = (
        _list_suggestions(state, state.model.scores, row) if state.model and state.embeddings.is_filled[row] else []
    )
    return Detail(
        photo.id, file, other_files, photo.capture_time, keywords, confirmed, photo.rejected_words, suggestions
    )


def list_candidates(state: ReviewState, word: str, limit: int) -> list[Card]:
    """Return the most probable photos that have no label for ``word``. Like a search, it accepts a muted word."""
    if not state.model:
        return []
    is_unlabeled = state.get_unlabeled_mask(word)[: state.index.directory_size]
    scores = np.where(is_unlabeled, state.model.scores.score_word(word), EXCLUDED)
    return [state.create_card(row, scores[row]) for row in select_top_indices(scores, limit)]


def list_suspects(state: ReviewState, problem: Problem | None, top: int) -> list[Suspect]:
    issues = state.model.label_issues.iter_unresolved(problem, state.vocabulary.eligibility) if state.model else ()
    suspects = (
        Suspect(state.create_card(row), issue.word, issue.problem, issue.score)
        for issue in issues
        if (row := state.get_row(issue.photo.id)) < state.index.directory_size
    )
    return list(islice(suspects, top))


def _list_suggestions(state: ReviewState, scores: IncrementalScores, row: int) -> list[Suggested]:
    """Return the photo's new words that reach their thresholds, and the best few that do not."""
    photo, suggestions, unlikely_count = state.index.photos[row], [], 0
    (tags,) = select_tags(scores, state.vocabulary.eligibility, [photo], min_score=0)
    probabilities = dict(tags)
    for word in filter_new_words(probabilities, photo, photo.keywords)[:_MAX_SUGGESTIONS]:
        is_likely = probabilities[word] >= scores.get_threshold(word)
        unlikely_count += not is_likely
        if is_likely or unlikely_count <= _MAX_UNLIKELY_SUGGESTIONS:
            suggestions.append(
                Suggested(word, probabilities[word], is_likely, _find_similar_examples(state, row, word))
            )
    return suggestions


def _find_similar_examples(state: ReviewState, row: int, word: str) -> list[Card]:
    rows = state.index.find_rows_with_word(word)
    rows = rows[state.embeddings.is_filled[rows]]
    rows = rows[:: 1 + len(rows) // _MAX_COMPARED_EXAMPLES]
    cosines = (state.embeddings[rows] @ state.embeddings[row : row + 1][0]).clip(0, 1)
    best = select_top_indices(cosines, _EXAMPLES_PER_SUGGESTION)
    return [state.create_card(rows[position], cosines[position]) for position in best]
