"""Listing the user's decisions, and reversing rejections."""

from dataclasses import dataclass
from pathlib import Path

from tagsmith.keywords.paths import get_keyword_key, get_leaf, normalize_keyword
from tagsmith.library.catalog.records import DecisionType
from tagsmith.library.catalog.snapshot import LibrarySnapshot
from tagsmith.library.context import LibraryContext
from tagsmith.library.decisions.store import DecisionChange, DecisionStore


@dataclass(frozen=True)
class Rejection:
    file: str | None  # None for a muted word
    word: str


@dataclass(frozen=True)
class Decided:
    confirmed: list[str]
    rejected: list[str]


def list_decisions(snapshot: LibrarySnapshot) -> dict[str, Decided]:
    """Return the confirmed and the rejected words of each file in the directory that has any, in order of path."""
    photos = snapshot.index_by_path(photo for photo in snapshot.photos if photo.decisions)
    decisions = (
        (path, Decided(photos[path].filter_confirmed(photos[path].keywords), photos[path].rejected_words))
        for path in sorted(photos)
    )
    return {snapshot.scope.format_path(path): words for path, words in decisions if words.confirmed or words.rejected}


def list_rejections(
    context: LibraryContext, snapshot: LibrarySnapshot, word: str | None, path: Path | None, *, reverse: bool
) -> list[Rejection]:
    """Return the directory's rejections and the library's muted words.

    Args:
        word: List only this word, given as a whole path or as its last level.
        path: List only this photo's rejections, and no muted words.
        reverse: Also delete the listed decisions.
    """

    def is_selected(decided_word: str) -> bool:
        names = decided_word, get_leaf(decided_word)
        return word is None or get_keyword_key(normalize_keyword(word)) in map(get_keyword_key, names)

    photos = [snapshot.find_photo(path)[1]] if path else snapshot.filter_in_directory(snapshot.photos)
    pairs = [(photo, rejected) for photo in photos for rejected in filter(is_selected, photo.rejected_words)]
    rejections = [
        Rejection(snapshot.scope.format_path(file_path), rejected)
        for photo, rejected in pairs
        for file_path in snapshot.index_by_path([photo])
    ]
    if not path:
        rejections += [Rejection(None, muted) for muted in filter(is_selected, snapshot.muted_words)]
        pairs += [
            (photo, muted)
            for photo in snapshot.photos
            for muted in filter(is_selected, photo.get_decided_words(DecisionType.MUTED))
        ]
    if reverse:
        DecisionStore(context).apply_changes(DecisionChange(photo, decided, None) for photo, decided in pairs)
    return sorted(rejections, key=lambda rejection: (rejection.file or "", rejection.word))
