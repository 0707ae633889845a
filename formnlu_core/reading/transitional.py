"""Knows a scanned transitional form by its annexure, where a stamp or a blot has hidden its title."""

import re
from collections.abc import Iterator
from itertools import chain

from formnlu_core.domain.records import Notice, Regime
from formnlu_core.reading.documents.page import Page

_NEW_LAW = re.compile(r"671 ?BB\b|derivative-based", re.I)
_FIRST_YEAR = 2026


def with_annexed_measures(notice: Notice, pages: Iterator[Page]) -> Iterator[Page]:
    """Passes on the pages of what seems an original form. From one that cites the new law, it is a transitional one."""
    is_recent = notice.event_date is None or notice.event_date.year >= _FIRST_YEAR
    for page in pages:
        if is_recent and page.needs_ocr and _NEW_LAW.search(" ".join(page.words)):
            from formnlu_core.reading.values.new_forms.measures import with_measures  # few notices need it

            notice.regime = Regime.TRANSITIONAL
            yield from with_measures(notice, chain([page], pages))
            return
        yield page
