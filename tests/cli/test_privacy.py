"""After the encoder has been downloaded, no process opens a network connection."""

import os
import shutil
import socket
import subprocess
import sys

import pytest
from huggingface_hub.constants import HF_HUB_CACHE

from tagsmith import Reporter
from tagsmith.features.encoders.download import WEIGHTS_FILENAME, get_encoder_file
from tests.builders import write_jpeg
from tests.processes import COMMAND, make_startup_environment

# Runs in every Python process. It logs the start, logs and blocks network calls, and logs forbidden imports at exit.
AUDIT_HOOK_SOURCE = """
import atexit, os, sys

def log_event(event):
    with open(os.environ["AUDIT_LOG"], "a") as log:
        print(event, file=log)

def block_network(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto", "urllib.Request"):
        log_event(event)
        raise OSError("network access is blocked in this test")

log_event("started")
sys.addaudithook(block_network)
atexit.register(lambda: [log_event(name) for name in ("torch", "openvino_telemetry") if sys.modules.get(name)])
"""
OPT_OUT_VARIABLES = ("CI", "TF_BUILD", "JENKINS_URL", "DO_NOT_TRACK", "HF_HUB_OFFLINE", "HF_HUB_DISABLE_TELEMETRY")


@pytest.fixture
def audited_environment(tmp_path):
    """The environment of a first run after the download: no cached graphs, and no variable that disables telemetry."""
    get_encoder_file(WEIGHTS_FILENAME, Reporter())
    home = tmp_path / "home"
    home.mkdir()
    inherited = {name: value for name, value in os.environ.items() if name not in OPT_OUT_VARIABLES}
    overrides = {
        "HOME": home,
        "XDG_CACHE_HOME": home / "cache",
        "HF_HUB_CACHE": HF_HUB_CACHE,
        "AUDIT_LOG": tmp_path / "audit.log",
    }
    yield inherited | overrides | make_startup_environment(tmp_path, AUDIT_HOOK_SOURCE)
    shutil.rmtree(home)


def test_tag_uses_no_network_telemetry_or_pytorch(photo_directory, tmp_path, audited_environment):
    write_jpeg(photo_directory / "a.jpg", 0, "a word that needs the text encoder")
    write_jpeg(photo_directory / "b.jpg", 1)
    # Audit hooks do not cover native code, so the system calls are traced too where strace is installed.
    trace_path = tmp_path / "strace.log"
    has_strace = shutil.which("strace") is not None
    strace = ["strace", "-f", "--seccomp-bpf", "-e", "trace=network", "-o", trace_path] if has_strace else []
    subprocess.run(
        [*strace, *COMMAND, "tag", photo_directory], env=audited_environment, check=True, capture_output=True
    )

    events = audited_environment["AUDIT_LOG"].read_text().split()
    assert set(events) == {"started"}
    assert len(events) > 1  # the worker processes were audited too
    assert [path.name for path in audited_environment["HOME"].iterdir()] == ["cache"]
    if has_strace:
        assert "AF_INET" not in trace_path.read_text()


def test_audit_hook_detects_a_connection(audited_environment):
    with socket.create_server(("127.0.0.1", 0)) as server:
        source = f"import socket; socket.socket().connect({server.getsockname()})"
        subprocess.run([sys.executable, "-c", source], env=audited_environment, capture_output=True)
    assert "socket.connect" in audited_environment["AUDIT_LOG"].read_text()
