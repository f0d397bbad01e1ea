"""Write ``docs/review.png``, a screenshot of the review page with the demo photos. Requires Playwright and Chromium.

python -m scripts.screenshot
"""

import shutil
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import expect, sync_playwright

from benchmarks.common.server import run_server
from tagsmith.library.demo import get_sample_photos

OUTPUT_PATH = Path(__file__).parents[1] / "docs" / "review.png"
WORD = "space"
ACCEPTED_FILES = "hubble_deep_field.jpg", "rocket.jpg", "astronaut.png"
SHEET_SIZE = 12
TIMEOUT_MS = 300_000


def capture_screenshot(origin):
    """Return a PNG of the candidates for ``WORD``, with ``ACCEPTED_FILES`` selected."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1200, "height": 720}, color_scheme="dark", reduced_motion="reduce")
        page.goto(f"{origin}/#/word?word={WORD}")
        expect(page.locator(".sheet img")).to_have_count(SHEET_SIZE, timeout=TIMEOUT_MS)
        expect(page.get_by_role("progressbar")).to_be_hidden(timeout=TIMEOUT_MS)
        for file in ACCEPTED_FILES:
            page.get_by_role("checkbox", name=file).check()
        return page.screenshot()


def main():
    with TemporaryDirectory() as temporary_directory:
        photo_directory = Path(temporary_directory, "Demo")
        photo_directory.mkdir()
        for path in get_sample_photos():
            shutil.copy(path, photo_directory)
        with run_server(photo_directory, "--catalog", Path(temporary_directory, "catalog")) as (_, origin):
            image = Image.open(BytesIO(capture_screenshot(origin))).convert("RGB")
    palette = image.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=1)
    image.quantize(palette=palette).save(OUTPUT_PATH, optimize=True)  # Pillow dithers only when given a palette


if __name__ == "__main__":
    main()
