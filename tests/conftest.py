"""Fixtures for all tests."""

import shutil
import subprocess
from pathlib import Path

import pytest

from tagsmith.library.demo import get_sample_photos
from tests.processes import RecordingReporter

SHARED = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(autouse=True)
def catalog_directory(tmp_path, monkeypatch):
    """A temporary catalog directory, set in ``TAGSMITH_CATALOG`` so that no test uses the user's catalog."""
    monkeypatch.setenv("TAGSMITH_CATALOG", str(tmp_path / "catalog"))
    return tmp_path / "catalog"


@pytest.fixture
def photo_directory(tmp_path):
    (tmp_path / "photos").mkdir()
    return tmp_path / "photos"


@pytest.fixture
def recording_reporter():
    return RecordingReporter()


@pytest.fixture(scope="session")
def sample_paths():
    """The path of each sample photo, by stem."""
    return {path.stem: path for path in get_sample_photos()}


@pytest.fixture(scope="session")
def shared_data_directory():
    """The directory of third-party photos. The test is skipped if it does not exist."""
    if not SHARED.is_dir():
        pytest.skip("needs the third-party photos in ../shared/data")
    return SHARED


def _make_program_runner(name):
    """Return a function that runs the program and returns its stdout. Skip the test if it is not installed."""
    if not shutil.which(name):
        pytest.skip(f"needs the program {name}")
    return lambda *arguments: subprocess.run([name, *map(str, arguments)], check=True, capture_output=True).stdout


@pytest.fixture(scope="session")
def exiftool():
    run_exiftool = _make_program_runner("exiftool")
    return lambda *arguments: run_exiftool("-quiet", "-ignoreMinorErrors", "-overwrite_original", *arguments)


@pytest.fixture(scope="session")
def cjxl():
    return _make_program_runner("cjxl")
