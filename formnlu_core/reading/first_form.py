"""Finds the page on which a file's first notice starts, or says why it has none."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from formnlu_core.domain.records import Regime, Status
from formnlu_core.domain.stages import Stage
from formnlu_core.reading.layout.form_start import FormStart, unsupported_kind
from formnlu_core.reading.pages import FIRST_PAGES, Pages, windows
from formnlu_core.reading.scheduling import enter, together


class NoNotice(Exception):
    """The message is the record's reason."""

    def __init__(self, status: Status, reason: str) -> None:
        super().__init__(reason)
        self.status = status


class _Finding(NamedTuple):
    page: int
    start: FormStart | None
    kind: str | None  # of a notice that is not read
    illegible: bool


def _examine(pages: Pages, number: int) -> _Finding:
    if pages.has_no_form(number):
        pages.forget(number)
        return _Finding(number, None, None, illegible=False)
    if pages.is_scan(number):
        pages.raster(number)
    enter(Stage.LAYOUT)
    start = pages.form_start(number)
    is_new = start is not None and start.form.regime is not Regime.ORIGINAL
    kind = unsupported_kind(pages.text(number)) if number <= FIRST_PAGES and not is_new else None
    illegible = pages.is_illegible_form(number)
    if not (start and start.firm):
        pages.forget(number)
    return _Finding(number, start, kind, illegible)


def _findings(pages: Pages) -> Iterator[_Finding]:
    for window in windows(1, pages.count, growing=True):
        yield from together(partial(_examine, pages), window)


def find_first_form(pages: Pages) -> FormStart:
    """Raises `NoNotice` if there is none."""
    doubtful: FormStart | None = None
    illegible: int | None = None
    unsupported: str | None = None
    for page, start, kind, is_illegible in _findings(pages):
        # A cover letter can name a kind of notice, and be followed by a form that is read.
        if start and start.firm and not kind and (start.titled or not unsupported):
            return start
        if start and (not doubtful or start.marks > doubtful.marks):
            doubtful = start
        unsupported, illegible = unsupported or kind, illegible or (page if is_illegible else None)
    if unsupported and not (doubtful and doubtful.form.regime is not Regime.ORIGINAL):
        raise NoNotice(Status.UNSUPPORTED_FORMAT, f"{unsupported}, which is not read")
    if doubtful:
        return doubtful
    if illegible:
        raise NoNotice(
            Status.FAILED, f"page {illegible} looks like a substantial holder's form, but its title cannot be read"
        )
    raise NoNotice(Status.NOT_A_NOTICE, "no page starts a Form 603, 604 or 605, or a notice of their kind")
