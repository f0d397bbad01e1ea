"""Human keywords from outside the photos' metadata. They apply for one run, and are never stored."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from tagsmith.errors import TagsmithError
from tagsmith.keywords.digikam import read_digikam
from tagsmith.keywords.human_keywords import get_human_keywords
from tagsmith.keywords.items import find_missing_items
from tagsmith.keywords.paths import SEPARATOR, get_leaf, remove_flat_duplicates
from tagsmith.keywords.sheets import read_text
from tagsmith.keywords.tables import KeywordTable, TableRow, read_table
from tagsmith.keywords.xmp import SUBJECT
from tagsmith.library.catalog.grouping import find_stem_collisions
from tagsmith.library.catalog.records import Photo, PhotoFile
from tagsmith.library.catalog.scope import Scope
from tagsmith.library.indexing.table_matching import match_rows
from tagsmith.library.options import AnyPath
from tagsmith.reporting import Reporter

_CAMERA_DIRECTORY = re.compile(r"DCIM|[1-9]\d\d[A-Z_][A-Z\d_]{4}")
_MAX_TEXT_BYTES = 1 << 20


@dataclass(frozen=True)
class KeywordSources:
    table: KeywordTable | None
    databases: list[tuple[KeywordTable, set[str]]]  # each digiKam database's rows, and its tags that name people
    uses_directory_names: bool
    uses_text_files: bool

    @classmethod
    def from_options(cls, table_path: Path | None, names: Sequence[AnyPath]) -> Self:
        """Read the table and the databases. Each of ``names`` is ``"folders"``, ``"txt"`` or a database's path."""
        databases = [read_digikam(Path(name).expanduser()) for name in names if name not in ("folders", "txt")]
        return cls(read_table(table_path) if table_path else None, databases, "folders" in names, "txt" in names)

    def add_keywords(
        self, files: list[PhotoFile], photos: list[Photo], scope: Scope, reporter: Reporter
    ) -> list[tuple[TableRow, PhotoFile]]:
        """Extend each file's ``source_keywords``, and return the table's rows with their files."""
        table_rows = match_rows(self.table, files, photos, scope, reporter) if self.table else []
        for row, file in table_rows:
            _extend_keywords(file, row.keywords)
        for database, person_names in self.databases:
            for row, file in match_rows(database, files, photos, scope, reporter):
                # digiKam has imported the suggestions too, and plain ones look like any other tag there.
                suggestions = (word for marks in file.marks.values() if marks.is_plain for word in marks.suggested)
                _extend_keywords(file, find_missing_items(row.keywords, suggestions))
                file.face_names = file.face_names + [
                    name for name in map(get_leaf, row.keywords) if name in person_names
                ]
        if self.uses_directory_names:
            for file in files:
                names = Path(file.record.path).parent.relative_to(scope.root).parts
                _extend_keywords(
                    file, [SEPARATOR.join(name for name in names if not _CAMERA_DIRECTORY.fullmatch(name))]
                )
        if self.uses_text_files:
            for file, keywords in _read_text_files(files, photos, scope, reporter):
                _extend_keywords(file, keywords)
        return table_rows


def _extend_keywords(file: PhotoFile, keywords: list[str]) -> None:
    """``keywords`` are filtered as a file's are, because they may be an export of files that hold suggestions."""
    file.source_keywords = remove_flat_duplicates(file.source_keywords + get_human_keywords({SUBJECT: keywords}))


def _read_text_files(
    files: list[PhotoFile], photos: list[Photo], scope: Scope, reporter: Reporter
) -> Iterator[tuple[PhotoFile, list[str]]]:
    """Yield each file with the keywords in its ``IMG.JPG.txt`` or ``IMG.txt``."""
    colliding_paths, files_by_directory = find_stem_collisions(photos, files), defaultdict(list)
    for file in files:
        files_by_directory[os.path.dirname(file.record.path)].append(file)
    for directory, directory_files in files_by_directory.items():
        text_paths = {
            os.path.join(directory, path.stem): path
            for path in Path(directory).glob("*.[tT][xX][tT]")
            if path.is_file()
        }
        for file in directory_files:
            path = file.record.path
            if not (text_path := text_paths.get(path) or text_paths.get(os.path.splitext(path)[0])):
                continue
            if path not in text_paths and path in colliding_paths:
                text_name, photo_name = scope.format_path(str(text_path)), scope.format_path(path)
                reporter.warn(f"Skipped {text_name} for {photo_name}: several photos have its name")
                continue
            try:
                text = read_text(text_path, _MAX_TEXT_BYTES).strip()
            except TagsmithError as error:
                reporter.warn(f"Skipped a text file: {error}")
                continue
            yield file, re.split("[;\r\n]" if re.search("[;\r\n]", text) else ",", text)
