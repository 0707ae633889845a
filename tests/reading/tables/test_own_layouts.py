"""Annexures as spreadsheets and portfolio systems print them."""

import datetime as dt

import pytest

from formnlu_core.reading.tables.text.cells import read_span
from formnlu_core.reading.tables.text.misreadings import mend_date
from formnlu_core.reading.tables.text.money import read_sums
from tests.reading.tables.test_evidence import annexure, held
from tests.reading.tables.test_trades import form
from tests.reading.tables.typed_pages import read, trades, typed_page

POINTER = form("See Annexure A")
BOUGHT_AND_SOLD = [("13/04", 1300), ("14/04", -1400)]


def annexed(header, *rows, **facts):
    return read(POINTER, annexure(header, *rows, width=24), **facts)


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        ("Date; +/-; Shares; Value", ["13/4/20; +; 1,300; $26", "14/4/20; -; 1,400; $28"]),
        ("Date; Tran Code; Shares; Value", ["13/4/20; by; 1,300; $26", "14/4/20; sl; 1,400; $28"]),
        ("Date; Increase / (decrease); Value", ["13/4/20; 1,300; $26", "14/4/20; (1,400); $28"]),
        ("Date; Type; Shares; Value", ["13/4/20; Buy; 1.300; 26,00", "14/4/20; Sell; 1.400; 28,00"]),
        ("Date; Type; No. of trades; Shares; Value", ["13/4/20; Buy; 7; 1,300; $26", "14/4/20; Sell; 3; 1,400; $28"]),
        ("Date; Bought; Sold; Net; Value", ["13/4/20; 1,300; ; 1,300; $26", "14/4/20; ; 1,400; -1,400; $28"]),
        ("Date; Buy Qty; Sell Qty; Buy Value; Sell Value", ["13/4/20; 1,300; 0; 26; 0", "14/4/20; 0; 1,400; 0; 28"]),
        ("Date; Type; Shares; Value", ["13/4/20; Buy; 1,300; $26", "Net for day; ; 900; $9", "14/4/20; S; 1,400; $28"]),
        ("Date; Type; Shares; Value", ["=" * 80, "13/4/20; Buy; 1,300; $26", "14/4/20; Sell; 1,400; $28"]),
        ("Date; Type; Units; Debit; Credit", ["13/4/20; Buy; 1,300; $26.00; ", "14/4/20; Sell; 1,400; ; $28.00"]),
        ("Date; Type; Quantity; Settlement Amt", ["13/4/20; Buy; 1300; $26.00", "14/4/20; Sell; 1400; $28.00"]),
        ("Account; Acquired; Quantity; Book cost", ["Elm; 13/4/20; 1,300; $26", "Elm; 14/4/20; -1,400; $28"]),
    ],
)
def test_a_purchase_and_a_sale(header, rows):
    notice = annexed(header, *rows)
    assert trades(notice) == BOUGHT_AND_SOLD
    assert [trade.amount for trade in notice.transactions] == [26, 28]
    assert not notice.review


def test_a_row_whose_figures_stand_a_space_apart_is_not_lost():
    page = """
        Annexure A

        Date       Acct       Qty     Px      Value
        13/04/2020 544358   1,300 1.0760   1,398.80
        14/04/2020 544358  -1,400 1.0760   1,506.40
        15/04/2020 544358 125,998 1.0760 135,573.85
    """
    assert trades(read(POINTER, page))[2] == ("15/04", 125_998)


def test_a_table_of_months_gives_way_to_the_trades_that_it_sums_up():
    rows = [f"{day}/4/20; Purchase; 100; $26" for day in range(13, 18)]
    detail = annexure("Date; Nature; Shares; Value", *rows).removeprefix("Annexure A")
    page = annexure("Month; Shares bought; Shares sold", "April 2020; 500; ") + "\n" + detail
    assert [trade.quantity for trade in read(POINTER, page).transactions] == [100] * 5


def test_a_form_603s_annexure_with_no_natures_lists_acquisitions():
    notice = annexed("Date; Holder; Quantity; Value", "13/4/20; Elm; 1,300; $26", "14/4/20; Elm; 90; $2", form="603")
    assert [trade.sign for trade in notice.transactions] == [1, 1]


def test_a_total_that_cannot_be_read_is_held_and_its_price_does_not_stand_in():
    notice = annexed("Date; Type; Shares; Price; Value", "13/4/20; Buy; 6,870; 35.71; 2,45,311.06")
    assert [field for field, _ in held(notice)] == ["transactions.0.amount"]


@pytest.mark.parametrize("text", ["1 100,50 €", "EUR 1.100,50", "$1,100\n.50"])
def test_a_sum_in_other_figures(text):
    assert [money.amount for money in read_sums(text)] == [1100.5]


def interests(header, *rows):
    page = typed_page(annexure(header, *rows, width=24), 2)
    return read("4. Present relevant interests\nSee Annexure A", page, present_votes=3500)


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        ("Item; Holder; Registered holder; Number", ["1; Elm; Ash Nominees; 1,500", "2; Oak; Ash Nominees; 2,000"]),
        ("Fund; Previous holding; Change; Current holding", ["Elm; 1,100; 400; 1,500", "Oak; 2,700; -700; 2,000"]),
        ("Fund; As at; Shares held", ["Elm; 30 June 2020; 1,500", "Oak; 30 June 2020; 2,000"]),
    ],
)
def test_the_count_of_an_interest_is_the_column_that_adds_up(header, rows):
    notice = interests(header, *rows)
    assert [row.number for row in notice.interests] == [1500, 2000]
    assert not notice.transactions


def test_an_interest_that_cannot_be_read_is_held():
    notice = interests("Holder; Registered holder; Number", "Elm; Ash Nominees; 2,79,543", "Oak; Ash Nominees; 2,000")
    assert held(notice) == [("interests.0.number", None)]


def test_a_funds_name_over_its_rows_is_no_nature():
    rows = ["Pellvale Long Term Sales Fund", "", "13/4/20; 1,300; ; $26", "14/4/20; ; 1,400; $28"]
    assert trades(annexed("Date; Bought; Sold; Value", *rows)) == BOUGHT_AND_SOLD


def test_a_price_does_not_stand_in_for_a_total_in_another_column():
    notice = annexed("Date; Side; Quantity; Price; Shares", "13/4/20; Buy; 8,447; 16.3807; 138367.77 MACQ")
    assert [field for field, _ in held(notice)] == ["transactions.0.amount"]


@pytest.mark.parametrize("text", ['16"July 2025', "16' July 2025", "16m July 2025", "2025-07-16 10.04.07"])
def test_a_raised_th_or_a_time_does_not_spoil_a_scanned_date(text):
    assert read_span(mend_date(text)) == (dt.date(2025, 7, 16),) * 2


def test_a_count_may_stand_beside_its_nature():
    assert trades(read(form("13/4/20; Elm; Buy 1,300; $26", "14/4/20; Elm; Sell 1,400; $28"))) == BOUGHT_AND_SOLD


def test_a_long_tables_sums_in_a_column_of_another_name_are_held():
    notice = annexed("Date; Type; Quantity; Balance", *["13/4/20; Buy; 1,300; 26.50"] * 40)
    assert len([field for field, _ in held(notice) if field.endswith(".amount")]) == 40


def test_blocks_side_by_side_are_known_through_a_slip_in_one_header():
    notice = annexed("Date; Shares bought; Date; Shares boughe", "13/4/20; 1,300; 14/4/20; 1,400")
    assert trades(notice) == [("13/04", 1300), ("14/04", 1400)]


def test_a_months_name_over_its_rows_is_no_part_of_a_date():
    rows = ["April 2020", "13/4/20; Buy; 1,300; $26", "May 2020", "14 May; Sell; 1,400; $28"]
    assert trades(annexed("Date; Type; Shares; Value", *rows)) == [("13/04", 1300), ("14/05", -1400)]


def test_a_sum_under_a_counts_header_is_no_count():
    notice = annexed("Date; Type; Quantity", "13/4/20; Buy; 3,824.04", "14/4/20; Buy; 17,192.66")
    assert [trade.quantity for trade in notice.transactions] == [None, None]


def test_a_brokers_details_give_the_count():
    assert trades(read(form("13/4/20; Elm; B 1300 XYZ @ 0.2; $260"))) == [("13/04", 1300)]


@pytest.mark.parametrize("columns", ["Growth Fund; Income Fund", "Growth Fund shares; Income Fund shares"])
def test_a_second_count_in_a_row_is_not_lost_in_silence(columns):
    notice = annexed(f"Date; Type; {columns}; Price", "13/4/20; Buy; 1,300; 2,500; $0.26")
    assert held(notice) == [("transactions", None)]


def test_the_parts_of_a_rows_count_are_no_further_trades():
    notice = annexed("Date; Type; Elm Pty Ltd; Ash Pty Ltd; Total; Price", "13/4/20; Buy; 1,300; 500; 1,800; $0.26")
    assert (trades(notice), notice.review) == ([("13/04", 1800)], [])


def test_a_total_over_its_parcels_is_no_interest_and_names_them():
    rows = ["Elm Pty Ltd; ; 3,000", "; Ash Nominees; 1,000", "; Yew Nominees; 2,000", "Oak Pty Ltd; ; 500"]
    notice = interests("Holder; Registered holder; Number", *rows)
    found = [(row.holder, row.number) for row in notice.interests]
    assert found == [("Elm Pty Ltd", 1000), ("Elm Pty Ltd", 2000), ("Oak Pty Ltd", 500)]
