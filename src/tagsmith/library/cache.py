"""A disk cache for results that are slow to compute and safe to lose."""

import hashlib
import json
import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from tagsmith.atomic import replace_atomically
from tagsmith.errors import TagsmithError


@dataclass(frozen=True)
class ResultCache:
    """Stores one file for each key, and evicts the least recently used files beyond ``max_entries``.

    Models and scores are stored without their words, because those from a table are read for one run only.
    """

    directory: Path
    max_entries: int = 4

    def load[Result](self, key: str, read: Callable[[Path], Result]) -> Result | None:
        """Return what ``read`` makes of the entry's file, or None if the entry is missing or damaged."""
        path = self.directory / key
        with suppress(Exception):  # a damaged file can fail anywhere in its parser
            os.utime(path)
            return read(path)
        return None

    def store(self, key: str, write: Callable[[Path], object]) -> None:
        """Create the entry from the file that ``write`` writes. A full or read-only disk is not an error."""
        with suppress(TagsmithError, OSError):
            self.directory.mkdir(parents=True, exist_ok=True)
            with replace_atomically(self.directory / key) as temporary_path:
                write(temporary_path)
            for path in sorted(self.directory.iterdir(), key=os.path.getmtime)[: -self.max_entries]:
                path.unlink()


def compute_cache_key(*inputs: object) -> str:
    """Return a digest of a result's inputs and of tagsmith's source.

    Args:
        inputs: Bytes, or values that JSON can represent. Any other type raises ``TypeError``.
    """
    digest = hashlib.sha256(hash_source_tree(Path(__file__).parents[1]))
    for value in inputs:
        data = value if isinstance(value, bytes) else json.dumps(value, check_circular=False).encode()
        digest.update(hashlib.sha256(data).digest())
    return digest.hexdigest()[:32]


@cache
def hash_source_tree(root: Path) -> bytes:
    """Return a digest of the path, size and modification time of every source and data file under ``root``."""
    signatures, directories = [], [os.fspath(root)]
    while directories:
        with os.scandir(directories.pop()) as entries:
            for entry in entries:
                if entry.is_file():
                    signatures.append(f"{entry.path}:{entry.stat().st_size}:{entry.stat().st_mtime_ns}")
                elif entry.is_dir() and entry.name != "__pycache__":
                    directories.append(entry.path)
    return hashlib.sha256(os.fsencode("\0".join(sorted(signatures)))).digest()
