"""Locating the image data, as opposed to the metadata, in every supported container format.

The fingerprints in users' catalogs are computed from these bytes, so any change requires a catalog migration.
"""

import re
import struct
from collections.abc import Callable, Iterator
from mmap import mmap

from PIL.TiffImagePlugin import ImageFileDirectory_v2

from tagsmith.errors import UnreadableFileError
from tagsmith.photos.boxes import Span, find_heif_image_spans, find_jxl_codestream_spans, iter_boxes

type ImagePart = Span | bytes  # a span of the file, or serialized header values that determine how spans decode

JXL_SIGNATURE = rb"\xff\x0a|....JXL "

_NO_IMAGE_DATA_MESSAGE = "truncated: the file contains no image data"

_JPEG_MARKER = re.compile(rb"\xff[^\x00\xff]")
_JPEG_END_OF_IMAGE = re.compile(rb"\xff\xd9")
_JPEG_START_OF_SCAN, _JPEG_APP0 = 0xDA, 0xE0

_SUBFILE_TYPE_TAG, _SUB_IFDS_TAG, _PANASONIC_RAW_OFFSET_TAG = 254, 330, 280
_STRIP_TAGS, _TILE_TAGS = (273, 279), (324, 325)  # the offsets and the byte counts
_GEOMETRY_AND_PALETTE_TAGS = (256, 257, 262, 320)  # width, height, photometric interpretation and colour map


def find_image_parts(data: mmap) -> list[ImagePart]:
    """Return the parts of a file that determine its pixels. For an unknown or malformed container, return all of it.

    Raises:
        UnreadableFileError: If the file is truncated.
    """
    find_parts = next((finder for signature, finder in _PART_FINDERS if re.match(signature, data, re.DOTALL)), None)
    try:
        parts = list(find_parts(data)) if find_parts else []
    except struct.error, LookupError, TypeError, ValueError:
        parts = []  # if the file is damaged, the decoder reports it
    spans = [part for part in parts if isinstance(part, tuple) and part[1] > part[0]]
    if any(end > len(data) for _, end in spans):
        raise UnreadableFileError("truncated: the file ends before its image data does")
    return parts if spans else [(0, len(data))]


def _find_jpeg_parts(data: mmap) -> Iterator[ImagePart]:
    offset = 2
    while marker_match := _JPEG_MARKER.search(data, offset):
        marker, length = struct.unpack_from(">BH", data, marker_match.start() + 1)
        offset = marker_match.end() + length
        if marker == _JPEG_START_OF_SCAN:
            # Data after the end marker is a trailer, such as more metadata, a video or a gain map.
            end_match = _JPEG_END_OF_IMAGE.search(data, offset)
            yield marker_match.start(), end_match.start() if end_match else len(data)
            return
        if marker < _JPEG_APP0:  # application and comment segments are metadata
            yield marker_match.start(), offset
    raise UnreadableFileError(_NO_IMAGE_DATA_MESSAGE)


def _find_png_parts(data: mmap) -> Iterator[ImagePart]:
    offset, chunk_type = 8, b""
    while chunk_type != b"IEND" and offset + 8 <= len(data):
        length, chunk_type = struct.unpack_from(">I4s", data, offset)
        if chunk_type in (b"IHDR", b"PLTE", b"tRNS", b"IDAT"):
            yield offset + 8, offset + 8 + length
        offset += 12 + length


def _find_webp_parts(data: mmap) -> Iterator[ImagePart]:
    offset = 12
    while offset + 8 <= len(data):
        chunk_type, length = struct.unpack_from("<4sI", data, offset)
        if chunk_type in (b"VP8 ", b"VP8L", b"ALPH", b"ANMF"):
            yield offset + 8, offset + 8 + length
        offset += 8 + length + length % 2


def _find_gif_parts(data: mmap) -> Iterator[ImagePart]:
    def get_palette_size(flags: int) -> int:
        return 3 << (flags % 8 + 1) if flags & 0x80 else 0

    offset = 13 + get_palette_size(data[10])
    yield 6, offset
    while (introducer := data[offset]) in b",!":  # a frame or an extension
        start, is_frame = offset, introducer == ord(",")
        offset += 11 + get_palette_size(data[offset + 9]) if is_frame else 2
        while data[offset]:
            offset += 1 + data[offset]
        offset += 1
        if is_frame:
            yield start, offset


def _find_tiff_parts(data: mmap) -> Iterator[ImagePart]:
    """Yield the parts of a TIFF or TIFF-based RAW file. Previews are excluded, because editors regenerate them."""
    for ifd in _iter_tiff_ifds(data):
        if _PANASONIC_RAW_OFFSET_TAG in ifd and data[2:3] == b"U":
            yield _ensure_tuple(ifd[_PANASONIC_RAW_OFFSET_TAG])[0], len(data)
            return
        offsets_tag, lengths_tag = _TILE_TAGS if _TILE_TAGS[0] in ifd else _STRIP_TAGS
        if offsets_tag in ifd and not ifd.get(_SUBFILE_TYPE_TAG, 0) & 1:  # bit 0 marks a preview
            values = (value for tag in _GEOMETRY_AND_PALETTE_TAGS for value in _ensure_tuple(ifd.get(tag, ())))
            yield b",".join(b"%d" % value for value in values)
            for start, length in zip(ifd[offsets_tag], ifd[lengths_tag], strict=True):
                yield start, start + length


def _iter_tiff_ifds(data: mmap) -> Iterator[ImageFileDirectory_v2]:
    """Yield every image file directory (IFD) once, including sub-IFDs, breadth first."""
    # Some cameras replace the magic number that follows the byte order mark.
    standard_signature = b"II*\0" if data[:2] == b"II" else b"MM\0*"
    is_bigtiff = b"+" in data[2:4]
    header = data[:16] if is_bigtiff else standard_signature + data[4:8]
    pending_offsets, visited_offsets = [ImageFileDirectory_v2(header).next], {0}
    while pending_offsets:
        if (offset := pending_offsets.pop(0)) not in visited_offsets and offset < len(data):
            visited_offsets.add(offset)
            ifd = ImageFileDirectory_v2(header)
            data.seek(offset)
            ifd.load(data)  # type: ignore[arg-type]
            pending_offsets += [*_ensure_tuple(ifd.get(_SUB_IFDS_TAG, ())), ifd.next]
            yield ifd


def _ensure_tuple(value: int | tuple[int, ...]) -> tuple[int, ...]:
    return value if isinstance(value, tuple) else (value,)


def _find_raf_parts(data: mmap) -> Iterator[ImagePart]:
    start, length = struct.unpack_from(">II", data, 100)  # the header's entry for the sensor data
    yield start, start + length


def _find_cr3_parts(data: mmap) -> Iterator[ImagePart]:
    media_span = dict(iter_boxes(data, 0, len(data))).get(b"mdat")
    if media_span is None:
        raise UnreadableFileError(_NO_IMAGE_DATA_MESSAGE)
    yield media_span


def _find_heif_parts(data: mmap) -> Iterator[ImagePart]:
    yield from find_heif_image_spans(data, dict(iter_boxes(data, 0, len(data)))[b"meta"])


# The first signature that matches selects the function.
_PART_FINDERS: tuple[tuple[bytes, Callable[[mmap], Iterator[ImagePart]]], ...] = (
    (rb"\xff\xd8\xff", _find_jpeg_parts),
    (rb"\x89PNG", _find_png_parts),
    (rb"RIFF....WEBP", _find_webp_parts),
    (rb"GIF8", _find_gif_parts),
    (rb"II[*+U]\0|MM\0[*+]|IIR[OS]|MMOR", _find_tiff_parts),
    (rb"FUJIFILM", _find_raf_parts),
    (rb"....ftypcrx ", _find_cr3_parts),
    (rb"....ftyp", _find_heif_parts),
    (JXL_SIGNATURE, find_jxl_codestream_spans),
)
