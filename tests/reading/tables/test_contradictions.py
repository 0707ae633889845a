"""The rows can contradict a header value that OCR read."""

import datetime as dt

import pytest

from formnlu_core.domain.records import FieldEvidence, Holding
from tests.reading.tables.test_evidence import annexure
from tests.reading.tables.typed_pages import read

PAGE = annexure("Date; Nature of change; Number", "14/4/20; Purchase; 1,000", "15/4/20; Purchase; 2,000", width=22)
FACTS = {"event_date": dt.date(2020, 4, 15), "previous_votes": 950_000, "present_votes": 953_000}


def held(confidence=0.99, scanned=True, **misread):
    facts = FACTS | misread
    fields = [
        FieldEvidence(field=name, text=None, page=1, box=None, confidence=confidence, scanned=scanned)
        for name in misread
    ]
    row = Holding(previous_votes=facts["previous_votes"], present_votes=facts["present_votes"])
    notice = read(PAGE, fields=fields, holdings=[row], **facts)
    assert notice.trades_reconcile is None or None not in (notice.previous_votes, notice.present_votes)
    return {item.field: item.alternatives for item in notice.review}


@pytest.mark.parametrize(
    ("misread", "expected"),
    [
        ({"event_date": dt.date(2020, 4, 18)}, {"event_date": ["2020-04-15"]}),
        ({"previous_votes": 960_000}, {"previous_votes": [950_000], "holdings.0.previous_votes": [950_000]}),
        ({"present_votes": 958_000}, {"present_votes": [953_000], "holdings.0.present_votes": [953_000]}),
        ({"event_date": dt.date(2020, 4, 17)}, {}),
        ({"previous_votes": 912_345}, {}),
        (FACTS, {}),
    ],
)
def test_only_a_look_alike_digit_holds_it(misread, expected):
    assert held(**misread) == expected


@pytest.mark.parametrize("reading", [{"confidence": 0.9999}, {"scanned": False}])
def test_what_the_filer_clearly_wrote_stands(reading):
    assert not held(event_date=dt.date(2020, 4, 18), **reading)
