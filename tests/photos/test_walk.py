"""Listing the photos and sidecars in a directory tree."""

import os
from pathlib import Path

from tagsmith.photos.walk import walk_photo_files


def list_files_and_errors(root):
    errors = []
    entries = walk_photo_files(root, lambda path, message: errors.append((path, message)))
    return sorted(Path(path).relative_to(root).as_posix() for path, _ in entries), errors


def create_files(root, names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(b"x")


def test_suffixes_match_in_any_case_and_other_files_are_skipped(photo_directory):
    expected_names = ["A.JPG", "A.JPG.XMP", "deep/er/b.Cr2", "directory.jpg/c.heic"]
    skipped_names = ["notes.txt", ".a.jpg", "._A.JPG", ".cache/d.jpg", "deep/@eaDir/e.jpg", "#recycle/f.jpg"]
    create_files(photo_directory, expected_names + skipped_names)
    os.mkfifo(photo_directory / "pipe.jpg")
    assert list_files_and_errors(photo_directory) == (expected_names, [])


def test_every_directory_is_visited_once_by_its_real_path(photo_directory, tmp_path):
    create_files(tmp_path, ["photos/real/a.jpg", "elsewhere/b.jpg", "private/c.jpg"])
    (photo_directory / "alias").symlink_to(photo_directory / "real")
    (photo_directory / "zalias").symlink_to(photo_directory / "real")
    (photo_directory / "real/loop").symlink_to(photo_directory)
    (photo_directory / "up").symlink_to(tmp_path)
    (photo_directory / "self").symlink_to(photo_directory / "self")
    (photo_directory / "out").symlink_to(tmp_path / "elsewhere")
    assert list_files_and_errors(photo_directory) == (["out/b.jpg", "real/a.jpg"], [])


def test_broken_symlink_is_reported(photo_directory):
    link_path = photo_directory / "link.jpg"
    link_path.symlink_to(photo_directory / "missing")
    assert list_files_and_errors(photo_directory) == ([], [(str(link_path), "No such file or directory")])
