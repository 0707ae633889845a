"""Notices that do not lie one to a file, with a page to a sheet."""

import io

import pypdfium2
import pytest

from formnlu_core import read
from formnlu_core.domain.options import ReadOptions
from formnlu_core.domain.records import Status
from formnlu_core.errors import FormnluError
from formnlu_core.reading.pages import Pages
from formnlu_core.reading.pipeline import upright_page
from formnlu_core.samples.files import make_sample
from tests.support.pdfs import joined, prose, saved, scanned, two_up


def gist(notice):
    return notice.form, notice.event_date, notice.present_votes, [trade.quantity for trade in notice.transactions]


@pytest.fixture(scope="module")
def pair():
    return [make_sample(seed, form=form, plain=True) for seed, form in ((3, "604"), (4, "603"))]


@pytest.mark.parametrize("turn", [None, 0, 90], ids=["digital", "scanned", "scanned on its side"])
def test_two_pages_to_a_sheet(pair, turn):
    sheets = two_up(plain := joined(*(sample.data for sample in pair)))
    record, wanted = read(sheets if turn is None else scanned(sheets, turn)), read(plain)
    assert list(map(gist, record.notices)) == list(map(gist, wanted.notices))
    assert [notice.page for notice in record.notices] == [(notice.page + 1) // 2 for notice in wanted.notices]
    assert record.pages == (wanted.pages + 1) // 2


def test_a_box_on_the_right_half_frames_its_value(pair):
    sheets = two_up(joined(prose(1), pair[0].data))
    box = next(field.box for field in read(sheets).notices[0].fields if field.field == "present_votes")
    words = pypdfium2.PdfDocument(sheets)[0].get_textpage()
    picture = upright_page(sheets, 1)
    height, width = (side / picture.scale for side in picture.pixels.shape)
    shown = words.get_text_bounded(box.left, height - box.bottom, box.right, height - box.top)
    assert width > box.left > width / 2
    assert "".join(filter(str.isdigit, shown)) == str(pair[0].notice.present_votes)


def portfolio(**files):
    pdf = pypdfium2.PdfDocument(prose(1))
    for name, data in files.items():
        pdf.new_attachment(name).set_data(data)
    return saved(pdf)


@pytest.mark.parametrize("summary_only", [False, True])
def test_the_notices_in_a_portfolio_are_read(pair, summary_only):
    record = read(portfolio(first=pair[0].data, second=pair[1].data), summary_only=summary_only)
    assert [notice.present_votes for notice in record.notices] == [sample.notice.present_votes for sample in pair]


def test_a_portfolio_of_files_that_cannot_be_read_fails():
    record = read(portfolio(notice=b"PK\x03\x04"))
    assert record.status is Status.FAILED
    assert "'notice' cannot be read: the file is a ZIP archive or an Office document" in record.reason


def test_a_dynamic_xfa_form_fails_and_says_so():
    catalogue = b"/Type /Catalog /NeedsRendering true /AcroForm << /Fields [] /XFA [] >>"
    record = read(prose(1).replace(b"/Type /Catalog", catalogue))
    assert record.status is Status.FAILED
    assert "XFA" in record.reason


@pytest.mark.parametrize("trades", [3, 60])
def test_a_summary_finds_every_notice_of_a_joined_file(trades):
    samples = [make_sample(seed, trades=trades, plain=True) for seed in range(20)]
    record = read(joined(*(sample.data for sample in samples)), summary_only=True)
    assert [notice.event_date for notice in record.notices] == [sample.notice.event_date for sample in samples]


def test_a_summary_says_when_it_leaves_pages_unsearched():
    checks = [
        read(make_sample(1, trades=trades, plain=True).data, summary_only=True).notices[0].checks for trades in (3, 400)
    ]
    assert ["pages_not_searched" in {check.check for check in found} for found in checks] == [False, True]


@pytest.mark.parametrize("summary_only", [False, True])
def test_notices_buried_in_a_long_scan_are_found(pair, summary_only):
    data = scanned(joined(prose(7), pair[0].data, prose(6), pair[1].data, prose(2)), dpi=150)
    record = read(data, summary_only=summary_only)
    assert [notice.present_votes for notice in record.notices] == [sample.notice.present_votes for sample in pair]


@pytest.mark.parametrize("carrier", [bytes, scanned])
def test_an_annexure_behind_a_contract_loses_no_trade(carrier):
    sample = make_sample(3, form="604", trades=30)
    pdf = pypdfium2.PdfDocument(sample.data)
    annexed = read(sample.data).notices[0].transactions[-1].page
    pdf.import_pages(pypdfium2.PdfDocument(prose(3)), index=annexed - 1)
    [notice] = read(carrier(saved(pdf))).notices
    assert [trade.quantity for trade in notice.transactions] == [trade.quantity for trade in sample.notice.transactions]


def test_only_pages_that_cannot_hold_a_row_are_passed_over():
    def is_read(data):
        pages = Pages(joined(prose(1), data), ReadOptions())
        try:
            return bool(pages.layer(2).words)
        finally:
            pages.close()

    sentence = "The borrower shall return the same number of securities when the lender so asks"
    assert not is_read(prose(1, sentence))
    for telling in ("of 12,000 shares", "on 3/04/2020", "as an associate"):
        assert is_read(prose(1, f"{sentence} {telling}"))
    pictured = pypdfium2.PdfDocument(prose(1, sentence))
    picture = pypdfium2.PdfImage.new(pictured)
    picture.set_bitmap(pypdfium2.PdfDocument(make_sample(3).data)[0].render())
    picture.set_matrix(pypdfium2.PdfMatrix().scale(500, 100))
    page = pictured[0]
    page.insert_obj(picture)
    page.gen_content()
    assert is_read(saved(pictured))


def test_read_takes_a_path_an_s3_uri_or_bytes(pair, tmp_path, s3_bucket):
    from formnlu_core.storage.opening import open_store

    (tmp_path / "a.pdf").write_bytes(pair[0].data)
    open_store(s3_bucket).write("a.pdf", pair[0].data)
    sources = tmp_path / "a.pdf", str(tmp_path / "a.pdf"), f"{s3_bucket}/a.pdf", io.BytesIO(pair[0].data).getbuffer()
    assert [read(source).notices for source in sources] == [read(pair[0].data).notices] * 4
    assert read(b"").status is Status.FAILED
    with pytest.raises(FormnluError, match=r"missing\.pdf"):
        read(tmp_path / "missing.pdf")
