"""Parsing keywords from a table's columns: tag columns, which list words, or one 0/1 indicator column per word."""

import re
from collections import Counter, defaultdict
from pathlib import Path

from tagsmith.errors import TagsmithError
from tagsmith.keywords.paths import get_keyword_key, normalize_keyword
from tagsmith.keywords.sheets import Record

_INDICATOR_BY_TEXT = dict.fromkeys(["x", "y", "yes", "true"], 1.0) | dict.fromkeys(["", "n", "no", "false"], 0.0)
_INDICATOR_VALUES = 1, 0, -1  # only 1 assigns the word

# In a table with one keyword per cell, commas in up to this fraction of the cells are parts of keywords.
_MAX_LITERAL_COMMA_FRACTION = 0.25


def parse_tag_columns(path: Path, records: list[Record], file_column: int, tag_columns: list[int]) -> list[list[str]]:
    """Return the keywords that every record lists in ``tag_columns``.

    Semicolons and newlines separate keywords. Commas can do so only in a table that has neither.

    Raises:
        TagsmithError: If it is ambiguous whether commas separate keywords. The message names ``path``.
    """
    tag_cells = [(line, cells[column]) for line, cells in records for column in tag_columns if cells[column]]
    # Several tag columns, or several rows for one file, suggest that a cell holds a single keyword.
    file_tag_pairs = {(cells[file_column], cells[tag_columns[0]]) for _, cells in records}
    is_one_keyword_per_cell = len(tag_columns) > 1 or len(dict(file_tag_pairs)) < len(file_tag_pairs)
    separator_pattern = "[;\n]"
    has_separators = any(re.search(separator_pattern, text) for _, text in tag_cells)
    if not has_separators and _is_comma_separated(path, tag_cells, is_one_keyword_per_cell):
        separator_pattern = ","
    return [
        [word for column in tag_columns for word in _strip_list_syntax(re.split(separator_pattern, cells[column]))]
        for _, cells in records
    ]


def parse_indicator_columns(path: Path, records: list[Record], word_by_column: dict[int, str]) -> list[list[str]]:
    """Return, for every record, the words whose indicator is 1.

    A column is ignored if most of its non-empty cells are not indicators, or if it is a row ID.

    Raises:
        TagsmithError: If another column has an invalid cell, or no indicator is 1. The message names ``path``.
    """
    keywords: list[list[str]] = [[] for _ in records]
    for column, word in word_by_column.items():
        texts = [cells[column] for _, cells in records]
        value_by_text = {text: _parse_indicator(text) for text in set(texts)}
        invalid_indices = [index for index, text in enumerate(texts) if value_by_text[text] not in _INDICATOR_VALUES]
        if invalid_indices:
            is_row_id = len(value_by_text) == len(texts) > 2
            if is_row_id or 2 * len(invalid_indices) > sum(map(bool, texts)):
                continue
            line, cells = records[invalid_indices[0]]
            raise TagsmithError(f"{path}, line {line}: '{cells[column]}' in column '{word}' is neither 0 nor 1")
        for record_keywords, text in zip(keywords, texts, strict=True):
            if value_by_text[text] == 1:
                record_keywords.append(word)
    if not any(keywords):
        raise TagsmithError(f"{path} has no header line that names the columns 'file' and 'tags', and no 0/1 columns")
    return keywords


def is_indicator_column(records: list[Record], column: int) -> bool:
    """Return whether ``column`` is not empty and contains only indicators."""
    texts = {cells[column] for _, cells in records}
    return any(texts) and all(_parse_indicator(text) in _INDICATOR_VALUES for text in texts)


def _is_comma_separated(path: Path, tag_cells: list[tuple[int, str]], is_one_keyword_per_cell: bool) -> bool:
    """Return whether commas separate keywords, or are part of them as in "Paris, Texas".

    The table's layout and the content of its cells must agree on the answer.
    """
    comma_cells = [(line, text) for line, text in tag_cells if "," in text]
    has_few_commas = len(comma_cells) <= _MAX_LITERAL_COMMA_FRACTION * len(tag_cells)
    if not comma_cells or (is_one_keyword_per_cell and has_few_commas):
        return False
    if _are_comma_lists({text for _, text in tag_cells}) != is_one_keyword_per_cell:
        return not is_one_keyword_per_cell
    line, text = comma_cells[0]
    raise TagsmithError(
        f"{path}, line {line}: is '{text}' one tag or several? Put ';' between tags, or after it if it is one"
    )


def _are_comma_lists(texts: set[str]) -> bool:
    """Return whether at least half of the ``texts`` that have a comma resemble lists of keywords.

    A text does if it has more than two parts, or if each of its parts occurs in more than one position (first, middle,
    last or alone) across ``texts``.
    """
    key_lists = [
        [get_keyword_key(normalize_keyword(word)) for word in _strip_list_syntax(text.split(","))] for text in texts
    ]
    positions_by_key = defaultdict(set)
    for keys in key_lists:
        for index, key in enumerate(keys):
            positions_by_key[key].add((index == 0, index == len(keys) - 1))
    votes = Counter(
        len(keys) > 2 or all(len(positions_by_key[key]) > 1 for key in keys) for keys in key_lists if len(keys) > 1
    )
    return votes[True] >= votes[False]


def _strip_list_syntax(words: list[str]) -> list[str]:
    """Remove the brackets and quotes if ``words`` are the parts of a list literal such as ``['dog', 'beach']``."""
    if words[0].startswith(("['", '["', "[]")) and words[-1].endswith("]"):
        return [word.strip("[] ").strip("'\"") for word in words]
    return words


def _parse_indicator(text: str) -> float | None:
    """Return the numeric value of a cell, or None if it is neither a number nor a spelling of true or false."""
    if (key := get_keyword_key(text)) in _INDICATOR_BY_TEXT:
        return _INDICATOR_BY_TEXT[key]
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return None
