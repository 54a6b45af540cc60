"""The built book, served on loopback, and a browser to read it. `make site-test` builds it first."""

import json
import os
import shutil
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib import import_module
from pathlib import Path
from threading import Thread

import pytest

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="session")
def site():
    folder = Path(__file__).parents[2] / "build" / "site"
    assert (folder / "index.html").exists(), "Run `make site` first."
    return folder


@pytest.fixture(scope="session")
def data(site):
    """What the explorer's page is given."""
    script = (site / "_static" / "explorer-data.js").read_text(encoding="utf-8")
    return json.loads(script[script.index("{") : script.rindex("}") + 1])


@pytest.fixture(scope="session")
def book():
    """The Sphinx extension, which is no part of the installed library."""
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(Path(__file__).parents[2] / "docs")
        return import_module("book")


@pytest.fixture(scope="session")
def address(site):
    """Serve the book from a sub-folder, as GitHub Pages does."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=site.parent)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/{site.name}/"
        server.shutdown()


@pytest.fixture(scope="session")
def phone():
    """A browser with a small screen. If CHROMIUM names one, its absence is a failure and not a skip."""
    from playwright.sync_api import sync_playwright

    named = os.environ.get("CHROMIUM")
    program = next(filter(None, map(shutil.which, [named] if named else BROWSERS)), None)
    if not program:
        (pytest.fail if named else pytest.skip)("No browser found: install Chromium, or set CHROMIUM to one.")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=OFFLINE)
        yield browser.new_context(viewport={"width": 360, "height": 740}, has_touch=True)
        browser.close()


@pytest.fixture
def page(phone):
    """A tab. The test fails if a script or a request does, which any request to another host must."""
    tab, failures = phone.new_page(), []
    tab.on("pageerror", lambda error: failures.append(str(error)))
    tab.on("requestfailed", lambda r: "ERR_ABORTED" in r.failure or failures.append(r.url))
    tab.on("response", lambda r: r.ok or r.status == 304 or failures.append(r.url))
    yield tab
    tab.close()
    assert failures == []
