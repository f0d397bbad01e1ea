"""Wall-clock time of calls and subprocesses, and peak memory of process trees."""

import subprocess
import sys
import time
from contextlib import suppress
from statistics import median
from threading import Event, Thread

import psutil

BYTES_PER_MB = 10**6

_SAMPLING_INTERVAL_SECONDS = 0.1


class MemoryMonitor:
    """Samples the total resident memory of a process and its descendants, and stores the maximum in ``peak_bytes``."""

    def __init__(self, process):
        self.peak_bytes, self._process, self._stop_event = 0, process, Event()

    def __enter__(self):
        Thread(target=self._sample_memory, daemon=True).start()
        return self

    def __exit__(self, *_):
        self._stop_event.set()

    def _sample_memory(self):
        while not self._stop_event.wait(_SAMPLING_INTERVAL_SECONDS):
            with suppress(psutil.Error):
                processes = [self._process, *self._process.children(recursive=True)]
                self.peak_bytes = max(self.peak_bytes, sum(process.memory_info().rss for process in processes))


def build_module_command(module, *arguments):
    return [sys.executable, "-m", module, *map(str, arguments)]


def measure_module(module, *arguments):
    """Run ``python -m module`` with its output discarded, and return its seconds and its peak bytes."""
    command = build_module_command(module, *arguments)
    start_time = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    with MemoryMonitor(psutil.Process(process.pid)) as monitor:
        if process.wait():
            raise subprocess.CalledProcessError(process.returncode, command)
    return time.perf_counter() - start_time, monitor.peak_bytes


def time_call(function, *arguments, rounds=1):
    """Return the median seconds of ``rounds`` calls of ``function(*arguments)``."""
    durations = []
    for _ in range(rounds):
        start_time = time.perf_counter()
        function(*arguments)
        durations.append(time.perf_counter() - start_time)
    return median(durations)
