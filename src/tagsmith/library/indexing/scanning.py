"""Listing a library's files, and updating their records in the catalog."""

from collections.abc import Callable, Iterable
from itertools import batched
from typing import NamedTuple

from tagsmith.errors import TagsmithError
from tagsmith.library.catalog.records import FileRecord
from tagsmith.library.catalog.scope import Scope, is_reachable
from tagsmith.library.context import LibraryContext
from tagsmith.library.indexing.file_reader import read_file
from tagsmith.photos.formats import is_sidecar
from tagsmith.photos.walk import walk_photo_files
from tagsmith.photos.workers import Failure

type ScanCallback = Callable[[Scope, Iterable[FileRecord]], None]  # receives the records that are known so far

_FILES_PER_TASK = 16
_FILES_PER_COMMIT = 256


class FileListing(NamedTuple):
    scope: Scope
    stat_signatures: dict[str, str]  # of every image file and sidecar under the root, by path


def list_files(context: LibraryContext) -> FileListing:
    """Walk the library that the context's directory belongs to, without opening any file."""
    with context.open_catalog() as catalog:
        scope = Scope.from_directory(context.directory, catalog.load_roots())

    def report_error(path: str, cause: str) -> None:
        context.reporter.warn(f"Skipped {scope.format_path(path)}: {cause}")

    signatures = dict(walk_photo_files(scope.root, report_error))
    if not any(scope.contains_path(path) and not is_sidecar(path) for path in signatures):
        raise TagsmithError(f"no photos in {scope.directory}")
    return FileListing(scope, signatures)


def scan_files(
    context: LibraryContext, listing: FileListing, *, retry: bool, on_scan: ScanCallback | None
) -> list[FileRecord]:
    """Return the records of the listed files in order of path, reading only the new and the changed files.

    Args:
        retry: Also read the files that were unreadable before.
        on_scan: Called after each batch of files has been read.
    """
    scope, signatures = listing
    with context.open_catalog() as catalog:
        if scope.root not in (roots := catalog.load_roots()):
            catalog.add_root(scope.root, [root for root in roots if is_reachable(root, scope.root)])
        records = catalog.load_files(scope.root)
        if deleted_paths := records.keys() - signatures.keys():
            catalog.delete_files(deleted_paths)
        changed_paths = [
            path
            for path, signature in signatures.items()
            if path not in records or records[path].stat_signature != signature or (retry and records[path].error)
        ]
        if changed_paths:
            with context.reporter.progress("Reading", len(changed_paths), "files") as advance:
                results = context.workers.map(read_file, changed_paths, chunk_size=_FILES_PER_TASK)
                for batch in batched(results, _FILES_PER_COMMIT, strict=False):
                    new_records = [_complete_record(path, result, signatures[path]) for path, result in batch]
                    catalog.save_files(new_records)
                    records.update((record.path, record) for record in new_records)
                    advance(len(new_records))
                    if on_scan:
                        on_scan(scope, (record for path, record in records.items() if path in signatures))
    return [records[path] for path in sorted(signatures)]


def _complete_record(path: str, result: FileRecord | Failure, stat_signature: str) -> FileRecord:
    if isinstance(result, Failure):  # with no signature, the next scan reads the file again
        return FileRecord(path, stat_signature if result.is_permanent else "", error=result.cause)
    result.stat_signature = stat_signature
    return result
