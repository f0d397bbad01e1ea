"""A photo's fingerprint: a hash that is independent of the file's path, its metadata and the decoder's version.

Catalogs and embedded marks store fingerprints, so the hashed bytes must not change.
"""

import hashlib
from collections.abc import Iterator

from tagsmith.photos.boxes import Span
from tagsmith.photos.containers import find_image_parts
from tagsmith.photos.source import PhotoSource

_READ_BLOCK_BYTES = 1 << 20
_RAW_SAMPLE_COUNT, _RAW_SAMPLE_BYTES = 8, 1 << 15


def compute_fingerprint(source: PhotoSource, *, hash_all_bytes: bool = False) -> bytes:
    """Return the SHA-256 digest of a file's coded image data.

    Of a RAW file's sensor data, only the length and a few samples are hashed. Sensor noise makes the samples unique,
    no program edits the data in place, and reading all of it from a NAS takes much longer than encoding the photo.

    Args:
        source: The open file.
        hash_all_bytes: Whether to hash all of a RAW file's sensor data, which gives a different digest.
    """
    parts = find_image_parts(source.data)
    spans = [part for part in parts if isinstance(part, tuple)]
    digest = hashlib.sha256(b";".join(part for part in parts if isinstance(part, bytes)))
    total_bytes = sum(end - start for start, end in spans)
    if source.is_raw and not hash_all_bytes and total_bytes > _RAW_SAMPLE_COUNT * _RAW_SAMPLE_BYTES:
        digest.update(total_bytes.to_bytes(8))
        spans = list(_sample_spans(spans, total_bytes))
    for start, end in spans:
        source.file.seek(start)
        for offset in range(start, end, _READ_BLOCK_BYTES):
            digest.update(source.file.read(min(_READ_BLOCK_BYTES, end - offset)))
    return digest.digest()


def _sample_spans(spans: list[Span], total_bytes: int) -> Iterator[Span]:
    """Yield samples at equal intervals of the concatenated ``spans``. A sample stops at the end of its span."""
    stride = total_bytes // _RAW_SAMPLE_COUNT
    preceding_bytes = 0
    for start, end in spans:
        for offset in range(start + -preceding_bytes % stride, end, stride):
            yield offset, min(offset + _RAW_SAMPLE_BYTES, end)
        preceding_bytes += end - start
