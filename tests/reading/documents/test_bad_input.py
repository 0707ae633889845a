import io
import random
import struct
import zlib

import pypdfium2 as pdfium
import pytest
from reportlab.lib.pdfencrypt import StandardEncryption

from formnlu_core.domain.options import Reader
from formnlu_core.errors import BadDocumentError
from formnlu_core.reading.documents.limits import MAX_BYTES, MAX_PAGES
from formnlu_core.reading.documents.opening import open_document
from tests.reading.documents.test_images import marked, saved
from tests.reading.documents.test_pdf import drawn, prose


def read_all(data, reader=Reader.PDFIUM):
    with open_document(data, reader) as document:
        for number in range(1, len(document) + 1):
            document.text(number), document.page(number), document.raster(number)


def blank_pages(count):
    pdf, file = pdfium.PdfDocument.new(), io.BytesIO()
    for _ in range(count):
        pdf.new_page(595, 842).close()
    pdf.save(file)
    return file.getvalue()


def png_that_claims(width, height):
    data = saved(marked(), "PNG")
    header = b"IHDR" + struct.pack(">II", width, height) + data[24:29]
    return data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]


def tiff_that_claims(width, height):
    data = saved(marked(40, 56), "TIFF")
    for tag, side, claimed in ((256, 40, width), (257, 56, height)):
        data = data.replace(struct.pack("<HHII", tag, 4, 1, side), struct.pack("<HHII", tag, 4, 1, claimed))
    return data


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: b"", "empty"),
        (lambda: b"\n<!DOCTYPE html><html><a href='x.pdf'>%PDF-</a></html>", "HTML page"),
        (lambda: b"PK\x03\x04word/document.xml", "Office document"),
        (lambda: b"plain words", "not a PDF, PNG, JPEG or TIFF"),
        (lambda: drawn(prose)[:900], "truncated"),
        (lambda: b"%PDF-1.4\nnothing\n%%EOF", "damaged"),
        (lambda: saved(marked(), "PNG")[:-300], "truncated"),
        (lambda: saved(marked(), "JPEG")[:2000], "truncated"),
        (lambda: saved(marked(), "TIFF")[:9000], "truncated"),
        (lambda: drawn(prose, encrypt=StandardEncryption("secret")), "password"),
        (lambda: bytes(MAX_BYTES + 1), "limit of 250 MB"),
        (lambda: blank_pages(MAX_PAGES + 1), "limit of 5,000"),
        (lambda: png_that_claims(15_000, 15_000), "limit of 200 megapixels"),
        (lambda: tiff_that_claims(30_000, 30_000), "limit of 200 megapixels"),
        (lambda: drawn(prose, pagesize=(14_000, 14_000)), "limit of 200 megapixels"),
    ],
)
def test_the_cause_is_named(make, cause):
    with pytest.raises(BadDocumentError, match=cause):
        read_all(make())


def test_a_pdf_may_have_bytes_before_and_after_it():
    with open_document(b"\xef\xbb\xbf\r\n" + drawn(prose) + b"\0" * 5000) as document:
        assert "holder" in document.text(1)


@pytest.mark.parametrize("kind", ["pdfium", "pdfminer", "PNG", "JPEG", "TIFF"])
def test_random_damage_reads_or_is_refused(kind):
    is_pdf = kind.islower()
    whole = drawn(lambda c: (c.drawString(9, 9, "a 1"), c.rect(5, 5, 40, 40)), pagesize=(99, 99), pageCompression=0)
    whole = whole if is_pdf else saved(marked(40, 56), kind)
    rng, read = random.Random(0), 0
    for _ in range(150):
        data = bytearray(whole)
        for _ in range(3):
            data[rng.randrange(8, len(data) if is_pdf else min(200, len(data)))] = rng.choice(b"0129 -./[\xff\0")
        try:
            read_all(bytes(data), Reader(kind) if is_pdf else Reader.PDFIUM)
        except BadDocumentError:
            continue
        read += 1
    assert read < 150
