"""Finding the files that a table's rows name."""

import os
import unicodedata
from collections import Counter, defaultdict
from functools import cached_property
from pathlib import Path

from tagsmith.errors import TagsmithError
from tagsmith.keywords.tables import KeywordTable, TableRow
from tagsmith.library.catalog.records import Photo, PhotoFile
from tagsmith.library.catalog.scope import Scope
from tagsmith.reporting import Reporter, format_count

type _PathParts = tuple[str, ...]  # normalized, see ``_split_path``
type _Matches = list[list[PhotoFile]]  # the candidate files of each row

_MAX_LISTED_ROWS = 5


def match_rows(
    table: KeywordTable, files: list[PhotoFile], photos: list[Photo], scope: Scope, reporter: Reporter
) -> list[tuple[TableRow, PhotoFile]]:
    """Return each row with its file, and warn about the rows that have none.

    A name may differ from the file's path in case, Unicode form, whitespace and separator, and may omit the extension.
    A name that matches files of several photos raises ``TagsmithError``.
    """
    index = _PathIndex(files, scope)
    matches = _match_relative_paths(table, index, scope)
    matches = _match_foreign_paths(table, matches, index, reporter)
    matches = _match_suffixes(table, matches, index)

    owners = {id(file): photo for photo in photos for file in photo.files}
    for row, candidates in zip(table.rows, matches, strict=True):
        if len(candidates) > 1 and len({owners.get(id(file), id(file)) for file in candidates}) > 1:
            names = " or ".join(scope.format_path(file.record.path) for file in candidates[:2])
            raise TagsmithError(
                f"{table.path}, line {row.line_number}: '{row.file}' may be {names}; give more of its path"
            )
    if unmatched := [row for row, candidates in zip(table.rows, matches, strict=True) if not candidates]:
        examples = ", ".join(f"line {row.line_number} has '{row.file}'" for row in unmatched[:_MAX_LISTED_ROWS])
        if not any(matches):
            raise TagsmithError(f"{table.path} names no photo in {scope.directory}: {examples}")
        reporter.warn(f"Skipped {format_count(len(unmatched), 'row')} of {table.path} with no such photo: {examples}")
    return [(row, file) for row, candidates in zip(table.rows, matches, strict=True) for file in candidates]


class _PathIndex:
    def __init__(self, files: list[PhotoFile], scope: Scope) -> None:
        self._scope = scope
        self._by_exact_path = {file.record.path: file for file in files}

    def find_relative(self, base: Path, name: str) -> list[PhotoFile]:
        if file := self._by_exact_path.get(os.path.normpath(os.path.join(base, name))):
            return [file]
        path = os.path.normpath(os.path.join(base, os.path.expanduser(name.replace("\\", "/").replace("\0", ""))))
        if os.path.isabs(name):
            path = os.path.join(os.path.realpath(os.path.dirname(path)), os.path.basename(path))
        return self._by_parts.get(_split_path(path), [])

    def find_by_prefix(self, name: str) -> dict[tuple[_PathParts, Path], list[PhotoFile]]:
        """Return the files that ``name`` matches if a prefix of it is replaced by the directory or by the root."""
        if os.path.isabs(name) and os.path.exists(name):
            return {}
        parts, bases = _split_path(name), dict.fromkeys([self._scope.directory, self._scope.root])
        candidates = {
            (parts[:length], base): _split_path(str(base)) + parts[length:]
            for length in range(1, len(parts))
            for base in bases
        }
        return {mapping: self._by_parts[path] for mapping, path in candidates.items() if path in self._by_parts}

    def find_by_suffix(self, name: str) -> list[PhotoFile]:
        """Return the files whose paths end in ``name``: those in the directory, or if none, the library's others."""
        files = self._by_suffix.get(_split_path(name), [])
        return [file for file in files if self._scope.contains_path(file.record.path)] or files

    @cached_property
    def _by_parts(self) -> dict[_PathParts, list[PhotoFile]]:
        index = defaultdict(list)
        for path, file in self._by_exact_path.items():
            for variant in (path, os.path.splitext(path)[0]):
                index[_split_path(variant)].append(file)
        return index

    @cached_property
    def _by_suffix(self) -> dict[_PathParts, list[PhotoFile]]:
        index, root_depth = defaultdict(list), len(_split_path(str(self._scope.root)))
        for parts, files in self._by_parts.items():
            for start in range(max(root_depth - 1, 0), len(parts)):
                index[parts[start:]].extend(files)
        return index


def _match_relative_paths(table: KeywordTable, index: _PathIndex, scope: Scope) -> _Matches:
    """Resolve all names against the one base directory that matches the most rows."""
    attempts = []
    for base in dict.fromkeys([scope.directory, table.path.absolute().parent.resolve(), scope.root, Path.cwd()]):
        attempts.append([index.find_relative(base, row.file) for row in table.rows])
        if all(attempts[-1]):
            break
    return max(attempts, key=lambda matches: sum(map(bool, matches)))


def _match_foreign_paths(table: KeywordTable, matches: _Matches, index: _PathIndex, reporter: Reporter) -> _Matches:
    """Match a table from another machine, whose names share a prefix that stands for a directory on this one."""
    options = [{} if files else index.find_by_prefix(row.file) for row, files in zip(table.rows, matches, strict=True)]
    for (prefix, base), count in Counter(mapping for mappings in options for mapping in mappings).most_common(1):
        if count > sum(map(bool, matches)):
            reporter.note(f"Taking '{'/'.join(prefix)}' in {table.path} for {base}.")
            return [files or mappings.get((prefix, base), []) for files, mappings in zip(matches, options, strict=True)]
    return matches


def _match_suffixes(table: KeywordTable, matches: _Matches, index: _PathIndex) -> _Matches:
    """Match the remaining names as path suffixes. If any bare name is in a subdirectory, all bare names may be."""
    if all(matches):
        return matches
    rows = [(row.file, files, len(_split_path(row.file)) == 1) for row, files in zip(table.rows, matches, strict=True)]
    has_nested_name = any(is_bare and not files and index.find_by_suffix(name) for name, files, is_bare in rows)
    return [
        files if files and not (is_bare and has_nested_name) else index.find_by_suffix(name)
        for name, files, is_bare in rows
    ]


def _split_path(path: str) -> _PathParts:
    normalized = " ".join(unicodedata.normalize("NFC", path).casefold().split())
    return tuple(part for part in normalized.replace("\\", "/").split("/") if part not in ("", "."))
