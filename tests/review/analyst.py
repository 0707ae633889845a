"""What a person does at the review page, and the lakes that they do it to."""

import copy
import datetime as dt
import functools
import hashlib

from playwright.sync_api import expect

from formnlu_core import read
from formnlu_core.domain.holds import hold
from formnlu_core.domain.records import Record, Status
from formnlu_core.domain.rows import TradeKind, Transaction
from formnlu_core.lake.entries import Extraction, Source
from formnlu_core.lake.journal import Journal
from formnlu_core.lake.lake import Lake
from formnlu_core.lake.landing import land
from formnlu_core.lake.slots import slot_at
from formnlu_core.samples.files import make_sample
from formnlu_core.samples.story import story
from tests.support.lakes import land_records

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--no-proxy-server"]
# Kestrel in Wattlebird files the story's notices 1, 3, 5 and 10. In 5 its votes rise by 3,535,536.
FIRST, SECOND, THIRD, LATEST = 1, 3, 5, 10
QUANTITIES = (900_000, 412_034, -206_498, 650_000, 380_000, -100_000, 700_000, 550_000, 250_000)


@functools.cache
def _printed_and_read(place):
    notice = story()[place]
    if place == THIRD:
        notice.transactions = [_trade(notice, day, quantity) for day, quantity in enumerate(QUANTITIES, 8)]
    data = make_sample(place, notice=notice, plain=True).data
    return data, read(data)


def _trade(notice, day, quantity):
    kind, amount = TradeKind.BUY if quantity > 0 else TradeKind.SELL, abs(quantity) * 1.25
    return Transaction(
        date=dt.date(2024, 1, day),
        person=notice.holder_name,
        nature="Purchase" if quantity > 0 else "Sale",
        kind=kind,
        security_class="Ordinary",
        quantity=quantity,
        sign=1 if quantity > 0 else -1,
        votes_affected=quantity,
        consideration=f"${amount:,.2f}",
        amount=amount,
    )


def filed(folder, place, held=None, alternatives=(), reason="faint"):
    """One of the story's notices as a file, and its real reading. `held` maps a path to the guess that replaces it."""
    data, record = _printed_and_read(place)
    record, file = copy.deepcopy(record), folder / f"notice-{place}.pdf"
    file.write_bytes(data)
    (notice,) = record.notices
    for path, guess in (held or {}).items():
        slot = slot_at(notice, path)
        setattr(slot.owner, slot.name, slot.typed(guess))
        hold(notice, slot.owner, path, reason, alternatives)
    record.file, record.status = str(file), Status.NEEDS_REVIEW if notice.review else Status.OK
    return record


def unread(folder, place, status=Status.FAILED):
    """A notice's file, in which nothing was read."""
    record = filed(folder, place)
    return Record(file=record.file, status=status, reason="the page is too faint", pages=record.pages)


def lake_of(folder, *records):
    land_records(Journal(Lake.create(folder / "lake")), records)
    return folder / "lake"


def land_at(lake, record, data, run_id="night"):
    """Lands a reading of these bytes, and publishes nothing."""
    reading = Extraction.of(record, hashlib.sha256(data).hexdigest())
    land(Journal(Lake.create(lake)), run_id, [(Source(record.file, len(data)), reading)])


class Analyst:
    def __init__(self, page):
        self.page = page

    def at(self, label, value):
        """Waits until this value is ready to be typed over."""
        expect(self.page.locator("#label")).to_have_text(label)
        expect(self.page.locator("#value")).to_have_value(value)
        expect(self.page.locator("body")).to_have_attribute("aria-busy", "false")
        expect(self.page.locator("#value")).to_be_focused()

    def sees(self, part, text):
        expect(self.page.locator(f"#{part}")).to_contain_text(text)
        expect(self.page.locator("body")).to_have_attribute("aria-busy", "false")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def type(self, text):
        self.page.keyboard.type(text)

    def enter(self, text=""):
        self.type(text)
        self.press("Enter")

    def replace(self, text):
        self.page.locator("#value").fill(text)
        self.press("Enter")

    def click(self, name):
        self.page.get_by_role("button", name=name).click()

    def cell(self, path):
        return self.page.locator(f'[data-path="{path}"]')

    def find(self, words, hit=""):
        self.page.locator("#words").fill(words)
        self.press("Enter")
        self.page.locator("#found button", has_text=hit).click()

    def box(self, part):
        """Where a part lies on the screen, once it is shown."""
        expect(self.page.locator(f"#{part}")).to_be_visible()
        return self.page.locator(f"#{part}").bounding_box()
