"""PDF text and lines through pdfminer.six, the paper's parser. PDFium still vets the file and draws its pixels."""

import io
import logging
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np
import pypdfium2 as pdfium
from pdfminer.pdfdevice import PDFTextDevice
from pdfminer.pdffont import PDFFont, PDFUnicodeNotDefined
from pdfminer.pdfinterp import PDFGraphicState, PDFPageInterpreter, PDFResourceManager, PDFTextState
from pdfminer.pdfpage import PDFPage
from pdfminer.utils import MATRIX_IDENTITY, Matrix, PathSegment, Rect, apply_matrix_pt, apply_matrix_rect, get_bound

from formnlu_core.errors import BadDocumentError
from formnlu_core.reading.documents.content import INVISIBLE_MODES, WHITE, Artwork, Glyphs, Strokes
from formnlu_core.reading.documents.pdf import PdfDocument
from formnlu_core.reading.documents.pdfium_page import PdfPage
from formnlu_core.reading.documents.rules import edges
from formnlu_core.reading.documents.words import is_space

logging.getLogger("pdfminer").setLevel(logging.ERROR)  # it warns of every oddity that it gets past

_RUN_COLUMNS = 12  # a matrix, a clip, and whether it is invisible and white


class PdfminerDocument(PdfDocument):
    _batch_bytes = 0  # its own parsing is nearly all of the time

    def __init__(self, data: bytes) -> None:
        super().__init__(data)
        self._resources = PDFResourceManager()
        self._unseen_pages: Iterator[PDFPage] = PDFPage.get_pages(io.BytesIO(data))
        self._pages: list[PDFPage] = []
        self._recorded: tuple[int, _Recorder] | None = None

    def _text(self, loaded: PdfPage) -> str:
        return self._record(loaded).text()

    def _content(self, batch: Sequence[PdfPage]) -> tuple[Glyphs, "_Recorder"]:
        [loaded] = batch
        recorder = self._record(loaded)
        return recorder.glyphs(), recorder

    def _record(self, loaded: PdfPage) -> "_Recorder":
        if self._recorded is None or self._recorded[0] != loaded.number:
            try:
                page, resources = self._source(loaded)
                recorder = _Recorder(resources, loaded.frame[:4])
                _Interpreter(resources, recorder).render_contents(page.resources, page.contents, MATRIX_IDENTITY)
            except MemoryError:
                raise
            except Exception as error:  # on a damaged file pdfminer raises errors of every type
                raise BadDocumentError(f"pdfminer cannot parse page {loaded.number} ({error!r})") from error
            self._recorded = loaded.number, recorder
        return self._recorded[1]

    def _source(self, loaded: PdfPage) -> tuple[PDFPage, PDFResourceManager]:
        if not loaded.flattened:
            self._pages += islice(self._unseen_pages, max(0, loaded.number - len(self._pages)))
            return self._pages[loaded.number - 1], self._resources
        # pdfminer does not draw form values or annotations, so it is given the page that has them drawn in.
        copy, saved = pdfium.PdfDocument.new(), io.BytesIO()
        copy.import_pages(self._pdf, [loaded.number - 1])
        copy.save(saved)
        copy.close()
        return next(PDFPage.get_pages(saved)), PDFResourceManager()


class _Recorder(PDFTextDevice):
    """Notes what is drawn, and skips pdfminer's own layout analysis."""

    def __init__(self, resources: PDFResourceManager, paper: Rect) -> None:
        super().__init__(resources)
        self.clips: list[Rect] = [paper]  # one for each saved graphics state
        self._characters: list[str] = []
        self._boxes: list[Rect] = []
        self._run_of: list[int] = []
        self._runs: list[tuple[float, ...]] = []
        self._style: tuple[float, ...] | None = None  # of a run that has no character yet
        self._points: list[tuple[float, float, bool, bool]] = []
        self._picture_area = 0.0
        self._curves = 0

    def render_string(self, textstate: PDFTextState, seq: Any, ncs: Any, graphicstate: PDFGraphicState) -> None:
        white = textstate.render == 0 and _is_white(graphicstate.ncolor, ncs.name)
        self._style = (*self.clips[-1], textstate.render in INVISIBLE_MODES, white)
        super().render_string(textstate, seq, ncs, graphicstate)

    def render_char(
        self, matrix: Matrix, font: PDFFont, size: float, scaling: float, rise: float, cid: int, *_: object
    ) -> float:
        if self._style:
            a, b, c, d, _e, _f = (entry * size for entry in matrix)
            self._runs.append((a, b, c, d, *apply_matrix_pt(matrix, (0, rise)), *self._style))
            self._style = None
        try:
            text = font.to_unichr(cid) or "\ufffd"
        except PDFUnicodeNotDefined:
            text = chr(0xE000 + cid % 0x1000)  # private use, which counts as unmapped
        advance = font.char_width(cid) * size * scaling
        step = advance / len(text)  # a ligature is several characters
        for index, character in enumerate(text):
            self._characters.append(character)
            self._boxes.append(apply_matrix_rect(matrix, (index * step, rise, (index + 1) * step, rise + size)))
            self._run_of.append(len(self._runs) - 1)
        return advance

    def paint_path(
        self, graphicstate: PDFGraphicState, stroke: bool, fill: bool, evenodd: bool, path: Sequence[PathSegment]
    ) -> None:
        if curves := sum(segment[0] in "cvy" for segment in path):
            self._curves += len(path) + 2 * curves  # as PDFium counts them, with their control points
            return
        start = None
        for segment in path:
            point = self.end_of(segment) or start
            if point:
                move = segment[0] == "m" or start is None
                start = point if move else start
                self._points.append((*point, move, stroke))

    def render_image(self, name: str, stream: object) -> None:
        a, b, c, d, _, _ = self.ctm or MATRIX_IDENTITY
        self._picture_area += abs(a * d - b * c)

    def end_of(self, segment: Sequence[Any]) -> tuple[float, float] | None:
        return apply_matrix_pt(self.ctm or MATRIX_IDENTITY, (segment[-2], segment[-1])) if len(segment) > 2 else None

    def text(self) -> str:
        """The characters as drawn, with a space wherever the pen jumps."""
        boxes = np.array(self._boxes, np.float32).reshape(-1, 4)
        gaps = np.maximum(boxes[1:, :2] - boxes[:-1, 2:], boxes[:-1, :2] - boxes[1:, 2:]).max(axis=1)
        jumps = [False, *(gaps > 1).tolist()]
        return "".join(" " * jump + character for jump, character in zip(jumps, self._characters, strict=False))

    def glyphs(self) -> Glyphs:
        codes = np.fromiter(map(ord, self._characters), np.uint32)
        spaces = is_space(codes)
        used, runs = np.unique(np.array(self._run_of, np.intp)[~spaces], return_inverse=True)
        styles = np.array(self._runs, np.float32).reshape(-1, _RUN_COLUMNS)[used].T
        return Glyphs(
            codes=codes[~spaces],
            lengths=np.ones(len(runs), np.intp),
            boxes=np.array(self._boxes, np.float32).reshape(-1, 4)[~spaces].T,
            spaced=np.roll(spaces, 1)[~spaces],
            runs=runs,
            pages=np.zeros(len(used), np.intp),
            matrices=styles[:6].reshape(3, 2, -1),
            clips=styles[6:10],
            invisible=styles[10] > 0,
            white=styles[11] > 0,
            unmapped=np.zeros(len(used), np.bool_),
        )

    def artwork(self) -> list[Artwork]:
        return [Artwork(self._picture_area, self._curves)]

    def strokes(self) -> Strokes:
        points = np.array(self._points, np.float32).reshape(-1, 4).T
        return edges(points[:2], points[2] > 0, points[3] > 0, np.zeros(len(self._points), np.intp))


class _Interpreter(PDFPageInterpreter):
    """Adds clipping, which pdfminer leaves out."""

    device: _Recorder

    def do_q(self) -> None:
        super().do_q()
        self.device.clips.append(self.device.clips[-1])

    def do_Q(self) -> None:
        if self.gstack:
            self.device.clips.pop()
        super().do_Q()

    def do_W(self) -> None:
        if points := [point for segment in self.curpath if (point := self.device.end_of(segment))]:
            new, old = get_bound(points), self.device.clips[-1]
            self.device.clips[-1] = max(new[0], old[0]), max(new[1], old[1]), min(new[2], old[2]), min(new[3], old[3])

    def do_W_a(self) -> None:
        self.do_W()

    def do_Do(self, xobjid_arg: Any) -> None:
        clips = self.device.clips.copy()
        super().do_Do(xobjid_arg)
        self.device.clips = clips
        self.device.set_ctm(self.ctm)


def _is_white(colour: Any, space: str) -> bool:
    levels = colour if isinstance(colour, tuple) else (colour,)
    if space in ("Separation", "DeviceN", "Indexed") or not all(isinstance(level, int | float) for level in levels):
        return False
    return bool(max(levels) == 0 if len(levels) == 4 else min(levels) * 255 >= WHITE)
