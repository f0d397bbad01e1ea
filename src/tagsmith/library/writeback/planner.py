"""Planning which packets ``write`` and ``undo`` change, and their new fields. Nothing here modifies a file."""

import os
import uuid
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from tagsmith.errors import UnreadableFileError
from tagsmith.keywords.applications import Application
from tagsmith.keywords.layers import Layer
from tagsmith.keywords.marking import TargetKeywords, build_marked_fields, build_unmarked_fields
from tagsmith.keywords.marks import Marks
from tagsmith.keywords.paths import get_keyword_key
from tagsmith.keywords.precedence import PacketLocation, build_layers
from tagsmith.keywords.xmp import KEYWORD_FIELDS, MARKS
from tagsmith.library.catalog.grouping import find_stem_collisions
from tagsmith.library.catalog.records import DecisionType, Photo, PhotoFile
from tagsmith.library.catalog.snapshot import LibrarySnapshot
from tagsmith.library.decisions.eligibility import WordEligibility, filter_new_words
from tagsmith.library.writeback.edits import Edit, SkipLog
from tagsmith.library.writeback.embedded_xmp import EMBEDDABLE_SUFFIXES
from tagsmith.photos.formats import get_suffix, is_raw
from tagsmith.reporting import format_count

_NOT_EMBEDDABLE = "Using sidecars for {} in formats that tagsmith does not write inside."
_SIDECAR_IGNORED = "That application ignores the sidecars of {} here: use --embed for those."
_SHORT_NAME_UNSAFE = "Using IMG.JPG.xmp for {} whose IMG.xmp would mix another file's keywords with theirs."


def plan_undo(snapshot: LibrarySnapshot, skip_log: SkipLog) -> list[Edit]:
    """Return the edits that remove tagsmith's suggestions from every packet in the directory."""
    edits = (
        _create_edit(file, location, layer, None)
        for file in snapshot.files
        if snapshot.scope.contains_path(file.record.path)
        for location, layer in file.layers.items()
        if layer.is_marked and _check_marks(file, location, layer, skip_log)
    )
    return list({os.path.realpath(edit.path): edit for edit in edits if edit.is_needed}.values())


class EditPlanner:
    """Plans one run of ``write``.

    Args:
        embed: Whether to write inside the photo files whose format allows it.
        is_plain: Whether to write suggestions without the ``tagsmith`` branch.
    """

    def __init__(
        self,
        snapshot: LibrarySnapshot,
        eligibility: WordEligibility,
        skip_log: SkipLog,
        application: Application,
        *,
        embed: bool,
        is_plain: bool,
    ) -> None:
        self._snapshot, self._eligibility, self._skip_log = snapshot, eligibility, skip_log
        self._application, self._embed, self._is_plain = application, embed, is_plain
        self._run_id = uuid.uuid4().hex[:8]
        self._warning_counts: Counter[str] = Counter()
        self._colliding_paths = find_stem_collisions(snapshot.photos, snapshot.files)
        self._photos_by_real_path: dict[str, set[Photo]] = defaultdict(set)
        for photo in snapshot.photos:
            for file in photo.files:
                for record in file.records.values():
                    self._photos_by_real_path[os.path.realpath(record.path)].add(photo)

    def plan_edits(self, suggestions: Mapping[str, list[str]]) -> list[Edit]:
        """Return the edits that store ``suggestions``, which are by path, and every photo's confirmed words."""
        edits: dict[str, Edit] = {}
        for photo in self._snapshot.photos:
            # A RAW file is planned first, because it has priority for the short sidecar name.
            for file in sorted(photo.files, key=lambda file: not is_raw(file.record.path)):
                if self._snapshot.scope.contains_path(file.record.path) and not file.record.error:
                    for real_path, edit in self._plan_file(photo, file, suggestions.get(file.record.path)):
                        edits.setdefault(real_path, edit)
        for message, count in self._warning_counts.items():
            self._skip_log.reporter.warn(message.format(format_count(count, "photo")))
        return sorted((edit for edit in edits.values() if edit.is_needed), key=lambda edit: edit.path)

    def _plan_file(self, photo: Photo, file: PhotoFile, suggested: list[str] | None) -> Iterator[tuple[str, Edit]]:
        """Yield an edit, with its real path, for each packet that gets words or already has marks."""
        has_words = suggested or photo.get_decided_words(DecisionType.CONFIRMED)
        marked = (location for location, layer in file.layers.items() if layer.is_marked)
        locations = {location for location in marked if location != "photo" or self._embed}
        locations.update(self._choose_locations(photo, file) if has_words else ())
        if not locations or not self._check_metadata(file):
            return
        for location, layer in build_layers(
            {location: {} for location in locations} | file.packets, file.marks
        ).items():
            if location in locations and _check_marks(file, location, layer, self._skip_log):
                real_path = os.path.realpath(path := _get_packet_path(file, location))
                if len(self._photos_by_real_path.get(real_path, ())) > 1:
                    self._skip_log.skip_file(path, "a link makes several photos share it")
                    continue
                target = self._build_target(photo, file, location, layer, suggested)
                yield (
                    real_path,
                    _create_edit(file, location, layer, target if target.suggested or target.confirmed else None),
                )

    def _build_target(
        self, photo: Photo, file: PhotoFile, location: PacketLocation, layer: Layer, suggested: list[str] | None
    ) -> TargetKeywords:
        """If ``suggested`` is None, the packet keeps its suggestions, unless the photo has been keyworded since."""
        old_marks, keywords = layer.marks or Marks(), [word for other in photo.files for word in other.file_keywords]
        is_keyworded, confirmed = photo.is_keyworded(keywords), photo.get_decided_words(DecisionType.CONFIRMED)
        if suggested is None:
            is_outdated = is_keyworded and layer.marks and not old_marks.was_tagged
            previous = [] if is_outdated else list(old_marks.suggested) or layer.branch_words
            suggested = [word for word in previous if self._eligibility.is_eligible(photo, word)]
        return TargetKeywords(
            suggested=filter_new_words(suggested, photo, keywords + confirmed),
            confirmed=confirmed,
            run_id=self._run_id,
            field_names=self._application.fields,
            is_plain=self._is_plain,
            was_tagged=is_keyworded,
            fingerprint_prefix=file.get_marks_owner(location),
            photo_extension=get_suffix(file.record.path)[1:].upper() if location == "short" else "",
        )

    def _choose_locations(self, photo: Photo, file: PhotoFile) -> list[PacketLocation]:
        application, is_embeddable = self._application, get_suffix(file.record.path) in EMBEDDABLE_SUFFIXES
        if self._embed and is_embeddable:
            # A sidecar that has keywords would hide the embedded ones, so it is updated too.
            sidecars = file.sidecars.items()
            return ["photo", *(location for location, record in sidecars if record.fields.keys() & KEYWORD_FIELDS)]
        if self._embed:
            self._warning_counts[_NOT_EMBEDDABLE] += 1
        elif application.only_embedded == "all" or (application.only_embedded == "rendered" and is_embeddable):
            self._warning_counts[_SIDECAR_IGNORED] += 1

        existing = (location for location in application.sidecar_locations if location in file.sidecars)
        location = next(existing, application.sidecar_locations[0])
        if location == "short" and not self._can_use_short_name(photo, file):
            self._warning_counts[_SHORT_NAME_UNSAFE] += 1
            return ["long"]
        return [location]

    def _can_use_short_name(self, photo: Photo, file: PhotoFile) -> bool:
        """``IMG.xmp`` applies to every file named ``IMG``, so those must be one photo with the same keywords."""
        if "short" not in file.sidecars and file.record.path in self._colliding_paths:
            return False
        key = get_keyword_key(_get_packet_path(file, "short"))
        same_stem = (other for other in photo.files if get_keyword_key(_get_packet_path(other, "short")) == key)
        owner = min(same_stem, key=lambda other: not is_raw(other.record.path))
        return owner is file or _get_embedded_keywords(owner) == _get_embedded_keywords(file)

    def _check_metadata(self, file: PhotoFile) -> bool:
        """Skip a file with unreadable metadata: its keywords cannot be copied, so a new field would hide them."""
        for record in file.records.values():
            if cause := record.error or record.metadata_error:
                self._skip_log.skip_file(record.path, cause)
                return False
        return True


def _get_embedded_keywords(file: PhotoFile) -> list[list[str] | None]:
    fields = build_layers({"photo": file.record.fields}, file.marks)["photo"].effective_fields
    return [fields.get(name) for name in KEYWORD_FIELDS]


def _get_packet_path(file: PhotoFile, location: PacketLocation) -> str:
    """Return the path of the file that holds a packet, or that would hold a new one."""
    if record := file.records.get(location):
        return record.path
    return f"{os.path.splitext(file.record.path)[0] if location == 'short' else file.record.path}.xmp"


def _create_edit(file: PhotoFile, location: PacketLocation, layer: Layer, target: TargetKeywords | None) -> Edit:
    record = file.records.get(location)
    # Whether a photo file has a packet is known only once it is opened, and removing an empty one loses nothing.
    is_new = location == "photo" or not record
    fields = build_marked_fields(layer, target, is_new=is_new) if target else build_unmarked_fields(layer)
    stat_signature = record.stat_signature if record else None
    return Edit(file, location, _get_packet_path(file, location), stat_signature, layer, fields)


def _check_marks(file: PhotoFile, location: PacketLocation, layer: Layer, skip_log: SkipLog) -> bool:
    """Skip a packet whose marks are damaged or from a newer version."""
    try:
        for text in layer.fields.get(MARKS, []):
            Marks.from_json(text)
    except UnreadableFileError as error:
        skip_log.skip_file(_get_packet_path(file, location), str(error))
        return False
    return True
