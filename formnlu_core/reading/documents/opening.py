"""Knows a file by its content, never by its name."""

import re
from itertools import chain

from formnlu_core.domain.options import Reader
from formnlu_core.errors import BadDocumentError
from formnlu_core.reading.documents.document import Document
from formnlu_core.reading.documents.limits import check_size
from formnlu_core.reading.documents.portfolio import Portfolio

_DEEPEST = 2  # files within files
_HEAD = 1024  # a PDF's signature may stand anywhere within this many bytes
_IMAGE_SIGNATURES = {
    b"\x89PNG\r\n\x1a\n": "PNG",
    b"\xff\xd8\xff": "JPEG",
    b"II*\0": "TIFF",
    b"MM\0*": "TIFF",
    b"II+\0": "TIFF",
    b"MM\0+": "TIFF",
}
_OTHER_KINDS = {
    rb"\APK\x03\x04": "a ZIP archive or an Office document",
    rb"\A\xd0\xcf\x11\xe0": "an Office document",
    rb"\A\x1f\x8b": "a gzip archive",
    rb"\Aversion https://git-lfs": "a Git LFS pointer",
    rb"(?i)<(!doctype html|html|head|body|script)\b": "an HTML page",
    rb"\A\s*<\?xml": "an XML document",
}


def open_document(data: bytes, reader: Reader = Reader.PDFIUM, depth: int = 0) -> Document:
    """Open a PDF, PNG, JPEG or TIFF. Anything else raises `BadDocumentError`."""
    if not data:
        raise BadDocumentError("the file is empty")
    check_size(len(data))
    # Each kind's library is imported on first use, since start-up time counts for a single notice.
    for signature, kind in _IMAGE_SIGNATURES.items():
        if data.startswith(signature):
            from formnlu_core.reading.documents.images import ImageDocument

            return ImageDocument(data, kind)
    head = data[:_HEAD]
    other = next((kind for pattern, kind in _OTHER_KINDS.items() if re.search(pattern, head.split(b"%PDF-")[0])), None)
    if other:
        raise BadDocumentError(f"the file is {other}, not a PDF, PNG, JPEG or TIFF")
    if b"%PDF-" not in head:
        raise BadDocumentError("the file is not a PDF, PNG, JPEG or TIFF")
    from formnlu_core.reading.documents.pdf import PdfDocument

    pdf: PdfDocument
    if reader is Reader.PDFMINER:
        from formnlu_core.reading.documents.pdfminer_reader import PdfminerDocument

        pdf = PdfminerDocument(data)
    else:
        pdf = PdfDocument(data)
    files = pdf.attachments()
    if depth < _DEEPEST and (first := next(files, None)):
        return Portfolio(pdf, chain([first], files), lambda file: open_document(file, reader, depth + 1))
    return pdf
