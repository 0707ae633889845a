"""One loaded page of a PDF, and its pictures."""

from functools import cached_property
from operator import mul

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from formnlu_core.reading.documents import pdfium_calls as calls
from formnlu_core.reading.documents.annotations import flatten
from formnlu_core.reading.documents.content import Frame, Sides, matrices_of, move_boxes
from formnlu_core.reading.documents.document import MAX_SCALE
from formnlu_core.reading.documents.limits import check_pixels
from formnlu_core.reading.documents.page import Raster
from formnlu_core.reading.documents.pdfium_calls import Handle
from formnlu_core.reading.documents.pdfium_graphics import grey_pixels, picture_sizes
from formnlu_core.reading.documents.pdfium_objects import Objects, Stretch, stretches_of
from formnlu_core.reading.documents.pdfium_text import TextPage
from formnlu_core.reading.documents.words import WATERMARK

_BACKDROP_SIDE = 842  # pixels, so that an A4 page has one to a point
_LONGEST_SIDE = 3400  # pixels: A3 at 200 dpi
_CHARACTER_BYTES, _OBJECT_BYTES, _PIXEL_BYTES = 150, 500, 3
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
    def text_page(self) -> TextPage:
        self._text_page = self.page.get_textpage()
        return TextPage(calls.handle_of(self._text_page.raw))

    @cached_property
    def stretches(self) -> list[Stretch]:
        return stretches_of(calls.handle_of(self.page.raw))

    @cached_property
    def objects(self) -> Objects:
        return Objects([self.stretches])

    def held_bytes(self) -> int:
        """Roughly what PDFium keeps of the page once it has been read and drawn."""
        objects = sum(len(own.kinds) for own in self.stretches)
        held: int = _CHARACTER_BYTES * self.text_page.count + _OBJECT_BYTES * objects
        if pictures := [picture for own in self.stretches for picture in own.pictures()]:
            columns, rows = calls.integers(calls.image_size, pictures, width=2).tolist()
            held += _PIXEL_BYTES * sum(map(mul, columns, rows))
        return held

    def _picture(self, frame: Frame, scale: float, without: list[Handle]) -> Raster:
        width, height = frame.size
        for columns, rows, _, _ in picture_sizes(self.objects):
            check_pixels(columns * rows, self.number)
        pixels = np.full((max(1, round(height * scale)), max(1, round(width * scale))), 255, np.uint8)
        rows, columns = pixels.shape
        bitmap = raw.FPDFBitmap_CreateEx(columns, rows, raw.FPDFBitmap_Gray, pixels.ctypes.data, columns)
        for handle in without:
            calls.set_object_active(handle, False)
        turn = (frame.turn - self.frame.turn) % 4
        raw.FPDF_RenderPageBitmap(bitmap, self.page, 0, 0, columns, rows, turn, raw.FPDF_GRAYSCALE)
        raw.FPDFBitmap_Destroy(bitmap)
        for handle in without:
            calls.set_object_active(handle, True)
        return Raster(pixels, scale)

    def backdrop(self, frame: Frame) -> Raster:
        return self._picture(frame, _BACKDROP_SIDE / max(frame.size), without=self.objects.handles(self.objects.texts))

    def are_hidden(self, texts: list[Handle], bounds: Sides) -> list[bool]:
        """Whether the removal of these objects changes no pixel, as with old values that were whited out."""
        scale = _BACKDROP_SIDE / max(self.frame.size)
        changed = self._picture(self.frame, scale, []).pixels != self._picture(self.frame, scale, texts).pixels
        boxes = (move_boxes(bounds, matrices_of([self.frame])) * scale).clip(min=0).astype(int).T.tolist()
        return [not changed[top : bottom + 1, left : right + 1].any() for left, top, right, bottom in boxes]

    def raster(self, frame: Frame, has_words: bool) -> Raster:
        own = None if has_words else self._scan_scale()
        scale, (width, height) = min(own or MAX_SCALE, MAX_SCALE), frame.size
        check_pixels(width * height * scale**2, self.number)
        watermarks = self.text_page.owners_of(WATERMARK)
        if own and frame == self.frame and (raster := self._own_pixels(watermarks)):
            return raster
        # Some scanners call each pixel a point, which makes a page a metre long.
        return self._picture(frame, min(scale, _LONGEST_SIDE / max(width, height)), without=calls.handles(watermarks))

    def _own_pixels(self, hidden: list[int]) -> Raster | None:
        """Where the page is one upright grey picture and nothing else, which takes half as long to have as to draw."""
        objects, (width, height) = self.objects, self.frame.size
        drawn = {address for stretch in self.stretches for address in stretch.addresses} - set(hidden)
        if len(drawn) != 1 or objects.places(list(drawn)).tolist() != objects.pictures.tolist() or self.frame.turn:
            return None
        picture = drawn.pop()
        placed = calls.matrices([calls.handle(picture)])[..., 0]
        if not np.allclose(placed, [(width, 0), (0, height), (self.frame.left, self.frame.bottom)], atol=0.5):
            return None
        [(columns, rows, _, _)] = picture_sizes(objects)
        check_pixels(columns * rows, self.number)
        is_square = abs(columns * height / width - rows) < 2
        if not is_square or columns / width > 1.05 * MAX_SCALE or max(columns, rows) > _LONGEST_SIDE:
            return None
        pixels = grey_pixels(picture, self.page)
        return None if pixels is None else Raster(pixels, columns / width)

    def _scan_scale(self) -> float | None:
        """Pixels to a point of the page's finest picture, if the page is a scan."""
        pictures = [sizes for sizes in picture_sizes(self.objects) if min(sizes) > 0]
        width, height = self.frame.size
        if sum(across * down for _, _, across, down in pictures) < _SCAN_SHARE * width * height:
            return None
        return max(max(columns / across, rows / down) for columns, rows, across, down in pictures)
