import datetime as dt
import json
from dataclasses import replace

import pandas as pd
import pytest

from formnlu_core.domain.geometry import Box
from formnlu_core.domain.records import Check, Holding, ReviewItem
from formnlu_core.domain.rows import Transaction
from formnlu_core.errors import UsageError
from formnlu_core.lake.corrections import apply_corrections, make_correction
from formnlu_core.lake.journal import Journal
from formnlu_core.lake.lake import Lake
from formnlu_core.register import api
from formnlu_core.review.desk import Desk
from tests.register.filings import KESTREL, WATTLE, add, filing

HELD = filing(
    "604",
    "2020-03-02",
    (600, 6.0),
    (800, None),
    held={"present_pct": 3.0, "holdings.0.present_pct": 3.0, "previous_given_date": "2020-01-14"},
)


def corrected(notice, **typed):
    for path, text in typed.items():
        apply_corrections(notice, [make_correction("a-1", notice, path, text, "Robin")])
    return notice


def notice(**more):
    return filing("604", "2020-03-02", (600, 6.0), (800, 8.0), **more).notice


@pytest.mark.parametrize(
    ("path", "typed", "value"),
    [
        ("event_date", "4 Feb 08", dt.date(2008, 2, 4)),
        ("event_date", "2008-02-04", dt.date(2008, 2, 4)),
        ("event_date", " ", None),
        ("present_votes", "1,250,000", 1_250_000),
        ("present_pct", "Nil", 0),
        ("company_id", "ACN 000 000 019", "000000019"),
        ("holder_name", " Finch  &  Plover ", "Finch & Plover"),
        ("form", "603", "603"),
    ],
)
def test_a_value_is_typed_as_a_filer_would_write_it(path, typed, value):
    assert getattr(corrected(notice(), **{path: typed}), path) == value


@pytest.mark.parametrize(
    ("path", "typed", "message"),
    [
        ("event_date", "31/02/2020", "is not a date"),
        ("present_pct", "546", "from 0 to 100"),
        ("present_votes", "-5", "not a number of votes"),
        ("form", "", "one of 603"),
        ("holdings.1.present_pct", "5", "no value at"),
        ("review", "5", "no value at"),
    ],
)
def test_what_is_no_value_is_refused(path, typed, message):
    with pytest.raises(UsageError, match=message):
        corrected(notice(), **{path: typed})


def test_a_corrected_id_brings_its_acn_and_sheds_its_old_check():
    odd = notice(holder_id="000000018", checks=[Check(field="holder_id", check="bad_check_digit", detail="")])
    assert corrected(odd, holder_id="000000018").checks[0].check == "bad_check_digit"
    fixed = corrected(odd, holder_id="89 000 000 019")
    assert fixed.holder_acn == "000000019"
    assert [(check.check, check.detail[:18]) for check in fixed.checks] == [("settled_in_review", "Corrected by Robin")]


@pytest.mark.parametrize("path", ["present_pct", "holdings.0.present_pct"])
def test_the_overall_position_and_its_row_are_put_right_together(path):
    fixed = corrected(notice(), **{path: "8.5"})
    assert fixed.present_pct == fixed.holdings[0].present_pct == 8.5


def test_a_sum_given_as_the_overall_position_leaves_its_parts_alone():
    two_rows = notice()
    two_rows.holdings.append(Holding(present_votes=100))
    doubted = replace(two_rows, present_votes=None, review=[ReviewItem(field="present_votes", guess=800, reason="?")])
    for fixed in (corrected(doubted, present_votes="900"), corrected(two_rows, present_votes="900")):
        assert (fixed.present_votes, [row.present_votes for row in fixed.holdings]) == (900, [800, 100])


def test_a_correction_follows_its_row_when_a_new_reading_renumbers_them():
    def read(*tops):
        return notice(transactions=[Transaction(page=2, box=Box(50, t, 500, t + 12), quantity=1) for t in tops])

    correction = make_correction("a-1", read(100, 112), "transactions.1.quantity", "(600)", "Robin")
    for tops, quantities in {(88, 100, 113): [1, 1, -600], (113,): [-600], (88, 100): [1, 1], (): []}.items():
        again = read(*tops)
        apply_corrections(again, [correction])
        assert [trade.quantity for trade in again.transactions] == quantities


@pytest.fixture
def settled_lake(tmp_path):
    lake = add(tmp_path, [HELD, filing("603", "2020-01-10", present=(600, 6.0))])
    desk = Desk(Lake.open(lake), "Robin")
    (notice_id,) = desk.queue()["notices"]
    desk.correct(notice_id, "holdings.0.present_pct", "7")
    desk.correct(notice_id, "holdings.0.present_pct", "8")
    desk.correct(notice_id, "previous_given_date", "14/01/2020")
    desk.correct(notice_id, "holder_name", KESTREL)
    desk.close()
    return lake


def test_corrections_reach_the_tables_and_outlast_a_new_reading(settled_lake):
    for _ in range(2):
        assert set(pd.read_parquet(settled_lake / "documents").status) == {"ok"}
        assert pd.read_parquet(settled_lake / "fields").reason.isna().all()
        assert list(api.holders(WATTLE, settled_lake).pct) == [8.0]
        add(settled_lake, [HELD])
    assert {made.author for made in Journal(Lake.open(settled_lake)).corrections()} == {"Robin"}


def test_corrections_are_listed_and_exported_as_gold(settled_lake, formnlu):
    listed = json.loads(formnlu("corrections", "--lake", settled_lake, "--format", "json").stdout)
    assert [(row["author"], row["value"]) for row in listed[:2]] == [("Robin", "7.0"), ("Robin", "8.0")]

    (gold,) = map(json.loads, formnlu("corrections", "--lake", settled_lake, "--as-gold").stdout.splitlines())
    assert gold.pop("file").endswith(".pdf")
    (row,) = gold.pop("holdings")
    assert {key: value for key, value in (gold | row).items() if value != "?"} == {
        "form": "604",
        "holder_name": [KESTREL],
        "previous_given_date": "2020-01-14",
        "present_pct": 8.0,
    }
