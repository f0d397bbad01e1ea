"""Synchronizing the catalog with the disk, and building a snapshot of the library."""

import gc
import os
from collections.abc import Generator
from contextlib import contextmanager

from tagsmith.library.catalog.grouping import attach_sidecars, group_into_photos
from tagsmith.library.catalog.records import Photo, PhotoFile
from tagsmith.library.catalog.scope import Scope
from tagsmith.library.catalog.skipped_files import report_skipped
from tagsmith.library.catalog.snapshot import LibrarySnapshot
from tagsmith.library.context import LibraryContext
from tagsmith.library.decisions.eligibility import collect_muted_words
from tagsmith.library.decisions.reconciliation import ReconciliationResult, reconcile_marks
from tagsmith.library.decisions.store import DecisionChange, DecisionStore
from tagsmith.library.indexing.file_keywords import resolve_keywords
from tagsmith.library.indexing.scanning import FileListing, ScanCallback, list_files, scan_files
from tagsmith.library.indexing.sources import KeywordSources

_AMBIGUOUS_SIDECAR = "several photos have its name; add the right one's extension, as in IMG.JPG.xmp"


@contextmanager
def _suspend_garbage_collection() -> Generator[None]:
    """The records have no reference cycles, and the collector would scan them repeatedly while they are built."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_suspend_garbage_collection()
def sync_library(
    context: LibraryContext,
    listing: FileListing | None = None,
    *,
    retry: bool = False,
    on_scan: ScanCallback | None = None,
) -> LibrarySnapshot:
    """Read the files that have changed, record the decisions that they imply, and return the library's state.

    Args:
        listing: The result of ``list_files``, if the caller already has it.
        retry: Also read the files that were unreadable before.
        on_scan: Called after each batch of files has been read.
    """
    sources, reporter = KeywordSources.from_options(context.table_path, context.source_names), context.reporter
    listing = listing or list_files(context)
    scope = listing.scope
    if scope.root != scope.directory:
        reporter.note(f"This directory is part of the library {scope.root}.")

    records = scan_files(context, listing, retry=retry, on_scan=on_scan)
    skipped = report_skipped(scope, ((record.path, record.error) for record in records if record.error), reporter)
    for record in records:
        if record.metadata_error and not record.error and scope.contains_path(record.path):
            reporter.warn(f"Keywords may be missing from {scope.format_path(record.path)}: {record.metadata_error}")
    files, ambiguous_sidecars = attach_sidecars(records)
    skipped += report_skipped(scope, ((sidecar.path, _AMBIGUOUS_SIDECAR) for sidecar in ambiguous_sidecars), reporter)

    photos = group_into_photos(files)
    reconciliation = _reconcile_decisions(context, scope, files, photos)
    reconciliation.report(reporter)
    has_new_inferences = bool(reconciliation.decisions or reconciliation.overwritten)
    return LibrarySnapshot(
        scope,
        files,
        photos=[photo for photo in photos if photo.readable_records],
        muted_words=collect_muted_words(photos),
        marks_records=reconciliation.marks_records,
        table_rows=sources.add_keywords(files, photos, scope, reporter),
        skipped=skipped,
        is_stable=not has_new_inferences and all(record.stat_signature for record in records),
    )


def _reconcile_decisions(
    context: LibraryContext, scope: Scope, files: list[PhotoFile], photos: list[Photo]
) -> ReconciliationResult:
    """Resolve keywords, load decisions, and save those that follow from changes to the suggestions in files."""
    with context.open_catalog() as catalog:
        stored = catalog.load_marks(scope.root)
    store = DecisionStore(context)
    store.load(scope, photos)
    result = reconcile_marks(photos, resolve_keywords(files, stored))

    # The record of an identical file in another library is kept for as long as that file exists.
    own_paths = {file.record.path for file in files} if stored else set()
    replaceable_keys = (key for key in stored if key[1] in own_paths or not os.path.lexists(key[1]))
    current = dict.fromkeys(replaceable_keys) | result.marks_records
    store.apply_changes(
        (DecisionChange(photos[index], word, decision) for (index, word), decision in result.decisions.items()),
        {key: record for key, record in current.items() if record != stored.get(key)},
    )
    return result
