"""The result of ``explain``."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tagsmith import atomic
from tagsmith.features.merging import Segment, merge_regions
from tagsmith.library.explain.reasons import Reason
from tagsmith.library.options import AnyPath

_PNG_SOFTWARE = "tagsmith explain"  # identifies a file that may be replaced


@dataclass(frozen=True)
class Explanation:
    """A photo's tags, with the evidence for each.

    Attributes:
        regions: The word at each point of a square grid over ``picture``, or None if the model aligns no regions.
    """

    file: str
    model: str
    picture: NDArray[np.uint8] = field(repr=False)
    reasons: list[Reason]
    regions: NDArray[np.str_] | None = field(repr=False)

    @property
    def segments(self) -> list[Segment]:
        """The connected areas of one word, largest first. Their masks have the shape of ``picture``."""
        if self.regions is None:
            return []
        rows, columns = (np.arange(length) * len(self.regions) // length for length in self.picture.shape[:2])
        return merge_regions(self.regions[np.ix_(rows, columns)])

    def save(self, path: AnyPath) -> None:
        """Render a PNG file. An existing file is replaced only if it is an explanation."""
        from tagsmith.library.explain.rendering import render_explanation  # matplotlib is slow to import

        check_replaceable(Path(path))
        segments = None if self.regions is None else self.segments
        with atomic.replace_atomically(Path(path)) as temporary_path:
            render_explanation(
                temporary_path, self.file, self.model, self.picture, segments, self.reasons, _PNG_SOFTWARE
            )


def check_replaceable(path: Path) -> None:
    """Raise ``TagsmithError`` if saving an explanation at ``path`` would fail or destroy another type of file."""
    atomic.check_replaceable(path, "explanation", lambda path: atomic.has_signature(path, f"Software\0{_PNG_SOFTWARE}"))
