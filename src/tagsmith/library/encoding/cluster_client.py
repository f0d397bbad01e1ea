"""A Dask client that reports every failure of the cluster as one ``TagsmithError``, and prints nothing.

Dask also logs such failures, with tracebacks, from its event loop: a queued message that cannot be sent, a reconnection
that closing the client cancels, or a task whose exception nobody retrieves.
"""

import asyncio
import logging
from collections.abc import Generator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, suppress
from threading import Thread
from typing import Any

import distributed
from tornado.ioloop import IOLoop

from tagsmith.errors import TagsmithError, format_error

_LOOP_STOP_TIMEOUT_SECONDS = 10


class _Client(distributed.Client):  # type: ignore[misc]  # mypy does not follow Dask's imports
    def __del__(self) -> None:
        """Do nothing. Dask's finalizer would repeat a failed ``close``, and Python would print its exception."""


@contextmanager
def connect_client(address: str) -> Generator[Any]:
    """Yield a client of the scheduler at ``address``, and convert any error in the block to ``TagsmithError``."""
    with _run_silent_event_loop() as loop:
        try:
            distributed.comm.resolve_address(address)
            client: Any = _Client(address, loop=loop, set_as_default=False)
        except Exception as error:  # Dask propagates the errors of its parser and its transports
            raise TagsmithError(f"cannot reach a Dask scheduler at {address}: {format_error(error)}") from error
        try:
            with client.as_current():
                yield client
        except TagsmithError:
            raise
        except Exception as error:  # an error of any type on another machine is raised again here
            is_disconnected = client.status != "running" or isinstance(error, distributed.comm.CommClosedError)
            cause = "the connection to its scheduler was lost" if is_disconnected else format_error(error)
            raise TagsmithError(f"the Dask cluster at {address} failed: {cause}") from error
        finally:
            with suppress(Exception):  # an error here must not replace the block's result or its error
                client.close()


@contextmanager
def _run_silent_event_loop() -> Generator[IOLoop]:
    """Run an event loop in a thread. On exit, cancel its remaining tasks, so that none can log afterwards."""
    loop_future, stop_event = Future[IOLoop](), asyncio.Event()

    async def wait_for_stop() -> None:
        loop_future.set_result(IOLoop.current())
        await stop_event.wait()

    event_loop = asyncio.SelectorEventLoop()  # Tornado needs this type, which is not the default on Windows
    # Futures call this handler from their finalizers, possibly in another thread and after the loop has closed.
    event_loop.set_exception_handler(lambda _loop, _context: None)
    thread = Thread(target=lambda: asyncio.run(wait_for_stop(), loop_factory=lambda: event_loop), daemon=True)
    thread.start()
    with _drop_log_records(thread):
        try:
            yield loop_future.result()
        finally:
            event_loop.call_soon_threadsafe(stop_event.set)
            thread.join(_LOOP_STOP_TIMEOUT_SECONDS)


@contextmanager
def _drop_log_records(thread: Thread) -> Generator[None]:
    """Within the block, drop Dask's log records, and all those of ``thread``, which include Tornado's and asyncio's."""

    def is_unrelated(record: logging.LogRecord) -> bool:
        return record.thread != thread.ident and record.name.partition(".")[0] != "distributed"

    # A handler's filter, unlike a logger's, also applies to descendant loggers and to those created later.
    loggers = [logging.root, *logging.root.manager.loggerDict.copy().values()]
    handlers = {handler for logger in loggers if isinstance(logger, logging.Logger) for handler in logger.handlers}
    with ExitStack() as stack:
        for handler in filter(None, [*handlers, logging.lastResort]):
            handler.addFilter(is_unrelated)
            stack.callback(handler.removeFilter, is_unrelated)
        yield
