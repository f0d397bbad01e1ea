"""The interface through which jobs report messages and progress."""

import logging
from collections.abc import Callable, Generator
from contextlib import contextmanager
from typing import Literal

type ProgressCallback = Callable[[int], None]
type ProgressUnit = Literal["files", "photos", "words", "fits", "bytes"]

_logger = logging.getLogger("tagsmith")


class Reporter:
    """Logs messages to the ``tagsmith`` logger and ignores progress. Subclass it to display either."""

    def note(self, message: str) -> None:
        """Report an informational message."""
        _logger.info(message)

    def warn(self, message: str) -> None:
        """Report a problem that does not stop the job, such as a skipped file."""
        _logger.warning(message)

    @contextmanager
    def progress(self, label: str, total: int, unit: ProgressUnit) -> Generator[ProgressCallback]:
        """Track one step of a job, yielding a callback that takes the number of units completed since its last call.

        Args:
            label: The name of the step.
            total: The number of units in the step.
        """
        yield lambda increment: None


def format_count(count: int, noun: str) -> str:
    """Return ``count`` followed by ``noun``, pluralized with ``s``: ``"1 photo"``, ``"1,200 photos"``."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
