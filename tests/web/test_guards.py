"""Host, origin and token checks, and the security headers."""

import httpx
import pytest
from playwright.sync_api import expect

from tests.web.conftest import PHOTO_COUNT
from tests.web.serving import ServerProcess

TOKEN = "test-token"


@pytest.fixture(scope="module")
def token_server(copy_library):
    with ServerProcess(*copy_library(), env={"TAGSMITH_TOKEN": TOKEN}) as server:
        yield server.wait_until_idle()


@pytest.mark.parametrize("host", ["localhost", "LOCALHOST:9", "127.0.0.1:9", "[::1]:9"])
def test_loopback_host_header_is_accepted(server, host):
    assert server.client.get("/api/status", headers={"Host": host}).status_code == 200


@pytest.mark.parametrize("host", ["other.test", "localhost.other.test", "other.test@localhost", "localhost/a", "[", ""])
@pytest.mark.parametrize("path", ["/", "/api/status"])
def test_non_loopback_host_header_is_rejected(server, path, host):
    assert server.client.get(path, headers={"Host": host}).status_code == 403


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://other.test"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_cross_origin_request_cannot_save_decisions(server, headers):
    step = {"answers": [{"photo": server.get_photo_id("brick.jpg"), "word": "pet", "accepted": True}]}
    assert server.client.post("/api/decisions", json=step, headers=headers).status_code == 403
    assert server.get("status")["decisions"] == 0


def test_cross_site_navigation_to_the_page_is_allowed(server):
    assert server.client.get("/", headers={"Sec-Fetch-Site": "cross-site"}).status_code == 200


@pytest.mark.parametrize(
    "path", ["/api/photos/brick.jpg/small.jpg", "/api/photos/..%2Fbrick.jpg/small.jpg", "/page/%2e%2e/app.py"]
)
def test_files_are_not_served_by_path(server, path):
    assert server.client.get(path).status_code == 404


@pytest.mark.parametrize("path", ["/", "/page/main.js", "/api/status", "/api/nothing"])
def test_every_response_has_security_headers(server, path):
    headers = server.client.get(path).headers
    assert "default-src 'none'" in headers["Content-Security-Policy"]
    assert "unsafe" not in headers["Content-Security-Policy"]
    assert headers["Cross-Origin-Resource-Policy"] == "same-origin"


@pytest.mark.parametrize("authorization", [None, b"Bearer test", b"Bearer \xe9", f"Basic {TOKEN}".encode()])
def test_every_route_requires_the_token(token_server, authorization):
    paths = token_server.client.get("/openapi.json").json()["paths"]
    headers = {"Authorization": authorization} if authorization else {}
    with httpx.Client(base_url=token_server.origin, headers=headers, trust_env=False) as client:
        statuses = {client.request(method, path).status_code for path in paths for method in paths[path]}
    assert statuses == {401}


def test_token_allows_any_host_but_not_another_origin(token_server):
    assert token_server.client.get("/api/status", headers={"Host": "photos.test"}).status_code == 200
    assert token_server.client.get("/api/status", headers={"Origin": "http://other.test"}).status_code == 403


def test_printed_url_authorizes_the_page_and_its_images(token_server, page):
    page.goto(token_server.url)
    expect(page.get_by_role("option").locator("img")).to_have_count(PHOTO_COUNT)
    assert TOKEN not in page.url
    assert not page.context.cookies()
    page.reload()
    expect(page.get_by_role("option").locator("img")).to_have_count(PHOTO_COUNT)


def test_page_prompts_for_a_missing_token(token_server, page):
    page.goto(token_server.origin)
    page.get_by_label("Token", exact=True).fill(TOKEN)
    page.keyboard.press("Enter")
    expect(page.get_by_role("option").locator("img")).to_have_count(PHOTO_COUNT)
    expect(page.get_by_role("alert")).to_be_empty()
