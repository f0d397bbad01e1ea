"""Tracking and cancelling a review's background work."""

from collections import deque
from collections.abc import Generator
from contextlib import contextmanager
from threading import Event

from tagsmith.reporting import ProgressCallback, ProgressUnit, Reporter

_MAX_WARNINGS = 50


class Cancelled(BaseException):
    """Stops the background work. Like ``KeyboardInterrupt``, it passes through ``except Exception``."""


class ProgressTracker(Reporter):
    """Forwards messages to another reporter, and keeps the progress and the latest warnings for ``Review.status``.

    Once ``cancelled`` is set, the next report of progress raises ``Cancelled``.
    """

    def __init__(self, reporter: Reporter) -> None:
        self._reporter = reporter
        self.cancelled = Event()
        self.warnings: deque[str] = deque(maxlen=_MAX_WARNINGS)
        self.label, self.done, self.total = "", 0, 0

    def note(self, message: str) -> None:
        self._reporter.note(message)

    def warn(self, message: str) -> None:
        self.warnings.append(message)
        self._reporter.warn(message)

    def begin_step(self, label: str, total: int = 0) -> None:
        self.check_cancelled()
        self.label, self.done, self.total = label, 0, total

    def check_cancelled(self) -> None:
        if self.cancelled.is_set():
            raise Cancelled

    @contextmanager
    def progress(self, label: str, total: int, unit: ProgressUnit) -> Generator[ProgressCallback]:
        """A step with the same label as the enclosing step continues that step's count."""
        outer_step = self.label, self.done, self.total
        if label != self.label or not self.total:
            self.begin_step(label, total)
        yield self._advance
        if label != outer_step[0]:
            self.label, self.done, self.total = outer_step

    def _advance(self, amount: int) -> None:
        self.check_cancelled()
        self.done += amount
