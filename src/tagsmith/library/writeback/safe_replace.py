"""Replacing or deleting a user's file atomically, and only if it has not changed since it was read."""

import os
import shutil
import stat
import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from tagsmith.errors import UnreadableFileError
from tagsmith.photos.walk import get_stat_signature

FILE_CHANGED_MESSAGE = "it changed since it was read"

_TEMPORARY_NAME = ".tagsmith-{}.tmp"
_WRITE_PERMISSIONS = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


def check_writable(path: Path, stat_signature: str | None) -> None:
    """Raise unless the file is writable and still has ``stat_signature``. None means that it must still be absent."""
    if stat_signature is None and path.is_symlink():
        raise UnreadableFileError("it is a link to nothing")
    if (get_stat_signature(path.stat()) if path.exists() else None) != stat_signature:
        raise UnreadableFileError(FILE_CHANGED_MESSAGE)
    # The mode is checked too, because a rename ignores the file's permissions, and root ignores all permissions.
    for target, subject in ((path.resolve().parent, "its directory"), (path, "it")):
        if target.exists() and not (target.stat().st_mode & _WRITE_PERMISSIONS and os.access(target, os.W_OK)):
            raise PermissionError(f"{subject} is read-only")


def replace_file(path: Path, stat_signature: str | None, write: Callable[[Path], object], *, template: Path) -> None:
    """Replace or create a file, following symbolic links. It keeps its mode, owner and extended attributes.

    Args:
        stat_signature: As for ``check_writable``.
        write: Writes the new content to the path that it is given.
        template: The file whose owner and mode a new file gets.
    """
    real_path, is_new = path.resolve(), stat_signature is None
    temporary_path = real_path.with_name(_TEMPORARY_NAME.format(uuid.uuid4().hex))
    try:
        temporary_path.touch(0o600, exist_ok=False)
        write(temporary_path)
        with temporary_path.open("rb+") as file:
            os.fsync(file.fileno())
        _copy_attributes(template if is_new else real_path, temporary_path, is_new=is_new)
        check_writable(path, stat_signature)
        if not (is_new and _try_hard_link(temporary_path, real_path)):
            temporary_path.replace(real_path)
    finally:
        temporary_path.unlink(missing_ok=True)


def delete_file(path: Path, stat_signature: str | None) -> None:
    check_writable(path, stat_signature)
    path.unlink()


def remove_temporary_files(directory: Path) -> None:
    """Remove the files that a killed run left. A concurrent run that loses its file leaves its target unchanged."""
    with suppress(OSError):
        for path in directory.glob(_TEMPORARY_NAME.format("[0-9a-f]" * 32)):
            path.unlink()


def _copy_attributes(source: Path, destination: Path, *, is_new: bool) -> None:
    status = source.stat()
    if hasattr(os, "chown"):
        for user_id in (-1, status.st_uid):  # any user may set one of their groups, but only root may set the user
            with suppress(OSError):
                os.chown(destination, user_id, status.st_gid)
    with suppress(PermissionError, NotImplementedError):  # memory cards and some network shares have no permissions
        if is_new:
            destination.chmod(status.st_mode & 0o666 | stat.S_IWUSR)
        else:
            shutil.copystat(source, destination)
            os.utime(destination)  # other programs detect an edit by the modification time


def _try_hard_link(source: Path, destination: Path) -> bool:
    """Unlike a rename, a link cannot replace a file that has just appeared. Return False if links are unsupported."""
    try:
        os.link(source, destination)
    except FileExistsError:
        raise UnreadableFileError(FILE_CHANGED_MESSAGE) from None
    except OSError:
        return False
    return True
