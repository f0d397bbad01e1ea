"""The names of the XMP fields that tagsmith uses, and reading them from a packet or a sidecar.

Every command imports the names, but a run on an unchanged library parses no XML, so lxml is imported on first use.
"""

import re
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from tagsmith.errors import UnreadableFileError

if TYPE_CHECKING:
    from lxml import etree

# The values of every field that is present, as stored. An empty list is a field that is present but empty.
Fields = dict[str, list[str]]

# Catalogs and marks store these field names, so their values must not change.
SUBJECT = "dc:subject"
HIERARCHY = "lr:hierarchicalSubject"
TAGS_LIST = "digiKam:TagsList"
XP_KEYWORDS = "XPKeywords"  # the Exif tag that Windows uses
PEOPLE = "people"  # the names from all face region and person properties
RATING, LABEL, TITLE, CAPTION = "xmp:Rating", "xmp:Label", "dc:title", "dc:description"
SIDECAR_FOR_EXTENSION = "photoshop:SidecarForExtension"
MARKS = "tagsmith:Marks"

KEYWORD_FIELDS = SUBJECT, HIERARCHY, TAGS_LIST
DEFAULT_KEYWORD_FIELDS = SUBJECT, HIERARCHY
COPIED_FIELDS = RATING, LABEL, TITLE, CAPTION, SIDECAR_FOR_EXTENSION  # a new sidecar receives these from its photo
WRITABLE_FIELDS = *KEYWORD_FIELDS, *COPIED_FIELDS, MARKS
LOCALIZED_FIELDS = TITLE, CAPTION  # their values have the form "language:text"

MAX_SIDECAR_BYTES = 64 << 20

NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "dc": "http://purl.org/dc/elements/1.1/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "iptcExt": "http://iptc.org/std/Iptc4xmpExt/2008-02-29/",
    "mwg-rs": "http://www.metadataworkinggroup.com/schemas/regions/",
    "MPReg": "http://ns.microsoft.com/photo/1.2/t/Region#",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "crs": "http://ns.adobe.com/camera-raw-settings/1.0/",
    "xmpMM": "http://ns.adobe.com/xap/1.0/mm/",
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "tagsmith": "urn:tagsmith:xmp/",
    "exif": "http://ns.adobe.com/exif/1.0/",
}
LIST_ITEM_TAG = f"{{{NAMESPACES['rdf']}}}li"
LANGUAGE_ATTRIBUTE = "{http://www.w3.org/XML/1998/namespace}lang"
DEFAULT_LANGUAGE = "x-default"

_CAPTURE_TIME_DIGITS = len("YYYYMMDDhhmmss")
_INVALID_XML_CHARACTER = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def _format_property_xpath(parent_xpath: str, *names: str) -> str:
    """Return an XPath for the properties ``names``, which RDF stores either as child elements or as attributes."""
    return "|".join(f"{parent_xpath}/{axis}{name}" for name in names for axis in ("", "@"))


# Nested descriptions, such as the ingredients of a composite, describe other images.
_DESCRIPTION_XPATH = "//rdf:RDF/rdf:Description"
_FACE_XPATH = "//mwg-rs:RegionList//*[not(mwg-rs:Type[. != 'Face'] | @mwg-rs:Type[. != 'Face'])]"

_FIELD_XPATHS = {
    **{name: [_format_property_xpath(_DESCRIPTION_XPATH, name)] for name in WRITABLE_FIELDS},
    PEOPLE: [
        _format_property_xpath(_FACE_XPATH, "mwg-rs:Name"),
        _format_property_xpath("//*", "MPReg:PersonDisplayName"),
        _format_property_xpath(_DESCRIPTION_XPATH, "iptcExt:PersonInImage"),
    ],
}
_PHOTO_NAME_XPATH = _format_property_xpath(
    _DESCRIPTION_XPATH, SIDECAR_FOR_EXTENSION, "crs:RawFileName", "xmpMM:DerivedFrom"
)
_CAPTURE_TIME_XPATH = _format_property_xpath(_DESCRIPTION_XPATH, "exif:DateTimeOriginal")


@dataclass(frozen=True)
class Sidecar:
    """The content of a sidecar file.

    Attributes:
        fields: Its fields.
        suffix: The lowercase suffix of the photo that it claims to describe, such as ``.cr2``, or empty.
        capture_time: That photo's capture time, as ``normalize_capture_time`` returns it, or empty.
    """

    fields: Fields
    suffix: str
    capture_time: str


def read_packet_fields(packet: bytes) -> Fields:
    """Return the fields of a serialized XMP ``packet``. Raise ``UnreadableFileError`` if it is not valid XML."""
    return _read_fields(parse_xml(packet))


def read_sidecar(path: str) -> Sidecar:
    """Read the sidecar at ``path``. Raise ``UnreadableFileError`` if it is too large or not valid XML."""
    with open(path, "rb") as file:
        content = file.read(MAX_SIDECAR_BYTES + 1)
    if len(content) > MAX_SIDECAR_BYTES:
        raise UnreadableFileError(f"too large: the limit for a sidecar is {MAX_SIDECAR_BYTES >> 20} MB")
    root = parse_xml(content)
    photo_name = _read_first_value(root, _PHOTO_NAME_XPATH)  # a file name or a bare extension
    suffix = photo_name and f".{photo_name.rpartition('.')[2].lower()}"
    return Sidecar(_read_fields(root), suffix, normalize_capture_time(_read_first_value(root, _CAPTURE_TIME_XPATH)))


def normalize_capture_time(timestamp: str) -> str:
    """Return an Exif or XMP ``timestamp`` as ``YYYYMMDDhhmmss``, so that the formats compare equal.

    An all-zero timestamp gives the empty string.
    """
    return "".join(filter(str.isdigit, timestamp))[:_CAPTURE_TIME_DIGITS].lstrip("0")


def select_writable_fields(fields: Fields) -> Fields:
    """Return the ``fields`` that tagsmith may write."""
    return {name: values for name, values in fields.items() if name in WRITABLE_FIELDS}


def remove_invalid_characters(text: str) -> str:
    """Return ``text`` without the characters that XML 1.0 forbids."""
    return _INVALID_XML_CHARACTER.sub("", text)


def parse_xml(packet: bytes, parser: etree.XMLParser | None = None) -> etree._Element:
    """Return the root element of ``packet``. Raise ``UnreadableFileError`` if it is not valid XML.

    Args:
        packet: A serialized XMP packet, which may be padded.
        parser: The parser to use. The default discards comments, and resolves no entities.
    """
    from lxml import etree

    if packet.lstrip().startswith(b"<") and packet[1:2] != b"\0":  # UTF-8, which writers pad with NULs
        packet = packet.strip(b"\0 \t\r\n")
    try:
        return etree.fromstring(packet, parser or _get_default_parser())
    except etree.XMLSyntaxError as error:
        raise UnreadableFileError(f"its XMP is not valid XML: {error.msg}") from error


@cache
def _get_default_parser() -> etree.XMLParser:
    from lxml import etree

    return etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True)


@cache
def _compile_xpath(xpath: str) -> etree.XPath:
    from lxml import etree

    return etree.XPath(xpath, namespaces=NAMESPACES)


def _read_fields(root: etree._Element) -> Fields:
    return {
        name: values
        for name, xpaths in _FIELD_XPATHS.items()
        if (values := _read_values(root, xpaths, is_localized=name in LOCALIZED_FIELDS)) is not None
    }


def _read_first_value(root: etree._Element, xpath: str) -> str:
    values = _read_values(root, [xpath])
    return values[0] if values else ""


def _read_values(root: etree._Element, xpaths: list[str], *, is_localized: bool = False) -> list[str] | None:
    """Return the non-blank values of the properties that ``xpaths`` select, or None if they select none."""
    nodes = [node for xpath in xpaths for node in _compile_xpath(xpath)(root)]
    if not nodes:
        return None
    localized_texts: list[tuple[str, str]] = []
    for node in nodes:
        if isinstance(node, str):  # an attribute
            localized_texts.append((DEFAULT_LANGUAGE, str(node)))
        else:
            items = list(node.iter(LIST_ITEM_TAG)) or [node]
            localized_texts += [(item.get(LANGUAGE_ATTRIBUTE, DEFAULT_LANGUAGE), item.text or "") for item in items]
    return [f"{language}:{text}" if is_localized else text for language, text in localized_texts if text.strip()]
