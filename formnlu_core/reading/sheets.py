"""Finds that a file has two pages to a sheet, and afterwards places what was read on the file's own sheets."""

import numpy as np

from formnlu_core.domain.geometry import Box
from formnlu_core.domain.records import FieldEvidence, Notice
from formnlu_core.domain.rows import Row
from formnlu_core.reading.documents.page import Raster
from formnlu_core.reading.documents.two_up import Imposition, TwoUp, has_gutter
from formnlu_core.reading.pages import Pages


def split_if_two_up(pages: Pages, number: int) -> bool:
    """Judges by one sheet that should have a form on it: a form's own title and sentences cross its middle."""
    if pages.imposition:
        return False
    if pages.is_scan(number):
        scan = pages.scan(number)
        width, height, boxes, turns = scan.page.width, scan.page.height, scan.lines.boxes, scan.page.quarter_turns
    else:
        page = pages.layer(number)
        width, height, boxes, turns = page.width, page.height, np.vstack([page.boxes, page.rules]), 0
    if found := has_gutter(width, height, boxes):
        pages.impose(Imposition(pages.document.size(number), turns))
    return found


def place_on_sheets(notice: Notice, document: TwoUp) -> None:
    notice.page = document.halves[notice.page - 1].sheet
    rows: list[Row] = [*notice.transactions, *notice.interests, *notice.associates, *notice.addresses]
    placed: list[FieldEvidence | Row] = [*notice.fields, *rows]
    for found in placed:
        if found.page:
            sheet, side = document.halves[found.page - 1]
            if side and (box := found.box):
                shift = document.size(found.page)[0]
                found.box = Box(round(box.left + shift, 1), box.top, round(box.right + shift, 1), box.bottom)
            found.page = sheet


def pages_on(pages: Pages, sheet: int) -> list[tuple[int, float]]:
    """Each page on the sheet, and how far across it starts."""
    if not isinstance(document := pages.document, TwoUp):
        return [(sheet, 0)]
    halves = [(page, half.side or 0) for page, half in enumerate(document.halves, 1) if half.sheet == sheet]
    return [(page, side * document.size(page)[0]) for page, side in halves]


def upright_sheet(pages: Pages, number: int) -> Raster:
    """Its halves side by side, each levelled by itself."""
    left, *others = (pages.upright(page) for page, _ in pages_on(pages, number))
    alike = [other.pixels for other in others if len(other.pixels) == len(left.pixels)]
    return Raster(np.hstack([left.pixels, *alike]), left.scale)
