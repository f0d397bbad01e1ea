"""Indexing on a real Dask scheduler and workers, all on the loopback interface."""

import json
import os
import socket
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from tagsmith import Library
from tagsmith.features.specs import BLOCKS, EMBEDDING
from tagsmith.library.encoding.pipeline import COMMIT_BATCH_SIZE
from tests.builders import make_random_image, write_jpeg
from tests.cli.test_resilience import DECODER_CRASH_SOURCE, count_encoded
from tests.library.helpers import execute_sql, truncate_file
from tests.polling import wait_until
from tests.processes import COMMAND, make_startup_environment, run_tagsmith

distributed = pytest.importorskip("distributed", reason="needs the 'cluster' extra")

ALLOW_LOOPBACK_ONLY = """
import os, sys

def check_event(event, arguments):
    addresses = {"socket.connect": arguments[1:], "socket.sendto": arguments[1:], "socket.getaddrinfo": [arguments]}
    if event in addresses and isinstance(address := addresses[event][0], tuple) and address[0] != "127.0.0.1":
        with open(os.environ["BLOCKED_ADDRESS_LOG"], "a") as log:
            print(event, address, file=log)
        raise OSError("this test allows only the loopback address")
    # A directory named "unshared" exists only on the client's disk.
    if event == "open" and "IS_WORKER" in os.environ and "unshared" in str(arguments[0]).split(os.sep):
        raise FileNotFoundError(2, "No such file or directory")

sys.addaudithook(check_event)
"""
WRITE_WORKER_LOG = """
import logging, os

if "IS_WORKER" in os.environ:
    handler = logging.FileHandler(os.environ["WORKER_LOG"], delay=True)
    handler.setFormatter(logging.Formatter("%(process)d %(message)s"))
    logging.getLogger("tagsmith").addHandler(handler)
    logging.getLogger("tagsmith").setLevel(logging.DEBUG)
"""
# Sends a record to each logger from the client's event loop, and another from the main thread after the run.
PROGRAM_WITH_LOGGING = """
import asyncio, gc, logging, sys
import distributed, tagsmith

LOGGER_NAMES = "asyncio", "distributed.batched", "distributed.client", "distributed.new", "tornado.application"
logging.basicConfig(format="%(message)s")

def log_errors(message):
    for name in LOGGER_NAMES:
        logging.getLogger(name).error(message)

class LoggingReporter(tagsmith.Reporter):
    def note(self, message):
        if message.startswith("Waiting"):
            distributed.Client.current().sync(self.fail_on_event_loop)
            logging.getLogger("asyncio").error("the program during the run")

    async def fail_on_event_loop(self):
        log_errors("the client")
        self.future = asyncio.get_running_loop().create_future()
        self.future.set_exception(OSError("never retrieved"))  # asyncio logs this in the future's finalizer

try:
    tagsmith.Library(sys.argv[1], reporter=LoggingReporter()).index(scheduler=sys.argv[2])
except tagsmith.TagsmithError as error:
    print(error)
gc.collect()
log_errors("the program after the run")
"""
SERVER_OPTIONS = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
SHORT_TIMEOUT = {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "2s"}
# Dask sends messages in batches, every 10 ms, and logs a traceback if the connection closes while one is queued.
ALWAYS_QUEUE_MESSAGE = {"DASK_DISTRIBUTED__CLIENT__HEARTBEAT": "200us"}


class Cluster:
    """Starts a scheduler, workers and ``index`` commands as subprocesses, and kills them in ``stop``."""

    def __init__(self, working_directory, env):
        self.env, self._working_directory, self._processes = env, working_directory, []

    def start_scheduler(self):
        path = self._working_directory / "scheduler.json"
        self.scheduler = self._start_server("scheduler", "--port", "0", "--scheduler-file", path)
        wait_until(lambda: path.exists() and path.read_text().rstrip().endswith("}"))
        self.address = json.loads(path.read_text())["address"]

    def start_workers(self, count):
        workers = [self._start_server("worker", self.address, "--nthreads", "1", IS_WORKER="1") for _ in range(count)]
        with self.connect_client() as client:
            client.wait_for_workers(count, timeout=300)
        return workers

    def connect_client(self):
        return distributed.Client(self.address, set_as_default=False)

    def run_index(self, photo_directory, *options, **env):
        return run_tagsmith("index", photo_directory, "--scheduler", self.address, *options, env=self.env | env)

    def start_index(self, photo_directory, *options, **env):
        command = [*COMMAND, "index", photo_directory, "--scheduler", self.address, *options]
        return self._start_process(command, env, stderr=subprocess.PIPE, text=True)

    def stop(self):
        for process in self._processes:
            with process:  # closes its pipes
                kill_process_tree(process)

    def _start_server(self, *arguments, **env):
        command = [sys.executable, "-m", "dask", *arguments, *SERVER_OPTIONS]
        return self._start_process(command, env, cwd=self._working_directory)

    def _start_process(self, command, env, **options):
        self._processes.append(psutil.Popen(command, env=os.environ | self.env | env, **options))
        return self._processes[-1]


def kill_process_tree(root):
    """Send SIGKILL to a process and its descendants, to simulate a power failure of their machine."""
    with suppress(psutil.NoSuchProcess):
        for process in [root, *root.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
    root.wait()


@pytest.fixture
def loopback_environment(tmp_path):
    """Environment variables under which any address but 127.0.0.1 is blocked, and fails the test."""
    blocked_log = tmp_path / "blocked.log"
    yield make_startup_environment(tmp_path, ALLOW_LOOPBACK_ONLY + WRITE_WORKER_LOG + DECODER_CRASH_SOURCE) | {
        "BLOCKED_ADDRESS_LOG": str(blocked_log),
        "WORKER_LOG": str(tmp_path / "workers.log"),
        "DASK_TEMPORARY_DIRECTORY": str(tmp_path),
        "PYTHONWARNINGS": "default::DeprecationWarning,default::PendingDeprecationWarning",
    }
    assert not blocked_log.exists(), blocked_log.read_text()


@pytest.fixture
def cluster(tmp_path, loopback_environment):
    cluster = Cluster(tmp_path, loopback_environment)
    try:
        cluster.start_scheduler()
        yield cluster
    finally:
        cluster.stop()


def read_tables(catalog_directory):
    return {
        table: sorted(execute_sql(catalog_directory, f"SELECT * FROM {table}"))
        for table in ("files", "photos", "features")
    }


def assert_no_dask_output(stderr):
    for fragment in ("Traceback", "Warning", "Exception ignored", " - distributed", " - tornado"):
        assert fragment not in stderr, stderr


def get_error_line(status, stderr):
    """Return the last line of a failed command, which must have printed no traceback, warning or log record."""
    assert status == 1, stderr
    assert_no_dask_output(stderr)
    return stderr.splitlines()[-1]


def assert_fails_with_one_line(process, cluster):
    """Assert that the rest of the command's stderr is its progress, and the error for a lost scheduler."""
    stderr = process.stderr.read()
    assert get_error_line(process.wait(), stderr).startswith(f"tagsmith: the Dask cluster at {cluster.address} failed")
    assert all(line.startswith("Encoding") for line in stderr.splitlines()[:-1]), stderr


def test_catalog_equals_local_run_after_worker_is_killed(photo_directory, catalog_directory, tmp_path, cluster):
    photo_count = 4 * COMMIT_BATCH_SIZE
    for seed in range(photo_count):
        write_jpeg(photo_directory / f"{seed}.jpg", seed)
    write_jpeg(photo_directory / "3 crashing.jpg", make_random_image(99, (333, 99)))
    truncate_file(write_jpeg(photo_directory / "truncated.jpg", 98))
    workers = cluster.start_workers(2)

    process = cluster.start_index(photo_directory)
    wait_until(lambda: count_encoded(catalog_directory) or process.poll() is not None)
    with cluster.connect_client() as client:
        busy_addresses = [address for address, tasks in client.processing().items() if tasks]
        busy_pids = client.run(os.getppid, workers=busy_addresses).values()
        kill_process_tree(next(worker for worker in workers if worker.pid in busy_pids))
        assert count_encoded(catalog_directory) < photo_count
        stderr = process.communicate()[1]
        assert process.returncode == 0, stderr
        (surviving_pid,) = client.run(os.getpid).values()
    log_lines = (tmp_path / "workers.log").read_text().splitlines()
    assert log_lines.count(f"{surviving_pid} Loading the encoder {EMBEDDING.extractor_id}") == 1

    assert_no_dask_output(stderr)
    assert "Encoding on 2 workers" in stderr
    assert "Skipped 3 crashing.jpg: its decoder crashed" in stderr
    assert "Skipped truncated.jpg: truncated" in stderr
    assert run_tagsmith("index", photo_directory, "--catalog", tmp_path / "local", env=cluster.env).returncode == 0
    assert count_encoded(catalog_directory) == photo_count
    assert read_tables(catalog_directory) == read_tables(tmp_path / "local")


def test_file_missing_on_worker_fails_run_and_is_not_marked_unreadable(photo_directory, cluster):
    path = write_jpeg(photo_directory / "unshared" / "a.jpg", 0)
    cluster.start_workers(1)
    result = cluster.run_index(photo_directory, "--features", "blocks")
    assert f"cannot see {path}: No such file" in get_error_line(result.returncode, result.stderr)
    indexed = Library(photo_directory).index(features="blocks")
    assert (indexed.encoded, indexed.skipped) == (1, [])


def test_worker_does_not_encode_file_with_different_fingerprint(photo_directory, cluster):
    from tagsmith.library.encoding.cluster_task import extract_chunk  # it imports Dask, which is optional

    path = str(write_jpeg(photo_directory / "a.jpg", 0))
    cluster.start_workers(1)
    with cluster.connect_client() as client:
        ((_, failure),) = client.submit(extract_chunk, BLOCKS, "fast", {path: bytes(32)}, {path: 0}).result()
    assert failure.cause.endswith("it has another photo there")


def test_scheduler_without_workers_times_out(photo_directory, cluster):
    write_jpeg(photo_directory / "a.jpg", 0)
    result = cluster.run_index(photo_directory, **SHORT_TIMEOUT)
    assert "has no workers" in get_error_line(result.returncode, result.stderr)


@pytest.mark.parametrize("stop_method", ["kill", "terminate"])
def test_scheduler_exit_during_wait_for_workers_prints_one_line(photo_directory, cluster, stop_method):
    write_jpeg(photo_directory / "a.jpg", 0)
    process = cluster.start_index(
        photo_directory, DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT="5s", **ALWAYS_QUEUE_MESSAGE
    )
    assert any("Waiting" in line for line in process.stderr)
    getattr(cluster.scheduler, stop_method)()
    assert_fails_with_one_line(process, cluster)


def test_scheduler_exit_during_task_prints_one_line(photo_directory, cluster):
    write_jpeg(photo_directory / "a.jpg", 0)
    (nanny,) = cluster.start_workers(1)
    with cluster.connect_client() as client:
        for worker_process in nanny.children():
            worker_process.suspend()  # so that the task cannot finish
        process = cluster.start_index(
            photo_directory, DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT="5s", **ALWAYS_QUEUE_MESSAGE
        )
        assert any("Encoding on 1 worker" in line for line in process.stderr)
        wait_until(lambda: any(client.processing().values()))
    cluster.scheduler.kill()
    assert_fails_with_one_line(process, cluster)


def test_only_client_log_records_are_dropped_and_only_during_run(photo_directory, cluster):
    write_jpeg(photo_directory / "a.jpg", 0)
    command = [sys.executable, "-c", PROGRAM_WITH_LOGGING, photo_directory, cluster.address]
    result = subprocess.run(command, env=os.environ | cluster.env | SHORT_TIMEOUT, capture_output=True, text=True)
    assert "has no workers" in result.stdout, result.stderr
    messages = [line.rpartition(" - ")[2] for line in result.stderr.splitlines()]
    assert messages == ["the program during the run"] + ["the program after the run"] * 5


@pytest.mark.parametrize("address", ["tcp://127.0.0.1:{port}", "unknown-scheme://127.0.0.1:{port}", "127.0.0.1", ""])
def test_unreachable_scheduler_is_reported(photo_directory, loopback_environment, address):
    write_jpeg(photo_directory / "a.jpg", 0)
    with socket.socket() as non_listening_socket:
        non_listening_socket.bind(("127.0.0.1", 0))
        address = address.format(port=non_listening_socket.getsockname()[1])
        env = loopback_environment | SHORT_TIMEOUT
        result = run_tagsmith("index", photo_directory, "--scheduler", address, env=env)
    assert "cannot reach a Dask scheduler" in get_error_line(result.returncode, result.stderr)


def test_missing_dask_error_names_extra(photo_directory, tmp_path):
    write_jpeg(photo_directory / "a.jpg", 0)
    env = make_startup_environment(tmp_path, "import sys; sys.modules['distributed'] = None")
    result = run_tagsmith("index", photo_directory, "--scheduler", "tcp://127.0.0.1:1", env=env)
    assert "'cluster' extra" in get_error_line(result.returncode, result.stderr)
