"""The only writer of decisions, in the catalog and in memory."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from tagsmith.errors import TagsmithError
from tagsmith.keywords.paths import get_keyword_key, normalize_keyword, split_levels
from tagsmith.keywords.xmp import remove_invalid_characters
from tagsmith.library.catalog.database import DecisionRow, DecisionsByFingerprint
from tagsmith.library.catalog.records import DecisionType, MarksKey, MarksRecord, Photo
from tagsmith.library.catalog.scope import Scope
from tagsmith.library.context import LibraryContext

MAX_WORD_LENGTH = 1000

type _Decisions = dict[str, DecisionType]


class DecisionChange(NamedTuple):
    photo: Photo
    word: str
    decision: DecisionType | None  # None removes the photo's decision on the word


class PhotoUpdate(NamedTuple):
    """What a listener is told after a photo's decisions have changed."""

    photo: Photo
    previous: Photo  # a copy with the decisions from before the change
    words: list[str]


class DecisionStore:
    """Keeps ``Photo.decisions`` equal to the catalog's rows, and tells derived data what has changed.

    Indexes subscribe to updates. Results that are computed for one word are keyed by ``get_word_revision``.
    It is not thread-safe.

    Attributes:
        revision: The number of photo updates so far.
    """

    def __init__(self, context: LibraryContext) -> None:
        self._context = context
        self.revision = 0
        self._photo_revisions: dict[Photo, int] = {}
        self._level_revisions: dict[str, int] = {}  # by the key of any level of a changed word
        self._leaf_revisions: dict[str, int] = {}  # by the key of the last level of a changed word
        self._listeners: list[Callable[[PhotoUpdate], None]] = []

    def subscribe(self, listener: Callable[[PhotoUpdate], None]) -> None:
        """Call ``listener`` after each later update. Listeners are called in order of subscription."""
        self._listeners.append(listener)

    def load(self, scope: Scope, photos: Iterable[Photo]) -> None:
        """Give newly built photos their stored decisions."""
        with self._context.open_catalog() as catalog:
            stored = catalog.load_decisions(scope.root)
        for photo in photos if stored else ():
            photo.decisions = _merge_file_decisions(photo, stored)

    def reload(self, photos: Sequence[Photo]) -> None:
        """Update photos whose stored decisions may have been changed through another store."""
        if photos:
            with self._context.open_catalog() as catalog:
                stored = catalog.load_photo_decisions(key for photo in photos for key in photo.fingerprints)
            for photo in photos:
                self._update_photo(photo, _merge_file_decisions(photo, stored))

    def apply_changes(
        self, changes: Iterable[DecisionChange], marks_records: Mapping[MarksKey, MarksRecord | None] | None = None
    ) -> list[DecisionChange]:
        """Save all of ``changes`` or none, and return the changes that would undo them.

        A change replaces the photo's decision on every spelling of its word.

        Args:
            marks_records: Records to save in the same transaction, so that a change in a file is reconciled once.
        """
        pending: dict[Photo, _Decisions] = {}
        rows: list[DecisionRow] = []
        inverse = []
        for photo, word, decision in changes:
            decisions = pending.setdefault(photo, dict(photo.decisions))
            spellings = [spelling for spelling in decisions if get_keyword_key(spelling) == get_keyword_key(word)]
            previous_word = spellings[0] if spellings else word
            inverse.append(DecisionChange(photo, previous_word, decisions.get(previous_word)))
            for spelling, value in (dict.fromkeys(spellings) | {word: decision}).items():
                rows += [(fingerprint, spelling, value) for fingerprint in photo.fingerprints]
                if value is None:
                    decisions.pop(spelling, None)
                else:
                    decisions[spelling] = value
        if rows or marks_records:
            with self._context.open_catalog() as catalog:
                catalog.save_decisions(rows, marks_records or {})
        for photo, decisions in pending.items():
            self._update_photo(photo, decisions)
        return inverse[::-1]

    def get_word_revision(self, word: str) -> int:
        """Return the revision of the latest change to ``word``, an ancestor or a descendant, under any parent."""
        keys = split_levels(get_keyword_key(word))
        return max(self._level_revisions.get(keys[-1], 0), *(self._leaf_revisions.get(key, 0) for key in keys))

    def find_changed_photos(self, since_revision: int) -> list[Photo]:
        return [photo for photo, revision in self._photo_revisions.items() if revision > since_revision]

    def _update_photo(self, photo: Photo, decisions: _Decisions) -> None:
        previous = replace(photo)
        photo.decisions = decisions  # a new dict, because a training thread may be iterating over the old one
        words = [word for word in previous.decisions | decisions if previous.decisions.get(word) != decisions.get(word)]
        self.revision += 1
        self._photo_revisions[photo] = self.revision
        for word in words:
            keys = split_levels(get_keyword_key(word))
            self._level_revisions |= dict.fromkeys(keys, self.revision)
            self._leaf_revisions[keys[-1]] = self.revision
        for listener in self._listeners:
            listener(PhotoUpdate(photo, previous, words))


def validate_word(word: str) -> str:
    """Return a typed word in the form in which it is stored, or raise ``TagsmithError``."""
    if len(word) > MAX_WORD_LENGTH:
        raise TagsmithError(f"a keyword can have at most {MAX_WORD_LENGTH:,} characters, got {len(word):,}")
    if not (word := normalize_keyword(remove_invalid_characters(normalize_keyword(word)))):
        raise TagsmithError("a keyword cannot be empty")
    return word


def _merge_file_decisions(photo: Photo, stored: DecisionsByFingerprint) -> _Decisions:
    decisions: _Decisions = {}
    for file in photo.files:
        decisions |= stored.get(file.record.fingerprint or b"", {})
    return decisions
