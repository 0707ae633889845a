"""A page's paths and pictures, from PDFium."""

import ctypes
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from formnlu_core.domain.geometry import Floats, Pixels, areas, intersections
from formnlu_core.reading.documents import pdfium_calls as calls
from formnlu_core.reading.documents.content import IDENTITY, WHITE, Graphics, Indices, Matrix, compose, move_boxes
from formnlu_core.reading.documents.rules import THICKEST, edges

_RECTANGLE = 5  # segments
_PAPER = 160
_SAMPLE = 16  # segments to look at, to tell whether a path curves


@dataclass
class Layer:
    """The objects of a page, or of a form XObject within it."""

    objects: list[int]
    matrix: Matrix  # to the page's space
    place: tuple[int, ...]  # in the order of painting
    by_type: dict[int, list[int]]

    def of_type(self, kind: int) -> list[int]:
        return self.by_type.get(kind, [])

    @cached_property
    def _order(self) -> dict[int, int]:
        return {handle: index for index, handle in enumerate(self.objects)}

    def painted_at(self, handle: int) -> tuple[int, ...]:
        return (*self.place, self._order[handle])

    def bounds(self, objects: list[int]) -> Floats:
        return move_boxes(calls.gather_each(calls.object_bounds, objects, width=4), self.matrix)


def read_layers(page: int) -> list[Layer]:
    return list(_layers(calls.children(calls.page_object, page, calls.page_object_count(page)), IDENTITY, ()))


def read_graphics(layers: list[Layer], rules: bool) -> Graphics:
    graphics = Graphics()
    for layer in layers:
        if pictures := layer.of_type(raw.FPDF_PAGEOBJ_IMAGE):
            graphics.picture_area += float(areas(layer.bounds(pictures)).sum())
        paths, counts = [], []
        for path in layer.of_type(raw.FPDF_PAGEOBJ_PATH):
            count = calls.path_segment_count(path)
            if count > 2 * _RECTANGLE and _curves(path, count):
                graphics.curves += count
            else:
                paths.append(path)
                counts.append(count)
        if rules and paths:
            graphics.lines += _lines(layer, paths, np.array(counts))
    return graphics


def whited_out(layers: list[Layer]) -> list[tuple[int, Floats]]:
    """The text objects, with their boxes, over which something white seems to be painted later."""
    covered = {}
    for layer in layers:
        if not (paths := layer.of_type(raw.FPDF_PAGEOBJ_PATH)):
            continue
        colours = calls.gather_each(calls.object_fill, paths, width=4, dtype=np.uint32)
        whites = list(compress(paths, (colours.min(axis=1) >= WHITE).tolist()))
        whites = list(compress(whites, calls.gather_each(calls.path_mode, whites, width=2, dtype=np.int32)[:, 0]))
        if not whites:
            continue
        patches = layer.bounds(whites)
        for under in layers:
            texts = under.of_type(raw.FPDF_PAGEOBJ_TEXT)
            boxes = under.bounds(texts)
            for text, patch in np.argwhere(intersections(boxes, patches) > 0.9 * areas(boxes)[:, None] + 1).tolist():
                if under.painted_at(texts[text]) < layer.painted_at(whites[patch]):
                    covered[texts[text]] = boxes[text]
    return list(covered.items())


def picture_sizes(layers: list[Layer]) -> Iterator[tuple[int, int, float, float]]:
    """Each picture's width and height in pixels, then in points."""
    for layer in layers:
        pictures = layer.of_type(raw.FPDF_PAGEOBJ_IMAGE)
        pixels = calls.gather_each(calls.image_size, pictures, width=2, dtype=np.uint32).tolist()
        points = np.linalg.norm(calls.matrices(pictures)[:, :2] @ layer.matrix[:2], axis=2).tolist()
        for (columns, rows), (width, height) in zip(pixels, points, strict=True):
            yield columns, rows, width, height


def grey_pixels(picture: int, page: pdfium.PdfPage) -> Pixels | None:
    """Those of a picture in plain grey, which looks the same when it is drawn."""
    handle, facts = ctypes.cast(picture, raw.FPDF_PAGEOBJECT), raw.FPDF_IMAGEOBJ_METADATA()
    if raw.FPDFPageObj_HasTransparency(handle) or not raw.FPDFImageObj_GetImageMetadata(handle, page, facts):
        return None
    if facts.colorspace != raw.FPDF_COLORSPACE_DEVICEGRAY or not (bitmap := raw.FPDFImageObj_GetBitmap(handle)):
        return None
    with closing(pdfium.PdfBitmap.from_raw(bitmap)) as decoded:
        pixels: Pixels = decoded.to_numpy().squeeze().copy()
    # PDFium does not say whether there is a soft mask. One that draws the ink lies on a dark picture.
    return pixels if pixels.ndim == 2 and pixels[::16, ::16].mean() > _PAPER else None


def _layers(objects: list[int], matrix: Matrix, place: tuple[int, ...]) -> Iterator[Layer]:
    by_type = defaultdict(list)
    for handle, kind in zip(objects, map(calls.object_type, objects), strict=True):
        by_type[kind].append(handle)
    layer = Layer(objects, matrix, place, by_type)
    yield layer
    for form in layer.of_type(raw.FPDF_PAGEOBJ_FORM):
        inner = calls.children(calls.form_object, form, calls.form_object_count(form))
        yield from _layers(inner, compose(calls.matrices([form])[0], matrix), layer.painted_at(form))


def _curves(path: int, count: int) -> bool:
    segments = calls.children(calls.path_segment, path, min(count, _SAMPLE))
    return raw.FPDF_SEGMENT_BEZIERTO in map(calls.segment_type, segments)


def _lines(layer: Layer, paths: list[int], counts: Indices) -> list[Floats]:
    bounds = layer.bounds(paths)
    # A path of several pieces may have gaps, as where a rule skips a merged cell.
    thin = ((bounds[:, 2:] - bounds[:, :2]).min(axis=1) <= THICKEST) & (counts <= _RECTANGLE)
    wide, counts = list(compress(paths, (~thin).tolist())), counts[~thin]
    stroked = calls.gather_each(calls.path_mode, wide, width=2, dtype=np.int32)[:, 1] != 0
    drawn = stroked | (counts > _RECTANGLE)  # one filled rectangle is shading, but several may be a grid
    if not drawn.any():
        return [bounds[thin]]
    wide, counts, stroked = list(compress(wide, drawn.tolist())), counts[drawn], stroked[drawn]
    segments = [
        segment
        for path, count in zip(wide, counts.tolist(), strict=True)
        for segment in calls.children(calls.path_segment, path, count)
    ]
    matrices = calls.matrices(wide).repeat(counts, axis=0)
    points = calls.gather_each(calls.segment_point, segments, width=2)
    points = points[:, :1] * matrices[:, 0] + points[:, 1:] * matrices[:, 1] + matrices[:, 2]
    moves = np.fromiter(map(calls.segment_type, segments), np.intp) == raw.FPDF_SEGMENT_MOVETO
    return [bounds[thin], edges(points @ layer.matrix[:2] + layer.matrix[2], moves, stroked.repeat(counts))]
