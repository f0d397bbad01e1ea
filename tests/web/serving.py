"""``tagsmith serve`` in a subprocess, with an HTTP client."""

import os
import re
import signal
import subprocess
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

import httpx

from tests.polling import wait_until
from tests.processes import COMMAND

RESPONSE_TIMEOUT_SECONDS = 120  # only a failing test waits this long


class ServerProcess:
    """A context manager that waits for the server's URL on entry, and checks for a clean shutdown on exit."""

    def __init__(self, photo_directory, catalog_directory, *options, port=0, env=None):
        self.photo_directory = photo_directory
        self._stderr_file = tempfile.NamedTemporaryFile()  # noqa: SIM115 (closed in __exit__)
        arguments = map(str, ("serve", photo_directory, "--catalog", catalog_directory, "--port", port, *options))
        self.process = subprocess.Popen(
            [*COMMAND, *arguments],
            stderr=self._stderr_file,
            env=os.environ | {"TAGSMITH_TOKEN": ""} | (env or {}),
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a shell's background jobs ignore SIGINT
        )

    def __enter__(self):
        try:
            self.url = wait_until(self._find_url)
        except BaseException:
            self.process.kill()
            raise
        self.port = urlsplit(self.url).port
        self.origin = f"http://127.0.0.1:{self.port}"
        self.client = httpx.Client(base_url=self.origin, timeout=RESPONSE_TIMEOUT_SECONDS, trust_env=False)
        if token := self.url.partition("#token=")[2]:
            self.client.headers["Authorization"] = f"Bearer {token}"
        return self

    def __exit__(self, *_):
        self.client.close()
        try:
            self.interrupt()
            assert "Traceback" not in self.stderr
        finally:
            self.process.kill()
            self._stderr_file.close()

    @property
    def stderr(self):
        return Path(self._stderr_file.name).read_text(errors="replace")

    def interrupt(self):
        """Send SIGINT, and return the exit status."""
        self.process.send_signal(signal.SIGINT)
        return self.process.wait(RESPONSE_TIMEOUT_SECONDS)

    def get(self, path, **parameters):
        return self.client.get(f"/api/{path}", params=parameters).raise_for_status().json()

    def post(self, path, **body):
        response = self.client.post(f"/api/{path}", json=body).raise_for_status()
        return response.json() if response.content else None

    def wait_until_idle(self):
        wait_until(lambda: not self.get("status")["activity"])
        assert not self.get("status")["problem"]
        return self

    def get_photo_id(self, file):
        return next(card["id"] for card in self.get("photos")["photos"] if card["file"] == file)

    def get_decisions(self, word):
        """Return the saved decisions on ``word`` by file name: True if confirmed, False if rejected."""
        details = [self.get(f"photos/{card['id']}") for card in self.get("photos")["photos"]]
        return {
            detail["file"]: word in detail["confirmed"]
            for detail in details
            if word in detail["confirmed"] + detail["rejected"]
        }

    def _find_url(self):
        assert self.process.poll() is None, self.stderr
        return (match := re.search(r"(http://\S+) ", self.stderr)) and match[1]
