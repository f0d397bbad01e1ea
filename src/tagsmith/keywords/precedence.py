"""The precedence of a photo file's metadata packets.

A packet is one XMP document, represented by its ``Fields``. A photo file has up to three, named by their location.
With the file's IPTC and Exif data they form a stack, listed here from the lowest precedence to the highest:

1. IPTC and Exif values that have an XMP equivalent
2. ``"photo"``: the XMP packet embedded in the file
3. IPTC keywords that were edited after that packet was written (see ``iptc.is_edited_since_xmp``)
4. ``"short"``: the sidecar ``IMG.xmp``
5. ``"long"``: the sidecar ``IMG.JPG.xmp``

Entries 1 and 3 are stored in the ``"photo"`` packet, under the XMP field's name with ``OLDER_PREFIX`` or
``NEWER_PREFIX``. That packet is always present, and may be empty.

Precedence applies per field, as in photo applications: a field that is present, even if empty, replaces the same field
of all lower entries. ``merge_unmarked_packets`` implements this rule alone. ``build_layers`` also discounts whatever
tagsmith wrote (see ``layers``), so that writing suggestions does not change the keywords that are read back.
"""

from collections.abc import Mapping
from contextlib import suppress
from typing import Literal

from tagsmith.errors import UnreadableFileError
from tagsmith.keywords.layers import Layer
from tagsmith.keywords.marks import Marks
from tagsmith.keywords.xmp import MARKS, Fields

# Catalogs store the locations and the prefixes, so their values must not change.
PacketLocation = Literal["photo", "short", "long"]
PACKET_LOCATIONS: tuple[PacketLocation, ...] = "photo", "short", "long"  # in increasing precedence
OLDER_PREFIX, NEWER_PREFIX = "older ", "newer "


def build_layers(
    packets: Mapping[PacketLocation, Fields], marks: Mapping[PacketLocation, Marks]
) -> dict[PacketLocation, Layer]:
    """Return one layer per packet, in increasing precedence. Each is based on the effective fields of the last.

    Args:
        packets: The fields of every packet. ``"photo"`` is required.
        marks: The marks that describe the packet at every location. They can differ from the packet's ``MARKS`` field,
            which an application may have dropped, or copied from another packet.
    """
    layers: dict[PacketLocation, Layer] = {}
    base_fields = _select_prefixed_fields(packets["photo"], OLDER_PREFIX)
    related_marks: list[Marks] = []
    for location in PACKET_LOCATIONS:
        if location not in packets:
            continue
        packet = packets[location]
        fields = {name: values for name, values in packet.items() if not name.startswith((OLDER_PREFIX, NEWER_PREFIX))}
        if packet_marks := marks.get(location) or read_marks(fields):
            related_marks = [*related_marks, packet_marks]  # a new list, because lower layers hold the old one
        layers[location] = Layer(
            fields=fields,
            base_fields=base_fields,
            override_fields=_select_prefixed_fields(packet, NEWER_PREFIX),
            marks=marks.get(location),
            related_marks=related_marks,
        )
        base_fields = layers[location].effective_fields
    return layers


def merge_unmarked_packets(packets: Mapping[PacketLocation, Fields]) -> Fields:
    """Return the effective fields of a file that tagsmith has never written to: a fast path for ``get_top_view``."""
    embedded_fields = packets["photo"]
    return (
        _select_prefixed_fields(embedded_fields, OLDER_PREFIX)
        | embedded_fields
        | _select_prefixed_fields(embedded_fields, NEWER_PREFIX)
        | packets.get("short", {})
        | packets.get("long", {})
    )


def get_effective_fields(layers: Mapping[PacketLocation, Layer]) -> Fields:
    """Return the effective fields of a file: those of the last of the ``layers`` from ``build_layers``."""
    return list(layers.values())[-1].effective_fields


def read_marks(fields: Fields) -> Marks | None:
    """Return the marks stored in ``fields``, or None if they are absent, damaged or from a newer version.

    Unreadable marks are not an error here, because the ``tagsmith`` branch still identifies the suggestions.
    """
    with suppress(UnreadableFileError):
        return Marks.from_json(fields[MARKS][0]) if fields.get(MARKS) else None
    return None


def _select_prefixed_fields(fields: Fields, prefix: str) -> Fields:
    return {name.removeprefix(prefix): values for name, values in fields.items() if name.startswith(prefix)}
