"""Writers of JSON Lines, CSV and aligned tables to standard output. Each escapes user text for its format."""

import csv
import json
import sys
from collections.abc import Iterable, Sequence
from itertools import chain, islice

from tagsmith.cli.terminal import escape_control_characters

_WIDTH_SAMPLE_ROW_COUNT = 1000
_MAX_LABEL_WIDTH = 48
_TEXT_COLUMN_COUNT = 2


def write_jsonl(records: Iterable[object]) -> None:
    """Write one JSON value per line."""
    for record in records:
        line = json.dumps(record, ensure_ascii=False)
        # JSON allows these characters unescaped, but str.splitlines treats them as line breaks.
        print(line.replace("\x85", r"\u0085").replace("\u2028", r"\u2028").replace("\u2029", r"\u2029"))
    sys.stdout.flush()


def write_csv(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Write CSV, escaping the cells that a spreadsheet would evaluate as formulas."""
    from tagsmith.keywords.sheets import escape_formula

    csv.writer(sys.stdout, lineterminator="\n").writerows(map(escape_formula, row) for row in chain([header], rows))
    sys.stdout.flush()


def write_table(rows: Iterable[tuple[str, str]]) -> None:
    """Write ``(label, text)`` rows as two columns, with ``-`` for empty text.

    The label column is sized from the leading rows only, so that the rest can be streamed.
    """
    escaped_rows = ((escape_control_characters(label), escape_control_characters(text)) for label, text in rows)
    leading_rows = list(islice(escaped_rows, _WIDTH_SAMPLE_ROW_COUNT))
    label_width = min(max((_get_display_width(label) for label, _ in leading_rows), default=0), _MAX_LABEL_WIDTH)
    for label, text in chain(leading_rows, escaped_rows):
        print(f"{label}{' ' * (label_width - _get_display_width(label))}  {text or '-'}")
    sys.stdout.flush()


def write_numeric_table(rows: list[list[str]]) -> None:
    """Write two left-aligned columns of text, followed by right-aligned columns of numbers."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (
            cell.ljust(widths[index]) if index < _TEXT_COLUMN_COUNT else cell.rjust(widths[index])
            for index, cell in enumerate(row)
        )
        print("  ".join(cells))
    sys.stdout.flush()


def _get_display_width(escaped_text: str) -> int:
    """Return the width in terminal cells. ASCII text without control characters needs no import of Rich."""
    if escaped_text.isascii():
        return len(escaped_text)
    from rich.cells import cell_len

    return cell_len(escaped_text)
