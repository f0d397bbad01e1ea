"""Applying planned edits, and keeping the catalog's marks in step. A failed edit is reported, and the rest go on."""

import errno
import os
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from tagsmith.errors import TagsmithError, UnreadableFileError, format_error
from tagsmith.keywords.exiftool import find_exiftool
from tagsmith.keywords.xmp import MARKS
from tagsmith.library.catalog.database import Catalog
from tagsmith.library.catalog.records import MarksKey, MarksRecord
from tagsmith.library.catalog.snapshot import LibrarySnapshot
from tagsmith.library.context import LibraryContext
from tagsmith.library.writeback.edits import Edit, SkipLog, Written
from tagsmith.library.writeback.embedded_xmp import apply_embedded_edits
from tagsmith.library.writeback.safe_replace import check_writable, delete_file, remove_temporary_files, replace_file
from tagsmith.photos.walk import parse_file_size

_MAX_BATCH_FILES = 64
_MAX_BATCH_BYTES = 256 << 20
_DISK_FULL_ERRNOS = errno.ENOSPC, errno.EDQUOT, errno.EFBIG


def apply_edits(
    context: LibraryContext, snapshot: LibrarySnapshot, edits: list[Edit], skip_log: SkipLog, *, dry_run: bool
) -> Written:
    """Apply ``edits``, or with ``dry_run`` only check them.

    It raises ``TagsmithError`` if the disk is full, or if the system refused an edit and no edit succeeded.
    """
    written, system_errors = Written(skipped=skip_log.skipped), []
    if not edits:
        return written
    if any(edit.location == "photo" for edit in edits):
        find_exiftool()
    if not dry_run:
        for directory in {os.path.dirname(os.path.realpath(edit.path)) for edit in edits}:
            remove_temporary_files(Path(directory))

    marks_keys = defaultdict(list)  # by the packet's path; the files of one shot may share a sidecar
    for file in snapshot.files:
        for location in file.marks:
            marks_keys[file.records[location].path].append(file.get_marks_key(location))

    label = "Checking" if dry_run else "Writing"
    with context.open_catalog() as catalog, context.reporter.progress(label, len(edits), "files") as advance:
        for batch in _split_batches(edits):
            errors = (
                _apply_batch(batch, dry_run=True) if dry_run else _commit_batch(batch, marks_keys, snapshot, catalog)
            )
            for edit, error in zip(batch, errors, strict=True):
                if error is None:
                    written.changes.append(edit.describe_change(snapshot.scope))
                elif isinstance(error, OSError) and error.errno in _DISK_FULL_ERRNOS:
                    name = snapshot.scope.format_path(edit.path)
                    raise TagsmithError(f"cannot write {name}: {format_error(error)}") from error
                else:
                    skipped = skip_log.skip_file(edit.path, format_error(error))
                    if isinstance(error, OSError):
                        system_errors.append(skipped)
            advance(len(batch))
    if system_errors and not written.changes:
        raise TagsmithError(f"cannot write {system_errors[0].file}: {system_errors[0].cause}")
    written.changes.sort(key=lambda change: (change.file, change.target))
    return written


def _split_batches(edits: list[Edit]) -> Iterator[list[Edit]]:
    """Yield batches of sidecar edits, and then batches of embedded edits."""
    for is_embedded in (False, True):
        batch, byte_count = list[Edit](), 0
        for edit in (edit for edit in edits if (edit.location == "photo") == is_embedded):
            batch.append(edit)
            byte_count += parse_file_size(edit.stat_signature) if edit.stat_signature else 0
            if len(batch) == _MAX_BATCH_FILES or byte_count > _MAX_BATCH_BYTES:
                yield batch
                batch, byte_count = [], 0
        if batch:
            yield batch


def _commit_batch(
    batch: list[Edit], marks_keys: dict[str, list[MarksKey]], snapshot: LibrarySnapshot, catalog: Catalog
) -> list[Exception | None]:
    # Marks are deleted from the catalog first. Otherwise, those that a killed run removed would look rejected.
    catalog.save_marks({key: None for edit in batch if MARKS not in edit.new_fields for key in marks_keys[edit.path]})
    errors, records = _apply_batch(batch, dry_run=False), {}
    for edit, error in zip(batch, errors, strict=True):
        new_record = MarksRecord(edit.new_fields[MARKS][0], {}) if MARKS in edit.new_fields else None
        for key in (*marks_keys[edit.path], edit.file.get_marks_key(edit.location)):
            records[key] = snapshot.marks_records.get(key) if error else new_record
    catalog.save_marks(records)
    return errors


def _apply_batch(batch: list[Edit], *, dry_run: bool) -> list[Exception | None]:
    if batch[0].location == "photo":
        return apply_embedded_edits(batch, dry_run=dry_run)
    return [_apply_sidecar_edit(edit, dry_run=dry_run) for edit in batch]


def _apply_sidecar_edit(edit: Edit, *, dry_run: bool) -> Exception | None:
    path, signature = Path(edit.path), edit.stat_signature
    try:
        check_writable(path, signature)
        content = edit.apply_edit(None if signature is None else path.read_bytes())
        if dry_run:
            return None
        if content is None:
            delete_file(path, signature)
        else:
            replace_file(path, signature, lambda new: new.write_bytes(content), template=Path(edit.file.record.path))
    except (UnreadableFileError, OSError) as error:
        return error
    return None
