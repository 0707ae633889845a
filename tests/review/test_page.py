"""`formnlu review`, as a person uses it: in Chromium, on real files."""

import http.client
import json
import re
import shutil
from contextlib import contextmanager
from dataclasses import replace
from urllib.parse import urlsplit

import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

from formnlu_core.domain.geometry import Box
from formnlu_core.domain.records import FieldEvidence, Record, ReviewItem, Status
from formnlu_core.lake.journal import Journal
from formnlu_core.lake.lake import Lake
from formnlu_core.lake.landing import land_records
from formnlu_core.register import api
from formnlu_core.samples.files import make_sample
from formnlu_core.samples.story import story

MARKUP = "<img src=x onerror=\"document.title='run'\"><b>Finch</b>"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--no-proxy-server"]
INK = """canvas => canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data
    .filter((level, place) => place % 4 == 0 && level < 100).length"""


@pytest.fixture
def lake(tmp_path):
    """Three notices. The newest has its date held, the next its voting power and its holder, the oldest nothing."""
    held = [
        {},
        {"present_pct": 5.68, "holdings.0.present_pct": 5.68, "holder_name": MARKUP},
        {"event_date": "2023-05-16"},
    ]
    records = []
    for seed, (notice, guesses) in enumerate(zip(story(), held, strict=False)):
        file = tmp_path / f"2023-06-01-notice-{seed}.pdf"
        file.write_bytes(make_sample(seed, notice=notice, plain=True).data)
        notice = replace(notice, **{path: None for path in guesses if "." not in path})
        for path, guess in guesses.items():
            notice.review.append(ReviewItem(field=path, guess=guess, reason=f"faint {MARKUP}"))
            notice.fields.append(
                FieldEvidence(field=path, text=MARKUP, page=1, box=Box(60, 60, 400, 130), confidence=0)
            )
        status = Status.NEEDS_REVIEW if guesses else Status.OK
        records.append(Record(file=str(file), status=status, pages=2, notices=[notice]))
    land_records(Journal(Lake.create(tmp_path / "lake")), records)
    return tmp_path / "lake"


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    with sync_playwright() as playwright:
        expect.set_options(timeout=30_000)
        yield playwright.chromium.launch(executable_path=chromium or pytest.skip("Chromium is not on PATH"), args=QUIET)


@contextmanager
def reviewing(formnlu, lake):
    with formnlu.start("review", "--lake", lake, "--author", "Robin") as process:
        try:
            yield re.search(r"http://\S+", process.stdout.readline())[0]
        finally:
            process.terminate()
        assert (process.communicate(timeout=60)[1], process.returncode) == ("", 0)


def at(page, label, value):
    expect(page.locator("#label")).to_have_text(label)
    expect(page.locator("#value")).to_have_value(value)
    expect(page.locator("#value")).to_be_editable()
    expect(page.locator("#value")).to_be_focused()


def enter(page, text=""):
    page.keyboard.type(text)
    page.keyboard.press("Enter")


def test_held_values_are_settled_from_the_keyboard_and_published_ones_corrected(browser, formnlu, lake):
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    with reviewing(formnlu, lake) as url:
        page.goto(url)
        at(page, "Event date", "16/05/2023")
        assert page.locator("#page").evaluate(INK) > page.locator("#crop").evaluate(INK) > 0
        enter(page)

        at(page, "Holding 1: present voting power", "5.68")
        enter(page, "563")
        expect(page.locator("#error")).to_contain_text("is not a percentage")
        page.locator("#value").fill("5.36")
        enter(page)
        at(page, "Holder name", MARKUP)
        page.keyboard.press("ArrowUp")
        at(page, "Holding 1: present voting power", "5.36")
        enter(page, "5.63%")

        at(page, "Holder name", MARKUP)
        expect(page.locator("#reason")).to_contain_text(MARKUP)
        assert (page.title(), page.locator("img, b").count()) == ("formnlu review", 0)
        page.keyboard.press("Escape")
        expect(page.locator("#message")).to_contain_text("Only what you skipped")
        page.locator("#resume").click()
        at(page, "Holder name", MARKUP)
        enter(page, "Kestrel Ridge Capital Pty Ltd")
        expect(page.locator("#message")).to_contain_text("Nothing is held")

        (lake.parent / "2023-06-01-notice-0.pdf").write_bytes(b"other bytes")
        page.locator("#words").fill("FINCHLEY wattle")
        enter(page)
        page.get_by_role("button", name="Alison Finchley in Wattlebird").click()
        expect(page.locator("#place")).to_contain_text("has changed since it was read")
        page.get_by_role("button", name="Transactions (1)").click()
        at(page, "Transaction 1: date", "14/02/2023")
        page.get_by_role("button", name="Transaction 1: quantity").click()
        at(page, "Transaction 1: quantity", "28,400,000")
        enter(page, "400,000")
        expect(page.locator("#status")).to_contain_text("quantity: 400,000")

    assert faults == []
    assert set(pd.read_parquet(lake / "documents").status) == {"ok"}
    assert 400_000 in set(pd.read_parquet(lake / "transactions").quantity)
    positions = api.positions("Kestrel", lake)
    assert list(zip(positions.valid_from.astype(str), positions.pct, strict=True)) == [
        ("2023-05-16", 6.1),
        ("2023-03-27", 5.63),
    ]


def test_only_the_page_itself_is_answered(formnlu, lake):
    with reviewing(formnlu, lake) as url:
        address = urlsplit(url)

        def status(method, path, body=None, **headers):
            connection = http.client.HTTPConnection(address.hostname, address.port)
            connection.request(method, path, body, {name.replace("_", "-"): value for name, value in headers.items()})
            return connection.getresponse().status

        notice_id = pd.read_parquet(lake / "notices").notice_id[0]
        body = json.dumps({"id": notice_id, "path": "present_pct", "typed": "1"})
        as_json = {"Content_Type": "application/json"}
        assert (address.hostname, status("GET", "/api/queue")) == ("127.0.0.1", 200)
        assert status("GET", "/api/queue", Host=f"other.example:{address.port}") == 403
        assert status("GET", "/api/queue", Sec_Fetch_Site="cross-site") == 403
        assert status("POST", "/api/correct", body, Origin="http://127.0.0.1:1", **as_json) == 403
        assert status("POST", "/api/correct", body, Content_Type="text/plain") == 403
        assert status("POST", "/api/correct", "[", **as_json) == 400
        assert status("GET", "/api/notice?id=none-1") == 400
        assert status("GET", f"/api/page?id={notice_id}&number=99") == 400
        assert status("GET", "/server.py") == 404
    assert Journal(Lake.open(lake)).corrections() == []
