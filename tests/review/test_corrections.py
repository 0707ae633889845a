"""Typing, and what corrections do to a record: now, after a new reading, and after a new download."""

import copy
import datetime as dt
import json
from dataclasses import replace

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from formnlu_core.domain.geometry import Box
from formnlu_core.domain.holds import hold
from formnlu_core.domain.records import Check, FieldEvidence, Holding, JointHolder, Record, ReviewItem, Status
from formnlu_core.domain.rows import TradeKind, Transaction
from formnlu_core.errors import UsageError
from formnlu_core.lake.carrying import carry_over
from formnlu_core.lake.corrections import correct_record
from formnlu_core.lake.entries import Correction, now
from formnlu_core.lake.journal import Journal
from formnlu_core.lake.lake import Lake
from formnlu_core.lake.publishing import publish
from formnlu_core.lake.slots import slot_at
from formnlu_core.register import api
from formnlu_core.review.desk import Desk
from formnlu_core.review.edits import Step, UnconfirmedError
from formnlu_core.review.queue import Turn
from formnlu_core.review.typed import read_typed, written
from tests.register.filings import KESTREL, WATTLE, add, filing
from tests.review.analyst import land_at
from tests.support.lakes import rows

HELD = filing(
    "604",
    "2020-03-02",
    (600, 6.0),
    (800, None),
    held={"present_pct": 3.0, "holdings.0.present_pct": 3.0, "previous_given_date": "2020-01-14"},
)


def step():
    return Step("a-1", "Robin", now())


def record_of(*notices):
    return Record(file="/inbox/a.pdf", status=Status.OK, pages=1, notices=list(notices))


def applied(notice, corrections):
    correct_record(record_of(notice), corrections)
    return notice


def corrected(notice, **typed):
    for path, text in typed.items():
        applied(notice, step().set_value(notice, path, text, sure=True))
    return notice


def notice(**more):
    return filing("604", "2020-03-02", (600, 6.0), (800, 8.0), **more).notice


def trades(*tops):
    """A purchase of as many shares as its row is far down the page."""
    found = [Transaction(page=2, box=Box(50, top, 500, top + 12), quantity=top, sign=1) for top in tops]
    return notice(transactions=found)


def quantities(notice):
    return [trade.quantity for trade in notice.transactions]


@pytest.mark.parametrize(
    ("path", "typed", "value"),
    [
        ("event_date", "4 Feb 08", dt.date(2008, 2, 4)),
        ("event_date", "February 4th, 2008", dt.date(2008, 2, 4)),
        ("event_date", "2008-02-04", dt.date(2008, 2, 4)),
        ("event_date", " ", None),
        ("present_votes", "1,250,000", 1_250_000),
        ("present_votes", "1 250 000 shares", 1_250_000),
        ("present_pct", "Nil", 0),
        ("present_pct", "13,80 %", 13.8),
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
        ("event_date", "3/2/2020 or so", "is not a date"),
        ("event_date", "3/2/2020117", "is not a date"),
        ("present_pct", "546", "from 0 to 100"),
        ("present_votes", "-5", "not a whole number"),
        ("present_votes", "1,25,000", "not a whole number"),
        ("company_id", "000 000 O19", "not an ACN"),
        ("form", "", "one of 603"),
        ("holdings.1.present_pct", "5", "no value at"),
        ("review", "5", "no value at"),
    ],
)
def test_what_is_no_value_is_refused(path, typed, message):
    with pytest.raises(UsageError, match=message):
        corrected(notice(), **{path: typed})


SHOWN = {
    "event_date": st.dates(dt.date(1970, 1, 1), dt.date(2069, 12, 31)).map(str),
    "present_votes": st.integers(0, 10**14),
    "present_pct": st.integers(0, 10**6).map(lambda n: n / 10**4),
    "transactions.0.quantity": st.integers(-(10**13), 10**13).map(lambda n: n / 100),
}


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.data())
def test_what_is_shown_types_back_as_itself_and_a_stray_key_is_never_passed_over(data):
    path = data.draw(st.sampled_from(list(SHOWN)))
    slot, value = slot_at(trades(100), path), data.draw(SHOWN[path])
    text = written(slot, value)
    assert read_typed(slot, text).value == value
    place = data.draw(st.integers(0, len(text)))
    with pytest.raises(UsageError):
        read_typed(slot, text[:place] + data.draw(st.sampled_from("aoqlx?*")) + text[place:])


def test_a_typed_sign_turns_a_trade_once_it_is_confirmed():
    sale = notice(transactions=[Transaction(kind=TradeKind.SELL, quantity=-200, votes_affected=-200, sign=-1)])
    with pytest.raises(UnconfirmedError, match="a decrease to an increase"):
        step().set_value(sale, "transactions.0.quantity", "+200")
    (trade,) = corrected(sale, **{"transactions.0.quantity": "+200"}).transactions
    assert (trade.kind, trade.sign, trade.votes_affected, sale.trades_reconcile) == (TradeKind.BUY, 1, 200, True)


def test_a_doubtful_quantity_stays_held_when_its_row_is_turned():
    doubted = trades(100)
    hold(doubted, doubted.transactions[0], "transactions.0.quantity", "faint")
    corrected(doubted, **{"transactions.0.kind": "sell"})
    assert (quantities(doubted), [item.guess for item in doubted.review]) == ([None], [-100])


def test_a_guessed_direction_signs_a_trade_only_once_it_is_confirmed():
    doubted = notice(transactions=[Transaction(quantity=100, votes_affected=100, sign=-1)])
    hold(doubted, trade := doubted.transactions[0], "transactions.0.sign", "its nature and its figure disagree")
    corrected(doubted, **{"transactions.0.quantity": "200"})
    assert (trade.sign, trade.quantity, len(doubted.review)) == (None, 200, 1)
    corrected(doubted, **{"transactions.0.sign": "decrease"})
    assert (trade.sign, trade.quantity, trade.votes_affected, doubted.review) == (-1, -200, -200, [])


def test_a_trade_dated_after_its_notice_is_confirmed_first():
    with pytest.raises(UnconfirmedError, match="1 October 2020 is after the notice's event"):
        step().set_value(trades(100), "transactions.0.date", "1/10/2020")


def test_a_corrected_id_brings_its_acn_and_sheds_its_old_check():
    odd = notice(holder_id="000000018", checks=[Check(field="holder_id", check="bad_check_digit", detail="")])
    assert corrected(odd, holder_id="000000018").checks[0].check == "bad_check_digit"
    fixed = corrected(odd, holder_id="89 000 000 019")
    assert fixed.holder_acn == "000000019"
    assert [(check.check, check.detail[:18]) for check in fixed.checks] == [("settled_in_review", "Corrected by Robin")]


def test_a_check_of_several_values_follows_a_correction_of_any():
    def oddities(**typed):
        return [check.check for check in corrected(dated, **typed).checks if check.check != "settled_in_review"]

    dated = notice(previous_notice_date="2020-01-14")
    assert oddities(event_date="2/3/2019") == ["dates_out_of_order"]
    assert oddities(event_date="2/3/2060") == []


def test_an_event_that_its_lodgement_puts_in_doubt_is_held_and_can_be_settled(tmp_path):
    written = FieldEvidence(field="event_date", text="03/09/2020", page=1, box=None, confidence=1)
    lake = add(tmp_path / "lake", [filing("605", "2020-09-03", fields=[written], released="2020-03-10")])
    assert rows(lake, "documents")[0]["status"] == "needs_review"
    settle(lake, ("event_date", "9/3/2020"))
    assert (rows(lake, "documents")[0]["status"], rows(lake, "notices")[0]["event_date"]) == ("ok", dt.date(2020, 3, 9))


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
    made = step().set_value(trades(100, 112), "transactions.1.quantity", "(600)", sure=True)
    of_format_1 = [
        Correction("a-1", "transactions.1.quantity", -600.0, "Robin", anchor="[2, 50.0, 112.0, 500.0, 124.0]")
    ]
    for tops, expected in {(88, 100, 113): [88, 100, -600], (113,): [-600], (88, 100): [88, 100], (): []}.items():
        assert quantities(applied(trades(*tops), made)) == quantities(applied(trades(*tops), of_format_1)) == expected


def test_a_correction_follows_its_notice_when_a_new_reading_finds_another_before_it():
    made = step().set_value(notice(page=4), "present_votes", "900")
    again = record_of(notice(page=1), notice(page=4))
    correct_record(again, made)
    assert [found.present_votes for found in again.notices] == [800, 900]


def test_added_and_deleted_rows_outlast_a_new_reading_and_no_row_is_counted_twice():
    seen, made = trades(100, 112), []
    for edit in (
        lambda: step().delete_row(seen, "transactions.0.date"),
        lambda: step().add_row(seen, "transactions", 2),
        lambda: step().set_value(seen, "transactions.1.quantity", "124"),
    ):
        made += (entries := edit())
        applied(seen, entries)
    for tops, expected in {(100, 112): [112, 124], (88, 100, 112): [88, 112, 124], (112, 124): [112, 124]}.items():
        assert quantities(applied(trades(*tops), made)) == expected


def test_a_row_with_no_box_is_deleted_only_if_it_holds_what_it_did():
    made = step().delete_row(notice(joint_holders=[JointHolder(name="And Others")]), "joint_holders.0.name")
    assert applied(notice(joint_holders=[JointHolder(name="And Others")]), made).joint_holders == []
    assert correct_record(record_of(notice(joint_holders=[JointHolder(name="Finch")])), made) == made


def test_a_deleted_trade_leaves_its_repeats_right():
    repeated = trades(100, 112, 124, 136, 148)
    for row, first in {1: 0, 2: 0, 4: 3}.items():
        repeated.transactions[row].repeat_of = first
    applied(repeated, step().delete_row(repeated, "transactions.0.date"))
    assert [trade.repeat_of for trade in repeated.transactions] == [None, 0, None, 2]


def settle(lake, *typed):
    desk = Desk(Lake.open(lake), "Robin")
    notice_id = desk.next(Turn.decode(""))["id"]
    for path, text in typed:
        desk.save(notice_id, path, desk.view(notice_id, path)["value"]["stamp"], text)
    desk.close()


@pytest.fixture
def settled_lake(tmp_path):
    lake = add(tmp_path / "lake", [HELD, filing("603", "2020-01-10", present=(600, 6.0))])
    pct = "holdings.0.present_pct"
    settle(lake, (pct, "7"), (pct, "8"), ("previous_given_date", "14/01/2020"), ("holder_name", KESTREL))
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


def test_corrections_pass_to_new_bytes_only_while_they_read_the_same(tmp_path):
    def night(name, notice, data=None):
        land_at(tmp_path, record_of(notice), data or name.encode(), name)
        journal = Journal(Lake.open(tmp_path))
        lapses = carry_over(journal, name)
        assert carry_over(journal, "the next night") == []
        publish(journal)
        (published,) = rows(tmp_path, "notices")
        return published["present_pct"], published["signatory_name"], [lapse.rpartition(": ")[2] for lapse in lapses]

    first = replace(copy.deepcopy(HELD.notice), signatory_name="Robln", transactions=trades(100).transactions)
    night("first", first)
    settle(tmp_path, ("present_pct", "8"), ("signatory_name", "Robin"), ("transactions.0.quantity", "200"))
    assert night("stamped", first) == (8, "Robin", [])
    assert night("signed anew", replace(first, signatory_name="Sam")) == (8, "Sam", ["signatory_name"])
    without_rows = replace(first, signatory_name="Sam", transactions=[])
    assert night("reprocess", without_rows, b"signed anew") == (8, "Sam", ["transactions.0.quantity"])
    assert night("amended", replace(first, present_votes=900)) == (
        None,
        "Robln",
        ["present_pct, transactions.0.quantity"],
    )
