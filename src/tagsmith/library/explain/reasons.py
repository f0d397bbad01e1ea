"""The evidence for one tag."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Example:
    """A training photo that supports a word."""

    file: str
    weight: float  # its fraction of the support from all training photos
    picture: NDArray[np.uint8] = field(repr=False)


@dataclass(frozen=True)
class Reason:
    word: str
    score: float
    examples: list[Example]  # empty if the word is scored by its text alone
