"""Generated annexures, printed and scanned to one bit."""

import io
from random import Random

import pytest
from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.pdfgen.canvas import Canvas

from formnlu_core.domain.geometry import Box
from formnlu_core.domain.records import Notice
from formnlu_core.reading.documents.opening import open_document
from formnlu_core.reading.layout.straightening import straighten
from formnlu_core.reading.ocr.dashes import has_dash
from formnlu_core.reading.ocr.scan import scan_page
from formnlu_core.reading.ocr.words import read_page
from formnlu_core.reading.tables.reading import read_rows
from formnlu_core.samples.faxing import scanned_copy

COUNTS = [-9558, 4136, -7, 417, -44, 12_000, -1_200_000, 71, -644, 2]


def scanned(font, size, accounting=False):
    file = io.BytesIO()
    canvas = Canvas(file)
    canvas.setFont(font, size)
    canvas.drawString(60, 780, "Annexure A")
    rows = [("Date", "Nature of change", "Number of securities")]
    rows += [(f"{day}/04/2020", "Adjustment", f"{count:,}") for day, count in enumerate(COUNTS, 13)]
    for place, row in enumerate(rows):
        for left, cell in zip((60, 180, 340), row, strict=True):
            if accounting and place and left == 340:
                canvas.drawString(left, 740 - 16 * place, "-" * (cell[0] == "-"))
                canvas.drawRightString(left + 70, 740 - 16 * place, cell.lstrip("-"))
            else:
                canvas.drawString(left, 740 - 16 * place, cell)
    canvas.save()
    with open_document(scanned_copy(file.getvalue())) as document:
        return scan_page(1, straighten(document.raster(1)))


def test_no_minus_is_lost_or_made_up():
    for font, size in (("Helvetica", 7), ("Times-Roman", 9), ("Courier", 8)):
        notice = Notice(form="604")
        read_rows(notice, [read_page(scanned(font, size))])
        assert [trade.quantity for trade in notice.transactions] == COUNTS, font


@pytest.mark.parametrize(("font", "size"), [("Helvetica", 7), ("Times-Roman", 9)])
def test_a_minus_at_the_left_of_its_cell_is_found_and_a_lone_digit_is_read_or_held(font, size):
    notice = Notice(form="604")
    read_rows(notice, [read_page(scanned(font, size, accounting=True))])
    *counts, last = (trade.quantity for trade in notice.transactions)
    assert counts == COUNTS[:-1]
    assert last == COUNTS[-1] or "transactions.9.quantity" in [item.field for item in notice.review]


@pytest.mark.parametrize("font", ["Helvetica", "Times-Roman", "Courier"])
def test_the_ink_shows_most_minuses_and_takes_no_digit_for_one(font):
    file, size, random = io.BytesIO(), 8, Random(0)
    canvas = Canvas(file, pagesize=(595, 842))
    canvas.setFont(font, size)
    figures = [(f"{sign}{digit},136", 60.3 * digit, y) for sign, y in (("", 100), ("-", 130)) for digit in range(1, 10)]
    for text, left, base in figures:
        canvas.drawString(left, 842 - base, text)
    canvas.save()
    with open_document(scanned_copy(file.getvalue())) as document:
        page = straighten(document.raster(1))
    found = []
    for text, left, base in figures * 10:
        signed, (top, bottom, aside) = text[0] == "-", (random.uniform(-0.5, 0.5) for _ in range(3))
        middle = left + signed * stringWidth("-", font, size) + stringWidth("4", font, size) / 2 + aside
        found += [text] * has_dash(page, Box(left, base - 7 + top, left + 30, base + 1.6 + bottom), middle)
    assert all(text[0] == "-" for text in found)
    assert len(found) > 60  # of 90. The recogniser reads nearly all of them anyway
