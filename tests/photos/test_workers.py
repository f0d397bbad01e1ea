"""The worker pool's handling of crashes, timeouts, errors and memory limits."""

import ctypes
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest

from tagsmith.errors import UnreadableFileError
from tagsmith.photos.workers import Failure, WorkerPool


def simulate_read(name):
    if name == "crash":
        ctypes.string_at(0)
    if name == "hang":
        time.sleep(600)
    if name == "invalid":
        raise UnreadableFileError("invalid content")
    if name == "locked":
        raise PermissionError(13, "Permission denied")
    return name.upper()


def record_interval(_):
    start = time.monotonic()
    time.sleep(0.1)
    return start, time.monotonic()


def assert_only_crashing_files_failed(names, results):
    assert [name for name, _ in results] == names
    for name, result in results:
        if name == "crash":
            assert "crashed" in result.cause
        else:
            assert result == name.upper()


@pytest.mark.parametrize("chunk_size", [1, 4])
def test_crash_fails_only_the_file_that_caused_it(chunk_size):
    names = [f"f{index}" for index in range(60)]
    names[0] = names[31] = names[59] = "crash"
    with WorkerPool() as pool:
        results = list(pool.map(simulate_read, names, chunk_size=chunk_size))
    assert_only_crashing_files_failed(names, results)


def test_crash_does_not_fail_files_of_other_threads():
    name_lists = [[f"t{thread_index}f{index}" for index in range(30)] for thread_index in range(6)]
    name_lists[1][4] = name_lists[1][20] = name_lists[3][9] = "crash"
    with WorkerPool() as pool, ThreadPoolExecutor(len(name_lists)) as threads:
        result_lists = list(threads.map(lambda names: list(pool.map(simulate_read, names)), name_lists))
    for names, results in zip(name_lists, result_lists, strict=True):
        assert_only_crashing_files_failed(names, results)


def test_hanging_read_times_out():
    with WorkerPool(timeout_seconds=1) as pool:
        results = dict(pool.map(simulate_read, ["a", "hang", "b"]))
    expected_failure = Failure("its decoder crashed, or timed out after 1 s", is_permanent=False)
    assert results == {"a": "A", "hang": expected_failure, "b": "B"}


def test_only_invalid_content_is_a_permanent_failure():
    with WorkerPool() as pool:
        results = dict(pool.map(simulate_read, ["invalid", "locked"]))
    assert results == {
        "invalid": Failure("invalid content", is_permanent=True),
        "locked": Failure("Permission denied", is_permanent=False),
    }


def test_tasks_that_exceed_the_memory_limit_together_run_sequentially():
    with WorkerPool(worker_count=2) as pool:
        list(pool.map(record_interval, "abcdefg"))  # start both workers
        intervals = [interval for _, interval in pool.map(record_interval, "abcd", estimate_memory=lambda _: 800 << 20)]
    assert len(intervals) == 4
    assert all(previous_end <= next_start for (_, previous_end), (next_start, _) in pairwise(intervals))


def test_pool_without_tasks_does_not_import_loky():
    code = """
import sys
from tagsmith.photos.workers import WorkerPool
with WorkerPool() as pool:
    print(list(pool.map(str, [])), "loky" in sys.modules)
"""
    result = subprocess.run([sys.executable, "-c", code], check=True, capture_output=True, text=True)
    assert result.stdout.strip() == "[] False"
