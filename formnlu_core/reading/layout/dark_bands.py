"""Turns what is printed white on dark into dark on white, as the networks and the rule finder know it."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import NDArray

from formnlu_core.domain.geometry import Box, Pixels
from formnlu_core.reading.documents.page import Raster
from formnlu_core.reading.layout.straightening import Straightened

_DARK = 128
_LOWEST, _NARROWEST, _STROKE = 5, 41, 5  # points: the least size of a band, and the width of the print that it may hold
_SOLID, _MOSTLY = 0.85, 0.6  # the dark share of a band's first and last rows, and of the whole
_PRINTED = 0.01  # the least light share. With less it is a redaction, or a scanner's border


def _morph(mask: Pixels, operation: int, rows: int, columns: int) -> Pixels:
    return np.asarray(cv2.morphologyEx(mask, operation, np.ones((rows, columns), np.uint8)), np.uint8)


def _bands(view: Pixels) -> list[Box]:
    """Heavy print is dark too, but has no unbroken edge above and below it."""
    dark = (view < _DARK).view(np.uint8)
    if not cv2.erode(dark[:, ::4], np.ones((3, 5), np.uint8)).any():  # as on most pages
        return []
    blocks = _morph(_morph(dark, cv2.MORPH_CLOSE, _STROKE, _STROKE), cv2.MORPH_OPEN, _LOWEST, _NARROWEST)
    bands = []
    outlines, _ = cv2.findContours(blocks, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    for left, top, width, height in map(cv2.boundingRect, outlines):
        solid = top + np.flatnonzero(dark[top : top + height, left : left + width].mean(axis=1) > _SOLID)
        if len(solid) > 2 and solid[-1] - solid[0] + 1 >= _LOWEST:
            inside = dark[solid[0] + 1 : solid[-1], left + 1 : left + width - 1]
            if _MOSTLY < inside.mean() < 1 - _PRINTED:
                bands.append(Box(left, solid[0], left + width, solid[-1] + 1))
    return bands


def _invert(pixels: Pixels, corners: NDArray[np.int32], scale: float, paper: float) -> None:
    """The band's own edge is followed, since a scan bends it, and any paper that was inverted would be ink."""
    left, top, width, height = cv2.boundingRect(corners)
    area = pixels[top : top + height, left : left + width]
    within = np.zeros(area.shape, np.uint8)
    cv2.fillConvexPoly(within, corners - (left, top), (1,))
    ground, stroke = float(np.median(area[within > 0])), round(_STROKE * scale) | 1
    dark = np.pad((area < (ground + paper) / 2) & (within > 0), stroke).view(np.uint8)
    band = _morph(_morph(dark, cv2.MORPH_CLOSE, stroke, stroke), cv2.MORPH_OPEN, stroke, stroke)
    outlines, _ = cv2.findContours(band, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    cv2.drawContours(band, outlines, -1, (1,), cv2.FILLED)
    levels = np.interp(np.arange(256), (ground, max(paper, ground + 1)), (paper, 0)).astype(np.uint8)
    np.copyto(area, levels[area], where=band[stroke:-stroke, stroke:-stroke] > 0)


def dark_on_white(page: Straightened) -> Straightened:
    """The page itself, unless it has such bands."""
    if not (bands := _bands(page.usual_view)):
        return page
    pixels, paper = page.raster.pixels.copy(), float(np.percentile(page.usual_view[::4, ::4], 75))
    for band in bands:
        left, top, right, bottom = (band + min(band.height / 10, 2) * np.array((-1, -1, 1, 1))) / page.usual_scale
        corners = np.array([(left, top, 1), (right, top, 1), (right, bottom, 1), (left, bottom, 1)]) @ page.frame.T
        corners = corners.clip(0, np.array(pixels.shape[::-1]) - 1).round().astype(np.int32)
        _invert(pixels, corners, page.raster.scale / page.usual_scale, paper)
    return replace(page, raster=Raster(pixels, page.raster.scale), halves=[])
