"""Merging of adjacent regions that have the same word (Kang 2007, section 2.2.4)."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage


@dataclass(frozen=True, eq=False)
class Segment:
    """A connected area of an image that has one word.

    Attributes:
        share: The fraction of the image that the segment covers.
        mask: True for the segment's pixels.
    """

    word: str
    share: float
    mask: NDArray[np.bool_] = field(repr=False)


def merge_regions(words: NDArray[np.str_]) -> list[Segment]:
    """Return the connected components of each word, largest first.

    Args:
        words: The word of each pixel. Pixels with an empty string belong to no segment.
    """
    segments = []
    for word in filter(None, np.unique(words).tolist()):
        components, component_count = ndimage.label(words == word)
        masks = (components == label for label in range(1, component_count + 1))
        segments += [Segment(word, float(mask.mean()), mask) for mask in masks]
    return sorted(segments, key=lambda segment: -segment.share)
