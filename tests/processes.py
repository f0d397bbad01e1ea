"""Helpers that run the tagsmith command and record a job's messages."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager

from tagsmith import Reporter

COMMAND = [sys.executable, "-m", "tagsmith"]


class RecordingReporter(Reporter):
    """Records what a job reports, and asserts that each progress bar reaches its total.

    Attributes:
        messages: The notes, warnings and bracketed progress labels, in order.
        work: The number of items completed under each progress label.
    """

    def __init__(self):
        self.messages, self.completed_counts = [], {}

    def note(self, message):
        self.messages.append(message)

    warn = note

    @contextmanager
    def progress(self, label, total, unit):
        self.messages.append(f"[{label}]")
        increments = []
        yield increments.append
        assert sum(increments) == total, f"{label} advanced by {sum(increments)}, expected {total}"
        self.completed_counts[label] = self.completed_counts.get(label, 0) + total

    @property
    def text(self):
        return "\n".join(self.messages)


def run_tagsmith(*arguments, env=None, **options):
    """Run the command with ``env`` added to the environment. ``options`` are passed to ``subprocess.run``."""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    return subprocess.run([*COMMAND, *map(str, arguments)], env=os.environ | (env or {}), encoding="utf-8", **options)


def parse_jsonl_by_file(result):
    """Assert that the command succeeded, and return its JSONL records by their ``file`` field."""
    assert result.returncode == 0, result.stderr
    return {record["file"]: record for record in map(json.loads, result.stdout.splitlines())}


def make_startup_environment(tmp_path, code):
    """Return environment variables that make every Python process, including workers, run ``code`` at start-up."""
    directory = tmp_path / "start-up"
    directory.mkdir()
    (directory / "sitecustomize.py").write_text(code)
    return {"PYTHONPATH": str(directory)}
