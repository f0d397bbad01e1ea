"""Search, the photo grid and navigation, tested in Chromium."""

import json
import re
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from tests.polling import wait_until
from tests.web.conftest import MARKUP, PHOTO_COUNT
from tests.web.pages import open_view, press_keys
from tests.web.serving import ServerProcess

VIEWS = ["photos", "next", "word", "photo", "teach", "vocabulary", "audit", "write"]


def test_search_by_text_keyword_and_similarity(page, server):
    open_view(page, server, "photos")
    cells, summary = page.get_by_role("option"), page.locator(".summary")
    expect(cells).to_have_count(PHOTO_COUNT)

    press_keys(page, "/")
    page.keyboard.type("an animal with whiskers")
    expect(summary).to_contain_text("looks likean animal with whiskers")
    expect(page.get_by_role("option", selected=True)).to_contain_text("chelsea.jpg")

    page.get_by_role("searchbox").fill("space")
    press_keys(page, "Enter")
    expect(summary.get_by_role("link", name="Review this word")).to_be_visible()
    expect(page.get_by_role("option", selected=True)).to_contain_text("astronaut.jpg")
    page.reload()
    expect(page.get_by_role("searchbox")).to_have_value("space")
    expect(page.get_by_role("option", selected=True)).to_contain_text("astronaut.jpg")

    press_keys(page, "l")
    expect(summary).to_contain_text("12 photossimilar to this")
    page.go_back()
    expect(page.get_by_role("searchbox")).to_have_value("space")


def test_closing_a_photo_selects_it_in_the_grid(page, server):
    files = [card["file"] for card in server.get("photos", untagged=True)["photos"]]
    open_view(page, server, "photos")
    page.get_by_label("Untagged only").check()
    expect(page.get_by_role("option")).to_have_count(len(files))
    page.get_by_role("listbox").focus()
    press_keys(page, "ArrowRight", "ArrowRight", "Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text(files[2])
    press_keys(page, "ArrowRight")
    expect(page.get_by_role("heading", level=1)).to_have_text(files[3])
    press_keys(page, "Escape")
    expect(page.get_by_role("option", selected=True)).to_contain_text(files[3])


@pytest.mark.parametrize("total", [100_000, 1_000_000])
def test_large_grid_is_virtualized_and_scrolls_to_its_end(page, server, total):
    first_page = server.get("photos")

    def serve_repeated_photos(route):
        offset = int(parse_qs(urlsplit(route.request.url).query).get("offset", [0])[0])
        photos = [
            first_page["photos"][index % PHOTO_COUNT] | {"file": f"{index}.jpg"}
            for index in range(offset, min(offset + 200, total))
        ]
        route.fulfill(body=json.dumps(first_page | {"total": total, "photos": photos}))

    page.route(re.compile(r"/api/photos\?"), serve_repeated_photos)
    open_view(page, server, "photos")
    cells, grid = page.get_by_role("option"), page.get_by_role("listbox")
    expect(cells.first).to_have_text("0.jpg")

    grid.hover()
    page.mouse.wheel(0, 1000)
    expect(page.get_by_title("30.jpg", exact=True)).to_be_in_viewport()

    grid.evaluate("grid => grid.scrollTop = (grid.scrollHeight - grid.clientHeight) / 2")
    expect(page.get_by_title(f"{total // 2}.jpg")).to_be_in_viewport()
    assert cells.count() < 100

    grid.evaluate("grid => grid.scrollTop = grid.scrollHeight")
    expect(page.get_by_title(f"{total - 1}.jpg")).to_be_in_viewport(ratio=0.95)
    press_keys(page, "Home")
    expect(page.get_by_title("0.jpg", exact=True)).to_be_in_viewport(ratio=0.95)
    press_keys(page, "End")
    expect(page.get_by_title(f"{total - 1}.jpg").locator("img")).to_be_in_viewport(ratio=0.95)
    assert cells.count() < 100


def test_stalled_image_requests_do_not_block_search_and_are_cancelled(page, server):
    stalled_routes = []
    page.route("**/small.jpg", lambda route: stalled_routes.append(route))
    with page.expect_request("**/small.jpg"):
        open_view(page, server, "photos")
    page.get_by_label("Untagged only").check()
    expect(page.get_by_role("option")).to_have_count(9)

    def count_open_requests():
        page.wait_for_timeout(20)  # Playwright receives the cancellations only during one of its own calls
        return sum(not route.request.failure for route in stalled_routes)

    wait_until(lambda: 0 < count_open_requests() < 6)  # a browser's connection limit per host
    with page.expect_event("requestfailed") as failed_request:
        page.get_by_role("link", name="Teach a word").click()
    assert failed_request.value.url.endswith("small.jpg")


@pytest.mark.parametrize("view", ["photos", "vocabulary", "word?word={word}", "photo?id={id}", "photos?query={word}"])
def test_markup_is_rendered_as_text(page, server, view):
    open_view(page, server, view.format(word=MARKUP, id=server.get_photo_id(f"{MARKUP}.jpg")))
    expect(page.get_by_role("main")).to_contain_text(MARKUP)
    expect(page.locator("img[onerror]")).to_have_count(0)


def test_every_view_has_a_shortcut_and_fits_a_narrow_viewport(page, server):
    page.set_viewport_size({"width": 380, "height": 700})
    open_view(page, server, "photos")
    expect(page.get_by_role("option").first).to_be_visible()
    for digit, view in enumerate(VIEWS, 1):
        page.get_by_role("main").focus()
        press_keys(page, str(digit))
        expect(page).to_have_url(re.compile(rf"#/{view}\b"))
        expect(page.get_by_role("heading", level=1)).to_be_attached()
        expect(page.locator(".loading")).to_have_count(0)
        list_overflowing = (
            "elements => elements.filter(node => node.scrollWidth > node.clientWidth).map(node => node.className)"
        )
        assert page.locator("html, main, .frame, .scroll, .grid").evaluate_all(list_overflowing) == []
    press_keys(page, "?")
    expect(page.get_by_role("dialog", name="Keys")).to_contain_text("undo")


def test_empty_directory_shows_a_message_until_refreshed(page, photo_directory, copy_library):
    sample_directory, catalog_directory = copy_library()
    with ServerProcess(photo_directory, catalog_directory) as server:
        for view in reversed(VIEWS):
            open_view(page, server, view)
            expect(page.locator(f"[data-view={view}]")).to_have_attribute("aria-current", "page")
            expect(page.get_by_role("heading", name="No photos to show")).to_be_visible()
        (sample_directory / "rocket.jpg").rename(photo_directory / "rocket.jpg")
        page.get_by_role("button", name="Look again").click()
        expect(page.get_by_role("option")).to_have_text("rocket.jpg")
