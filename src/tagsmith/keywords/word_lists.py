"""Reading word lists: one word per line, or Lightroom's keyword export, which indents every level with a tab."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from tagsmith.errors import TagsmithError
from tagsmith.keywords.paths import SEPARATOR, get_keyword_key, normalize_keyword
from tagsmith.keywords.sheets import read_text

MAX_WORDS = 20_000
_MAX_FILE_BYTES = 4 << 20

_QUOTED_CELL = re.compile(r'"((?:[^"]|"")*)"')  # a spreadsheet quotes a cell that contains a comma or a quote
_WORD_WITH_DESCRIPTION = re.compile(r'["“„]([^"“”]+)["”“]\s*:(.*)')


def read_words(path: Path) -> dict[str, str]:
    """Return the description of every word in the list at ``path``. A description may be empty.

    A description follows its word after a tab, or after a colon if the word is quoted: ``"Rex": a black labrador``.

    Raises:
        TagsmithError: If the file is unreadable, or has no words or more than ``MAX_WORDS``.
    """
    entries = []
    levels: list[tuple[int, str]] = []  # the indentation depth and the name of every level of the current path
    for line in filter(str.strip, read_text(path, _MAX_FILE_BYTES).splitlines()):
        depth = len(line) - len(line.lstrip("\t"))
        name, description = _parse_entry(line.strip())
        if re.fullmatch(r"\{.*\}", name):  # Lightroom's synonym for the preceding word
            continue
        heading_match = re.fullmatch(r"\[(.*)\]", name)  # a level that Lightroom does not export
        levels = [level for level in levels if level[0] < depth]
        levels.append((depth, heading_match[1] if heading_match else name))
        if not heading_match:
            entries.append((SEPARATOR.join(level_name for _, level_name in levels), description))
    if not (descriptions := _deduplicate_entries(entries)):
        raise TagsmithError(f"{path} contains no words")
    if len(descriptions) > MAX_WORDS:
        raise TagsmithError(f"{path} contains {len(descriptions):,} words, and the limit is {MAX_WORDS:,}")
    return descriptions


def normalize_word_list(words: Iterable[str] | Mapping[str, str]) -> dict[str, str]:
    """Return ``words``, or a mapping from words to descriptions, in the form that ``read_words`` returns."""
    return _deduplicate_entries(words.items() if isinstance(words, Mapping) else ((word, "") for word in words))


def _parse_entry(line: str) -> tuple[str, str]:
    name, _, description = map(_unquote_cell, line.partition("\t"))
    match = _WORD_WITH_DESCRIPTION.fullmatch(name)
    return (match[1], match[2]) if match else (name, description)


def _unquote_cell(cell: str) -> str:
    match = _QUOTED_CELL.fullmatch(cell.strip())
    return match[1].replace('""', '"') if match else cell.strip()


def _deduplicate_entries(entries: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Return every word in its first spelling, with its first non-empty description."""
    spelling_by_key: dict[str, str] = {}
    descriptions: dict[str, str] = {}
    for word, description in entries:
        if word := normalize_keyword(word):
            word = spelling_by_key.setdefault(get_keyword_key(word), word)
            descriptions[word] = descriptions.get(word) or " ".join((description or "").split())
    return descriptions
