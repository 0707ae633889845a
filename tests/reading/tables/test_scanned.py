"""Generated annexures, printed and scanned to one bit."""

import io

from reportlab.pdfgen.canvas import Canvas

from formnlu_core.domain.records import Notice
from formnlu_core.reading.documents.opening import open_document
from formnlu_core.reading.layout.straightening import straighten
from formnlu_core.reading.ocr.dashes import has_dash
from formnlu_core.reading.ocr.scan import scan_page
from formnlu_core.reading.ocr.words import read_page
from formnlu_core.reading.tables.reading import read_rows
from formnlu_core.samples.faxing import scanned_copy

COUNTS = [-9558, 4136, -7, 417, -44, 12_000, -1_200_000, 71, -644, 2]


def scanned(font, size):
    file = io.BytesIO()
    canvas = Canvas(file)
    canvas.setFont(font, size)
    canvas.drawString(60, 780, "Annexure A")
    rows = [("Date", "Nature of change", "Number of securities")]
    rows += [(f"{day}/04/2020", "Adjustment", f"{count:,}") for day, count in enumerate(COUNTS, 13)]
    for place, row in enumerate(rows):
        for left, cell in zip((60, 180, 340), row, strict=True):
            canvas.drawString(left, 740 - 16 * place, cell)
    canvas.save()
    with open_document(scanned_copy(file.getvalue())) as document:
        return scan_page(1, straighten(document.raster(1)))


def test_no_minus_is_lost_or_made_up():
    for font, size in (("Helvetica", 7), ("Times-Roman", 9), ("Courier", 8)):
        notice = Notice(form="604")
        read_rows(notice, [read_page(scanned(font, size))])
        assert [trade.quantity for trade in notice.transactions] == COUNTS, font


def test_the_ink_shows_which_figures_have_a_minus():
    scan, size = scanned("Helvetica", 8), 8
    boxes = [box for box in map(scan.box, range(len(scan.lines))) if box.left > 330][1:]
    middles = [340 + size * (0.333 * (count < 0) + 0.278) for count in COUNTS]  # of the first digit
    assert [has_dash(scan.page, *pair) for pair in zip(boxes, middles, strict=True)] == [count < 0 for count in COUNTS]
