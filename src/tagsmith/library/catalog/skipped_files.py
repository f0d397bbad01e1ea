"""Reporting the files that a job cannot use."""

from collections.abc import Iterable

from tagsmith.library.catalog.records import Skipped
from tagsmith.library.catalog.scope import Scope
from tagsmith.reporting import Reporter


def report_skipped(scope: Scope, causes: Iterable[tuple[str, str]], reporter: Reporter) -> list[Skipped]:
    """Warn about each path under ``scope.directory`` that is paired with a non-empty cause, and return those."""
    skipped = [Skipped(scope.format_path(path), cause) for path, cause in causes if cause and scope.contains_path(path)]
    for item in skipped:
        reporter.warn(f"Skipped {item.file}: {item.cause}")
    return skipped
