"""The built book in a real browser, with every address but its own blocked."""

import os
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import unquote, urlsplit

import pytest
import yaml
from playwright.sync_api import expect, sync_playwright

from tools.book_extension import configure_buttons
from tools.refresh import ROOT

SITE = ROOT / "_build" / "html"
TOC = yaml.safe_load((ROOT / "_toc.yml").read_text())
PAGES = [TOC["root"], *(page["file"] for part in TOC["parts"] for page in part["chapters"])]

# Text that a reader can see or unfold, less the code and the typeset formulas.
PROSE = """() => {
    const copy = document.querySelector('article').cloneNode(true);
    const others = copy.querySelectorAll('pre, code, script, style, mjx-container');
    others.forEach(element => element.remove());
    return copy.textContent;
}"""


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *args):
        pass


@pytest.fixture(scope="module")
def site():
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    if not (chromium and SITE.exists()):
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("THE BROWSER TEST DID NOT RUN: it needs `chromium` on PATH, and `make book`.")
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=SITE))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        yield browser, f"http://127.0.0.1:{server.server_port}/"
    server.shutdown()


@pytest.fixture
def visit(site):
    """Open a page at a phone's width. Afterwards, fail on any outside or missing file."""
    browser, address = site
    page, faults = browser.new_page(viewport={"width": 390, "height": 800}), []

    def block(route):
        faults.append(route.request.url)
        route.abort()

    page.route(lambda url: not url.startswith(address), block)
    page.on("response", lambda reply: reply.ok or faults.append(reply.url))

    def open_page(path):
        page.goto(address + path)
        page.evaluate("window.MathJax?.startup?.promise")
        return page

    yield open_page
    page.close()
    assert not faults


@pytest.mark.parametrize("name", PAGES)
def test_page(visit, name):
    page = visit(f"{name}.html")

    prose = page.evaluate(PROSE)
    assert [mark for mark in ("$", "\\", "{cite", "{prf", "```") if mark in prose] == []
    assert page.locator("mjx-merror, mjx-mtext[style*=red]").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    images = "images => images.map(image => [image.alt, image.naturalWidth])"
    for alt, width in page.eval_on_selector_all("article img", images):
        assert len(alt) > 30 and width > 0

    for link in set(page.eval_on_selector_all("a[href]", "all => all.map(a => a.href)")):
        url = urlsplit(link)
        if url.hostname == "127.0.0.1":
            target = SITE / unquote(url.path).lstrip("/")
            assert target.is_file(), link
            if url.fragment:
                assert f'id="{unquote(url.fragment)}"' in target.read_text("utf-8"), link

    for figure in page.locator("figure:has(.book-slider):visible").all():
        frames = set()
        for key in "Home", "End":
            figure.locator("input").press(key)
            frame = figure.locator("img:visible")
            assert figure.locator("output").text_content() == frame.get_attribute(
                "data-value"
            )
            frames.add(frame.get_attribute("src"))
        assert len(frames) == 2


def test_the_book_has_a_dozen_sliders(site):
    pages = [(SITE / f"{name}.html").read_text("utf-8") for name in PAGES]
    assert sum(page.count('class="book-slider"') for page in pages) >= 12


def test_search_finds_a_chapter(visit):
    page = visit("search.html?q=Cantelli")
    expect(page.locator("#search-results a[href*='02-worst-case']").first).to_be_visible()


@pytest.mark.parametrize("url", ["", "https://example.org/owner/name"])
def test_launch_buttons_appear_only_with_an_address(monkeypatch, url):
    monkeypatch.setenv("BOOK_REPOSITORY_URL", url)
    options = {"repository_url": ""}
    configure_buttons(None, SimpleNamespace(html_theme_options=options))
    assert options["repository_url"] == url
    assert bool(options["launch_buttons"]) == options["use_repository_button"] == bool(url)
