"""Resolving each file's human keywords from its packets, without what tagsmith wrote to them."""

import os
from collections import defaultdict
from collections.abc import Mapping

from tagsmith.keywords.human_keywords import BRANCH, get_face_names, get_human_keywords
from tagsmith.keywords.marks import Marks
from tagsmith.keywords.precedence import (
    PacketLocation,
    build_layers,
    get_effective_fields,
    merge_unmarked_packets,
    read_marks,
)
from tagsmith.keywords.xmp import KEYWORD_FIELDS, MARKS
from tagsmith.library.catalog.records import MarksKey, MarksRecord, PhotoFile


def resolve_keywords(files: list[PhotoFile], stored: Mapping[MarksKey, MarksRecord]) -> dict[MarksKey, MarksRecord]:
    """Set each file's marks, layers, keywords and face names, and return the marks records that now apply.

    Args:
        stored: The catalog's marks records. One applies to a packet that has lost its own marks.
    """
    keys_by_fingerprint: dict[bytes | None, list[MarksKey]] = defaultdict(list)
    for key in stored:
        keys_by_fingerprint[key[0]].append(key)

    current = {}
    for file in files:
        stored_keys = keys_by_fingerprint.get(file.record.fingerprint)
        if not (file.record.fields or file.sidecars or stored_keys):
            continue
        for location, record in file.records.items():
            marks_record = _find_stored_record(file, location, stored_keys, stored) if stored_keys else None
            own_marks = _read_own_marks(file, location)
            if own_marks and not (marks_record and marks_record.marks == record.fields[MARKS][0]):
                marks_record = MarksRecord(record.fields[MARKS][0], {})
            if marks_record:
                current[file.get_marks_key(location)] = marks_record
                if not (record.metadata_error or (record.error and location != "photo")):
                    marks = own_marks or Marks.from_json(marks_record.marks)
                    file.marks[location] = marks.exclude_items(marks_record.removed_items)
        if file.marks or _mentions_tagsmith(file):
            file.layers = build_layers(file.packets, file.marks)
        fields = get_effective_fields(file.layers) if file.layers else merge_unmarked_packets(file.packets)
        file.file_keywords = file.source_keywords = get_human_keywords(fields)
        file.face_names = get_face_names(fields)
    return current


def _find_stored_record(
    file: PhotoFile, location: PacketLocation, stored_keys: list[MarksKey], stored: Mapping[MarksKey, MarksRecord]
) -> MarksRecord | None:
    """Look under the file's own path, and then under a path of the same photo that no longer exists."""
    if record := stored.get(file.get_marks_key(location)):
        return record
    return next((stored[key] for key in stored_keys if key[2] == location and not os.path.lexists(key[1])), None)


def _read_own_marks(file: PhotoFile, location: PacketLocation) -> Marks | None:
    """Ignore inherited marks: an export has its source's, and a sidecar may have its photo's."""
    marks = read_marks(file.records[location].fields)
    return marks if marks and marks.photo == file.get_marks_owner(location) else None


def _mentions_tagsmith(file: PhotoFile) -> bool:
    packets = file.packets.values()
    items = (item for fields in packets for name in KEYWORD_FIELDS for item in fields.get(name, ()))
    return any(MARKS in fields for fields in packets) or any(BRANCH in item for item in items)
