"""Grouping files into photos: sidecars join their image files, and identical files and RAW+JPEG pairs are merged."""

import os
from collections import defaultdict
from collections.abc import Iterator

from tagsmith.keywords.paths import get_keyword_key
from tagsmith.library.catalog.records import FileRecord, Photo, PhotoFile
from tagsmith.photos.formats import get_suffix, is_raw, is_sidecar

type _RecordsByName = dict[tuple[str, str], list[FileRecord]]


def attach_sidecars(records: list[FileRecord]) -> tuple[list[PhotoFile], list[FileRecord]]:
    """Return each image file with its sidecars, and the sidecars with metadata whose owner is ambiguous."""
    files = {record.path: PhotoFile(record) for record in records if not is_sidecar(record.path)}
    sidecars = [record for record in records if record.path not in files]
    images = [file.record for file in files.values()] if sidecars else []
    by_stem, ambiguous = _group_by_stem(images), []
    by_name: _RecordsByName = defaultdict(list)
    for image in images:
        by_name[_normalize_path(image.path)].append(image)

    for sidecar in sidecars:
        base_path = os.path.splitext(sidecar.path)[0]
        if same_name := by_name.get(_normalize_path(base_path)):
            for image in [image for image in same_name if image.path == base_path] or same_name:
                files[image.path].sidecars["long"] = sidecar
        elif same_stem := by_stem.get(_normalize_path(base_path)):
            exact = [image for image in same_stem if os.path.splitext(image.path)[0] == base_path]
            if not (owners := _find_sidecar_owners(sidecar, exact or same_stem)) and sidecar.fields:
                ambiguous.append(sidecar)
            for image in owners:
                files[image.path].sidecars["short"] = sidecar
    return list(files.values()), ambiguous


def group_into_photos(files: list[PhotoFile]) -> list[Photo]:
    """Return the photos of the files that have a fingerprint, in an order that does not depend on file names."""
    identified = [file for file in files if file.record.fingerprint]
    parents: dict[bytes | None, bytes | None] = {}  # a union-find forest of fingerprints

    def find_root(fingerprint: bytes | None) -> bytes | None:
        while fingerprint in parents:
            fingerprint = parents[fingerprint]
        return fingerprint

    raw_paths = {file.record.path for file in identified if is_raw(file.record.path)}
    dated = [file.record for file in identified if raw_paths and file.record.capture_time]
    for same_stem in _group_by_stem(dated).values():
        for raw, partner in _find_raw_pairs(same_stem):
            if find_root(raw.fingerprint) != find_root(partner.fingerprint):
                parents[find_root(raw.fingerprint)] = find_root(partner.fingerprint)

    groups = defaultdict(list)
    for file in sorted(identified, key=lambda file: (file.record.path in raw_paths, file.record.feature_key)):
        groups[find_root(file.record.fingerprint)].append(file)
    return [Photo(group) for group in groups.values()]


def find_stem_collisions(photos: list[Photo], files: list[PhotoFile]) -> set[str]:
    """Return the paths of the files that share their directory and stem with a file of another photo."""
    owners = {file.record.path: photo for photo in photos for file in photo.files}
    return {
        record.path
        for same_stem in _group_by_stem([file.record for file in files]).values()
        if len({owners.get(record.path) for record in same_stem}) > 1
        for record in same_stem
    }


def _find_raw_pairs(same_stem: list[FileRecord]) -> Iterator[tuple[FileRecord, FileRecord]]:
    """Yield each RAW file with each other file that has the same capture time."""
    for raw in same_stem if len(same_stem) > 1 else ():
        if is_raw(raw.path) and raw.capture_time:
            yield from (
                (raw, other) for other in same_stem if other is not raw and other.capture_time == raw.capture_time
            )


def _find_sidecar_owners(sidecar: FileRecord, same_stem: list[FileRecord]) -> list[FileRecord]:
    """Return the files named ``IMG`` that ``IMG.xmp`` describes: those of one shot, or none if that is ambiguous."""
    candidates_by_priority = (
        [image for image in same_stem if get_suffix(image.path) == sidecar.owner_suffix],
        [image for image in same_stem if image.capture_time == sidecar.capture_time != ""],
        [image for image in same_stem if is_raw(image.path)],  # applications use the short name for RAW files
        same_stem,
    )
    pairs = list(_find_raw_pairs(same_stem))
    for candidates in filter(None, candidates_by_priority):
        first = candidates[0]
        partners = [image for pair in pairs if first in pair for image in pair]
        shot = [image for image in same_stem if image is first or image in partners]
        if all(image in shot for image in candidates):
            return shot
    return []


def _group_by_stem(records: list[FileRecord]) -> _RecordsByName:
    groups = defaultdict(list)
    for record in records:
        groups[_normalize_path(os.path.splitext(record.path)[0])].append(record)
    return groups


def _normalize_path(path: str) -> tuple[str, str]:
    """Return the directory, and the file name without differences of case or Unicode form."""
    directory, _, name = path.rpartition(os.sep)
    return directory, get_keyword_key(name)
