"""An inverted index from keywords and rejected words to photos."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tagsmith.keywords.name_index import NameIndex
from tagsmith.keywords.paths import SEPARATOR, get_keyword_key, get_leaf, get_search_name, split_levels
from tagsmith.library.catalog.records import Photo
from tagsmith.library.catalog.snapshot import LibrarySnapshot
from tagsmith.library.decisions.store import PhotoUpdate

type Rows = NDArray[np.intp]


class KeywordIndex:
    """Numbers a snapshot's photos, and finds their rows by keyword or by rejected word.

    Attributes:
        directory_photos: The photos in the snapshot's directory, in order of path. Their rows come first.
        photos: ``directory_photos``, and then the library's other photos that have a keyword or a decision.
        directory_size: The length of ``directory_photos``.
        spellings: The first spelling of each keyword in use, by its key.
        names: The same keywords, by search name.
        is_tagged: Whether each row has a keyword.
        is_keyworded: Whether each row has a keyword that is not a confirmed suggestion.
    """

    def __init__(self, snapshot: LibrarySnapshot) -> None:
        self._scope = scope = snapshot.scope
        by_first_path, other_photos = {}, []
        for photo in snapshot.photos:
            if paths := [record.path for record in photo.readable_records if scope.contains_path(record.path)]:
                by_first_path[paths[0]] = photo
            elif photo.decisions or photo.keywords:
                other_photos.append(photo)
        self.directory_photos = [by_first_path[path] for path in sorted(by_first_path)]
        self.photos = self.directory_photos + other_photos
        self.directory_size = len(by_first_path)
        self.spellings: dict[str, str] = {}
        self.names = NameIndex()
        self.is_tagged = np.zeros(len(self.photos), bool)
        self.is_keyworded = np.zeros(len(self.photos), bool)
        self.decided_rows: set[int] = set()
        self.decision_count = 0
        self._keyword_rows: dict[str, set[int]] = defaultdict(set)
        self._rejection_rows: dict[str, set[int]] = defaultdict(set)
        self._rejections_by_leaf: dict[str, set[str]] = defaultdict(set)
        for row, photo in enumerate(self.photos):
            if photo.decisions or photo.keywords:
                self._add_photo(row, photo)

    @cached_property
    def rows_by_id(self) -> dict[str, int]:
        return {photo.id: row for row, photo in enumerate(self.photos)}

    def apply_update(self, update: PhotoUpdate) -> None:
        """Index a photo again after its decisions have changed. Subscribe this to a ``DecisionStore``."""
        row = self.rows_by_id[update.photo.id]
        self._remove_photo(row, update.previous)
        self._add_photo(row, update.photo)

    def find_rows_by_name(self, name: str) -> Rows:
        """Return the rows with a keyword that a search name matches."""
        return _merge_rows(self._keyword_rows, self.names.find_keywords(name))

    def find_rows_with_word(self, word: str) -> Rows:
        """Return the rows that have ``word``, its flat form, a descendant, or a path whose flat form it is."""
        key = get_keyword_key(word)
        related_keys = map(get_keyword_key, self.names.find_keywords(get_search_name(word)))
        specific = [other for other in related_keys if other.startswith(key + SEPARATOR) or get_leaf(other) == key]
        return _merge_rows(self._keyword_rows, [word, get_leaf(word), *specific])

    def find_related_rejections(self, word: str) -> list[str]:
        """Return the rejected words whose last level is a level of ``word``. No others can apply to it."""
        levels = map(get_keyword_key, split_levels(word))
        return [rejected for level in levels for rejected in self._rejections_by_leaf.get(level, ())]

    def find_rows_rejecting(self, words: Iterable[str]) -> Rows:
        """Return the rows on which any of exactly these words was rejected."""
        return _merge_rows(self._rejection_rows, words)

    def get_file_names(self, row: int) -> list[str]:
        """Return the display names of a photo's readable files in the directory, or if none, of all its files."""
        photo = self.photos[row]
        paths = [record.path for record in photo.readable_records if self._scope.contains_path(record.path)]
        return [self._scope.format_path(path) for path in paths or [file.record.path for file in photo.files]]

    def _add_photo(self, row: int, photo: Photo) -> None:
        keywords = photo.keywords
        self.is_tagged[row] = bool(keywords)
        self.is_keyworded[row] = photo.is_keyworded(keywords)
        for word in keywords:
            self._keyword_rows[key := get_keyword_key(word)].add(row)
            if key not in self.spellings:
                self.spellings[key] = word
                self.names.add(word)
        if photo.decisions:
            self.decided_rows.add(row)
            self.decision_count += len(photo.decisions)
            for word in photo.rejected_words:
                self._rejection_rows[get_keyword_key(word)].add(row)
                self._rejections_by_leaf[get_keyword_key(get_leaf(word))].add(word)

    def _remove_photo(self, row: int, photo: Photo) -> None:
        self.decided_rows.discard(row)
        self.decision_count -= len(photo.decisions)
        for word in photo.rejected_words:
            self._rejection_rows[get_keyword_key(word)].discard(row)
        for key in map(get_keyword_key, photo.keywords):
            self._keyword_rows[key].discard(row)
            if not self._keyword_rows[key]:
                self.names.remove(self.spellings.pop(key))


def _merge_rows(rows_by_key: dict[str, set[int]], words: Iterable[str]) -> Rows:
    parts = [np.fromiter(rows_by_key[key], np.intp) for key in map(get_keyword_key, words) if key in rows_by_key]
    return np.unique(np.concatenate([np.empty(0, np.intp), *parts]))
