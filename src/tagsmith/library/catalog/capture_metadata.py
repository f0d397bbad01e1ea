"""Capture times as numbers."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime

import numpy as np
from numpy.typing import NDArray

from tagsmith.library.catalog.records import Photo


def get_capture_seconds(photos: Sequence[Photo]) -> NDArray[np.float64]:
    """Return each photo's capture time in seconds since 1970, or NaN if it has none or only a date."""
    return np.array([_parse_seconds(photo.capture_time) for photo in photos], float)


def _parse_seconds(digits: str) -> float:
    if len(digits) == 14 and not digits.endswith("000000"):
        with suppress(ValueError):
            return datetime.fromisoformat(f"{digits[:8]}T{digits[8:]}").replace(tzinfo=UTC).timestamp()
    return np.nan
