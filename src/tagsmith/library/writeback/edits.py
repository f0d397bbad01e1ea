"""A planned edit of one XMP packet, and the results of a write."""

from dataclasses import dataclass, field
from typing import Literal

from tagsmith.errors import UnreadableFileError
from tagsmith.keywords.items import remove_items
from tagsmith.keywords.layers import Layer
from tagsmith.keywords.marking import build_unmarked_fields
from tagsmith.keywords.packet import Packet
from tagsmith.keywords.precedence import PacketLocation
from tagsmith.keywords.xmp import MARKS, Fields, select_writable_fields
from tagsmith.library.catalog.records import PhotoFile, Skipped
from tagsmith.library.catalog.scope import Scope
from tagsmith.library.writeback.safe_replace import FILE_CHANGED_MESSAGE
from tagsmith.reporting import Reporter

Action = Literal["created", "updated", "deleted"]


@dataclass(frozen=True)
class Change:
    """The keyword items that were added to and removed from one file, by XMP field."""

    file: str  # the photo file
    target: str  # the file that was changed: a sidecar, or the photo file itself
    action: Action
    added: Fields
    removed: Fields


@dataclass(frozen=True)
class Written:
    changes: list[Change] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)


@dataclass
class SkipLog:
    """Collects and reports the files that a write leaves unchanged because of a problem."""

    scope: Scope
    reporter: Reporter
    skipped: list[Skipped] = field(default_factory=list)

    def skip_file(self, path: str, cause: str) -> Skipped:
        self.skipped.append(item := Skipped(self.scope.format_path(path), cause))
        self.reporter.warn(f"Left {item.file} alone: {cause}")
        return item


@dataclass
class Edit:
    """The new writable fields of one packet of a photo file.

    Attributes:
        path: The file that holds the packet.
        stat_signature: That file's signature when it was read, or None if it does not exist.
        layer: The packet as it was read.
        removes_packet: Set by ``apply_edit`` if nothing is left in a packet that tagsmith created.
    """

    file: PhotoFile
    location: PacketLocation
    path: str
    stat_signature: str | None
    layer: Layer
    new_fields: Fields
    removes_packet: bool = False

    @property
    def old_fields(self) -> Fields:
        return select_writable_fields(self.layer.fields)

    @property
    def is_needed(self) -> bool:
        """Whether any field changes. Removing marks that the file only inherited does not count."""
        old_fields = self.old_fields
        inherited = {} if self.layer.marks or MARKS not in old_fields else {MARKS: old_fields[MARKS]}
        return inherited | self.new_fields != old_fields

    def apply_edit(self, content: bytes | None) -> bytes | None:
        """Return the packet's new content, given its current content. None stands for no packet."""
        packet = Packet(content)
        if packet.fields != self.old_fields:
            raise UnreadableFileError(FILE_CHANGED_MESSAGE)
        packet.update(self.new_fields)
        if MARKS not in self.new_fields and (not self.layer.marks or self.layer.marks.is_new):
            self.removes_packet = packet.is_empty
            if self.removes_packet:
                return None
            if self.location != "photo":  # some applications read only the sidecar, so it keeps the copied fields
                packet, self.new_fields = Packet(content), build_unmarked_fields(self.layer, keep_copies=True)
                packet.update(self.new_fields)
        return packet.serialize()

    def describe_change(self, scope: Scope) -> Change:
        """Return the result of the edit, after ``apply_edit``."""
        is_deleted = self.removes_packet and self.location != "photo"
        action: Action = "created" if self.stat_signature is None else "deleted" if is_deleted else "updated"
        old, new = self.old_fields, self.new_fields
        file, target = scope.format_path(self.file.record.path), scope.format_path(self.path)
        return Change(file, target, action, _subtract_fields(new, old), _subtract_fields(old, new))


def _subtract_fields(fields: Fields, other: Fields) -> Fields:
    difference = {name: remove_items(items, other.get(name, [])) for name, items in fields.items() if name != MARKS}
    return {name: items for name, items in difference.items() if items}
