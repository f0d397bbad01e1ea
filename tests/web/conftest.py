"""Fixtures for a server on the sample photos, and for a Chromium page."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tagsmith import Library
from tests.builders import write_jpeg
from tests.web.serving import RESPONSE_TIMEOUT_SECONDS, ServerProcess

CAT_KEYWORD = "Animals|Pets|cat"  # in the built-in vocabulary
MARKUP = "<img src=x onerror=alert(1)>"
NON_UTF8_FILE_NAME = "caf\udce9.jpg"
PHOTO_COUNT = 13

_FILE_NAMES = {"coins": f"{MARKUP}.jpg", "coffee": NON_UTF8_FILE_NAME}
_KEYWORDS = {"astronaut": ["space"], "hubble_deep_field": ["space"], "coins": [MARKUP], "grass": ["Nature|Grass"]}


@pytest.fixture(scope="session")
def copy_library(sample_paths, tmp_path_factory):
    """A function that copies the sample photos, four of them tagged, and a catalog in which they are indexed."""
    template = tmp_path_factory.mktemp("library")
    for name, sample_path in sample_paths.items():
        keywords = _KEYWORDS.get(name, [])
        hierarchy = [keyword for keyword in keywords if "|" in keyword]
        path = template / "photos" / _FILE_NAMES.get(name, f"{name}.jpg")
        write_jpeg(path, sample_path, *([] if hierarchy else keywords), hierarchy=hierarchy)
    Library(template / "photos", catalog=template / "catalog").index()

    def copy_template():
        directory = shutil.copytree(template, tmp_path_factory.mktemp("copy"), dirs_exist_ok=True)
        return directory / "photos", directory / "catalog"

    return copy_template


@pytest.fixture(scope="package")
def shared_server(copy_library):
    with ServerProcess(*copy_library()) as server:
        yield server.wait_until_idle()


@pytest.fixture
def server(shared_server):
    """The shared server. The test's decisions are undone afterwards."""
    yield shared_server
    while shared_server.post("undo"):
        pass


# The scope is not the session, because Playwright keeps an event loop running in the main thread.
@pytest.fixture(scope="package")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs the program chromium")
    expect.set_options(timeout=RESPONSE_TIMEOUT_SECONDS * 1000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    """A page that fails the test on an uncaught error, a CSP violation, a dialog or a request to a second origin."""
    errors, origins = [], set()
    with browser.new_context(viewport={"width": 1280, "height": 800}) as context:
        page = context.new_page()
        page.set_default_timeout(RESPONSE_TIMEOUT_SECONDS * 1000)
        page.on("pageerror", errors.append)
        page.on("dialog", lambda dialog: (errors.append(dialog), dialog.accept()))
        page.on("console", lambda message: "Content Security Policy" in message.text and errors.append(message.text))
        page.on("request", lambda request: origins.add(request.url.removeprefix("blob:").split("/")[2]))
        yield page
    assert not errors
    assert len(origins) == 1
