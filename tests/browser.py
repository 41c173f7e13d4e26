"""Opens the project's pages in the Chromium that is on PATH."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

# Text that would run a script, or end one, if a page took it for markup.
HOSTILE = "</script><img src=x onerror=alert(1)><!--<script>\"'&amp;"


@contextmanager
def opened(document, *, dark=False, width=1200, height=800):
    """A Playwright page showing the HTML text `document`.

    On leaving, fails if the page raised an error, opened a dialog or tried to fetch anything.
    """
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "chromium is not on PATH; on Debian, run: apt-get install chromium"
    problems = []

    def note_error(message):
        if message.type == "error":
            problems.append(message.text)

    def note_dialog(dialog):
        problems.append(f"opened a dialog: {dialog.message}")
        dialog.dismiss()

    def note_request(route):
        problems.append(f"fetched {route.request.url}")
        route.abort()

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=program, args=["--disable-gpu", "--disable-quic"]
        )
        page = browser.new_page(
            viewport={"width": width, "height": height}, color_scheme="dark" if dark else "light"
        )
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("console", note_error)
        page.on("dialog", note_dialog)
        page.route("**/*", note_request)
        page.set_content(document)
        assert not problems, problems
        yield page
        browser.close()
    assert not problems, problems


def slide(page, step):
    """Move the step slider of a page, or of a frame that embeds one."""
    page.locator("#step").fill(str(step))


WIDTHS = (1280, 390)
_SMALLEST_TEXT = """() => Math.min(...[...document.body.querySelectorAll("*")]
  .filter(each => each.checkVisibility() && [...each.childNodes].some(n => n.data?.trim()))
  .map(each => parseFloat(getComputedStyle(each).fontSize) * (each.getScreenCTM?.().a ?? 1)))"""


def show(page, document, width):
    """Put another document in an open page, which is far cheaper than another browser."""
    page.goto("about:blank")
    page.set_viewport_size({"width": width, "height": 800})
    page.set_content(document)


def check_readable(page, *selectors):
    """No text is under 11 px, the page does not scroll sideways, and these are on the screen."""
    size = page.viewport_size
    assert page.evaluate(_SMALLEST_TEXT) > 10.9
    assert page.evaluate("document.documentElement.scrollWidth") <= size["width"]
    for selector in selectors:
        box = page.locator(selector).first.bounding_box()
        assert 0 <= box["x"] <= size["width"] - box["width"], selector
        assert 0 <= box["y"] <= size["height"] - box["height"] + 1, selector
