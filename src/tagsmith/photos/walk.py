"""Listing the photos and sidecars in a directory tree, with signatures that detect changes to them."""

import os
import stat
import sys
from collections import deque
from collections.abc import Callable, Iterator
from operator import attrgetter
from pathlib import Path

from tagsmith.errors import format_error
from tagsmith.photos.formats import PHOTO_SUFFIXES, SIDECAR_SUFFIX

_SYSTEM_DIRECTORY_NAMES = frozenset({"@eadir", "#recycle", "#snapshot", "@recycle", "$recycle.bin"})
_INDEXED_SUFFIXES = ".jpg", SIDECAR_SUFFIX, *PHOTO_SUFFIXES  # the most frequent first, for speed

type ErrorCallback = Callable[[str, str], None]  # receives a path and an error message


def is_skipped(name: str) -> bool:
    """Return whether ``name`` is hidden, or is a system directory of thumbnails, snapshots or deleted files."""
    return name.startswith(".") or name.lower() in _SYSTEM_DIRECTORY_NAMES


def walk_photo_files(root: Path, on_error: ErrorCallback) -> Iterator[tuple[str, str]]:
    """Yield the path and the stat signature of every photo and sidecar under ``root``.

    Symbolic links are followed. Every directory is visited once, by its real path if that is inside ``root``.

    Args:
        root: The directory to search.
        on_error: Called for every directory, photo or sidecar that cannot be accessed, which is then skipped.
    """
    # Marking the root's ancestors as visited prevents a link to one of them from including its other children.
    visited_directories = {os.fspath(parent) for parent in root.resolve().parents}
    pending_directories = deque([os.fspath(root)])
    while pending_directories:
        directory = pending_directories.pop()
        if (real_path := os.path.realpath(directory)) in visited_directories:
            continue
        visited_directories.add(real_path)
        for entry in _list_entries(directory, on_error):
            try:
                if entry.is_dir():
                    if entry.is_symlink():
                        pending_directories.appendleft(entry.path)  # visited after all real directories
                    else:
                        pending_directories.append(entry.path)
                elif entry.name.lower().endswith(_INDEXED_SUFFIXES) and _is_visible_file(stat_result := entry.stat()):
                    yield entry.path, get_stat_signature(stat_result)
            except OSError as error:
                if entry.name.lower().endswith(_INDEXED_SUFFIXES):
                    on_error(entry.path, format_error(error))


def get_stat_signature(stat_result: os.stat_result) -> str:
    """Return ``size:mtime_ns:ctime_ns``, which changes whenever the file does. Catalogs store this format.

    The change time detects editors that restore the modification time.
    """
    return f"{stat_result.st_size}:{stat_result.st_mtime_ns}:{stat_result.st_ctime_ns}"


def parse_file_size(stat_signature: str) -> int:
    """Return the file size in bytes from a result of ``get_stat_signature``."""
    return int(stat_signature.partition(":")[0])


def _list_entries(directory: str, on_error: ErrorCallback) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(directory) as entries:
            return sorted((entry for entry in entries if not is_skipped(entry.name)), key=attrgetter("name"))
    except OSError as error:
        on_error(directory, format_error(error))
        return []


def _is_visible_file(stat_result: os.stat_result) -> bool:
    """Return whether this is a regular file without Windows' hidden attribute."""
    is_hidden = sys.platform == "win32" and stat_result.st_file_attributes & stat.FILE_ATTRIBUTE_HIDDEN
    return stat.S_ISREG(stat_result.st_mode) and not is_hidden
