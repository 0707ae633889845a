"""A browser that tests share, and an analyst at a page of it."""

import shutil
import threading

import pytest
from playwright.sync_api import expect, sync_playwright

from formnlu_core.lake.lake import Lake
from formnlu_core.review import publisher
from formnlu_core.review.desk import Desk
from formnlu_core.review.server import ReviewServer
from tests.review.analyst import QUIET, Analyst


@pytest.fixture(scope="module")
def browser():
    """No longer lived, since Playwright keeps an event loop running, in which other tests cannot start theirs."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    with sync_playwright() as playwright:
        expect.set_options(timeout=30_000)
        launched = playwright.chromium.launch(
            executable_path=chromium or pytest.skip("Chromium is not on PATH"), args=QUIET
        )
        yield launched.new_context(viewport={"width": 1440, "height": 900})
        launched.close()


@pytest.fixture(autouse=True)
def own_state(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))


@pytest.fixture
def visit(browser):
    """Opens a tab at an address. No tab may throw."""
    analysts, faults = [], []

    def visit(url):
        analysts.append(analyst := Analyst(browser.new_page()))
        analyst.page.on("pageerror", lambda error: faults.append(error))
        analyst.page.goto(url)
        return analyst

    yield visit
    for analyst in analysts:
        analyst.page.close()
    assert faults == []


class Server:
    """The review server in this process, which starts in a tenth of the command's time."""

    def __init__(self, lake, author):
        self.desk = Desk(Lake.open(lake), author)
        self._server = ReviewServer(self.desk)
        self.url = self._server.url
        threading.Thread(target=self._server.serve_forever, args=(0.01,)).start()

    def stop(self):
        """The tables then have every correction."""
        self._server.shutdown()
        self._server.server_close()
        self.desk.close()


@pytest.fixture
def serve(monkeypatch):
    monkeypatch.setattr(publisher, "DELAY", 600)  # each publishing costs a process; the command's tests have one
    servers = []

    def serve(lake, author="Robin"):
        servers.append(Server(lake, author))
        return servers[-1]

    yield serve
    for server in servers:
        server.stop()
