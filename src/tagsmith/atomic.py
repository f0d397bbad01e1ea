"""Atomic file replacement, and checks that an output path is safe to overwrite."""

import os
import uuid
from collections.abc import Callable, Generator
from contextlib import contextmanager
from pathlib import Path

from tagsmith.errors import TagsmithError, format_error

_HEADER_BYTES = 1024


def check_replaceable(path: Path, file_type: str, has_file_type: Callable[[Path], bool]) -> None:
    """Raise ``TagsmithError`` unless ``path`` is a new file, an empty file or an earlier output of the same type.

    This prevents a mistyped output path from overwriting a photo. The parent directory must exist.

    Args:
        file_type: The name of the output's type in the error message, such as ``"model"``.
        has_file_type: Returns whether an existing, non-empty file is of that type.
    """
    if not path.absolute().parent.is_dir():
        raise TagsmithError(f"cannot write {path}: no such directory: {path.parent}")
    if path.exists() and not (path.is_file() and (path.stat().st_size == 0 or has_file_type(path))):
        raise TagsmithError(f"{path} exists and is not a tagsmith {file_type}, so it was left alone")


def has_signature(path: Path, signature: str) -> bool:
    """Return whether ``signature`` occurs in the first kibibyte of the file."""
    with path.open("rb") as file:
        return signature.encode() in file.read(_HEADER_BYTES)


@contextmanager
def replace_atomically(target: Path) -> Generator[Path]:
    """Yield a temporary path, and rename it to ``target`` if the block succeeds.

    A concurrent reader, or a crash, sees either the complete old file or the complete new one. If ``target`` is a
    symbolic link, the file that it points to is replaced.
    """
    resolved_path = target.resolve()
    temporary_path = resolved_path.with_name(f".{uuid.uuid4().hex}{resolved_path.suffix}")
    try:
        try:
            yield temporary_path
            with temporary_path.open("rb+") as file:
                os.fsync(file.fileno())
            temporary_path.replace(resolved_path)
        finally:
            temporary_path.unlink(missing_ok=True)
    except OSError as error:
        raise TagsmithError(f"cannot write {target}: {format_error(error)}") from error
