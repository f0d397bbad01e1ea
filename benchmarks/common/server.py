"""Running `tagsmith serve` on the loopback interface, and timing requests to it."""

import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from statistics import median

import httpx
import psutil

from benchmarks.common.timing import MemoryMonitor, build_module_command, time_call

REQUEST_TIMEOUT_SECONDS = 600
POLL_INTERVAL_SECONDS = 0.2
MAX_REQUESTS_PER_TYPE = 15
DECISION_BATCH_SIZE = 12


@contextmanager
def run_server(directory, *options):
    """Start a server on a free port, and yield its process and its origin, such as ``http://127.0.0.1:8000``."""
    command = build_module_command("tagsmith", "serve", directory, "--port", 0, "--no-open", *options)
    process = psutil.Popen(command, stderr=subprocess.PIPE, text=True)
    try:
        stderr_text = ""
        for line in process.stderr:
            if match := re.search(r"http://127\.0\.0\.1:\d+", line):
                break
            stderr_text += line
        else:
            raise RuntimeError(f"the server for {directory} exited without printing its URL: {stderr_text}")
        yield process, match[0]
    finally:
        process.send_signal(signal.SIGINT)  # unlike SIGTERM, this lets the server shut down its worker processes
        print(process.communicate()[1], end="", file=sys.stderr)  # any warnings or tracebacks after the URL


@contextmanager
def open_api_client(directory, *options):
    """Start a server, and wait until it is idle. Yield a client, the start-up seconds and a ``MemoryMonitor``."""
    start_time = time.perf_counter()
    with (
        run_server(directory, *options) as (process, origin),
        MemoryMonitor(process) as monitor,
        httpx.Client(base_url=f"{origin}/api", timeout=REQUEST_TIMEOUT_SECONDS, trust_env=False) as client,
    ):
        client.event_hooks = {"response": [httpx.Response.raise_for_status]}
        # On a loaded machine, start-up can stall the server past its keep-alive timeout, which resets the connection.
        while (status := client.get("/status", headers={"Connection": "close"}).json())["activity"]:
            time.sleep(POLL_INTERVAL_SECONDS)
        if status["problem"]:
            raise RuntimeError(f"the server failed to load {directory}: {status['problem']}")
        yield client, time.perf_counter() - start_time, monitor


def time_requests(client, words, *, has_images=True):
    """Yield the name, median seconds and maximum seconds of each type of request.

    Each request of a type uses another word or photo, so that its result is not cached.

    Args:
        has_images: Whether the library's files can be decoded, which thumbnails and uploads require.
    """

    def send_get(path, **parameters):
        return client.get(path, params=parameters)

    def decide_candidates(word, _):
        cards = send_get("/candidates", word=word, limit=DECISION_BATCH_SIZE).json()
        answers = [
            {"photo": card["id"], "word": word, "accepted": index < DECISION_BATCH_SIZE // 2}
            for index, card in enumerate(cards)
        ]
        client.post("/decisions", json={"answers": answers})
        assert cards[0] not in send_get("/candidates", word=word).json(), f"a decided photo is a candidate of {word!r}"

    untagged_ids = [card["id"] for card in send_get("/photos", untagged=True).json()["photos"]]
    cases = list(zip(words[:: 1 + len(words) // MAX_REQUESTS_PER_TYPE], untagged_ids, strict=False))
    senders = {
        "browse": lambda word, _: send_get("/photos", offset=len(word)),
        "search for a word": lambda word, _: send_get("/photos", query=word),
        "search for two words, less a third": lambda word, _: send_get(
            "/photos", query=f"{word} {words[1]} -{words[2]}"
        ),
        "search for free text": lambda word, _: send_get("/photos", query=f"something like {word}"),
        "search by a photo": lambda _, photo_id: send_get("/photos", like=photo_id),
        "a photo's suggestions": lambda _, photo_id: send_get(f"/photos/{photo_id}"),
        f"{DECISION_BATCH_SIZE} decisions, and the word's new candidates": decide_candidates,
        "what next": lambda *_: send_get("/questions"),
        "audit": lambda *_: send_get("/audit"),
    }
    if has_images:
        upload = send_get(f"/photos/{untagged_ids[-1]}/large.jpg").content
        senders["a thumbnail"] = lambda _, photo_id: send_get(f"/photos/{photo_id}/small.jpg")
        senders["tag an upload"] = lambda *_: client.post("/tag", content=upload)
    for name, send_request in senders.items():
        durations = [time_call(send_request, word, photo_id) for word, photo_id in cases]
        yield name, median(durations), max(durations)
    seconds = time_call(send_get, "/vocabulary")
    yield "the vocabulary", seconds, seconds
