"""Messages and progress bars on standard error."""

import re
import sys
import time
from collections.abc import Generator
from contextlib import contextmanager

from tagsmith.reporting import ProgressCallback, ProgressUnit, Reporter

_CONTROL_CHARACTER = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_BAR_WIDTH = 24
_REFRESHES_PER_SECOND = 4
_LOG_INTERVAL_SECONDS = 30
_MIN_ELAPSED_SECONDS = 1e-3
_BYTES_PER_MEGABYTE = 10**6


def escape_control_characters(text: str) -> str:
    """Backslash-escape control characters and surrogates, so that user text cannot inject terminal sequences."""
    return _CONTROL_CHARACTER.sub(lambda match: ascii(match[0])[1:-1], text)


class TerminalReporter(Reporter):
    """Prints messages and progress to standard error."""

    def note(self, message: str) -> None:
        print(escape_control_characters(message), file=sys.stderr, flush=True)

    def warn(self, message: str) -> None:
        self.note(message)

    @contextmanager
    def progress(self, label: str, total: int, unit: ProgressUnit) -> Generator[ProgressCallback]:
        """Display a live progress bar. If standard error is redirected, print the bar periodically and at the end."""
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

        divisor, display_unit = (_BYTES_PER_MEGABYTE, "MB") if unit == "bytes" else (1, unit)
        columns = (
            TextColumn("{task.description}"),
            BarColumn(_BAR_WIDTH),
            TextColumn(f"{{task.completed:,.0f}}/{{task.total:,.0f}} {display_unit}, {{task.fields[rate]:,.1f}}/s,"),
            TimeRemainingColumn(),
            TextColumn("left"),
        )
        console = Console(stderr=True)
        start_time = last_log_time = time.monotonic()
        with Progress(
            *columns, console=console, redirect_stdout=False, refresh_per_second=_REFRESHES_PER_SECOND
        ) as bar:
            task_id = bar.add_task(label, total=total / divisor, rate=0)

            def advance_bar(increment: int) -> None:
                nonlocal last_log_time
                bar.advance(task_id, increment / divisor)
                now = time.monotonic()
                bar.update(task_id, rate=bar.tasks[0].completed / max(now - start_time, _MIN_ELAPSED_SECONDS))
                if not console.is_terminal and now - last_log_time > _LOG_INTERVAL_SECONDS:
                    last_log_time = now
                    console.print(bar.get_renderable())

            yield advance_bar
