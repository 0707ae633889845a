"""The objects that pages draw, from PDFium, with their form XObjects opened."""

from collections.abc import Iterator, Sequence
from itertools import chain, compress, repeat
from typing import NamedTuple

import numpy as np
import pypdfium2.raw as raw

from formnlu_core.reading.documents import pdfium_calls as calls
from formnlu_core.reading.documents.content import Indices, Matrices, Sides, move_boxes
from formnlu_core.reading.documents.pdfium_calls import Handle

_IDENTITY: Matrices = np.eye(3, 2, dtype=np.float32)[..., None]
_IS_PICTURE = bytes(kind == raw.FPDF_PAGEOBJ_IMAGE for kind in range(256))


class Stretch(NamedTuple):
    """Objects that are painted one after another, in one space."""

    addresses: list[int]
    handles: list[Handle]
    kinds: bytes
    matrix: Matrices  # to the page's space

    def pictures(self) -> Iterator[Handle]:
        return compress(self.handles, self.kinds.translate(_IS_PICTURE))


_NO_OBJECT = Stretch([0], [None], bytes(1), _IDENTITY)  # which PDFium gives for a character of its own making


def stretches_of(page: Handle) -> list[Stretch]:
    return list(_stretches(list(calls.ask(calls.page_object, page, range(calls.page_object_count(page)))), _IDENTITY))


def _stretches(addresses: list[int], matrix: Matrices) -> Iterator[Stretch]:
    handles = calls.handles(addresses)
    kinds, start = bytes(map(calls.object_type, handles)), 0
    while (place := kinds.find(raw.FPDF_PAGEOBJ_FORM, start)) >= 0:
        end, form = place + 1, handles[place]
        yield Stretch(addresses[start:end], handles[start:end], kinds[start:end], matrix)
        inner = list(calls.ask(calls.form_object, form, range(calls.form_object_count(form))))
        yield from _stretches(inner, _composed(calls.matrices([form]), matrix))
        start = end
    yield Stretch(addresses[start:], handles[start:], kinds[start:], matrix)


def _composed(first: Matrices, then: Matrices) -> Matrices:
    if first.tolist() == _IDENTITY.tolist():
        return then
    if then is _IDENTITY:
        return first
    product: Matrices = first[:, :1] * then[0] + first[:, 1:] * then[1]
    product[2] += then[2]
    return product


class Objects:
    """Those of several pages. Each is known by its place in the order of painting."""

    def __init__(self, pages: Sequence[list[Stretch]]) -> None:
        addresses, handles, kinds, matrices = zip(*chain(*pages), _NO_OBJECT, strict=True)
        self.page_count, self._addresses = len(pages), addresses
        self._handles = np.fromiter(chain(*handles), object)
        self._kinds = np.frombuffer(b"".join(kinds), np.uint8)
        self._matrices = np.concatenate(matrices, axis=2)
        self._moved = np.array([matrix is not _IDENTITY for matrix in matrices])
        self._stretch = np.arange(len(kinds)).repeat(list(map(len, kinds)))
        self.pages: Indices = np.array([page for page, own in enumerate(pages) for _ in own] + [0])[self._stretch]
        self.texts, self.paths, self.pictures = (
            (self._kinds == kind).nonzero()[0]
            for kind in (raw.FPDF_PAGEOBJ_TEXT, raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE)
        )

    def __len__(self) -> int:
        return len(self._kinds)

    def places(self, addresses: list[int]) -> Indices:
        places = dict(zip(chain(*self._addresses), range(len(self)), strict=True))
        return np.fromiter(map(places.get, addresses, repeat(-1)), np.intp, len(addresses))

    def handles(self, places: Indices) -> list[Handle]:
        handles: list[Handle] = self._handles[places].tolist()
        return handles

    def matrices(self, places: Indices) -> Matrices:
        """From the space that each object is in to its page's."""
        return self._matrices.take(self._stretch[places], 2)

    def on_page(self, boxes: Sides, places: Indices) -> Sides:
        """Boxes that PDFium gave for these objects."""
        return move_boxes(boxes, self.matrices(places)) if self._moved[self._stretch[places]].any() else boxes

    def bounds(self, places: Indices) -> Sides:
        return self.on_page(calls.gather(calls.object_bounds, self.handles(places), width=4), places)
