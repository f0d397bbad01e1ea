#!/usr/bin/env python3
"""Run tagsmith or its tests from a clone, in a virtual environment that this script creates in `.venv`.

python3 run.py demo                  any tagsmith command
python3 run.py test                  the tests; further arguments go to pytest
python3 run.py install [EXTRA ...]   only install, with the given extras

Any Python 3.7 or later can start this script. The environment uses the version in `.python-version`.
"""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
REQUIRED_VERSION = (ROOT / ".python-version").read_text().strip()
PYTHON_SUBPATH = "Scripts/python.exe" if os.name == "nt" else "bin/python"
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / PYTHON_SUBPATH
UV_ENVIRONMENT = ROOT / ".uv-bootstrap"
# Contains the result of compute_install_hash() after a complete installation, and is empty during an installation.
INSTALL_HASH_FILE = ENVIRONMENT / "installed"


def run_silently(*command):
    """Return whether `command` starts and exits with status 0. It runs in ROOT, where pyenv reads `.python-version`."""
    null = subprocess.DEVNULL
    try:
        return subprocess.call(list(map(str, command)), cwd=ROOT, stdin=null, stdout=null, stderr=null) == 0
    except OSError:
        return False


def has_required_version(*python_command):
    version_check = f"import sys; sys.exit('%d.%d' % sys.version_info[:2] != {REQUIRED_VERSION!r})"
    return run_silently(*python_command, "-c", version_check)


def generate_python_commands():
    """Yield commands that may start the required Python, cheapest first. uv downloads it if it is not installed."""
    yield [sys.executable]
    for directory in os.get_exec_path():  # every match, because a version manager's shim may exist but not start
        yield [os.path.abspath(os.path.join(directory, f"python{REQUIRED_VERSION}"))]
    yield ["py", f"-{REQUIRED_VERSION}"]
    uv_arguments = ["run", "--isolated", "--no-project", "--python", REQUIRED_VERSION, "python"]
    if shutil.which("uv"):
        yield ["uv", *uv_arguments]
    elif run_silently(sys.executable, "-m", "venv", "--clear", UV_ENVIRONMENT):
        uv_python = UV_ENVIRONMENT / PYTHON_SUBPATH
        if run_silently(uv_python, "-m", "pip", "install", "--only-binary", ":all:", "uv"):
            yield [uv_python, "-m", "uv", *uv_arguments]


def find_python_command():
    """Return a command that starts the required Python, or exit with one line that says how to install it."""
    for command in generate_python_commands():
        if has_required_version(*command):
            return command
    sys.exit(
        f"tagsmith requires Python {REQUIRED_VERSION}, which could not be found or downloaded: install it with "
        f"`uv python install {REQUIRED_VERSION}` or from https://www.python.org/downloads/, then repeat this command."
    )


def run_install_step(*command, stdout=sys.stderr):
    command = list(map(str, command))
    if subprocess.call(command, cwd=ROOT, stdout=stdout):
        sys.exit(f"The installation failed in `{' '.join(command)}`: see its output above.")


def compute_install_hash():
    """Hash what an editable installation depends on: the requirements and the path of the clone."""
    return hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()


def install_project(extras=()):
    """Install the project with `test` and `extras`. Do nothing if it is up to date and `extras` is empty."""
    installed_hash = INSTALL_HASH_FILE.read_text() if INSTALL_HASH_FILE.exists() else None
    # An interrupted pip can leave a partial package that it later reports as installed.
    if installed_hash == "" or not has_required_version(PYTHON):
        run_install_step(*find_python_command(), "-m", "venv", "--clear", "--without-pip", ENVIRONMENT)
    elif installed_hash == compute_install_hash() and not extras:
        return
    print(f"Installing tagsmith into {ENVIRONMENT}. This takes a minute or two, once.", file=sys.stderr)
    INSTALL_HASH_FILE.write_text("")
    run_install_step(PYTHON, "-m", "ensurepip", stdout=subprocess.DEVNULL)
    run_install_step(PYTHON, "-m", "pip", "install", "--quiet", "--editable", f".[{','.join(['test', *extras])}]")
    INSTALL_HASH_FILE.write_text(compute_install_hash())


def main(arguments):
    if arguments[:1] == ["install"]:
        install_project(extras=arguments[1:])
        return 0
    install_project()
    if arguments[:1] == ["test"]:
        return subprocess.call([str(PYTHON), "-m", "pytest", *arguments[1:]], cwd=ROOT)
    return subprocess.call([str(PYTHON), "-m", "tagsmith", *arguments])


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
