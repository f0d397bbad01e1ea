"""Reading files in worker processes, so that a decoder that crashes or hangs fails one file and not the job.

A run on an unchanged library starts no worker, so loky is imported on first use.
"""

import faulthandler
import os
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, wait
from dataclasses import dataclass
from functools import cached_property
from itertools import batched
from signal import SIG_IGN, SIGINT, signal
from typing import Any, Self

from tagsmith.errors import TagsmithError, UnreadableFileError, format_error

DEFAULT_TIMEOUT_SECONDS = 120.0
_MAX_WORKERS = 8
_MAX_PENDING_TASKS_PER_WORKER = 4
_MAX_PENDING_MEMORY_BYTES = 1 << 30
_PARENT_POLL_SECONDS = 0.5
_WORKER_ENVIRONMENT = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "LOKY_MAX_MEMORY_LEAK_SIZE": "1e12"}


@dataclass(frozen=True)
class Failure:
    """The result for a file that could not be read.

    Attributes:
        cause: A one-line error message.
        is_permanent: Whether the content is invalid, so that retrying the unchanged file cannot succeed.
    """

    cause: str
    is_permanent: bool


@dataclass(frozen=True)
class _Task[Result]:
    paths: Sequence[str]
    memory_bytes: int
    future: Future[list[Result | Failure]]


class WorkerPool:
    """A thread-safe process pool that starts on first use and restarts after a crash.

    It uses loky, which does not fork (forking can deadlock LibRaw) and needs no ``__main__`` guard in the caller.

    Args:
        timeout_seconds: The time limit for reading one file, after which its worker exits.
        worker_count: The number of processes. The default is the number of CPUs, up to 8.
    """

    def __init__(self, *, timeout_seconds: float = DEFAULT_TIMEOUT_SECONDS, worker_count: int | None = None) -> None:
        self._requested_worker_count = worker_count
        self._timeout_seconds = timeout_seconds
        self._executor: Any = None
        self._executor_lock = threading.RLock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        self._stop_executor(kill_workers=error_type is not None)

    def map[Result](
        self,
        read: Callable[[str], Result],
        paths: Iterable[str],
        *,
        chunk_size: int = 1,
        estimate_memory: Callable[[str], int] = lambda path: 0,
    ) -> Iterator[tuple[str, Result | Failure]]:
        """Yield every path, in order, with the result of ``read(path)`` or a ``Failure``.

        Tasks run ahead of the consumer, up to a limit on their number and on their total estimated memory.

        Args:
            read: A picklable function. A crash, a timeout, ``UnreadableFileError``, ``OSError`` or ``MemoryError``
                gives a ``Failure``. Any other exception propagates.
            paths: The files to read.
            chunk_size: The number of paths per task.
            estimate_memory: A function that estimates the number of bytes that reading a path uses.
        """
        pending_tasks: deque[_Task[Result]] = deque()
        for chunk in batched(paths, chunk_size, strict=False):
            memory_bytes = max(map(estimate_memory, chunk))
            while pending_tasks and (
                len(pending_tasks) >= _MAX_PENDING_TASKS_PER_WORKER * self._worker_count
                or memory_bytes + sum(task.memory_bytes for task in pending_tasks) > _MAX_PENDING_MEMORY_BYTES
            ):
                yield from self._collect_results(read, pending_tasks)
            pending_tasks.append(_Task(chunk, memory_bytes, self._submit_task(read, chunk)))
        while pending_tasks:
            yield from self._collect_results(read, pending_tasks)

    @cached_property
    def _worker_count(self) -> int:
        import loky

        return self._requested_worker_count or min(int(loky.cpu_count()), _MAX_WORKERS)

    def _collect_results[Result](
        self, read: Callable[[str], Result], pending_tasks: deque[_Task[Result]]
    ) -> Iterator[tuple[str, Result | Failure]]:
        """Remove the oldest of the ``pending_tasks``, or all of them after a crash, and yield their results."""
        if not isinstance(pending_tasks[0].future.exception(), BrokenExecutor):
            task = pending_tasks.popleft()
            yield from zip(task.paths, task.future.result(), strict=True)
            return
        # A crash fails all pending tasks. Retrying their files one at a time identifies the file that caused it. The
        # retries use a separate pool, which other threads' files cannot crash.
        wait([task.future for task in pending_tasks])
        retry_paths = [path for task in pending_tasks for path in task.paths]
        pending_tasks.clear()
        with WorkerPool(timeout_seconds=self._timeout_seconds, worker_count=1) as retry_pool:
            yield from [(path, retry_pool._read_single_file(read, path)) for path in retry_paths]

    def _read_single_file[Result](self, read: Callable[[str], Result], path: str) -> Result | Failure:
        try:
            return self._submit_task(read, [path]).result()[0]
        except BrokenExecutor:
            if self._submit_task(str, []).exception():  # even an empty task fails, so the file is not the cause
                raise TagsmithError("worker processes cannot start on this system") from None
            return Failure(f"its decoder crashed, or timed out after {self._timeout_seconds:g} s", is_permanent=False)

    def _submit_task[Result](
        self, read: Callable[[str], Result], paths: Sequence[str]
    ) -> Future[list[Result | Failure]]:
        import loky

        with self._executor_lock:
            self._executor = self._executor or loky.ProcessPoolExecutor(
                self._worker_count, initializer=_initialize_worker, initargs=(os.getpid(),), env=_WORKER_ENVIRONMENT
            )
            try:
                future: Future[list[Result | Failure]] = self._executor.submit(
                    _read_files, read, paths, self._timeout_seconds
                )
            except BrokenExecutor:  # the recursion ends, because a new executor always accepts its first task
                self._stop_executor(kill_workers=True)
                return self._submit_task(read, paths)
            return future

    def _stop_executor(self, *, kill_workers: bool) -> None:
        with self._executor_lock:
            if self._executor:
                self._executor.shutdown(kill_workers=kill_workers)
                self._executor = None


def _initialize_worker(parent_pid: int) -> None:
    signal(SIGINT, SIG_IGN)  # the parent handles Ctrl-C
    warnings.simplefilter("ignore")
    # Native decoders print warnings that name no file, and standard output is reserved for results.
    for file_descriptor in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), file_descriptor)
    threading.Thread(target=_exit_after_parent, args=(parent_pid,), daemon=True).start()


def _exit_after_parent(parent_pid: int) -> None:
    """Exit once the parent process has ended, because a parent that is killed cannot stop its workers."""
    while os.getppid() == parent_pid or os.name == "nt":
        time.sleep(_PARENT_POLL_SECONDS)
    os._exit(1)


def _read_files[Result](
    read: Callable[[str], Result], paths: Sequence[str], timeout_seconds: float
) -> list[Result | Failure]:
    results: list[Result | Failure] = []
    for path in paths:
        faulthandler.dump_traceback_later(timeout_seconds, exit=True)  # exits even while native code holds the GIL
        try:
            results.append(read(path))
        except (UnreadableFileError, OSError, MemoryError) as error:
            results.append(Failure(format_error(error), is_permanent=isinstance(error, UnreadableFileError)))
        finally:
            faulthandler.cancel_dump_traceback_later()
    return results
