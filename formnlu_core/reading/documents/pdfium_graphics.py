"""A page's paths and pictures, from PDFium."""

import ctypes
from bisect import bisect
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, compress
from typing import NamedTuple

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from formnlu_core.domain.geometry import Floats, Pixels, areas, intersections
from formnlu_core.reading.documents import pdfium_calls as calls
from formnlu_core.reading.documents.content import (
    IDENTITY,
    WHITE,
    Flags,
    Graphics,
    Indices,
    Matrix,
    compose,
    move_boxes,
)
from formnlu_core.reading.documents.pdfium_calls import Handle
from formnlu_core.reading.documents.rules import THICKEST, edges

_RECTANGLE = 5  # segments
_PAPER = 160
_SAMPLE = 16  # segments to look at, to tell whether a path curves


@dataclass
class Layer:
    """The objects of a page, or of a form XObject within it."""

    objects: list[int]  # addresses
    matrix: Matrix  # to the page's space
    place: tuple[int, ...]  # in the order of painting
    by_type: dict[int, list[int]]

    def of_type(self, kind: int) -> list[int]:
        return self.by_type.get(kind, [])

    @property
    def moves_text(self) -> bool:
        return self.matrix is not IDENTITY and bool(self.of_type(raw.FPDF_PAGEOBJ_TEXT))

    @cached_property
    def _order(self) -> dict[int, int]:
        return dict(zip(self.objects, range(len(self.objects)), strict=True))

    def painted_at(self, address: int) -> tuple[int, ...]:
        return (*self.place, self._order[address])

    def bounds(self, objects: list[int]) -> Floats:
        boxes = calls.gather(calls.object_bounds, calls.handles(objects), width=4)
        return boxes if self.matrix is IDENTITY else move_boxes(boxes, self.matrix)

    @cached_property
    def paths(self) -> "_Paths":
        addresses = self.of_type(raw.FPDF_PAGEOBJ_PATH)
        bounds = self.bounds(addresses)
        counts = np.fromiter(map(calls.path_segment_count, calls.handles(addresses)), np.intp, len(addresses))
        # A path of several pieces may have gaps, as where a rule skips a merged cell.
        thickness = np.minimum(bounds[:, 2] - bounds[:, 0], bounds[:, 3] - bounds[:, 1])
        wide = (thickness > THICKEST) | (counts > _RECTANGLE)
        addresses = list(compress(addresses, wide.tolist()))
        filled, stroked = calls.integers(calls.path_mode, calls.handles(addresses), width=2).T != 0
        return _Paths(bounds[~wide], addresses, bounds[wide], counts[wide], filled, stroked)


class _Paths(NamedTuple):
    thin: Floats  # the boxes of those that are plainly rules. The rest is of the others
    addresses: list[int]
    bounds: Floats
    counts: Indices  # of segments
    filled: Flags
    stroked: Flags


def read_layers(page: Handle) -> list[Layer]:
    objects = list(calls.ask(calls.page_object, page, range(calls.page_object_count(page))))
    return list(_layers(objects, IDENTITY, ()))


def read_graphics(layers: list[Layer], rules: bool) -> Graphics:
    graphics = Graphics()
    for layer in layers:
        if pictures := layer.of_type(raw.FPDF_PAGEOBJ_IMAGE):
            graphics.picture_area += float(areas(layer.bounds(pictures)).sum())
        if not layer.of_type(raw.FPDF_PAGEOBJ_PATH):
            continue
        paths = layer.paths
        drawn = paths.stroked | (
            paths.counts > _RECTANGLE
        )  # one filled rectangle is shading, but several may be a grid
        for place in (paths.counts > 2 * _RECTANGLE).nonzero()[0].tolist():
            if _curves(paths.addresses[place], count := int(paths.counts[place])):
                graphics.curves += count
                drawn[place] = False
        if rules:
            graphics.lines += [paths.thin, _edges(layer, drawn)] if drawn.any() else [paths.thin]
    return graphics


def whited_out(layers: list[Layer]) -> list[tuple[int, Floats]]:
    """The text objects, with their boxes, over which something white seems to be painted later."""
    covered = {}
    for layer in layers:
        if not layer.of_type(raw.FPDF_PAGEOBJ_PATH) or not (paths := layer.paths).filled.any():
            continue
        colours = calls.integers(calls.object_fill, calls.handles(paths.addresses), width=4)
        if not (is_white := paths.filled & (colours.min(axis=1) >= WHITE)).any():
            continue
        whites, patches = list(compress(paths.addresses, is_white.tolist())), paths.bounds[is_white]
        for under in layers:
            texts = under.of_type(raw.FPDF_PAGEOBJ_TEXT)
            if not (texts := texts[: bisect(texts, layer.painted_at(whites[-1]), key=under.painted_at)]):
                continue
            boxes = under.bounds(texts)
            for text, patch in np.argwhere(intersections(boxes, patches) > 0.9 * areas(boxes)[:, None] + 1).tolist():
                if under.painted_at(texts[text]) < layer.painted_at(whites[patch]):
                    covered[texts[text]] = boxes[text]
    return list(covered.items())


def picture_sizes(layers: list[Layer]) -> Iterator[tuple[int, int, float, float]]:
    """Each picture's width and height in pixels, then in points."""
    for layer in layers:
        if not (pictures := calls.handles(layer.of_type(raw.FPDF_PAGEOBJ_IMAGE))):
            continue
        pixels = calls.gather(calls.image_size, pictures, width=2).view(np.uint32).tolist()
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
    kinds = list(map(calls.object_type, map(calls.handle, objects)))
    layer = Layer(
        objects, matrix, place, {kind: list(compress(objects, map(kind.__eq__, kinds))) for kind in set(kinds)}
    )
    yield layer
    for address in layer.of_type(raw.FPDF_PAGEOBJ_FORM):
        form = calls.handle(address)
        inner = list(calls.ask(calls.form_object, form, range(calls.form_object_count(form))))
        own = calls.matrices([form])[0]
        moved = matrix if own.tolist() == IDENTITY.tolist() else compose(own, matrix)
        yield from _layers(inner, moved, layer.painted_at(address))


def _segments(path: int, count: int) -> Iterator[Handle]:
    return map(calls.handle, calls.ask(calls.path_segment, calls.handle(path), range(count)))


def _curves(path: int, count: int) -> bool:
    return raw.FPDF_SEGMENT_BEZIERTO in map(calls.segment_type, _segments(path, min(count, _SAMPLE)))


def _edges(layer: Layer, chosen: Flags) -> Floats:
    paths, counts = list(compress(layer.paths.addresses, chosen.tolist())), layer.paths.counts[chosen]
    segments = list(chain.from_iterable(map(_segments, paths, counts.tolist())))
    matrices = calls.matrices(calls.handles(paths)).repeat(counts, axis=0)
    points = calls.gather(calls.segment_point, segments, width=2)
    points = points[:, :1] * matrices[:, 0] + points[:, 1:] * matrices[:, 1] + matrices[:, 2]
    moves = np.fromiter(map(calls.segment_type, segments), np.intp) == raw.FPDF_SEGMENT_MOVETO
    return edges(points @ layer.matrix[:2] + layer.matrix[2], moves, layer.paths.stroked[chosen].repeat(counts))
