"""PDF files, through PDFium."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, cached_property

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from formnlu_core.errors import BadDocumentError
from formnlu_core.reading.documents import pdfium_calls as calls
from formnlu_core.reading.documents import pdfium_graphics, pdfium_text
from formnlu_core.reading.documents.annotations import flatten
from formnlu_core.reading.documents.content import Frame, Glyphs, Graphics, move_boxes
from formnlu_core.reading.documents.document import MAX_SCALE, Document
from formnlu_core.reading.documents.limits import check_pages, check_pixels
from formnlu_core.reading.documents.page import Page, Raster
from formnlu_core.reading.documents.pictured import may_picture_text, needs_ocr
from formnlu_core.reading.documents.rules import join_rules
from formnlu_core.reading.documents.words import WATERMARK, build_words, count_unmapped, main_turn, shown

logging.getLogger("pypdfium2").setLevel(logging.ERROR)  # it gives build advice on meeting an XFA form

_OPEN_ERRORS = {
    raw.FPDF_ERR_PASSWORD: "the PDF is password-protected",
    raw.FPDF_ERR_SECURITY: "the PDF is protected by a certificate or a rights manager",
}
_FONT = re.compile(rb"/BaseFont\s*/(?:[A-Z]{6}\+)?([^\s/<>\[]+)")
_JOINED_COPIES = 9  # a form with its annexures can have several
_BACKDROP_SIDE = 842  # pixels, so that an A4 page has one to a point
_LONGEST_SIDE = 3400  # pixels: A3 at 200 dpi
_SCAN_SHARE = 0.5  # of the page, that pictures cover where it is a scan


class PdfPage:
    """A loaded page, with its form values and annotations made part of it."""

    def __init__(self, pdf: pdfium.PdfDocument, number: int, flattened: bool) -> None:
        self.number = number
        self.page = pdf[number - 1]
        self.flattened = flattened or flatten(self.page)
        if self.flattened and not flattened:
            self.page.close()
            self.page = pdf[number - 1]
        left, bottom, right, top = self.page.get_bbox()
        self.frame = Frame(left, bottom, right, top, self.page.get_rotation() // 90)

    @cached_property
    def text_page(self) -> calls.Handle:
        self._text_page = self.page.get_textpage()
        return calls.handle_of(self._text_page.raw)

    @cached_property
    def layers(self) -> list[pdfium_graphics.Layer]:
        return pdfium_graphics.read_layers(calls.handle_of(self.page.raw))

    def picture(self, frame: Frame, scale: float, without: Iterable[int]) -> Raster:
        width, height = frame.size
        for columns, rows, _, _ in pdfium_graphics.picture_sizes(self.layers):
            check_pixels(columns * rows, self.number)
        pixels = np.full((max(1, round(height * scale)), max(1, round(width * scale))), 255, np.uint8)
        rows, columns = pixels.shape
        bitmap = raw.FPDFBitmap_CreateEx(columns, rows, raw.FPDFBitmap_Gray, pixels.ctypes.data, columns)
        hidden = calls.handles(without)
        for handle in hidden:
            calls.set_object_active(handle, False)
        turn = (frame.turn - self.frame.turn) % 4
        raw.FPDF_RenderPageBitmap(bitmap, self.page, 0, 0, columns, rows, turn, raw.FPDF_GRAYSCALE)
        raw.FPDFBitmap_Destroy(bitmap)
        for handle in hidden:
            calls.set_object_active(handle, True)
        return Raster(pixels, scale)

    def backdrop(self, frame: Frame) -> Raster:
        texts = (text for layer in self.layers for text in layer.of_type(raw.FPDF_PAGEOBJ_TEXT))
        return self.picture(frame, _BACKDROP_SIDE / max(frame.size), without=texts)

    def hidden_texts(self) -> set[int]:
        """Old values that were whited out: text objects under a patch, whose removal changes no pixel."""
        suspects = dict(pdfium_graphics.whited_out(self.layers))
        if not suspects:
            return set()
        scale = _BACKDROP_SIDE / max(self.frame.size)
        changed = self.picture(self.frame, scale, ()).pixels != self.picture(self.frame, scale, suspects).pixels
        boxes = (move_boxes(np.array(list(suspects.values())), self.frame.matrix) * scale).clip(min=0).astype(int)
        return {
            text
            for text, (left, top, right, bottom) in zip(suspects, boxes.tolist(), strict=True)
            if not changed[top : bottom + 1, left : right + 1].any()
        }

    def watermarks(self) -> list[int]:
        matches = WATERMARK.finditer(pdfium_text.indexed_text(self.text_page))
        return [owner for match in matches for owner in pdfium_text.owners_of(self.text_page, *match.span())]

    def own_pixels(self, hidden: list[int]) -> Raster | None:
        """Where the page is one upright grey picture and nothing else, which takes half as long to have as to draw."""
        drawn = set(self.layers[0].objects) - set(hidden)
        if len(drawn) != 1 or drawn != set(self.layers[0].of_type(raw.FPDF_PAGEOBJ_IMAGE)) or self.frame.turn:
            return None
        (width, height), picture = self.frame.size, drawn.pop()
        if not np.allclose(
            calls.matrices([calls.handle(picture)])[0],
            [(width, 0), (0, height), (self.frame.left, self.frame.bottom)],
            atol=0.5,
        ):
            return None
        for columns, rows, _, _ in pdfium_graphics.picture_sizes(self.layers):
            check_pixels(columns * rows, self.number)
        is_square = abs(columns * height / width - rows) < 2
        if not is_square or columns / width > 1.05 * MAX_SCALE or max(columns, rows) > _LONGEST_SIDE:
            return None
        pixels = pdfium_graphics.grey_pixels(picture, self.page)
        return None if pixels is None else Raster(pixels, columns / width)

    def scan_scale(self) -> float | None:
        """Pixels to a point of the page's finest picture, if the page is a scan."""
        pictures = [sizes for sizes in pdfium_graphics.picture_sizes(self.layers) if min(sizes) > 0]
        width, height = self.frame.size
        if sum(across * down for _, _, across, down in pictures) < _SCAN_SHARE * width * height:
            return None
        return max(max(columns / across, rows / down) for columns, rows, across, down in pictures)


class PdfDocument(Document):
    def __init__(self, data: bytes) -> None:
        # PDFium mends a cut file by dropping what is missing, which would lose pages in silence.
        if data.find(b" obj", max(data.rfind(b"%%EOF"), data.rfind(b"startxref"), 0)) >= 0:
            raise BadDocumentError("the PDF is truncated")
        try:
            self._pdf = pdfium.PdfDocument(data)
        except pdfium.PdfiumError as error:
            raise BadDocumentError(_OPEN_ERRORS.get(error.err_code, "the PDF is truncated or damaged")) from error
        self._data = data
        self._last: PdfPage | None = None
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
        return max(Counter(_FONT.findall(self._data)).values(), default=0) >= _JOINED_COPIES

    def page(self, number: int, rules: bool = True) -> Page:
        return self._read(self._load(number), rules)[0]

    def text(self, number: int) -> str:
        return WATERMARK.sub("", self._text(self._load(number))).strip()

    def is_only_text(self, number: int) -> bool:
        loaded = self._load(number)
        return not may_picture_text(pdfium_graphics.read_graphics(loaded.layers, rules=False), *loaded.frame.size)

    def raster(self, number: int) -> Raster:
        loaded = self._load(number)
        page, frame = self._read(loaded, rules=False)
        own = None if page.words else loaded.scan_scale()
        scale, (width, height) = min(own or MAX_SCALE, MAX_SCALE), frame.size
        check_pixels(width * height * scale**2, number)
        hidden = loaded.watermarks()
        if own and frame == loaded.frame and (raster := loaded.own_pixels(hidden)):
            return raster
        # Some scanners call each pixel a point, which makes a page a metre long.
        return loaded.picture(frame, min(scale, _LONGEST_SIDE / max(width, height)), without=hidden)

    def close(self) -> None:
        self._last = None
        self._pdf.close()

    def _text(self, loaded: PdfPage) -> str:
        return pdfium_text.read_text(loaded.text_page)

    def _content(self, loaded: PdfPage, rules: bool) -> tuple[Glyphs, Graphics]:
        glyphs = pdfium_text.read_glyphs(loaded.text_page, loaded.layers, loaded.hidden_texts(), loaded.frame)
        return glyphs, pdfium_graphics.read_graphics(loaded.layers, rules)

    def _load(self, number: int) -> PdfPage:
        """Only the last page stays loaded: callers come back to it, and memory must not grow with the file."""
        if self._last is None or self._last.number != number:
            if self._last:
                self._last.page.close()
                self._last = None
            try:
                self._last = PdfPage(self._pdf, number, number in self._flattened)
            except pdfium.PdfiumError as error:
                raise BadDocumentError(f"page {number} of the PDF is damaged") from error
            if self._last.flattened:
                self._flattened.add(number)
        return self._last

    def _read(self, loaded: PdfPage, rules: bool) -> tuple[Page, Frame]:
        glyphs, graphics = self._content(loaded, rules)
        visible = shown(glyphs)
        frame = replace(loaded.frame, turn=main_turn(glyphs, visible)) if visible.any() else loaded.frame
        backdrop = cache(lambda: loaded.backdrop(frame))
        page = Page(loaded.number, *frame.size)
        if visible.any():
            page.words, page.boxes = build_words(glyphs, visible, frame, backdrop)
        page.needs_ocr = needs_ocr(page, graphics, count_unmapped(glyphs, visible), backdrop)
        if rules:
            page.rules = join_rules(graphics.lines, frame)
        return page, frame
