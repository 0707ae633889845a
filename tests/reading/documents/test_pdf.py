"""The traps of real text layers, through both readers."""

import io

import numpy as np
import pytest
from PIL import Image
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from formnlu_core.domain.options import Reader
from formnlu_core.reading.documents.opening import open_document

A4 = (595, 842)


def drawn(draw, **options):
    file = io.BytesIO()
    canvas = Canvas(file, pagesize=options.pop("pagesize", A4), **options)
    canvas.setFont("Helvetica", 10)
    draw(canvas)
    canvas.showPage()
    canvas.save()
    return file.getvalue()


@pytest.fixture(params=list(Reader))
def page_of(request):
    def read(draw, **options):
        with open_document(drawn(draw, **options), request.param) as document:
            return document.page(1)

    return read


def watermark(canvas):
    canvas.saveState()
    canvas.rotate(90)
    canvas.setFont("Helvetica", 40)
    canvas.drawString(200, -50, "For personal use only")
    canvas.restoreState()


def prose(canvas, mode=0):
    text = canvas.beginText(60, 780)
    text.setTextRenderMode(mode)
    text.textLines("The holder became a substantial holder on the first day of the month\n" * 30)
    canvas.drawText(text)


def picture_of(draw):
    with open_document(drawn(draw)) as document:
        return ImageReader(Image.fromarray(document.raster(1).pixels).resize((827, 1170)))


def test_words_have_boxes_a_line_high(page_of):
    page = page_of(lambda c: c.drawString(100, 742, "ace Jig"))
    assert page.words == ["ace", "Jig"]
    assert page.boxes[0] == pytest.approx([100, 92, 116.1, 102], abs=0.5)
    assert page.boxes[1, [1, 3]] == pytest.approx([92, 102], abs=0.1)
    assert (page.width, page.height, page.needs_ocr) == (*A4, False)


def test_letters_drawn_one_by_one_are_words_on_a_page_that_is_taller_than_wide(page_of):
    def draw(canvas):
        for line in range(30):
            for left, word in ((60, "Total"), (200, "11,157.89"), (400, "Sold")):
                for place, letter in enumerate(word):
                    canvas.drawString(left + canvas.stringWidth(word[:place]), 780 - 10 * line, letter)

    assert page_of(draw).words == ["Total", "11,157.89", "Sold"] * 30


def test_the_watermark_is_gone_from_words_text_and_pixels(page_of):
    assert page_of(lambda c: (watermark(c), c.drawString(20, 400, "Kept"))).words == ["Kept"]
    with open_document(drawn(watermark)) as document:
        assert document.text(1) == ""
        assert document.raster(1).pixels.min() == 255


def test_text_that_cannot_be_seen_is_gone(page_of):
    def draw(canvas):
        canvas.drawString(100, 700, "seen")
        canvas.drawString(100, 2000, "off")
        canvas.saveState()
        canvas.drawString(100, 650, "invisible", mode=3)
        canvas.restoreState()
        canvas.rect(95, 545, 100, 15, fill=1)
        canvas.setFillGray(1)
        canvas.drawString(100, 600, "white")
        canvas.drawString(100, 550, "reversed")

    assert page_of(draw).words == ["seen", "reversed"]


@pytest.mark.parametrize("in_form", [False, True])
def test_clipped_text_is_gone(page_of, in_form):
    def clipped(canvas):
        path = canvas.beginPath()
        path.rect(95, 695, 33, 15)
        canvas.clipPath(path, stroke=0)
        canvas.setFont("Helvetica", 10)
        canvas.drawString(100, 700, "inside outside")
        canvas.drawString(100, 680, "below")

    def through_form(canvas):
        canvas.beginForm("cell")
        clipped(canvas)
        canvas.endForm()
        canvas.transform(0.8, 0, 0, 0.8, 150, -100)
        canvas.doForm("cell")

    assert page_of(through_form if in_form else clipped).words == ["inside"]


def test_a_value_that_was_whited_out_is_gone():
    def draw(canvas):
        canvas.drawString(100, 700, "1,111")
        canvas.setFillGray(1)
        canvas.rect(95, 695, 60, 16, fill=1, stroke=0)
        canvas.setFillGray(0)
        canvas.drawString(101, 700, "2,222")

    with open_document(drawn(draw)) as document:
        assert document.page(1).words == ["2,222"]


def test_overprinted_bold_reads_once(page_of):
    def draw(canvas):
        for dx, dy in ((0, 0), (0.3, 0), (0, 0.3)):
            canvas.drawString(100 + dx, 700 + dy, "Hill 1,100")
        for index, letter in enumerate("1001"):
            for dx in (0, 0.3):
                canvas.drawString(100 + 5.56 * index + dx, 650, letter)

    assert page_of(draw).words == ["Hill", "1,100", "1001"]


def test_split_numbers_join_and_cells_drawn_together_part(page_of):
    def draw(canvas):
        canvas.drawString(100 + canvas.stringWidth("110,71"), 700, "2,219")
        canvas.drawString(100, 700, "110,71 ")
        canvas.drawString(100, 650, "12", charSpace=40)

    assert page_of(draw).words == ["110,712,219", "1", "2"]


@pytest.mark.parametrize("gap", [0.3, 0.6, 2])
@pytest.mark.parametrize("font", ["Helvetica", "Times-Roman"])
@pytest.mark.parametrize("spaced", [False, True])
def test_cells_in_one_run_part_at_a_narrow_gap(page_of, gap, font, spaced):
    """The gap is a kern, or else every character is spaced out and all the others are kerned back."""
    first, second, kern = "14/04/2020", "1,234,567", 1000 * gap
    kerned = [f"{kern * spaced:g}".join(f" ({character}) " for character in cell) for cell in (first, second)]

    def draw(canvas):
        canvas.setFont(font, 10)
        run = f"{kerned[0]} {0 if spaced else -kern:g} {kerned[1]}"
        canvas.addLiteral(f"BT {10 * gap * spaced:g} Tc 100 700 Td [{run}] TJ ET")

    assert page_of(draw).words == [first, second]


def test_form_values_and_annotations_are_read(page_of):
    def draw(canvas):
        canvas.drawString(50, 705, "Name")
        canvas.acroForm.textfield(name="holder", value="Alder Ltd", x=100, y=700, height=16, fontSize=10)
        canvas.freeTextAnnotation("typed later", "(/Helv 10 Tf 0 g)", Rect=(100, 600, 300, 620))

    page = page_of(draw)
    assert sorted(page.words) == ["Alder", "Ltd", "Name", "later", "typed"]
    assert page.boxes[page.words.index("Alder"), 0] == pytest.approx(103, abs=5)
    assert page.height == A4[1]


@pytest.mark.parametrize("reader", list(Reader))
@pytest.mark.parametrize("lost", [b"/AP ", b"/AcroForm "])
def test_a_form_value_survives_the_loss_of_its_look_or_its_form(reader, lost):
    data = drawn(lambda c: c.acroForm.textfield(name="holder", value="Alder", x=100, y=700, height=16, fontSize=10))
    assert lost in data
    with open_document(data.replace(lost, lost.replace(b"A", b"Z")), reader) as document:
        assert document.page(1).words == ["Alder"]


def test_a_page_on_its_side_is_turned_with_its_rules_and_pixels(page_of):
    def draw(canvas):
        canvas.transform(0, 1, -1, 0, 595, 0)
        canvas.drawString(100, 500, "two words")
        canvas.line(100, 490, 300, 490)

    page = page_of(draw)
    assert (page.words, page.width, page.height) == (["two", "words"], 842, 595)
    assert page.rules == pytest.approx(np.array([[100, 105, 300, 105]]), abs=1.1)
    with open_document(drawn(draw)) as document:
        raster = document.raster(1)
    assert raster.pixels[round(105 * raster.scale), round(200 * raster.scale)] < 128


def test_rules_are_whole_however_they_are_drawn(page_of):
    def draw(canvas):
        canvas.drawString(100, 800, "text")
        for left in (100, 150, 200):
            canvas.rect(left, 700, 50, 0.5, fill=1, stroke=0)
        canvas.rect(100, 500, 200, 100)
        canvas.setFillGray(0.9)
        canvas.rect(100, 300, 200, 100, fill=1, stroke=0)

    rules = sorted(page_of(draw).rules.tolist())
    expected = [[100, 242, 100, 342], [100, 142, 250, 142], [100, 242, 300, 242], [100, 342, 300, 342]]
    assert np.array(rules) == pytest.approx(np.array([*expected, [300, 242, 300, 342]]), abs=1)


def test_a_rule_that_skips_a_merged_cell_keeps_its_gap(page_of):
    def draw(canvas):
        canvas.drawString(100, 800, "text")
        path = canvas.beginPath()
        path.rect(100, 700, 50, 0.5)
        path.rect(200, 700, 50, 0.5)
        canvas.drawPath(path, fill=1, stroke=0)

    assert page_of(draw).rules[:, [0, 2]].tolist() == [[100, 150], [200, 250]]


def outlines(canvas):
    for index in range(900):
        canvas.circle(60 + index % 60 * 7, 700 - index // 60 * 14, 2.5, fill=1, stroke=0)


def test_needs_ocr_is_decided_by_what_the_page_shows(page_of):
    scan = picture_of(prose)
    letterhead = picture_of(lambda c: c.rect(0, 800, 595, 42, fill=1))

    def needs_ocr(picture, *layers):
        return page_of(lambda c: [picture and c.drawImage(picture, 0, 0, *A4), *(draw(c) for draw in layers)]).needs_ocr

    assert needs_ocr(scan, watermark)
    assert needs_ocr(scan, lambda c: prose(c, mode=3))  # someone else's OCR
    assert needs_ocr(scan, lambda c: c.drawString(100, 100, "A value typed over a scanned form"))
    assert needs_ocr(None, outlines, lambda c: c.drawString(100, 100, "Page 1"))
    assert not needs_ocr(letterhead, prose)
    assert not needs_ocr(None, watermark)


def test_text_with_no_unicode_needs_ocr():
    data = drawn(prose, pageCompression=0)
    glyphs = b" ".join(b"/glyph%d" % code for code in range(33, 127))
    data = data.replace(b"/Encoding /WinAnsiEncoding", b"/Encoding << /Differences [33 " + glyphs + b"] >>")
    with open_document(data) as document:
        assert document.page(1).needs_ocr


def test_text_mapped_to_the_wrong_characters_needs_ocr(page_of):
    gibberish = '!"#$%&\' (")*+ ,-".#/ 0123 ;<=>"?@'
    assert page_of(lambda c: [c.drawString(60, 700 - 12 * line, gibberish) for line in range(9)]).needs_ocr


def test_a_scan_keeps_its_own_resolution():
    with open_document(drawn(lambda c: c.drawImage(picture_of(prose), 0, 0, *A4))) as document:
        assert document.raster(1).pixels.shape == pytest.approx((1170, 827), abs=1)
    with open_document(drawn(prose)) as document:
        assert document.raster(1).scale == pytest.approx(200 / 72)


@pytest.mark.parametrize(
    ("entries", "inverted"),
    [
        (b"/ColorSpace/DeviceGray/BitsPerComponent 1", False),
        (b"/ColorSpace/DeviceGray/BitsPerComponent 1/Decode[1 0]", True),
        (b"/ImageMask true", False),
        (b"/ColorSpace[/Indexed/DeviceGray 1<ff00>]/BitsPerComponent 1", True),
        (b"/ColorSpace/DeviceGray/BitsPerComponent 1/Decode[0 0]/SMask 6 0 R", False),
    ],
)
def test_a_scan_is_black_on_white_however_it_is_stored(entries, inverted):
    paper = np.ones((400, 320), np.bool_)
    paper[40:80, 16:200] = False

    def stream(entries, data):
        return b"<<%s/Length %d>>stream\n%s\nendstream" % (entries, len(data), data)

    image = b"/Subtype/Image/Width 320/Height 400"
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 320 400]/Contents 4 0 R/Resources<</XObject<</P 5 0 R>>>>>>",
        stream(b"", b"320 0 0 400 0 0 cm /P Do"),
        stream(image + entries, np.packbits(paper ^ inverted).tobytes()),
        stream(image + b"/ColorSpace/DeviceGray/BitsPerComponent 1", np.packbits(~paper).tobytes()),
    ]
    body = b"".join(b"%d 0 obj%s\nendobj\n" % pair for pair in enumerate(objects, 1))
    with open_document(b"%PDF-1.4\n" + body + b"trailer<</Root 1 0 R>>\n%%EOF") as document:
        assert np.array_equal(document.raster(1).pixels > 128, paper)


def test_an_empty_password_opens(page_of):
    encryption = StandardEncryption("", ownerPassword="owner", canCopy=0)
    assert page_of(lambda c: c.drawString(100, 700, "open"), encrypt=encryption).words == ["open"]


def test_pages_read_together_are_as_each_is_alone():
    def pages(canvas):
        for kind in ("ruled", "turned", "whited out", "banner", "clipped", "watermarked", "blank", "ruled"):
            canvas.setFont("Helvetica", 10)
            if kind == "turned":
                canvas.translate(A4[0], 0)
                canvas.rotate(90)
            if kind == "clipped":
                window = canvas.beginPath()
                window.rect(90, 480, 120, 40)
                canvas.clipPath(window, stroke=0)
            if kind == "banner":
                canvas.rect(90, 490, 400, 30, fill=1)
                canvas.setFillGray(1)
            if kind != "blank":
                canvas.drawString(100, 500, f"This page is {kind}, and has words enough not to be a scan")
                canvas.rect(80, 400 + len(kind), 200, 20)
            if kind == "whited out":
                canvas.drawString(100, 300, "1,111")
                canvas.setFillGray(1)
                canvas.rect(90, 290, 100, 30, stroke=0, fill=1)
            if kind == "watermarked":
                watermark(canvas)
            canvas.showPage()

    with open_document(drawn(pages)) as document:
        together = document.pages(range(1, 9), lambda *_: False)
        assert [page.number for page in together] == list(range(1, 9))
        assert [page.words[3] for page in together[:6]] == [
            "ruled,",
            "turned,",
            "whited",
            "banner,",
            "clipped,",
            "watermarked,",
        ]
        for page in together:
            alone = document.page(page.number)
            assert (page.words, page.width, page.needs_ocr) == (alone.words, alone.width, alone.needs_ocr)
            assert np.array_equal(page.boxes, alone.boxes) and np.array_equal(page.rules, alone.rules)


def test_pages_with_large_pictures_are_not_kept_loaded_together():
    picture = ImageReader(Image.new("L", (1700, 2400), 255))

    def pages(canvas):
        for _ in range(3):
            canvas.drawImage(picture, 0, 0, *A4)
            prose(canvas)
            canvas.showPage()

    with open_document(drawn(pages)) as document:
        assert [page.number for page in document.pages(range(1, 4), lambda *_: False)] == [1]
