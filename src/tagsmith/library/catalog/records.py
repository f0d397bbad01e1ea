"""In-memory records of files, of the photos that they hold, and of decisions."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from tagsmith.keywords.layers import Layer
from tagsmith.keywords.marks import Marks
from tagsmith.keywords.paths import get_keyword_key, get_leaf, remove_flat_duplicates
from tagsmith.keywords.precedence import PacketLocation
from tagsmith.keywords.xmp import Fields

type FeatureKey = tuple[bytes, int]  # fingerprint and Exif orientation, which together determine the encoder's input
type MarksKey = tuple[bytes, str, PacketLocation]  # fingerprint, path of the photo file, and one of its packets


class MarksRecord(NamedTuple):
    """The catalog's copy of a packet's marks, which is used if an application drops them."""

    marks: str
    removed_items: Fields  # marked items that are no longer in the packet, and have been reconciled


@dataclass(frozen=True)
class Skipped:
    """A file that a job could not use, and the reason."""

    file: str
    cause: str


class DecisionType(IntEnum):
    """The user's decision on one word of one photo. The values are stored in the catalog."""

    REJECTED = 0
    CONFIRMED = 1  # in tagsmith, so `write` stores it
    MOVED = 2  # into the user's own hierarchy, in another application; counts only while the file has the keyword
    MUTED = 3  # deleted from every photo at once, so it is no label for this photo
    KEYWORD_REJECTED = 4  # one of the photo's own keywords is wrong; the files keep it
    KEYWORD_VERIFIED = 5  # one of the photo's own keywords is right


@dataclass(slots=True)
class FileRecord:
    """What was read from an image file or a sidecar. The fields are in the order of the ``files`` table's columns."""

    path: str
    stat_signature: str  # when the file was read; empty if it must be read again
    fingerprint: bytes | None = None
    orientation: int = 1
    capture_time: str = ""  # the digits YYYYMMDDhhmmss, or a prefix of them
    decoding_memory: int = 0  # estimated, in bytes
    fields: Fields = field(default_factory=dict)
    metadata_error: str = ""  # why the keywords could not be read
    error: str = ""  # why the image, or the sidecar, could not be read
    owner_suffix: str = ""  # the suffix of the photo file that a sidecar declares it belongs to

    @property
    def feature_key(self) -> FeatureKey:
        assert self.fingerprint is not None
        return self.fingerprint, self.orientation


@dataclass(slots=True)
class PhotoFile:
    """One image file of a photo, with its sidecars and its own keywords."""

    record: FileRecord
    sidecars: dict[PacketLocation, FileRecord] = field(default_factory=dict)
    marks: dict[PacketLocation, Marks] = field(default_factory=dict)
    layers: dict[PacketLocation, Layer] = field(default_factory=dict)  # empty unless tagsmith has written to it
    file_keywords: list[str] = field(default_factory=list)  # the human keywords in the file and its sidecars
    source_keywords: list[str] = field(default_factory=list)  # file_keywords, and those from this run's other sources
    face_names: list[str] = field(default_factory=list)

    @property
    def records(self) -> dict[PacketLocation, FileRecord]:
        return {"photo": self.record, **self.sidecars}

    @property
    def packets(self) -> dict[PacketLocation, Fields]:
        return {location: record.fields for location, record in self.records.items()}

    def get_marks_owner(self, location: PacketLocation) -> str:
        """Return ``Marks.photo`` for a packet: a fingerprint prefix if it is embedded, and empty in a sidecar."""
        return (self.record.fingerprint or b"")[:8].hex() if location == "photo" else ""

    def get_marks_key(self, location: PacketLocation) -> MarksKey:
        return self.record.fingerprint or b"", self.record.path, location


@dataclass(slots=True, eq=False)
class Photo:
    """Identical image files, and the RAW and JPEG of one shot. Photos compare and hash by identity.

    Attributes:
        files: The file that is fastest to decode comes first.
        decisions: By word. Only ``decisions.store`` assigns it, and the properties below are derived from it.
    """

    files: list[PhotoFile]
    decisions: dict[str, DecisionType] = field(default_factory=dict)

    @property
    def id(self) -> str:
        """An identifier that survives moves and restarts."""
        fingerprint, orientation = self.files[0].record.feature_key
        return f"{fingerprint[:10].hex()}{orientation}"

    @property
    def fingerprints(self) -> list[bytes]:
        return list(dict.fromkeys(file.record.fingerprint for file in self.files if file.record.fingerprint))

    @property
    def readable_records(self) -> list[FileRecord]:
        return [file.record for file in self.files if not file.record.error]

    @property
    def feature_key(self) -> FeatureKey:
        """The key of the first readable file, which is the one that is encoded."""
        return self.readable_records[0].feature_key

    @property
    def capture_time(self) -> str:
        return self.files[0].record.capture_time

    @property
    def source_keywords(self) -> list[str]:
        """The keywords of all its files, before decisions."""
        if len(self.files) == 1:
            return self.files[0].source_keywords
        return remove_flat_duplicates(word for file in self.files for word in file.source_keywords)

    @property
    def keywords(self) -> list[str]:
        """The keywords of all its files, after decisions."""
        if not self.decisions:
            return self.source_keywords
        return remove_flat_duplicates(word for file in self.files for word in self.get_file_keywords(file))

    @property
    def rejected_words(self) -> list[str]:
        """The rejected words, except those that the photo has as keywords: a keyword overrules a rejection."""
        if not (rejected := self.get_decided_words(DecisionType.REJECTED, DecisionType.KEYWORD_REJECTED)):
            return []
        keys = {get_keyword_key(word) for file in self.files for word in self.get_file_keywords(file)}
        return [word for word in rejected if get_keyword_key(word) not in keys]

    def get_file_keywords(self, file: PhotoFile) -> list[str]:
        """Return one file's source keywords, without the rejected ones and with the confirmed words."""
        if not self.decisions:
            return file.source_keywords
        rejected_keys = set(map(get_keyword_key, self.get_decided_words(DecisionType.KEYWORD_REJECTED)))
        remaining = [word for word in file.source_keywords if get_keyword_key(word) not in rejected_keys]
        return remove_flat_duplicates(remaining + self.get_decided_words(DecisionType.CONFIRMED))

    def find_source_keyword(self, word: str) -> str | None:
        """Return the source keyword that is ``word`` or its flat form, in the spelling of the source."""
        keys = get_keyword_key(word), get_keyword_key(get_leaf(word))
        return next((keyword for keyword in self.source_keywords if get_keyword_key(keyword) in keys), None)

    def get_decided_words(self, *types: DecisionType) -> list[str]:
        return [word for word, decision in self.decisions.items() if decision in types] if self.decisions else []

    def filter_confirmed(self, keywords: Sequence[str]) -> list[str]:
        """Return those of ``keywords`` that are confirmed suggestions."""
        if not self.decisions:
            return []
        keys = set(map(get_keyword_key, self.get_decided_words(DecisionType.CONFIRMED, DecisionType.MOVED)))
        return [word for word in keywords if get_keyword_key(word) in keys]

    def is_keyworded(self, keywords: Sequence[str]) -> bool:
        """Return whether any of ``keywords`` is not a confirmed suggestion. Only then are other words negatives."""
        return len(self.filter_confirmed(keywords)) < len(keywords)
