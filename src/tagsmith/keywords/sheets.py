"""Decoding text files, and reading the cells of CSV, TSV and XLSX tables."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from tagsmith.errors import TagsmithError, format_error

type Record = tuple[int, list[str]]  # a line number, counted from 1, and the cells

MAX_TABLE_BYTES = 256 << 20
DELIMITERS = ",;\t|"

_MAX_SHEET_ROWS = 1 << 20  # the limit of the XLSX format
_MAX_LEADING_CHARACTERS = 1 << 20
_MAX_LEADING_LINE_LENGTH = 1 << 17  # the csv module's field size limit

# A spreadsheet evaluates a cell that starts with =, +, - or @, and may start a new cell at a semicolon.
_FORMULA_START = re.compile(r"(^|;)(?='*\s*[=+\-@])")
_ESCAPED_FORMULA_START = re.compile(r"(^|;)'(?='*\s*[=+\-@])")


def escape_formula(cell: str) -> str:
    """Return ``cell`` with an apostrophe before anything that a spreadsheet would evaluate. Reading removes it."""
    return _FORMULA_START.sub(r"\1'", cell)


def read_text(path: Path, max_bytes: int) -> str:
    """Return the content of a UTF-8, UTF-16 or Windows-1252 text file.

    Raises:
        TagsmithError: If the file is unreadable, is larger than ``max_bytes``, or has none of these encodings.
    """
    import charset_normalizer

    try:
        with path.open("rb") as file:
            content = file.read(max_bytes + 1)
    except OSError as error:
        raise TagsmithError(f"cannot read {path}: {format_error(error)}") from error
    if len(content) > max_bytes:
        raise TagsmithError(f"{path} is too large: the limit is {max_bytes >> 20} MB")
    text = charset_normalizer.from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if text is None:
        raise TagsmithError(f"{path} is not UTF-8, UTF-16 or Windows-1252 text: save it as UTF-8 text or CSV")
    return str(text)


def parse_leading_lines(text: str, delimiter: str) -> Iterator[Record]:
    """Yield the first lines of ``text``, parsed separately so that an unclosed quote in a title affects no other."""
    for line_number, line in enumerate(io.StringIO(text[:_MAX_LEADING_CHARACTERS], newline=None), 1):
        reader = csv.reader([line[:_MAX_LEADING_LINE_LENGTH]], delimiter=delimiter, skipinitialspace=True)
        yield line_number, next(reader, [])


def parse_text_records(path: Path, text: str, delimiter: str, *, skipped_line_count: int) -> Iterator[Record]:
    """Yield the records of the delimited ``text`` that follow its first ``skipped_line_count`` lines.

    ``path`` is used only in error messages.
    """
    # Strict mode detects an unclosed quote, but also rejects spaces after a closing quote, so those are removed.
    lines = io.StringIO(re.sub(f'" +(?=[{delimiter}\\r\\n]|$)', '"', text), newline=None)
    for _ in range(skipped_line_count):
        lines.readline()
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line_number = skipped_line_count + 1
    try:
        for cells in reader:
            yield line_number, [_ESCAPED_FORMULA_START.sub(r"\1", cell.strip()) for cell in cells]
            line_number = skipped_line_count + 1 + reader.line_num
    except csv.Error as error:
        raise TagsmithError(f"{path}, line {line_number}: check the quotation marks ({error})") from error


def read_workbook_records(path: Path) -> dict[str, list[Record]]:
    """Return the non-empty rows of every visible sheet, by sheet title. A formula gives its cached value."""
    from openpyxl import load_workbook

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_TABLE_BYTES:
                raise TagsmithError(f"{path} is too large: the limit is {MAX_TABLE_BYTES >> 20} MB, uncompressed")
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            sheets = load_workbook(file, read_only=True, data_only=True).worksheets
            return {sheet.title: list(_read_sheet_records(sheet)) for sheet in sheets if sheet.sheet_state == "visible"}
    except TagsmithError, MemoryError:
        raise
    except Exception as error:  # openpyxl propagates arbitrary exceptions from its parsers
        raise TagsmithError(
            f"cannot read {path} as an XLSX workbook ({format_error(error)}): save it as XLSX or CSV"
        ) from error


def _read_sheet_records(sheet: Any) -> Iterator[Record]:
    sheet.reset_dimensions()  # the stored dimensions are often wrong
    rows: Iterable[tuple[Any, ...]] = sheet.iter_rows(values_only=True)
    for line_number, row in zip(range(1, _MAX_SHEET_ROWS + 1), rows, strict=False):
        if any(value is not None for value in row):
            yield line_number, list(map(_format_cell, row))


def _format_cell(value: Any) -> str:
    """Return the text that the user entered: a spreadsheet stores 2019 as a number and 2019-06-01 as a datetime."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else _ESCAPED_FORMULA_START.sub(r"\1", str(value).strip().removesuffix(" 00:00:00"))
