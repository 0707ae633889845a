"""PDF files, through PDFium."""

import logging
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from formnlu_core.errors import BadDocumentError
from formnlu_core.reading.documents.content import Drawing, Frame, Glyphs
from formnlu_core.reading.documents.document import Document
from formnlu_core.reading.documents.limits import check_pages
from formnlu_core.reading.documents.page import Page, Raster
from formnlu_core.reading.documents.pdfium_graphics import Graphics
from formnlu_core.reading.documents.pdfium_objects import Objects
from formnlu_core.reading.documents.pdfium_page import PdfPage
from formnlu_core.reading.documents.pdfium_text import read_glyphs
from formnlu_core.reading.documents.pictured import may_picture_text, needs_ocr
from formnlu_core.reading.documents.rules import join_rules
from formnlu_core.reading.documents.words import WATERMARK, build_words, count_unmapped, shown, upright_frames
from formnlu_core.reading.scheduling import jointly

logging.getLogger("pypdfium2").setLevel(logging.ERROR)  # it gives build advice on meeting an XFA form

_OPEN_ERRORS = {
    raw.FPDF_ERR_PASSWORD: "the PDF is password-protected",
    raw.FPDF_ERR_SECURITY: "the PDF is protected by a certificate or a rights manager",
}
_FONT = re.compile(rb"BaseFont\s*/(?:[A-Z]{6}\+)?([^\s/<>\[]+)")
_JOINED_COPIES = 9  # a form with its annexures can have several


class PdfDocument(Document):
    _batch_bytes = 3 << 20  # after which no further page is loaded, to be read with the others

    def __init__(self, data: bytes) -> None:
        # PDFium mends a cut file by dropping what is missing, which would lose pages in silence.
        if data.find(b" obj", max(data.rfind(b"%%EOF"), data.rfind(b"startxref"), 0)) >= 0:
            raise BadDocumentError("the PDF is truncated")
        try:
            self._pdf = pdfium.PdfDocument(data)
        except pdfium.PdfiumError as error:
            raise BadDocumentError(_OPEN_ERRORS.get(error.err_code, "the PDF is truncated or damaged")) from error
        self._data = data
        self._loaded: dict[int, PdfPage] = {}
        self._flattened: set[int] = set()
        try:
            check_pages(len(self))
        except BadDocumentError:
            self.close()
            raise
        if (kind := self._pdf.get_formtype()) != raw.FORMTYPE_NONE:
            self._pdf.init_forms()  # draws the values that have no stored appearance
        if kind == raw.FORMTYPE_XFA_FULL:
            self.obstacle = "the PDF is a dynamic XFA form, whose pages are not in the file: print it to a plain PDF"

    def __len__(self) -> int:
        return len(self._pdf)

    def size(self, number: int) -> tuple[float, float]:
        try:
            width, height = self._pdf.get_page_size(number - 1)
        except pdfium.PdfiumError as error:
            raise BadDocumentError(f"page {number} of the PDF is damaged") from error
        return width, height

    def attachments(self) -> Iterator[tuple[str, bytes]]:
        """The name and bytes of each embedded file. A portfolio's documents are these."""
        for index in range(self._pdf.count_attachments()):
            attachment = self._pdf.get_attachment(index)
            try:
                yield attachment.get_name(), bytes(attachment.get_data())
            except pdfium.PdfiumError:
                yield attachment.get_name(), b""

    def seems_joined(self) -> bool:
        """Each file that was joined brings its own copy of the usual fonts."""
        if len(self) < _JOINED_COPIES:
            return False
        return max(Counter(_FONT.findall(self._data)).values(), default=0) >= _JOINED_COPIES

    def page(self, number: int, rules: bool = True) -> Page:
        return self._read([self._load(number)], rules)[0][0]

    def pages(self, numbers: range, is_idle: Callable[[int, str], bool]) -> list[Page]:
        batch, idle, held = list[PdfPage](), list[Page](), 0
        for number in numbers:
            loaded = self._load(number, keep=batch)
            text = self._text(loaded)
            if is_idle(number, text) and not may_picture_text(Graphics(loaded.objects).artwork()[0], loaded.frame.size):
                idle.append(Page(number, *loaded.frame.size))
                continue
            batch.append(loaded)
            if (held := held + loaded.held_bytes()) > self._batch_bytes:
                break
        return idle + (self._read(batch, rules=True)[0] if batch else [])

    def first_page(self) -> Page:
        loaded = self._load(1)
        return jointly(_first_pages, loaded) if loaded.held_bytes() < self._batch_bytes / 2 else self.page(1)

    def text(self, number: int) -> str:
        return WATERMARK.sub("", self._text(self._load(number))).strip()

    def raster(self, number: int) -> Raster:
        loaded = self._load(number)
        [page], [frame] = self._read([loaded], rules=False)
        return loaded.raster(frame, has_words=bool(page.words))

    def close(self) -> None:
        self._loaded = {}
        self._pdf.close()

    def _text(self, loaded: PdfPage) -> str:
        return loaded.text_page.text()

    def _content(self, batch: Sequence[PdfPage]) -> tuple[Glyphs, Drawing]:
        return _pdfium_content(batch)

    def _load(self, number: int, keep: Sequence[PdfPage] = ()) -> PdfPage:
        """The other pages are let go: callers come back to the last, and memory must not grow with the file."""
        for other in self._loaded.keys() - {number, *(loaded.number for loaded in keep)}:
            self._loaded.pop(other).page.close()
        if number not in self._loaded:
            try:
                self._loaded[number] = PdfPage(self._pdf, number, number in self._flattened)
            except pdfium.PdfiumError as error:
                raise BadDocumentError(f"page {number} of the PDF is damaged") from error
            if self._loaded[number].flattened:
                self._flattened.add(number)
        return self._loaded[number]

    def _read(self, batch: Sequence[PdfPage], rules: bool) -> tuple[list[Page], list[Frame]]:
        return _pages_of(batch, *self._content(batch), rules)


def _pdfium_content(batch: Sequence[PdfPage]) -> tuple[Glyphs, Drawing]:
    objects = Objects([loaded.stretches for loaded in batch]) if len(batch) > 1 else batch[0].objects
    graphics, hidden = Graphics(objects), np.zeros(len(objects), np.bool_)
    for page, texts in graphics.whited_out():
        hidden[texts] = batch[page].are_hidden(objects.handles(texts), objects.bounds(texts))
    frames = [loaded.frame for loaded in batch]
    return read_glyphs([loaded.text_page for loaded in batch], objects, hidden, frames), graphics


def _first_pages(batch: list[PdfPage]) -> list[Page]:
    return _pages_of(batch, *_pdfium_content(batch), rules=True)[0]


def _pages_of(
    batch: Sequence[PdfPage], glyphs: Glyphs, drawing: Drawing, rules: bool
) -> tuple[list[Page], list[Frame]]:
    visible = shown(glyphs)
    frames = upright_frames(glyphs, visible, [loaded.frame for loaded in batch])
    backdrop = cache(lambda place: batch[place].backdrop(frames[place]))
    words = build_words(glyphs, visible, frames, backdrop)
    pages = [Page(loaded.number, *frames[place].size, *words[place]) for place, loaded in enumerate(batch)]
    unmapped = count_unmapped(glyphs, visible, len(batch))
    for place, artwork in enumerate(drawing.artwork()):
        pages[place].needs_ocr = needs_ocr(pages[place], artwork, unmapped[place], partial(backdrop, place))
    if rules:
        for page, own in zip(pages, join_rules(drawing.strokes(), frames), strict=True):
            page.rules = own
    return pages, frames
