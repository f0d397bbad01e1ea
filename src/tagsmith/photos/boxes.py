"""Parsing the box structure that HEIF, AVIF, CR3 and JPEG XL files share (ISO/IEC 14496-12)."""

import struct
from collections.abc import Iterator
from mmap import mmap

type Span = tuple[int, int]  # a byte range: the start offset and the exclusive end offset

_METADATA_ITEM_TYPES = (b"Exif", b"mime", b"uri ")


def iter_boxes(data: mmap, start: int, end: int) -> Iterator[tuple[bytes, Span]]:
    """Yield the type and the payload span of every box between the offsets ``start`` and ``end``."""
    while start + 8 <= end:
        box_size, box_type = struct.unpack_from(">I4s", data, start)
        header_size = 8
        if box_size == 1:  # a 64-bit size follows
            (box_size,), header_size = struct.unpack_from(">Q", data, start + 8), 16
        box_size = box_size or end - start  # size 0 extends to the end
        if box_size < header_size:
            return
        yield box_type, (start + header_size, start + box_size)
        start += box_size


def find_heif_image_spans(data: mmap, meta_span: Span) -> Iterator[Span]:
    """Yield the spans of a HEIF file's coded images, given the payload span of its ``meta`` box.

    The images share the ``mdat`` box with Exif and XMP, so they are located through the item location box, ``iloc``.
    """
    child_spans = dict(iter_boxes(data, meta_span[0] + 4, meta_span[1]))
    metadata_item_ids = set(_find_metadata_item_ids(data, child_spans[b"iinf"]))
    offset, iloc_end = child_spans[b"iloc"]

    def read_integer(byte_count: int) -> int:
        nonlocal offset
        offset += byte_count
        if offset > iloc_end:
            raise ValueError(f"the item locations extend to offset {offset}, past the end of their box at {iloc_end}")
        return int.from_bytes(data[offset - byte_count : offset])

    version = read_integer(4) >> 24
    offset_size, length_size = divmod(read_integer(1), 16)
    base_offset_size, index_size = divmod(read_integer(1), 16)
    id_size = 4 if version == 2 else 2
    for _ in range(read_integer(id_size)):
        item_id = read_integer(id_size)
        has_file_offsets = version == 0 or read_integer(2) & 15 == 0  # construction_method
        read_integer(2)  # data_reference_index
        base_offset = read_integer(base_offset_size)
        for _ in range(read_integer(2)):
            read_integer(index_size if version else 0)  # extent_index
            start, length = base_offset + read_integer(offset_size), read_integer(length_size)
            if has_file_offsets and item_id not in metadata_item_ids:
                yield start, start + length if length else len(data)


def _find_metadata_item_ids(data: mmap, iinf_span: Span) -> Iterator[int]:
    iinf_start, iinf_end = iinf_span
    entries_start = iinf_start + (8 if data[iinf_start] else 6)  # the size of the entry count depends on the version
    for _, (start, _) in iter_boxes(data, entries_start, iinf_end):
        item_id, _, item_type = struct.unpack_from(">IH4s" if data[start] == 3 else ">HH4s", data, start + 4)
        if item_type in _METADATA_ITEM_TYPES:
            yield item_id


def find_jxl_codestream_spans(data: mmap) -> Iterator[Span]:
    """Yield the spans of a JPEG XL file's codestream, which is either the whole file or is stored in boxes."""
    if data[:2] == b"\xff\x0a":
        yield 0, len(data)
        return
    for box_type, (start, end) in iter_boxes(data, 0, len(data)):
        if box_type == b"jxlc":
            yield start, end
        elif box_type == b"jxlp":  # a partial codestream, after a 4-byte index
            yield start + 4, end
