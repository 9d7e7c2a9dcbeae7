"""Headless Chromium, which can reach only the page under test and a local copy of Pannellum."""

import os
import shutil
import sys
import tarfile
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

PANNELLUM = "https://cdn.jsdelivr.net/npm/pannellum@2.5.7/"
PANNELLUM_COPY = Path(sys.prefix) / "pannellum-2.5.7.tgz"


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        program = shutil.which("chromium") or playwright.chromium.executable_path
        if not (Path(program).exists() and PANNELLUM_COPY.exists()):
            pytest.skip("`make browser` installs what the browser tests need")
        expect.set_options(timeout=60_000)
        yield playwright.chromium.launch(executable_path=program, args=["--enable-unsafe-swiftshader"])


@pytest.fixture
def tab(browser, request):
    """Fails if the page asks any other host for anything. With SCREENSHOTS=folder, it keeps a picture of the end."""
    page, strays = browser.new_page(viewport={"width": 1400, "height": 1000}), []

    def answer(route):
        url = route.request.url
        if url.startswith(PANNELLUM):
            with tarfile.open(PANNELLUM_COPY) as archive:
                body = archive.extractfile("package/" + url.removeprefix(PANNELLUM)).read()
            kind = "text/css" if url.endswith(".css") else "text/javascript"
            route.fulfill(body=body, content_type=kind, headers={"Access-Control-Allow-Origin": "*"})
        else:
            strays.append(url)
            route.abort()

    page.route(lambda url: not url.startswith(("http://127.0.0.1:", "file:", "blob:")), answer)
    yield page
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=Path(folder) / f"{request.node.name}.png", full_page=True)
    assert page.evaluate("window.hacked") is None
    page.close()
    assert strays == []


@pytest.fixture
def visit(tab):
    served = []

    def serve_and_open(page):
        served.append(page)
        tab.goto(page.serve(wait=False))

    yield serve_and_open
    for page in served:
        page.close(verbose=False)
