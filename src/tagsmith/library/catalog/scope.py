"""Finding the library that a directory belongs to."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from tagsmith.photos.walk import is_skipped


@dataclass(frozen=True)
class Scope:
    """A job trains on all photos under ``root``, and gives results for ``directory``, which is ``root`` or below it."""

    root: Path
    directory: Path

    @classmethod
    def from_directory(cls, directory: Path, known_roots: list[Path]) -> Self:
        """Find the known library that contains ``directory``. Without one, the directory is its own root."""
        unresolved = Path(os.path.abspath(directory))
        # A symbolic link in the path may lead out of the library, so partly resolved paths are candidates too.
        partly_resolved = (parent.resolve() / unresolved.relative_to(parent) for parent in unresolved.parents)
        for candidate in (directory.resolve(), *partly_resolved):
            if roots := [root for root in known_roots if is_reachable(candidate, root)]:
                return cls(min(roots), candidate)
        return cls(directory.resolve(), directory.resolve())

    def contains_path(self, path: str) -> bool:
        """Return whether an absolute path is under ``directory``."""
        return path.startswith(self._prefix)

    def format_path(self, path: str) -> str:
        """Return a path for results and messages: with forward slashes, and relative if it is under ``directory``."""
        return path.removeprefix(self._prefix).replace(os.sep, "/")

    @cached_property
    def _prefix(self) -> str:
        return os.path.join(self.directory, "")


def is_reachable(directory: Path, root: Path) -> bool:
    """Return whether a walk from ``root`` enters ``directory``."""
    return directory.is_relative_to(root) and not any(map(is_skipped, directory.relative_to(root).parts))
