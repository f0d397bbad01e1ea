"""Commands that are killed, that run concurrently, or that read a file which crashes the decoder."""

import re
import signal
import sqlite3
import subprocess
from contextlib import closing, suppress

import psutil
import pytest

from tagsmith import Library
from tagsmith.library.encoding.pipeline import COMMIT_BATCH_SIZE
from tests.builders import make_random_image, write_jpeg
from tests.polling import wait_until
from tests.processes import COMMAND, make_startup_environment, parse_jsonl_by_file, run_tagsmith

PHOTO_COUNT = 4 * COMMIT_BATCH_SIZE

# Start-up code that causes a segmentation fault when an image that is 333 pixels wide is decoded.
DECODER_CRASH_SOURCE = """
import ctypes
from PIL import ImageFile

load = ImageFile.ImageFile.load
ImageFile.ImageFile.load = lambda image: ctypes.string_at(0) if image.width == 333 else load(image)
"""


@pytest.fixture
def populated_directory(photo_directory):
    for seed in range(PHOTO_COUNT):
        write_jpeg(photo_directory / f"{seed}.jpg", seed)
    return photo_directory


def fetch_scalar(catalog_directory, statement):
    """Return the first value of a query's result, or 0 if the database is locked or not yet created."""
    with (
        suppress(sqlite3.OperationalError),
        closing(sqlite3.connect(catalog_directory / "catalog.sqlite")) as connection,
    ):
        return connection.execute(statement).fetchone()[0]
    return 0


def count_encoded(catalog_directory):
    return fetch_scalar(catalog_directory, "SELECT count(*) FROM features")


def has_exited(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@pytest.mark.parametrize("signal_number", [signal.SIGKILL, signal.SIGINT])
def test_killed_index_leaves_no_workers_and_resumes(populated_directory, catalog_directory, signal_number):
    process = subprocess.Popen(
        [*COMMAND, "index", populated_directory],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a shell's background jobs ignore SIGINT
    )
    wait_until(lambda: count_encoded(catalog_directory))
    workers = psutil.Process(process.pid).children(recursive=True)
    process.send_signal(signal_number)
    wait_until(lambda: all(map(has_exited, workers)))
    assert "Traceback" not in process.communicate()[1]

    committed_count = count_encoded(catalog_directory)
    assert workers
    assert COMMIT_BATCH_SIZE <= committed_count < PHOTO_COUNT
    assert fetch_scalar(catalog_directory, "PRAGMA integrity_check") == "ok"
    assert Library(populated_directory).index().encoded == PHOTO_COUNT - committed_count


def test_concurrent_runs_share_a_catalog_and_agree(populated_directory, catalog_directory):
    command = [*COMMAND, "tag", populated_directory, "--top", "2"]
    processes = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    first_output, second_output = (process.communicate()[0] for process in processes)
    assert [process.returncode for process in processes] == [0, 0]
    assert first_output == second_output
    assert len(first_output.splitlines()) == count_encoded(catalog_directory) == PHOTO_COUNT
    assert fetch_scalar(catalog_directory, "PRAGMA integrity_check") == "ok"


def test_unreadable_files_are_reported_and_skipped(photo_directory, tmp_path):
    for seed in range(6):
        write_jpeg(photo_directory / f"{seed}.jpg", seed)
    write_jpeg(photo_directory / "3 segfault.jpg", make_random_image(9, (333, 99)))
    (photo_directory / "zero.png").touch()
    partial_path = write_jpeg(photo_directory / "partial.jpg", 7)
    partial_path.write_bytes(partial_path.read_bytes()[:-400])

    environment = make_startup_environment(tmp_path, DECODER_CRASH_SOURCE)
    result = run_tagsmith("tag", photo_directory, "--format", "jsonl", env=environment)
    assert list(parse_jsonl_by_file(result)) == [f"{seed}.jpg" for seed in range(6)]
    causes = dict(re.findall(r"^Skipped (.+?): (.+)$", result.stderr, re.MULTILINE))
    assert causes.keys() == {"3 segfault.jpg", "partial.jpg", "zero.png"}
    assert "crashed" in causes["3 segfault.jpg"]
    assert "truncated" in causes["partial.jpg"]
    assert "empty" in causes["zero.png"]
    # A crash may be transient, so that file alone is retried by the next run.
    assert Library(photo_directory).index().encoded == 1
