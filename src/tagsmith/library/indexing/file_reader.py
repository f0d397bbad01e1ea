"""Reading a file's metadata and fingerprint in a worker process, without decoding its pixels."""

from tagsmith.errors import UnreadableFileError
from tagsmith.keywords.xmp import read_sidecar
from tagsmith.library.catalog.records import FileRecord
from tagsmith.photos.formats import is_sidecar


def read_file(path: str) -> FileRecord:
    """Return the file's record, without a stat signature. An unusable image keeps the keywords that could be read."""
    record = FileRecord(path, stat_signature="")
    try:
        (_fill_from_sidecar if is_sidecar(path) else _fill_from_image)(record)
    except UnreadableFileError as error:
        record.error = str(error)
    return record


def _fill_from_sidecar(record: FileRecord) -> None:
    sidecar = read_sidecar(record.path)
    record.fields, record.owner_suffix, record.capture_time = sidecar.fields, sidecar.suffix, sidecar.capture_time


def _fill_from_image(record: FileRecord) -> None:
    # exiv2 and the decoders are slow to import, and after a `write` only sidecars have changed.
    from tagsmith.keywords.embedded import read_embedded_metadata
    from tagsmith.photos.fingerprint import compute_fingerprint
    from tagsmith.photos.header import estimate_decoding_memory
    from tagsmith.photos.source import open_source

    with open_source(record.path) as source:
        metadata = read_embedded_metadata(source.data)
        record.fields, record.metadata_error = metadata.fields, metadata.error
        record.capture_time, record.orientation = metadata.capture_time, metadata.orientation
        record.fingerprint = compute_fingerprint(source)
        record.decoding_memory = estimate_decoding_memory(source)
