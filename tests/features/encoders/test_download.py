import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tagsmith.features.encoders.siglip import REVISION
from tests.builders import write_jpeg
from tests.processes import run_tagsmith

SERVED_FILE_SIZE_BYTES = 3_000_000


class FakeHubHandler(BaseHTTPRequestHandler):
    """Records each request, and serves a zero-filled file for every path."""

    def do_HEAD(self):
        self.server.requests.append((self.path, dict(self.headers)))
        self.send_response(200)
        self.send_header("ETag", f'"{len(self.path)}"')
        self.send_header("X-Repo-Commit", REVISION)
        self.send_header("Content-Length", str(SERVED_FILE_SIZE_BYTES))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(bytes(SERVED_FILE_SIZE_BYTES))

    def log_message(self, *_):
        pass


@pytest.fixture
def hub_server():
    with HTTPServer(("127.0.0.1", 0), FakeHubHandler) as server:
        server.requests = []
        yield server


@pytest.fixture
def empty_cache_env(tmp_path, hub_server):
    """Environment variables for empty caches, with ``hub_server`` as the hub."""
    env = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "HF_HOME", "HF_HUB_CACHE"), str(tmp_path / "home"))
    return env | {"HF_ENDPOINT": f"http://127.0.0.1:{hub_server.server_port}", "HF_TOKEN": "private", "no_proxy": "*"}


def test_download_reports_size_and_requests_only_encoder_files(photo_directory, hub_server, empty_cache_env):
    write_jpeg(photo_directory / "a.jpg", 0)
    threading.Thread(target=hub_server.serve_forever, daemon=True).start()
    result = run_tagsmith("index", photo_directory, env=empty_cache_env)
    hub_server.shutdown()

    assert "(1,535 MB)" in result.stderr
    assert "6/1,535 MB" in result.stderr
    assert {path.rpartition("/")[2] for path, _ in hub_server.requests} == {"model.safetensors", "tokenizer.json"}
    assert empty_cache_env["HF_TOKEN"] not in str(hub_server.requests)
    assert "is damaged" in result.stderr.splitlines()[-1]


def test_connection_failure_is_one_line_error(photo_directory, hub_server, empty_cache_env):
    write_jpeg(photo_directory / "a.jpg", 0, "dog")
    hub_server.server_close()
    result = run_tagsmith("index", photo_directory, env=empty_cache_env)
    assert result.returncode == 1
    assert result.stderr.splitlines()[-1].startswith("tagsmith: cannot download the encoder")
    assert "Traceback" not in result.stderr
    assert "dog" in run_tagsmith("keywords", photo_directory, env=empty_cache_env).stdout
