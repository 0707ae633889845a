"""In a browser: the queue, the page, and never losing one's place."""

import pytest
from playwright.sync_api import expect

from tests.review.analyst import FIRST, LATEST, SECOND, THIRD, filed, lake_of
from tests.support.lakes import rows

DATE, OTHER_DATE = ("Previous given date", "01/02/2003"), ("Previous notice date", "02/02/2003")


@pytest.fixture
def lake(tmp_path):
    held = {"previous_given_date": "2003-02-01", "previous_notice_date": "2003-02-02"}
    return lake_of(tmp_path, filed(tmp_path, THIRD, held))


def test_the_queue_is_in_order_of_what_matters_and_counts_what_is_skipped(tmp_path, serve, visit):
    figure = {"present_pct": 12.21, "holdings.0.present_pct": 12.21}
    standing = filed(tmp_path, LATEST, {"addresses.0.address": "12 Example St", "transactions.0.quantity": 5} | figure)
    analyst = visit(serve(lake_of(tmp_path, standing, filed(tmp_path, FIRST, {"event_date": "2023-03-21"}))).url)
    in_order = {
        "Holding 1: present voting power": "12.21",
        "Transaction 1: quantity": "5",
        "Event date": "21/03/2023",
        "Address 1: address": "12 Example St",
    }
    for label, guess in in_order.items():
        analyst.at(label, guess)
        analyst.press("Escape")
    analyst.sees("message", "4 values still held")
    analyst.sees("resume", "4 values to review")

    analyst.enter()
    analyst.at("Holding 1: present voting power", "12.21")
    analyst.enter("12.27")
    analyst.at("Transaction 1: quantity", "5")
    analyst.sees("resume", "3 values to review")
    analyst.press("ArrowUp")
    analyst.at("Holding 1: present voting power", "12.27")


def test_what_neighbours_settle_leaves_the_queue_and_what_they_contradict_joins_it(tmp_path, serve, visit):
    doubted = dict.fromkeys(("holdings.0.previous_votes", "previous_votes"), 11_260_500)
    second, third = filed(tmp_path, SECOND, doubted), filed(tmp_path, THIRD)
    (misread,) = third.notices
    misread.previous_pct = misread.holdings[0].previous_pct = 7.32  # for 7.92
    for evidence in misread.fields:
        evidence.scanned, evidence.alternatives = True, [7.92] * evidence.field.endswith("previous_pct")
    server = serve(lake := lake_of(tmp_path, filed(tmp_path, FIRST), second, third))
    analyst = visit(server.url)
    analyst.at("Holding 1: previous voting power", "7.32")
    analyst.sees("resume", "1 value to review")
    analyst.sees("others", "Alt+1 7.92")
    analyst.enter()  # a person's word wins, even against a neighbour
    analyst.sees("message", "Nothing is held")
    analyst.find("19/07/2023")
    analyst.cell("previous_votes").click()
    analyst.sees("reason", "gives 11260500")
    server.stop()
    published = sorted(rows(lake, "notices"), key=lambda row: row["event_date"])
    assert [(row["previous_pct"], row["held_fields"]) for row in published] == [(None, []), (5.63, []), (7.32, [])]


def test_typing_after_a_page_is_turned_goes_in_the_box(lake, serve, visit):
    analyst = visit(serve(lake).url)
    analyst.at(*DATE)
    analyst.click("Next page")
    analyst.enter("20/7/23")
    analyst.sees("status", "Previous given date: 20/07/2023")
    analyst.at(*OTHER_DATE)
    analyst.sees("place", "Page 1 of")
    analyst.press("PageDown")
    analyst.sees("place", "Page 2 of")
    analyst.page.locator("#title").click()
    analyst.enter("21/7/23")
    analyst.sees("status", "Previous notice date: 21/07/2023")


def test_nothing_is_lost_while_the_server_is_down(lake, serve, visit):
    server = serve(lake)
    analyst = visit(server.url)
    analyst.at(*DATE)
    analyst.press("Escape")
    analyst.at(*OTHER_DATE)
    server.stop()
    for key in ("Escape", "ArrowUp", "Enter"):
        with analyst.page.expect_event("requestfailed"):
            analyst.press(key)
        analyst.sees("trouble", "The review server does not answer")
        analyst.at(*OTHER_DATE)

    assert serve(lake).url == server.url
    analyst.press("ArrowUp")
    analyst.at(*DATE)
    analyst.enter()
    analyst.at(*OTHER_DATE)
    analyst.enter()
    analyst.sees("message", "Nothing is held")


def test_the_place_and_the_typing_outlast_escape_a_click_a_reload_and_back(lake, serve, visit):
    analyst = visit(serve(lake).url)
    analyst.at(*DATE)
    analyst.press("Escape")
    analyst.at(*OTHER_DATE)
    analyst.type("20/7")
    typing = (OTHER_DATE[0], "20/7")

    analyst.press("Escape")
    analyst.sees("error", "This is not saved")
    analyst.at(*typing)
    analyst.page.reload()
    analyst.at(*typing)
    analyst.cell("company_id").click()
    analyst.at("Company ACN or ABN", "000000019")
    analyst.page.go_back()
    analyst.at(*typing)
    analyst.page.go_back()
    analyst.at(*DATE)
    analyst.page.go_forward()
    analyst.at(*typing)
    analyst.press("Escape", "Escape")
    analyst.sees("message", "2 values still held")
    analyst.press("ArrowUp")
    analyst.at(*typing)
    analyst.enter("/23")
    analyst.sees("status", "Previous notice date: 20/07/2023")


def test_the_page_zooms_and_pans_and_a_crop_is_never_smaller_than_its_print(tmp_path, serve, visit):
    analyst = visit(serve(lake_of(tmp_path, filed(tmp_path, THIRD, {"transactions.4.quantity": 380_000}))).url)
    analyst.at("Transaction 5: quantity", "380,000")

    def enlargement(canvas):
        """Pixels of the screen to a point of the page."""
        width = analyst.box(canvas)["width"]
        return width / analyst.page.locator(f"#{canvas}").evaluate("c => c.width / c.getContext('2d').getTransform().a")

    page_points = 595 if analyst.box("mark") and analyst.box("page")["width"] < analyst.box("page")["height"] else 842
    fitted = analyst.box("page")["width"]
    assert enlargement("crop") >= max(96 / 72, fitted / page_points) - 0.01
    analyst.press(*["Alt+Equal"] * 4)
    analyst.click("Zoom in")
    zoomed = analyst.box("page")
    assert zoomed["width"] == pytest.approx(fitted * 1.25**5, rel=0.01)
    assert enlargement("crop") >= zoomed["width"] / page_points - 0.01
    expect(analyst.page.locator("#mark")).to_be_in_viewport()

    analyst.page.mouse.move(1100, 500)
    analyst.page.mouse.down()
    analyst.page.mouse.move(1160, 500)
    analyst.page.mouse.up()
    assert analyst.box("page")["x"] == pytest.approx(zoomed["x"] + 60, abs=1)
    analyst.press("Alt+0")
    assert analyst.box("page")["width"] == fitted
    analyst.at("Transaction 5: quantity", "380,000")


def test_search_takes_dates_and_acns_as_they_are_shown(tmp_path, serve, visit):
    lake = lake_of(tmp_path, filed(tmp_path, FIRST, {"event_date": "2023-03-21"}), filed(tmp_path, SECOND))
    (tmp_path / f"notice-{SECOND}.pdf").write_bytes(b"other bytes")
    analyst = visit(serve(lake).url)
    analyst.at("Event date", "21/03/2023")
    for words, file in {"21/03/2023": FIRST, "000 000 037 19 July 2023": SECOND}.items():
        analyst.find(words)
        analyst.sees("file", f"notice-{file}.pdf")
    analyst.sees("place", "has changed since it was read")
