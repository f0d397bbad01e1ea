"""Reading a table of photos and their keywords: detecting its header, its delimiter and the roles of its columns."""

import re
import zipfile
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from tagsmith.errors import TagsmithError
from tagsmith.keywords.columns import is_indicator_column, parse_indicator_columns, parse_tag_columns
from tagsmith.keywords.paths import deduplicate_keywords, get_keyword_key, normalize_keyword
from tagsmith.keywords.sheets import (
    DELIMITERS,
    MAX_TABLE_BYTES,
    Record,
    parse_leading_lines,
    parse_text_records,
    read_text,
    read_workbook_records,
)

_MAX_HEADER_CANDIDATES = 20  # the number of leading records that are searched for the header

# Column names in order of preference, in lowercase and without spaces or punctuation.
_FILE_COLUMN_NAMES = [
    "file",
    "files",
    "filepath",
    "path",
    "fullpath",
    "sourcefile",
    "imagepath",
    "photopath",
    "filename",
    "filenames",
    "imagefile",
    "imagename",
    "photoname",
    "image",
    "images",
    "img",
    "photo",
    "photos",
    "picture",
    "imageid",
    "photoid",
    "name",
    "id",
]
_TAG_COLUMN_STEMS = ["tag", "keyword", "hierarchicalsubject", "label", "subject", "word", "class", "categor"]


@dataclass(frozen=True)
class TableRow:
    """One row of a keyword table.

    Attributes:
        line_number: Its line number, for messages.
        file: The photo's name or path, as the table spells it.
        keywords: Its distinct normalized keywords.
        split: The data set split, such as ``"train"`` or ``"test"``, or empty.
    """

    line_number: int
    file: str
    keywords: list[str]
    split: str = ""


@dataclass(frozen=True)
class KeywordTable:
    """The rows of the table at ``path`` that have a keyword or a split. A file may have several rows."""

    path: Path
    rows: list[TableRow]


@dataclass(frozen=True)
class _Header:
    line_number: int
    names: list[str]
    file_columns: list[int]  # the candidates by name, in order of preference
    tag_columns: list[int]


def read_table(path: Path) -> KeywordTable:
    """Read a CSV, TSV or XLSX table with one row per photo, one row per keyword, or one 0/1 column per word.

    The format is detected from the content, not from the suffix.

    Raises:
        TagsmithError: If the file is unreadable, has no recognizable header, or is ambiguous.
    """
    is_workbook = path.is_file() and zipfile.is_zipfile(path)
    header_and_records = _read_workbook(path) if is_workbook else _read_delimited_text(path)
    if header_and_records is None:
        raise TagsmithError(f"{path} has no header line that names the columns 'file' and 'tags'")
    return KeywordTable(path, _parse_rows(path, *header_and_records))


def _read_workbook(path: Path) -> tuple[_Header, list[Record]] | None:
    """Return the header and the records of the only sheet with keywords, or None if no sheet has a header."""
    sheets = read_workbook_records(path)
    headers = {title: header for title, records in sheets.items() if (header := _find_header(records))}
    headers = {title: header for title, header in headers.items() if header.tag_columns} or headers
    if not headers:
        return None
    if len(headers) > 1:
        raise TagsmithError(f"{path} has keywords on several sheets ({', '.join(headers)}): save a copy with one")
    ((title, header),) = headers.items()
    return header, [(line_number, cells) for line_number, cells in sheets[title] if line_number > header.line_number]


def _read_delimited_text(path: Path) -> tuple[_Header, list[Record]] | None:
    """Return the header and the records for the delimiter with the best header, or None if none gives a header."""
    text = read_text(path, MAX_TABLE_BYTES)
    headers = {
        delimiter: header for delimiter in DELIMITERS if (header := _find_header(parse_leading_lines(text, delimiter)))
    }
    if not headers:
        return None
    delimiter, header = max(headers.items(), key=lambda item: _score_header(item[1]))
    return header, list(parse_text_records(path, text, delimiter, skipped_line_count=header.line_number))


def _find_header(records: Iterable[Record]) -> _Header | None:
    """Return the best of the leading records that name a file column and at least one other column."""
    headers = []
    for line_number, names in islice(records, _MAX_HEADER_CANDIDATES):
        keys = [re.sub(r"[\W_]", "", get_keyword_key(name)) for name in names]
        file_columns = [keys.index(name) for name in _FILE_COLUMN_NAMES if name in keys]
        if file_columns and sum(map(bool, keys)) > 1:
            headers.append(
                _Header(line_number, list(map(normalize_keyword, names)), file_columns, _find_tag_columns(keys))
            )
    return max(headers, key=_score_header, default=None)


def _find_tag_columns(keys: list[str]) -> list[int]:
    """Return the columns that match the first stem with any match. A name may be plural or numbered."""
    for stem in _TAG_COLUMN_STEMS:
        if columns := [column for column, key in enumerate(keys) if re.fullmatch(rf"{stem}(s|es|y|ies)?\d*", key)]:
            return columns
    return []


def _score_header(header: _Header) -> tuple[bool, int, int]:
    """Prefer the first header with tag columns, and then the widest, so that a title such as "Photos, 2026" loses."""
    return bool(header.tag_columns), 0 if header.tag_columns else sum(map(bool, header.names)), -header.line_number


def _parse_rows(path: Path, header: _Header, records: list[Record]) -> list[TableRow]:
    records = _clean_records(path, header, records)
    # An indicator column's word may be a column name such as "path" or "label", so the content decides the roles.
    file_column = max(header.file_columns, key=lambda column: _score_file_column(records, column))
    tag_columns = [column for column in header.tag_columns if not is_indicator_column(records, column)]
    if tag_columns:
        keyword_lists = parse_tag_columns(path, records, file_column, tag_columns)
    else:
        word_by_column = {column: name for column, name in enumerate(header.names) if name and column != file_column}
        keyword_lists = parse_indicator_columns(path, records, word_by_column)
    split_column = next((column for column, name in enumerate(header.names) if get_keyword_key(name) == "split"), None)

    rows = []
    for (line_number, cells), keywords in zip(records, keyword_lists, strict=True):
        split = "" if split_column is None else get_keyword_key(normalize_keyword(cells[split_column]))
        row = TableRow(line_number, cells[file_column], deduplicate_keywords(keywords), split)
        if row.file and (row.keywords or row.split):
            rows.append(row)
        elif row.keywords and tag_columns:
            raise TagsmithError(
                f"{path}, line {line_number}: there are tags but no file; repeat the file's name on each row"
            )
    return rows


def _clean_records(path: Path, header: _Header, records: list[Record]) -> list[Record]:
    """Pad the records in place to the header's width, and return those that are neither blank nor repeated headers."""
    column_count = 1 + max(column for column, name in enumerate(header.names) if name)
    for line_number, cells in records:
        if any(cells[column_count:]):
            raise TagsmithError(
                f"{path}, line {line_number}: more cells than the header's {column_count} columns; put all the tags "
                "in one quoted cell, with ';' between them"
            )
        cells += [""] * (column_count - len(cells))
    file_column = header.file_columns[0]
    return [
        (line_number, cells)
        for line_number, cells in records
        if any(cells) and normalize_keyword(cells[file_column]) != header.names[file_column]
    ]


def _score_file_column(records: list[Record], column: int) -> tuple[bool, bool]:
    """Prefer a column in which most cells have a file extension, and then one that is not an indicator column."""
    extension_count = sum(bool(re.search(r"\.[^\W\d]\w{1,3}$", cells[column])) for _, cells in records)
    return 2 * extension_count > len(records), not is_indicator_column(records, column)
