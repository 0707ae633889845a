"""In a browser: what is saved is what the person meant."""

import datetime as dt

import pytest
from playwright.sync_api import expect

from formnlu_core.lake.journal import Journal
from formnlu_core.lake.lake import Lake
from tests.review.analyst import FIRST, LATEST, SECOND, THIRD, filed, lake_of
from tests.support.lakes import rows

MARKUP = "<img src=x onerror=\"document.title='run'\"><b>Finch</b>"


def saved(lake):
    return [(made.field, made.value) for made in Journal(Lake.open(lake)).corrections()]


def test_a_second_tab_is_told_of_a_correction_and_shown_it(tmp_path, serve, visit):
    lake = lake_of(tmp_path, filed(tmp_path, FIRST, {"event_date": "2023-03-21"}))
    robin, sam = visit(serve(lake).url), visit(serve(lake, "Sam").url)
    for analyst in (robin, sam):
        analyst.at("Event date", "21/03/2023")
    robin.enter("27/3/23")
    robin.sees("message", "Nothing is held")

    sam.enter()
    sam.sees("error", "This changed while you had it open. Corrected by Robin")
    sam.at("Event date", "27/03/2023")
    sam.enter("1/1/23")  # as one who has not looked up would, for the next value
    sam.sees("error", "This replaces their “27/03/2023”")
    assert saved(lake) == [("event_date", "2023-03-27")]


def test_a_sale_typed_as_the_page_prints_it_is_still_a_sale(tmp_path, serve, visit):
    held = {"transactions.2.quantity": -206_493, "transactions.2.votes_affected": -206_493}
    server = serve(lake := lake_of(tmp_path, filed(tmp_path, THIRD, held)))
    analyst = visit(server.url)
    analyst.at("Transaction 3: quantity", "-206,493")
    analyst.enter("206,498")
    analyst.sees("message", "Nothing is held")
    server.stop()
    sale = rows(lake, "transactions")[2]
    assert [sale[name] for name in ("kind", "sign", "quantity", "votes_affected")] == ["sell", -1, -206_498, -206_498]


def test_a_slip_is_refused_and_an_oddity_confirmed_first(tmp_path, serve, visit):
    held = {"holder_id": "000000037", "event_date": "2023-03-27", "present_votes": 11_260_500, "present_pct": 5.63}
    analyst = visit(serve(lake := lake_of(tmp_path, filed(tmp_path, FIRST, held | {"signatory_name": "Robin"}))).url)
    tried = {
        ("Holder ACN or ABN", "000000037"): {"?": "is no value", "00000003": "It has 8 digits"},
        ("Event date", "27/03/2023"): {"unknown": "is no value", "1/2/2060": "1 February 2060 is in the future"},
        ("Present votes", "11,260,500"): {"2376abc": "not a whole number", "2774.0845": "not a whole number"},
        ("Present voting power", "5.63"): {"6..317": "not a percentage"},
        ("Signatory name", "Robin"): {"?": "is no value", "Unknown": "“Unknown” is no value"},
    }
    for (label, guess), slips in tried.items():
        analyst.at(label, guess)
        for slip, complaint in slips.items():
            analyst.replace(slip)
            analyst.sees("error", complaint)
        analyst.replace(guess) if label != "Holder ACN or ABN" else analyst.enter()
    analyst.sees("message", "Nothing is held")
    assert saved(lake) == [*(held | {"holder_id": "00000003"}).items(), ("signatory_name", "Robin")]


@pytest.fixture
def three_dates(tmp_path):
    held = dict.fromkeys(("previous_given_date", "previous_notice_date", "signature_date"), "2003-02-01")
    return lake_of(tmp_path, filed(tmp_path, SECOND, held))


def slow_saves(analyst):
    """The saves that the page has sent, which wait until the test lets them through."""
    waiting = []
    analyst.page.route("**/api/save", lambda route: waiting.append(route))
    return waiting


def test_keys_that_are_pressed_during_a_save_all_count(three_dates, serve, visit):
    analyst = visit(serve(three_dates).url)
    analyst.at("Previous given date", "01/02/2003")
    waiting = slow_saves(analyst)
    with analyst.page.expect_request("**/api/save"):
        analyst.enter()
    analyst.enter("17/2/2003")
    analyst.press("Enter")  # alone, it must not confirm a guess that nobody has seen
    analyst.type("19")
    analyst.press("Backspace")
    waiting[0].continue_()
    analyst.page.unroute("**/api/save")
    analyst.type("8/2/2003")
    analyst.at("Signature date", "18/2/2003")
    assert saved(three_dates) == [("previous_given_date", "2003-02-01"), ("previous_notice_date", "2003-02-17")]


def test_keys_that_follow_a_refused_value_are_not_saved_in_its_place(three_dates, serve, visit):
    analyst = visit(serve(three_dates).url)
    analyst.at("Previous given date", "01/02/2003")
    waiting = slow_saves(analyst)
    with analyst.page.expect_request("**/api/save"):
        analyst.enter("31/2/03")
    analyst.enter("17/2/2003")
    waiting[0].continue_()
    analyst.sees("error", "What you typed after it (“17/2/2003”) was not used")
    analyst.at("Previous given date", "31/2/03")
    assert saved(three_dates) == []


def test_a_trade_follows_its_corrected_cell_and_the_notice_is_reconciled_again(tmp_path, serve, visit):
    record = filed(tmp_path, THIRD)
    (notice,) = record.notices
    misread = notice.transactions[0]
    misread.quantity, misread.votes_affected, notice.trades_reconcile = 300_000, 300_000, False
    server = serve(lake := lake_of(tmp_path, record))
    analyst = visit(server.url)
    analyst.find("kestrel")
    analyst.click("Transactions (9)")
    analyst.sees("sum", "+600,000 is not accounted for")
    for path, text, follows in [
        ("0.quantity", "900,000", {"0.votes_affected": "900,000"}),
        ("1.nature", "On-market sale", {"1.kind": "sell", "1.quantity": "-412,034", "1.votes_affected": "-412,034"}),
        ("1.kind", "buy", {"1.quantity": "412,034", "1.votes_affected": "412,034"}),
        ("3.consideration", "$812,555.50", {"3.consideration": "$812,555.50"}),
    ]:
        analyst.cell(f"transactions.{path}").click()
        analyst.enter(text)
        for other, shown in follows.items():
            expect(analyst.cell(f"transactions.{other}")).to_have_text(shown)
    analyst.sees("sum", "The rows add up to +3,535,536, as the votes changed")
    server.stop()
    trades = rows(lake, "transactions")
    assert (trades[1]["sign"], trades[3]["amount"], rows(lake, "notices")[0]["trades_reconcile"]) == (
        1,
        812_555.5,
        True,
    )


def test_a_box_that_could_not_be_read_is_not_called_blank(tmp_path, serve, visit):
    analyst = visit(serve(lake := lake_of(tmp_path, filed(tmp_path, FIRST, {"event_date": None}))).url)
    analyst.at("Event date", "")
    expect(analyst.page.locator("#value")).to_have_attribute(
        "placeholder", "It could not be read: type what the page says"
    )
    assert "blank" not in analyst.page.locator("body").inner_text()
    analyst.enter()
    analyst.sees("error", "This says that nothing is written there")
    assert saved(lake) == []


def test_other_readings_and_what_neighbours_say_are_one_key_each(tmp_path, serve, visit):
    doubted = filed(tmp_path, SECOND, {"previous_given_date": "2023-03-23"}, [dt.date(2023, 3, 26)])
    (notice,) = doubted.notices
    notice.previous_pct = notice.holdings[0].previous_pct = 5.68  # published, and wrong
    server = serve(lake := lake_of(tmp_path, filed(tmp_path, FIRST), doubted))
    analyst = visit(server.url)
    analyst.sees("others", "Alt+1 26/03/2023 Alt+2 28/03/2023 the previous notice (27/03/2023)")
    analyst.press("Alt+1")
    analyst.sees("message", "Nothing is held")
    analyst.find("19/07/2023")
    analyst.cell("previous_pct").click()
    analyst.sees("others", "Alt+1 5.63 the previous notice (27/03/2023) gives this as its present voting power")
    analyst.press("Alt+1")
    analyst.sees("status", "Previous voting power: 5.63")
    assert saved(lake) == [("previous_given_date", "2023-03-26"), ("previous_pct", 5.63)]


def test_a_name_is_settled_wherever_its_acn_stands_beside_much_the_same_name(tmp_path, serve, visit):
    guesses = {LATEST: "Kestrel Rldge Capital Pty Ltd", SECOND: "Kestrei Ridge Capital Pty Ltd", FIRST: MARKUP}
    server = serve(lake := lake_of(tmp_path, *(filed(tmp_path, n, {"holder_name": g}) for n, g in guesses.items())))
    analyst = visit(server.url)
    analyst.sees("everywhere", "Save in 2 places with this ACN")
    analyst.type("Kestrel Ridge Capital Pty Ltd")
    analyst.press("Shift+Enter")
    analyst.at("Holder name", MARKUP)  # as unlike as a name from before a renaming
    analyst.sees("resume", "1 value to review")
    assert (analyst.page.title(), analyst.page.locator("img, b").count()) == ("formnlu review", 0)
    assert saved(lake) == [("holder_name", "Kestrel Ridge Capital Pty Ltd")] * 2
