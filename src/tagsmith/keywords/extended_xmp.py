"""Extended XMP: the JPEG segments that store the properties that do not fit in the main XMP segment.

ExifTool discards these segments when it replaces the main packet, so they must be restored afterwards.
"""

from collections.abc import Iterator

EXTENSION_SIGNATURE = b"http://ns.adobe.com/xmp/extension/\0"
EXTENSION_PROPERTY = b"HasExtendedXMP"  # the property by which the main packet refers to its extension

_MAIN_PACKET_SIGNATURE = b"http://ns.adobe.com/xap/1.0/\0"
_START_OF_SCAN = b"\xda"


def restore_extended_xmp(old_jpeg: bytes, new_jpeg: bytes) -> bytes:
    """Return ``new_jpeg`` with the extended XMP of ``old_jpeg`` inserted after its main packet.

    ``new_jpeg`` is returned unchanged if it already has extended XMP, or has no main packet.
    """
    extension = b"".join(old_jpeg[start:end] for start, end in _find_segments(old_jpeg, EXTENSION_SIGNATURE))
    if not any(_find_segments(new_jpeg, EXTENSION_SIGNATURE)):
        for _, end in _find_segments(new_jpeg, _MAIN_PACKET_SIGNATURE):
            return new_jpeg[:end] + extension + new_jpeg[end:]
    return new_jpeg


def _find_segments(jpeg: bytes, signature: bytes) -> Iterator[tuple[int, int]]:
    """Yield the start and end offsets of the segments before the first scan whose payload starts with ``signature``."""
    start = 2
    while jpeg[start : start + 1] == b"\xff" and jpeg[start + 1 : start + 2] != _START_OF_SCAN:
        end = start + 2 + int.from_bytes(jpeg[start + 2 : start + 4])
        if jpeg.startswith(signature, start + 4):
            yield start, end
        start = end
