"""Where a summary looks for further notices. A full reading sees every page, and needs none of this.

Parsing a digital annexure would take many times as long as the summary itself. So it is done only where there are
signs of another notice, and otherwise the record says that those pages were not searched.
"""

import re
from collections.abc import Iterator, Sequence

from formnlu_core.domain.records import Check, Notice
from formnlu_core.reading.layout.form_start import FormStart, find_form_start, is_annexure, may_start_form
from formnlu_core.reading.pages import Pages, windows

_FORM_PAGES = 3  # after its first, within which a form ends
_ANNEXED = re.compile(
    r"(?:Annexure|ANNEXURE|annexure|Appendix|APPENDIX)\W{1,3}[A1]\b|(?:See|Refer(?: to)?) A(?:nnexure|ppendix)"
)
_TITLE_WORDS = 40
_FEWEST_CHARACTERS = 40  # on a page whose text layer is to be believed


def later_start(pages: Pages, number: int) -> FormStart | None:
    """Only a whole form starts a later notice. An annexure's title names its form, and is not worth a close search."""
    if not pages.is_scan(number) and is_annexure(" ".join(pages.layer(number).words[:_TITLE_WORDS])):
        return None
    start = pages.form_start(number)
    return start if start and start.firm and start.titled else None


def starts_form(pages: Pages, number: int) -> bool:
    """A page whose bare text names no form is not laid out."""
    text = pages.bare_text(number)
    if len(text) >= _FEWEST_CHARACTERS and not (may_start_form(text) and find_form_start(number, text)):
        return False
    if not (found := not pages.has_no_form(number) and bool(later_start(pages, number))):
        pages.forget(number)
    return found


def pages_to_search(pages: Pages, first: int, everywhere: bool) -> Iterator[Sequence[int]]:
    """Windows of the pages after a form's first."""
    if first == pages.count:
        return
    if everywhere or pages.is_scan(first) or pages.document.seems_joined():
        yield from windows(first + 1, pages.count)
        return
    text, number = pages.text(first), first + 1
    # A form that is not yet signed runs on. Its next page matters only if it may spare the search an annexure's.
    number += pages.count <= first + 2 and "sign" not in text[-1500:].lower()
    while number <= min(first + _FORM_PAGES, pages.count) and not _ANNEXED.search(text):
        yield [number]
        text, number = pages.bare_text(number), number + 1
    # Another program's paper differs, if only by a hair, so the size changes where files were joined.
    sizes = {page: pages.document.size(page) for page in range(number - 1, pages.count + 1)}
    for page, (width, height) in sizes.items():
        if page >= number and width < height and sizes[page - 1] != (width, height):
            yield [page]


def note_unsearched(notice: Notice, pages: Pages) -> None:
    if unsearched := pages.unseen(notice.page + 2):
        detail = f"a summary did not search {unsearched} of the later pages for other notices, as a full run does"
        notice.checks.append(Check(field="page", check="pages_not_searched", detail=detail))
