"""run.py, the build hook, and the Python version that the project's files state. No test uses the network."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest
from uv import find_uv_bin

import run

ROOT = Path(__file__).parents[1]
BASE_PYTHON = Path(sys.executable).resolve()
UNAVAILABLE_VERSION = "3.99"

# A project that pip can install offline. Each build appends a line to builds.log, and fails if fail-build exists.
MINIMAL_PYPROJECT = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
MINIMAL_BACKEND = """
import os, zipfile

def build_editable(wheel_directory, config_settings=None, metadata_directory=None):
    with open("builds.log", "a") as log:
        print("build", file=log)
    if os.path.exists("fail-build"):
        raise SystemExit(1)
    with zipfile.ZipFile(os.path.join(wheel_directory, "tagsmith-0-py3-none-any.whl"), "w") as wheel:
        wheel.writestr("tagsmith.py", "import sys; print(*sys.argv[1:]); sys.exit(3)")
        wheel.writestr("tagsmith-0.dist-info/METADATA", "Metadata-Version: 2.1\\nName: tagsmith\\nVersion: 0\\n")
        wheel.writestr("tagsmith-0.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\n")
        wheel.writestr("tagsmith-0.dist-info/RECORD", "")
    return "tagsmith-0-py3-none-any.whl"
"""


@pytest.fixture(autouse=True)
def disable_downloads(monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.startswith(("PIP_", "UV_")) or name == "VIRTUAL_ENV"]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("UV_OFFLINE", "1")
    monkeypatch.setenv("UV_PYTHON_DOWNLOADS", "never")
    monkeypatch.setenv("UV_CACHE_DIR", str(tmp_path / "uv-cache"))


@pytest.fixture
def path_directories(monkeypatch, tmp_path):
    """Two empty directories that make up the whole of PATH."""
    directories = [tmp_path / "first", tmp_path / "second"]
    for directory in directories:
        directory.mkdir()
    monkeypatch.setenv("PATH", os.pathsep.join(map(str, directories)))
    return directories


@pytest.fixture
def project_directory(tmp_path):
    directory = tmp_path / "clone"
    directory.mkdir()
    for name in ["run.py", ".python-version", "hatch_build.py", "pyproject.toml", "README.md", "LICENSE"]:
        shutil.copy(ROOT / name, directory)
    return directory


def run_python(directory, *arguments):
    return subprocess.run([sys.executable, *arguments], cwd=directory, capture_output=True, text=True)


def write_failing_executable(path):
    """Write a program that behaves like a pyenv shim for an inactive version."""
    path.unlink(missing_ok=True)
    path.write_text("#!/bin/sh\nexit 127\n")
    path.chmod(0o755)
    return path


def test_the_running_interpreter_is_preferred(path_directories):
    (path_directories[0] / f"python{run.REQUIRED_VERSION}").symlink_to(BASE_PYTHON)
    assert run.find_python_command() == [sys.executable]


def test_an_interpreter_on_path_that_does_not_start_is_skipped(path_directories, monkeypatch):
    shim, interpreter = (directory / f"python{run.REQUIRED_VERSION}" for directory in path_directories)
    monkeypatch.setattr(sys, "executable", str(write_failing_executable(shim)))
    interpreter.symlink_to(BASE_PYTHON)
    assert run.find_python_command() == [str(interpreter)]


def test_uv_finds_an_interpreter_with_another_name(path_directories, monkeypatch):
    (path_directories[0] / "uv").symlink_to(find_uv_bin())
    (path_directories[0] / "python3").symlink_to(BASE_PYTHON)
    monkeypatch.setattr(sys, "executable", str(write_failing_executable(path_directories[1] / "other")))
    command = run.find_python_command()
    assert command[0] == "uv"
    assert subprocess.check_output([*command, "--version"], text=True).startswith(f"Python {run.REQUIRED_VERSION}.")


@pytest.mark.parametrize("has_uv", [True, False])
def test_an_unavailable_version_gives_one_line_and_keeps_the_environment(project_directory, path_directories, has_uv):
    (project_directory / ".python-version").write_text(UNAVAILABLE_VERSION)
    (path_directories[0] / f"python{UNAVAILABLE_VERSION}").symlink_to(BASE_PYTHON)  # its name is not its version
    if has_uv:
        (path_directories[0] / "uv").symlink_to(find_uv_bin())
    existing_file = project_directory / ".venv" / "pyvenv.cfg"
    existing_file.parent.mkdir()
    existing_file.touch()

    result = run_python(project_directory, "run.py", "demo")

    assert (result.returncode, result.stdout) == (1, "")
    [message] = result.stderr.splitlines()
    assert f"requires Python {UNAVAILABLE_VERSION}" in message
    assert f"uv python install {UNAVAILABLE_VERSION}" in message
    assert existing_file.exists()
    assert (project_directory / ".uv-bootstrap").exists() != has_uv


def test_an_unusable_or_incomplete_environment_is_recreated_and_a_complete_one_is_reused(project_directory):
    (project_directory / "pyproject.toml").write_text(MINIMAL_PYPROJECT)
    (project_directory / "backend.py").write_text(MINIMAL_BACKEND)
    stale_file = project_directory / ".venv" / "bin" / "stale"
    stale_file.parent.mkdir(parents=True)
    stale_file.touch()
    write_failing_executable(stale_file.with_name("python"))

    (project_directory / "fail-build").touch()
    result = run_python(project_directory, "run.py", "demo")
    assert result.returncode == 1
    assert "The installation failed" in result.stderr
    assert not stale_file.exists()

    (project_directory / "fail-build").unlink()
    stale_file.touch()
    for _ in range(2):
        result = run_python(project_directory, "run.py", "tag", "--all")
        assert (result.returncode, result.stdout) == (3, "tag --all\n")
        assert (project_directory / "builds.log").read_text() == "build\n" * 2
    assert not stale_file.exists()


def test_a_wheel_build_under_another_version_gives_one_line(project_directory):
    (project_directory / ".python-version").write_text(UNAVAILABLE_VERSION)
    result = run_python(project_directory, "-m", "hatchling", "build", "--target", "wheel")
    assert result.returncode == 1
    [message] = result.stderr.splitlines()
    assert f"uv tool install --python {UNAVAILABLE_VERSION} ." in message
    assert run_python(project_directory, "-m", "hatchling", "build", "--target", "sdist").returncode == 0


def test_the_wheel_has_the_version_tag_and_exactly_the_package_files(tmp_path):
    run_python(ROOT, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path).check_returncode()
    [wheel_path] = tmp_path.glob("*.whl")
    assert wheel_path.name.endswith(f"-cp{run.REQUIRED_VERSION.replace('.', '')}-none-any.whl")
    with zipfile.ZipFile(wheel_path) as wheel:
        actual = {name for name in wheel.namelist() if ".dist-info/" not in name}
    source_files = [path for path in (ROOT / "src" / "tagsmith").rglob("*") if path.is_file()]
    assert actual == {path.relative_to(ROOT / "src").as_posix() for path in source_files if path.suffix != ".pyc"}


def test_pyproject_requires_the_version_in_python_version():
    major, minor = map(int, run.REQUIRED_VERSION.split("."))
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert project["requires-python"] == f">={major}.{minor},<{major}.{minor + 1}"
    assert set(re.findall(r"python_version < '(.+?)'", str(project["dependencies"]))) <= {f"{major}.{minor + 1}"}


@pytest.mark.parametrize("name", ["README.md", "docs/install.md"])
def test_the_docs_state_the_version_in_python_version(name):
    pattern = r"(?:--python |\bpython|(?:requires|downloads) Python )(3\.\d+)"
    assert set(re.findall(pattern, (ROOT / name).read_text())) == {run.REQUIRED_VERSION}


def test_the_docs_list_every_extra():
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    documented = re.findall(r"^\| `(\w+)` \|", (ROOT / "docs" / "install.md").read_text(), re.MULTILINE)
    assert sorted(documented) == sorted(extras)
