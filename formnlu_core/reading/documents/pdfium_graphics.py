"""Pages' paths and pictures, from PDFium."""

import ctypes
from collections.abc import Iterator
from contextlib import closing
from itertools import chain

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from formnlu_core.domain.geometry import Pixels, areas, intersections
from formnlu_core.reading.documents import pdfium_calls as calls
from formnlu_core.reading.documents.content import WHITE, Artwork, Indices, Strokes, move_points
from formnlu_core.reading.documents.pdfium_calls import Handle
from formnlu_core.reading.documents.pdfium_objects import Objects
from formnlu_core.reading.documents.rules import THICKEST, edges

_RECTANGLE = 5  # segments
_PAPER = 160
_SAMPLE = 16  # segments to look at, to tell whether a path curves


class Graphics:
    """All that is not text."""

    def __init__(self, objects: Objects) -> None:
        self._objects, paths = objects, objects.paths
        bounds = objects.bounds(paths)
        counts = np.fromiter(map(calls.path_segment_count, objects.handles(paths)), np.intp, len(paths))
        # A path of several pieces may have gaps, as where a rule skips a merged cell.
        shaped = (np.minimum(bounds[2] - bounds[0], bounds[3] - bounds[1]) > THICKEST) | (counts > _RECTANGLE)
        self._thin = Strokes(bounds[:, ~shaped], objects.pages[paths[~shaped]])
        # The rest is of the paths that are not plainly rules.
        self._paths, self._bounds, self._counts = paths[shaped], bounds[:, shaped], counts[shaped]
        self._handles = objects.handles(self._paths)
        self._filled, self._stroked = calls.integers(calls.path_mode, self._handles, width=2) != 0
        intricate = (self._counts > 2 * _RECTANGLE).nonzero()[0].tolist()
        self._curved = [path for path in intricate if _curves(self._handles[path], int(self._counts[path]))]

    def artwork(self) -> list[Artwork]:
        """Of each page."""
        objects = self._objects
        area, curves = [0.0] * objects.page_count, [0] * objects.page_count
        if len(pictures := objects.pictures):
            area = np.bincount(objects.pages[pictures], areas(objects.bounds(pictures).T), len(area)).tolist()
        for path in self._curved:
            curves[objects.pages[self._paths[path]]] += int(self._counts[path])
        return list(map(Artwork, area, curves))

    def strokes(self) -> Strokes:
        drawn = self._stroked | (
            self._counts > _RECTANGLE
        )  # one filled rectangle is shading, but several may be a grid
        drawn[self._curved] = False
        if not drawn.any():
            return self._thin
        paths, counts = self._paths[drawn], self._counts[drawn]
        handles, owners = self._objects.handles(paths), np.arange(len(paths)).repeat(counts)
        segments = list(chain.from_iterable(map(_segments, handles, counts.tolist())))
        points = calls.gather(calls.segment_point, segments, width=2)
        for matrices in (calls.matrices(handles), self._objects.matrices(paths)):
            points = move_points(points[0], points[1], matrices.take(owners, 2))
        moves = np.fromiter(map(calls.segment_type, segments), np.intp) == raw.FPDF_SEGMENT_MOVETO
        boxes, pages = edges(points, moves, self._stroked[drawn][owners], self._objects.pages[paths][owners])
        return Strokes(np.concatenate((self._thin.boxes, boxes), 1), np.concatenate((self._thin.pages, pages)))

    def whited_out(self) -> Iterator[tuple[int, Indices]]:
        """Each page's text objects over which something white seems to be painted later."""
        if not self._filled.any():
            return
        white = self._filled & (calls.integers(calls.object_fill, self._handles, width=4).min(axis=0) >= WHITE)
        objects, whites = self._objects, self._paths[white]
        for page in set(objects.pages[whites].tolist()):
            own = objects.pages[whites] == page
            texts = objects.texts[(objects.pages[objects.texts] == page) & (objects.texts < whites[own][-1])]
            if not len(texts):
                continue
            boxes = objects.bounds(texts).T
            under = intersections(boxes, self._bounds[:, white][:, own].T) > 0.9 * areas(boxes)[:, None] + 1
            if len(covered := texts[(under & (texts[:, None] < whites[own])).any(axis=1)]):
                yield page, covered


def picture_sizes(objects: Objects) -> Iterator[tuple[int, int, float, float]]:
    """Each picture's width and height in pixels, then in points."""
    pictures, outer = objects.handles(objects.pictures), objects.matrices(objects.pictures)
    columns, rows = calls.gather(calls.image_size, pictures, width=2).view(np.uint32).tolist()
    sides = calls.matrices(pictures)[:2]
    widths, heights = np.linalg.norm(sides[:, :1] * outer[0] + sides[:, 1:] * outer[1], axis=1).tolist()
    return zip(columns, rows, widths, heights, strict=True)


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


def _segments(path: Handle, count: int) -> Iterator[Handle]:
    return map(calls.handle, calls.ask(calls.path_segment, path, range(count)))


def _curves(path: Handle, count: int) -> bool:
    return raw.FPDF_SEGMENT_BEZIERTO in map(calls.segment_type, _segments(path, min(count, _SAMPLE)))
