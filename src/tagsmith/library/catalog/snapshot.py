"""The state of a library at one moment, which is the input of every job."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from tagsmith.errors import TagsmithError
from tagsmith.keywords.tables import TableRow
from tagsmith.library.catalog.records import MarksKey, MarksRecord, Photo, PhotoFile, Skipped
from tagsmith.library.catalog.scope import Scope


@dataclass(frozen=True)
class LibrarySnapshot:
    """Data only: ``sync_library`` builds it, and it performs no I/O on the library or the catalog.

    Attributes:
        files: Every image file under ``scope.root``, in order of path, readable or not.
        photos: The photos that had a readable file when the snapshot was taken. Encoding can still find a file
            unreadable, and then sets its ``error``.
        muted_words: The words that the user deleted from every photo at once.
        marks_records: The marks of every packet that tagsmith has written.
        table_rows: Each row of the user's table, with the file that it names.
        skipped: The files under ``scope.directory`` that could not be used.
        is_stable: Whether synchronizing the same files again would give the same result and messages.
    """

    scope: Scope
    files: list[PhotoFile] = field(default_factory=list)
    photos: list[Photo] = field(default_factory=list)
    muted_words: list[str] = field(default_factory=list)
    marks_records: dict[MarksKey, MarksRecord] = field(default_factory=dict)
    table_rows: list[tuple[TableRow, PhotoFile]] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    is_stable: bool = True

    def filter_in_directory(self, photos: Iterable[Photo]) -> list[Photo]:
        """Return those of ``photos`` that have a readable file under ``scope.directory``."""
        contains_path, selected = self.scope.contains_path, []
        for photo in photos:
            for file in photo.files:
                if not file.record.error and contains_path(file.record.path):
                    selected.append(photo)
                    break
        return selected

    def index_by_path(self, photos: Iterable[Photo]) -> dict[str, Photo]:
        """Map the path of each readable file of ``photos`` under ``scope.directory`` to its photo."""
        contains_path = self.scope.contains_path
        return {
            record.path: photo for photo in photos for record in photo.readable_records if contains_path(record.path)
        }

    def list_file_keywords(self, *, include_untagged: bool) -> dict[str, list[str]]:
        """Return the keywords, after decisions, of each file under ``scope.directory`` that has any.

        Args:
            include_untagged: Whether to also list the readable files that have none.
        """
        decided = {file.record.path: photo for photo in self.photos if photo.decisions for file in photo.files}
        keywords_by_name = {}
        for file in self.files:
            path = file.record.path
            keywords = decided[path].get_file_keywords(file) if path in decided else file.source_keywords
            if (keywords or (include_untagged and not file.record.error)) and self.scope.contains_path(path):
                keywords_by_name[self.scope.format_path(path)] = keywords
        return keywords_by_name

    def find_photo(self, path: Path) -> tuple[str, Photo]:
        """Return the display name and the photo of a path, relative to the directory or to the working directory."""
        photos = self.index_by_path(self.photos)
        for absolute in (self.scope.directory / path, path.absolute()):
            for candidate in map(str, (absolute, absolute.parent.resolve() / absolute.name)):
                if candidate in photos:
                    return self.scope.format_path(candidate), photos[candidate]
        raise TagsmithError(f"{path} is not a readable photo in {self.scope.directory}")
