"""Editing the packet inside a photo file. ExifTool edits a copy, which replaces the original only once verified."""

import shutil
from collections.abc import Generator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from tagsmith.errors import UnreadableFileError
from tagsmith.keywords.exiftool import StagingDirectory, TagValues, find_unintended_changes, get_packet, is_signed
from tagsmith.keywords.packet import Packet
from tagsmith.library.writeback.edits import Edit
from tagsmith.library.writeback.safe_replace import check_writable, replace_file
from tagsmith.photos.fingerprint import compute_fingerprint
from tagsmith.photos.source import open_source

EMBEDDABLE_SUFFIXES = frozenset(
    f".{name}" for name in ["jpg", "jpeg", "jpe", "jfif", "tif", "tiff", "png", "webp", "heic", "heif", "hif", "dng"]
)

_MAX_LISTED_TAGS = 3


def apply_embedded_edits(edits: list[Edit], *, dry_run: bool) -> list[Exception | None]:
    """Apply a batch of edits, and return for each one the error that prevented it, or None."""
    pending, errors = dict(enumerate(edits)), dict[int, Exception]()

    @contextmanager
    def record_error(index: int) -> Generator[None]:
        try:
            yield
        except (UnreadableFileError, OSError) as error:
            errors[index] = error
            del pending[index]

    with TemporaryDirectory(prefix="tagsmith-") as directory:
        staging, packets = StagingDirectory(Path(directory)), {}
        for index, edit in list(pending.items()):
            with record_error(index):
                check_writable(Path(edit.path), edit.stat_signature)
                shutil.copyfile(edit.path, staging.get_path(index))
        old_values = staging.read_tag_values(list(pending))
        for index, edit in list(pending.items()):
            with record_error(index):
                if is_signed(old_values[index]):
                    raise UnreadableFileError("any change would break the signature of its Content Credentials")
                packets[index] = edit.apply_edit(get_packet(old_values[index]))
        exiftool_errors = staging.write_packets(packets)
        new_values = staging.read_tag_values(list(pending))
        for index, edit in list(pending.items()):
            with record_error(index):
                if index in exiftool_errors:
                    raise UnreadableFileError(f"ExifTool will not write it: {exiftool_errors[index]}")
                path, staged_path = Path(edit.path), staging.get_path(index)
                _verify_copy(edit, staged_path, old_values[index], new_values[index])
                if not dry_run:
                    replace_file(path, edit.stat_signature, partial(shutil.copyfile, staged_path), template=path)
    return [errors.get(index) for index in range(len(edits))]


def _verify_copy(edit: Edit, staged_path: Path, old_values: TagValues, new_values: TagValues) -> None:
    """Raise unless the copy has the new fields, and is otherwise the same as the original."""
    if names := find_unintended_changes(old_values, new_values):
        remainder = " and more" if len(names) > _MAX_LISTED_TAGS else ""
        raise UnreadableFileError(f"writing would also change {', '.join(names[:_MAX_LISTED_TAGS])}{remainder}")
    if Packet(get_packet(new_values)).fields != edit.new_fields:
        raise UnreadableFileError("ExifTool did not store the keywords")
    with open_source(edit.path) as original, open_source(str(staged_path)) as staged:
        if compute_fingerprint(original, hash_all_bytes=True) != compute_fingerprint(staged, hash_all_bytes=True):
            raise UnreadableFileError("writing would change its image data")
