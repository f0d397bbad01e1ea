"""Reading the XMP, IPTC and Exif metadata embedded in a photo file.

exiv2 is not thread-safe, and is used only for reading: it must never write to a photo.
"""

from collections.abc import Generator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from mmap import mmap
from typing import Any, Literal

import exiv2
import pillow_heif
from PIL import Image, JpegImagePlugin

from tagsmith.errors import UnreadableFileError, format_error
from tagsmith.keywords import iptc
from tagsmith.keywords.extended_xmp import EXTENSION_PROPERTY, EXTENSION_SIGNATURE
from tagsmith.keywords.precedence import NEWER_PREFIX, OLDER_PREFIX
from tagsmith.keywords.xmp import (
    CAPTION,
    DEFAULT_LANGUAGE,
    RATING,
    SUBJECT,
    TITLE,
    XP_KEYWORDS,
    Fields,
    normalize_capture_time,
    read_packet_fields,
    remove_invalid_characters,
)

_IPTC_RESOURCE_ID, _IPTC_DIGEST_RESOURCE_ID = 0x0404, 0x0425  # Photoshop image resources
_GIF_XMP_HEADER, _GIF_XMP_TRAILER = b"\x21\xff\x0bXMP DataXMP", b"\x01\xff\xfe\xfd"
_BIGTIFF_SIGNATURES = b"II+\0", b"MM\0+"

# After its signature, an extended XMP segment has a GUID, the total length (4 bytes) and its own offset (4 bytes).
_EXTENSION_GUID_BYTES = 32
_EXTENSION_HEADER_BYTES = _EXTENSION_GUID_BYTES + 8

exiv2.LogMsg.setLevel(exiv2.LogMsg.Level.mute)


@dataclass
class EmbeddedMetadata:
    """The metadata of a photo file.

    Attributes:
        fields: Its XMP fields. An IPTC or Exif value that has an XMP equivalent is stored under that field's name,
            prefixed with ``OLDER_PREFIX`` or ``NEWER_PREFIX`` according to its precedence (see ``precedence``).
        capture_time: The capture time, as ``normalize_capture_time`` returns it, or empty.
        orientation: The Exif orientation, from 1 to 8.
        error: The reason why part or all of the metadata is unreadable, or empty.
    """

    fields: Fields = field(default_factory=dict)
    capture_time: str = ""
    orientation: int = 1
    error: str = ""


def read_embedded_metadata(data: mmap) -> EmbeddedMetadata:
    """Return the metadata of the file content ``data``. A damaged block is reported in ``error``, not raised."""
    metadata = EmbeddedMetadata()
    image = None
    with suppress(exiv2.Exiv2Error):  # a format that exiv2 does not support is not a damaged file
        image = exiv2.ImageFactory.open(data)
    if image is not None:
        with _record_error(metadata):
            image.readMetadata()
            _add_exif(metadata, image.exifData())
    with _record_error(metadata):
        for packet in _extract_xmp_packets(data, image):
            metadata.fields |= read_packet_fields(packet)
    if image is not None:
        with _record_error(metadata):
            _add_iptc(metadata.fields, data, image)
    return metadata


@contextmanager
def _record_error(metadata: EmbeddedMetadata) -> Generator[None]:
    """Store an exception in ``metadata.error``, so that the other blocks and the image are still read."""
    try:
        yield
    except UnreadableFileError as error:
        metadata.error = str(error)
    except Exception as error:
        metadata.error = f"its metadata is damaged: {getattr(error, 'message', None) or format_error(error)}"


def _extract_xmp_packets(data: mmap, image: Any) -> list[bytes]:
    """Return the file's non-blank XMP packets in increasing precedence, including those that exiv2 does not expose."""
    main_packet = _restore_bytes(image.xmpPacket()) if image is not None else b""
    packets = [main_packet]
    if EXTENSION_PROPERTY in main_packet and (jpeg := _open_jpeg(data)):
        packets.insert(0, _extract_extended_xmp(jpeg, main_packet))
    elif data[:3] == b"GIF" and (start := data.find(_GIF_XMP_HEADER, 0)) > 0:
        packets = [data[start + len(_GIF_XMP_HEADER) : data.find(_GIF_XMP_TRAILER, start)]]
    elif data[:4] in _BIGTIFF_SIGNATURES:
        data.seek(0)
        packets = [Image.open(data, formats=["TIFF"]).info.get("xmp", b"")]  # type: ignore[arg-type]
    elif not main_packet and data[4:8] == b"ftyp" and data[8:12] != b"crx ":
        packets = [_extract_heif_xmp(data)]  # exiv2 does not find the packet that ExifTool adds to a HEIC
    return [packet for packet in packets if packet.strip(b"\0 \r\n")]


def _extract_extended_xmp(jpeg: JpegImagePlugin.JpegImageFile, main_packet: bytes) -> bytes:
    """Concatenate, in offset order, the extended XMP segments whose GUID is in ``main_packet``."""
    segments = sorted(
        payload.removeprefix(EXTENSION_SIGNATURE)
        for _, payload in jpeg.applist
        if payload.startswith(EXTENSION_SIGNATURE)
    )
    return b"".join(
        segment[_EXTENSION_HEADER_BYTES:] for segment in segments if segment[:_EXTENSION_GUID_BYTES] in main_packet
    )


def _extract_heif_xmp(data: mmap) -> bytes:
    return bytes(pillow_heif.open_heif(data[:]).info.get("xmp") or b"") if data.find(b"rdf+xml", 0) > 0 else b""


def _add_exif(metadata: EmbeddedMetadata, exif: Any) -> None:
    if capture_time := (
        _find_exif_datum(exif, "Exif.Photo.DateTimeOriginal") or _find_exif_datum(exif, "Exif.Image.DateTimeOriginal")
    ):
        metadata.capture_time = normalize_capture_time(capture_time.toString())
    if (orientation := _find_exif_datum(exif, "Exif.Image.Orientation")) and orientation.toString() in tuple("2345678"):
        metadata.orientation = int(orientation.toString())
    if keywords := _read_exif_bytes(exif, "Exif.Image.XPKeywords"):
        metadata.fields[XP_KEYWORDS] = keywords.decode("utf-16-le", "ignore").partition("\0")[0].split(";")
    if rating := _find_exif_datum(exif, "Exif.Image.Rating"):
        metadata.fields[OLDER_PREFIX + RATING] = [remove_invalid_characters(rating.toString())]
    if caption := _find_exif_datum(exif, "Exif.Image.ImageDescription"):
        _add_localized_text(metadata.fields, CAPTION, iptc.decode_text(_restore_bytes(caption.toString())))


def _add_localized_text(fields: Fields, name: str, text: str) -> None:
    if text := remove_invalid_characters(text).strip():
        fields[OLDER_PREFIX + name] = [f"{DEFAULT_LANGUAGE}:{text}"]


def _add_iptc(fields: Fields, data: mmap, image: Any) -> None:
    def read_values(name: str) -> list[str]:
        entries = (datum for datum in image.iptcData() if datum.key() == f"Iptc.Application2.{name}")
        return [remove_invalid_characters(iptc.decode_text(_restore_bytes(datum.toString()))) for datum in entries]

    _add_localized_text(fields, CAPTION, "".join(read_values("Caption")))
    _add_localized_text(fields, TITLE, "".join(read_values("ObjectName")))
    if keywords := read_values("Keywords"):
        keywords = iptc.restore_truncated_keywords(keywords, fields.get(SUBJECT, []))
        fields[OLDER_PREFIX + SUBJECT] = keywords
        differs_from_xmp = fields.get(SUBJECT, keywords) != keywords
        if differs_from_xmp and iptc.is_edited_since_xmp(*_extract_iptc_block_and_digest(data, image.exifData())):
            fields[NEWER_PREFIX + SUBJECT] = keywords


def _extract_iptc_block_and_digest(data: mmap, exif: Any) -> tuple[bytes | None, bytes | None]:
    if jpeg := _open_jpeg(data):
        resources = jpeg.info.get("photoshop", {})
        return resources.get(_IPTC_RESOURCE_ID), resources.get(_IPTC_DIGEST_RESOURCE_ID)
    block = _read_exif_bytes(exif, "Exif.Image.IPTCNAA", "big" if data[:2] == b"MM" else "little")
    return block, iptc.find_stored_digest(_read_exif_bytes(exif, "Exif.Image.ImageResources"))


def _open_jpeg(data: mmap) -> JpegImagePlugin.JpegImageFile | None:
    """Open ``data`` with Pillow, which exposes the raw segments that exiv2 does not. Return None for other formats."""
    data.seek(0)
    return JpegImagePlugin.JpegImageFile(data) if data[:2] == b"\xff\xd8" else None  # type: ignore[arg-type]


def _find_exif_datum(exif: Any, key: str) -> Any:
    datum = exif.findKey(exiv2.ExifKey(key))
    return None if datum == exif.end() else datum


def _read_exif_bytes(exif: Any, key: str, byte_order: Literal["little", "big"] = "little") -> bytes:
    if (datum := _find_exif_datum(exif, key)) is None:
        return b""
    return b"".join(int(number).to_bytes(datum.typeSize(), byte_order) for number in datum.toString().split())


def _restore_bytes(text: str) -> bytes:
    """Return the original bytes of a string from exiv2, which decodes UTF-8 with surrogate escapes."""
    return text.encode(errors="surrogateescape")
