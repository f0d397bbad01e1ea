"""Polling for a condition that another process makes true."""

import time

TIMEOUT_SECONDS = 300  # only a failing test waits this long
_POLL_INTERVAL_SECONDS = 0.02


def wait_until(condition):
    """Call ``condition`` until it returns a true value, and return that value."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline, f"{condition!r} still false after {TIMEOUT_SECONDS} s"
        time.sleep(_POLL_INTERVAL_SECONDS)
    return result
