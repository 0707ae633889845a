"""In a browser: rows as a table, and adding and taking away rows and notices."""

import datetime as dt
from dataclasses import replace

from playwright.sync_api import expect

from formnlu_core.domain.holds import hold
from formnlu_core.domain.records import JointHolder, Measure, MeasureKind, Status
from formnlu_core.lake.entries import Extraction, Lodgement, Source
from formnlu_core.lake.journal import Journal
from formnlu_core.lake.lake import Lake
from formnlu_core.lake.landing import land
from formnlu_core.register import api
from tests.review.analyst import FIRST, SECOND, THIRD, filed, lake_of, unread
from tests.support.lakes import by_name, rows


def test_rows_are_a_table_that_the_arrows_move_through_with_the_cell_marked(tmp_path, serve, visit):
    analyst = visit(serve(lake_of(tmp_path, filed(tmp_path, THIRD, {"transactions.1.quantity": 412_034}))).url)
    analyst.at("Transaction 2: quantity", "412,034")
    expect(analyst.page.locator("tbody .running")).to_have_count(9)
    expect(analyst.page.locator("tbody .running").nth(2)).to_have_text("+1,105,536")
    analyst.sees("sum", "The rows add up to +3,535,536, as the votes changed")
    first = analyst.box("mark")

    analyst.press("ArrowDown", "ArrowDown", "ArrowUp")
    analyst.at("Transaction 3: quantity", "-206,498")
    below = analyst.box("mark")
    assert below["y"] > first["y"]
    analyst.press(*["ArrowLeft"] * 9)
    analyst.at("Transaction 3: date", "10/01/2024")
    date = analyst.box("mark")
    assert date["y"] == below["y"]
    assert date["x"] + date["width"] <= below["x"]
    analyst.press("Escape")
    analyst.at("Transaction 2: quantity", "412,034")


def test_rows_are_deleted_and_added_also_where_none_was_read(tmp_path, serve, visit):
    record = filed(tmp_path, THIRD, {"transactions.8.date": "2024-01-16"})
    (notice,) = record.notices
    notice.addresses, notice.unread_sections, notice.trades_reconcile = [], ["addresses"], False
    notice.transactions[7].quantity = notice.transactions[7].votes_affected = 2  # as from "Annexure 2"
    server = serve(lake := lake_of(tmp_path, record))
    analyst = visit(server.url)
    analyst.cell("transactions.7.quantity").click()
    analyst.press("Alt+x")
    analyst.sees("sum", "+550,000 is not accounted for")
    expect(analyst.cell("transactions.7.date")).to_have_class("held")

    analyst.press("Alt+x")
    analyst.sees("resume", "0 values")
    analyst.press("Alt+z")
    analyst.sees("resume", "1 value")
    analyst.press("Alt+n")
    for text in ("15/1/24", "Bought", "550,000", "$687,500"):
        analyst.enter(text)
    analyst.sees("sum", "as the votes changed")
    analyst.click("Addresses (not read)")
    analyst.click("Add a row")
    for text in ("Kestrel", "12 Example Street"):
        analyst.enter(text)
    analyst.sees("status", "Address 1: address: 12 Example Street")

    server.stop()
    (published,), added = rows(lake, "notices"), rows(lake, "transactions")[8]
    assert (published["held_fields"], published["unread_sections"]) == (["transactions.7.date"], [])
    assert published["trades_reconcile"] is True
    assert [added[name] for name in ("kind", "sign", "votes_affected", "amount")] == ["buy", 1, 550_000, 687_500]
    assert [row["name"] for row in rows(lake, "addresses")] == ["Kestrel"]


def test_measures_and_joint_holders_are_reviewed_like_other_rows(tmp_path, serve, visit):
    record = filed(tmp_path, FIRST)
    (notice,) = record.notices
    notice.joint_holders = [JointHolder(name="Finch Pty Ltb")]
    figures = {"present_votes": notice.present_votes, "present_pct": notice.present_pct}
    notice.measures = [Measure(measure=MeasureKind.HOLDING, **figures)]
    hold(notice, notice.measures[0], "measures.0.present_pct", "faint")
    hold(notice, notice.joint_holders[0], "joint_holders.0.name", "faint")
    server = serve(lake := lake_of(tmp_path, replace(record, status=Status.NEEDS_REVIEW)))
    analyst = visit(server.url)
    analyst.at("Measure 1: present percentage", "5.63")
    analyst.enter("6.1")
    analyst.at("Joint holder 1: name", "Finch Pty Ltb")
    analyst.press("Alt+n")
    analyst.enter("Plover Limited")
    analyst.press("ArrowUp", "Alt+x")
    analyst.sees("status", "Deleted row 1")
    server.stop()
    assert [row["name"] for row in rows(lake, "joint_holders")] == ["Plover Limited"]
    assert [rows(lake, table)[0]["present_pct"] for table in ("measures", "holdings", "notices")] == [6.1, 5.63, 5.63]


def test_a_notice_that_was_not_read_is_entered_by_hand(tmp_path, serve, visit):
    server = serve(lake := lake_of(tmp_path, unread(tmp_path, FIRST)))
    analyst = visit(server.url)
    analyst.click("Files with no notice")
    analyst.click("the page is too faint")
    analyst.sees("place", "Page 1 of")
    analyst.click("Form 603")
    for text in ("Wattlebird Resources Limited", "000 000 019", "Kestrel Ridge Capital Pty Ltd"):
        analyst.enter(text)
    analyst.at("Holder ACN or ABN", "")
    for text in ("", "27/3/2023", "Ordinary", "11,260,500", "5.63"):
        analyst.enter(text)
    analyst.sees("status", "present voting power: 5.63")
    server.stop()
    assert [(row["status"], row["reason"]) for row in rows(lake, "documents")] == [("ok", None)]
    (position,) = api.sql("SELECT valid_from::VARCHAR, votes, pct FROM positions", lake).itertuples(index=False)
    assert tuple(position) == (str(dt.date(2023, 3, 27)), 11_260_500, 5.63)


def test_a_file_is_marked_as_no_notice(tmp_path, serve, visit):
    lake = lake_of(tmp_path, filed(tmp_path, SECOND, {"event_date": "2023-07-19"}))
    doubted = unread(tmp_path, FIRST, Status.NOT_A_NOTICE)
    source = Source(doubted.file, 1, lodgement=Lodgement(headline="Becoming a substantial holder"))
    land(Journal(Lake.open(lake)), "night", [(source, Extraction.of(doubted, "d" * 64))])
    server = serve(lake)
    analyst = visit(server.url)
    analyst.sees("resume", "2 values")
    analyst.click("This file is no notice")
    analyst.sees("verdict", "Marked as no notice by Robin")
    analyst.press("Escape")
    analyst.sees("verdict", "the manifest's headline says")
    analyst.click("This file is no notice")
    analyst.sees("resume", "0 values")
    server.stop()
    assert [row["status"] for row in by_name(lake).values()] == ["not_a_notice"] * 2
    assert rows(lake, "notices") == rows(lake, "transactions") == []
