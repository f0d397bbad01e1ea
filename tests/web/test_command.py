"""The start-up, shutdown and options of ``tagsmith serve``."""

import socket

import httpx
import pytest

from tests.processes import run_tagsmith
from tests.web.serving import ServerProcess


def test_serve_binds_to_loopback_and_exits_cleanly_on_sigint(copy_library):
    with ServerProcess(*copy_library()) as server:
        assert server.url == f"{server.origin}/"
        assert server.get("status")["activity"]
        with socket.create_connection(("127.0.0.1", server.port)) as connection:
            connection.sendall(b"POST /api/tag HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n")
            server.get("status")
            assert server.interrupt() == 0
        assert "Traceback" not in server.stderr


def test_serve_generates_a_token_for_a_non_loopback_host(photo_directory, catalog_directory):
    with ServerProcess(photo_directory, catalog_directory, "--host", "0.0.0.0") as server:
        assert len(server.url.partition("#token=")[2]) >= 32
        assert server.get("status")["photos"] == 0
        assert httpx.get(f"{server.origin}/api/status", trust_env=False).status_code == 401
        assert "not encrypted" in server.stderr


def test_port_in_use_prints_one_line(photo_directory):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        result = run_tagsmith("serve", photo_directory, "--port", port)
    assert result.returncode == 1
    assert result.stderr == f"tagsmith: cannot listen on 127.0.0.1, port {port}: Address already in use\n"


@pytest.mark.parametrize(
    ("option", "value", "expected_message"),
    [
        ("--port", 70000, "port must be from 0 to 65535, got 70000"),
        ("--token", "two words", "token must be printable ASCII without spaces"),
    ],
)
def test_invalid_option_prints_one_line(photo_directory, option, value, expected_message):
    result = run_tagsmith("serve", photo_directory, option, value)
    assert result.returncode == 1
    assert result.stderr == f"tagsmith: {expected_message}\n"
