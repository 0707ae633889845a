"""Generated annexures, whose answers are exact, in layouts beyond the real samples."""

import io
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reportlab.pdfgen.canvas import Canvas

from formnlu_core.domain.geometry import box_array
from formnlu_core.domain.options import Reader
from formnlu_core.domain.records import Notice, Regime
from formnlu_core.reading.documents.opening import open_document
from formnlu_core.reading.documents.page import Page
from formnlu_core.reading.tables.reading import read_rows
from formnlu_core.reading.tables.text.cells import read_count
from formnlu_core.reading.tables.text.money import read_sums
from formnlu_core.samples.annexures import draw_annexure
from formnlu_core.samples.annexures_columns import vary_trades
from formnlu_core.samples.facts import invent_notice
from formnlu_core.samples.files import make_sample
from tests.reading.tables.test_trades import form
from tests.reading.tables.typed_pages import typed_page

QUICK = settings(max_examples=150, deadline=None, derandomize=True, database=None)


def read_back(truth, data, reader=Reader.PDFIUM):
    header = ("form", "regime", "event_date", "previous_notice_date", "previous_votes", "present_votes", "holdings")
    notice = Notice(**{name: getattr(truth, name) for name in header})
    with open_document(data, reader) as document:
        read_rows(notice, map(document.page, range(truth.page, len(document) + 1)))
    return notice


def annexure(seed):
    rng, file = random.Random(seed), io.BytesIO()
    truth = invent_notice(rng, trades=rng.choice((1, 2, 3, 9, 20, 70)))
    vary_trades(truth, rng)
    canvas = Canvas(file)
    columns = draw_annexure(canvas, truth, rng)
    canvas.save()
    return truth, file.getvalue(), {column.name for column in columns}


def values(notice, *names):
    return [tuple(getattr(trade, name) for name in names) for trade in notice.transactions]


@pytest.mark.parametrize(("reader", "count"), [(Reader.PDFIUM, 300), (Reader.PDFMINER, 25)])
def test_annexures(reader, count):
    whole = 0
    for seed in range(count):
        truth, data, columns = annexure(seed)
        notice = read_back(truth, data, reader)
        assert values(notice, "date", "quantity") == values(truth, "date", "quantity"), seed
        assert notice.trades_reconcile is (None if truth.form == "605" else True), seed
        others = ["nature", "kind", *["person"] * ("person" in columns), *["amount"] * ("total" in columns)]
        whole += values(notice, *others) == values(truth, *others)
    assert whole >= 0.96 * count


def test_whole_notices():
    for seed in range(40):
        sample = make_sample(seed, trades=(1, 3, 8, 12)[seed % 4])
        truth, notice = sample.notice, read_back(sample.notice, sample.data)
        assert values(notice, "date", "quantity") == values(truth, "date", "quantity"), seed
        assert {row.number for row in notice.interests} == {row.number for row in truth.interests}, seed
        assert [row.address.lower() for row in notice.addresses] == [row.address.lower() for row in truth.addresses]
        assert notice.signatory_name.lower() == truth.signatory_name.lower(), seed
        assert (notice.signature_date, notice.unread_sections) == (truth.signature_date, []), seed


@pytest.mark.parametrize("regime", [Regime.NEW_NOTICE, Regime.NEW_ZEALAND])
def test_the_newer_forms(regime):
    for seed in range(8):
        sample = make_sample(seed, regime=regime)
        truth, notice = sample.notice, read_back(sample.notice, sample.data)
        assert values(notice, "date", "quantity") == values(truth, "date", "quantity"), seed
        assert [(row.section, row.number) for row in notice.interests] == [
            (row.section, row.number) for row in truth.interests
        ]


@QUICK
@given(
    st.integers(1, 10**12),
    st.sampled_from([("{}", 1), ("-{}", -1), ("({})", -1), ("- {}", -1), ("{}-", -1), ("+{}", 1)]),
    st.sampled_from(["{}", "{} Ordinary shares", "{}\nfully paid\nordinary", "{} ORD (see note 1)", "{} units"]),
    st.sampled_from([",", ""]),
)
def test_counts(count, spelling, cell, separator):
    if spelling[0] != "{}-" or cell == "{}":
        assert read_count(cell.format(spelling[0].format(format(count, separator)))) == spelling[1] * count


@QUICK
@given(st.integers(1, 10**11), st.sampled_from(["{}", "${}", "-${}", "($ {})", "AUD {}", "{} AUD", "A${} in total"]))
def test_money(cents, spelling):
    assert read_sums(spelling.format(f"{cents / 100:,.2f}"))[0].amount == cents / 100


@QUICK
@given(st.randoms(use_true_random=True), st.sampled_from(["603", "604", "605"]))
def test_a_scrambled_page_never_breaks_the_reader(rng, number):
    page = typed_page(
        form("13/4/20; Alder; Buy; $1.10; 1,000 ORD; 1,000", "Various to; ; Total; Nil; (5)\n-"), unsure=()
    )
    kept = [index for index in range(len(page.words)) if rng.random() < 0.85]
    words = [rng.choice(page.words) if rng.random() < 0.15 else page.words[index] for index in kept]
    boxes = box_array(page.boxes[index] + [rng.gauss(0, 4), rng.gauss(0, 1.5)] * 2 for index in kept)
    rules = page.rules[[rng.random() < 0.7 for _ in page.rules]]
    pages = [Page(n, 700, 842, words, boxes, rules, True, {}) for n in (1, 2)]
    notice = Notice(form=number, holder_text="See Annexure A")
    read_rows(notice, [*pages, Page(3, 700, 842)])
    assert all(trade.page in (1, 2) and trade.box for trade in notice.transactions)
