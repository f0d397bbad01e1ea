"""The JSON API, tested against a running server."""

import socket
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPResponse
from io import BytesIO

import pytest
from PIL import Image

from tagsmith.web.app import MAX_JSON_BYTES
from tagsmith.web.images import MAX_UPLOAD_BYTES
from tests.builders import write_dng
from tests.web.conftest import CAT_KEYWORD, NON_UTF8_FILE_NAME
from tests.web.serving import RESPONSE_TIMEOUT_SECONDS


def test_openapi_describes_and_types_every_response(server):
    paths = server.client.get("/openapi.json").json()["paths"]
    assert {"/api/photos", "/api/decisions", "/api/tag", "/api/write"} < paths.keys()
    for operation in (operation for methods in paths.values() for operation in methods.values()):
        assert operation["description"]
        responses = operation["responses"]
        assert "204" in responses or all(body["schema"] for body in responses["200"]["content"].values())


@pytest.mark.parametrize("path", ["/docs", "/redoc"])
def test_documentation_pages_that_need_a_cdn_are_disabled(server, path):
    assert server.client.get(path).status_code == 404


def test_paginated_search_equals_unpaginated_search(server):
    unpaginated = server.get("photos", query="an animal with whiskers")
    pages = [server.get("photos", query="an animal with whiskers", offset=offset, limit=5) for offset in (0, 5, 10)]
    assert unpaginated["photos"][0]["file"] == "chelsea.jpg"
    assert [card for page in pages for card in page["photos"]] == unpaginated["photos"]


def test_non_utf8_file_name_round_trips(server):
    assert server.get(f"photos/{server.get_photo_id(NON_UTF8_FILE_NAME)}")["file"] == NON_UTF8_FILE_NAME


@pytest.mark.parametrize(("size", "expected_side"), [("small", 400), ("large", 1600)])
def test_images_are_privately_cacheable_jpegs(server, size, expected_side):
    response = server.client.get(f"/api/photos/{server.get_photo_id('hubble_deep_field.jpg')}/{size}.jpg")
    image = Image.open(BytesIO(response.content))
    assert image.format == "JPEG"
    assert max(image.size) == expected_side
    assert "private" in response.headers["Cache-Control"]


def test_concurrent_image_and_search_requests_all_succeed(server):
    cards = server.get("photos")["photos"]
    paths = [path for card in cards * 4 for path in (f"photos/{card['id']}/small.jpg", "photos?query=space")]
    with ThreadPoolExecutor(48) as pool:
        responses = pool.map(lambda path: server.client.get(f"/api/{path}"), paths)
        assert {response.status_code for response in responses} == {200}


def test_step_is_saved_and_undone_atomically(server):
    answers = [
        {"photo": server.get_photo_id("chelsea.jpg"), "word": "pet", "accepted": True},
        {"photo": server.get_photo_id("brick.jpg"), "word": "pet", "accepted": False},
    ]
    server.post("decisions", answers=answers)
    assert server.get_decisions("pet") == {"chelsea.jpg": True, "brick.jpg": False}
    assert server.post("undo") == answers
    assert server.get_decisions("pet") == {}


def test_dry_run_truncates_changes_and_reports_the_total(server):
    outcome = server.post("write", dry_run=True, limit=2)
    assert len(outcome["changes"]) == 2 < outcome["total_changes"]
    assert not list(server.photo_directory.glob("*.xmp"))


def test_uploaded_image_is_tagged(server, sample_paths):
    tags = server.client.post("/api/tag?top=3", content=sample_paths["chelsea"].read_bytes()).json()
    assert len(tags) == 3
    assert CAT_KEYWORD in [tag["word"] for tag in tags]


def test_raw_upload_is_identified_by_its_file_name(server, sample_paths, tmp_path):
    raw_path = write_dng(tmp_path / "a.dng", Image.open(sample_paths["chelsea"]).convert("RGB").resize((450, 300)))
    tags = server.client.post("/api/tag?top=3&name=a.dng", content=raw_path.read_bytes()).json()
    assert CAT_KEYWORD in [tag["word"] for tag in tags]


@pytest.mark.parametrize(
    ("method", "path", "body", "expected_status"),
    [
        ("GET", "photos/nothing", None, 404),
        ("GET", "photos/nothing/small.jpg", None, 404),
        ("GET", "photos?like=nothing", None, 404),
        ("GET", "photos?limit=1001", None, 422),
        ("GET", "photos?offset=-1", None, 422),
        ("GET", f"photos?query={'a' * 501}", None, 400),
        ("GET", "candidates?word=", None, 400),
        ("GET", "audit?problem=other", None, 422),
        ("POST", "decisions", b"{", 422),
        ("POST", "decisions", rb'{"answers": "\ud800"}', 422),
        ("POST", "decisions", b'{"answers": [{"photo": "nothing", "word": "a", "accepted": true}]}', 404),
        ("POST", "write", b"{}", 422),
        ("POST", "write", b'{"dry_run": true, "embedd": true}', 422),
        ("POST", "write", b'{"dry_run": true, "app": "other"}', 400),
        ("POST", "tag", b"not an image", 400),
        ("POST", "tag", b"", 400),
    ],
    ids=lambda value: str(value)[:30],
)
def test_invalid_request_returns_a_one_line_error(server, method, path, body, expected_status):
    response = server.client.request(method, f"/api/{path}", content=body, headers={"Content-Type": "application/json"})
    assert response.status_code == expected_status
    assert len(response.json()["detail"].splitlines()) == 1


def send_incomplete_request(server, path, header, chunks=()):
    """Send a POST request without ending its body, and return the status of the early response."""
    with socket.create_connection(("127.0.0.1", server.port), RESPONSE_TIMEOUT_SECONDS) as connection:
        connection.sendall(f"POST {path} HTTP/1.1\r\nHost: localhost\r\n{header}\r\n\r\n".encode())
        for chunk in chunks:
            connection.sendall(b"%x\r\n%b\r\n" % (len(chunk), chunk))
        with HTTPResponse(connection) as response:
            response.begin()
            return response.status


@pytest.mark.parametrize(("path", "max_bytes"), [("/api/tag", MAX_UPLOAD_BYTES), ("/api/decisions", MAX_JSON_BYTES)])
def test_oversized_body_is_rejected_before_it_is_complete(server, path, max_bytes):
    assert send_incomplete_request(server, path, f"Content-Length: {max_bytes + 1}") == 413
    chunks = [bytes(1 << 20)] * (max_bytes >> 20) + [b"!"]
    assert send_incomplete_request(server, path, "Transfer-Encoding: chunked", chunks) == 413


def test_upload_may_exceed_the_json_size_limit(server, sample_paths):
    content = sample_paths["rocket"].read_bytes() + bytes(MAX_JSON_BYTES)
    assert server.client.post("/api/tag?top=1", content=content).status_code == 200
