"""A minus that OCR lost, or that a filer gave only to the sum."""

import pytest

from tests.reading.tables.test_evidence import annexure
from tests.reading.tables.test_trades import form
from tests.reading.tables.typed_pages import read, typed_page

HEADER = "Holder; Date of acquisition; Consideration; Number of securities"


def signs(*rows, form="603", scanned=True):
    page = typed_page(annexure(HEADER, *rows, width=24), unsure=[] if scanned else None)
    return [trade.sign for trade in read(page, form=form).transactions]


@pytest.mark.parametrize("scanned", [False, True])
@pytest.mark.parametrize(("bought", "sold"), [("$200", "$(300)"), ("$200", "-$300"), ("-200", "300")])
def test_a_count_with_no_minus_is_held_where_its_sum_is_signed_as_a_sales(bought, sold, scanned):
    rows = [f"Alder; 13/4/20; {bought}; 100", f"Alder; 14/4/20; {sold}; -150", f"Alder; 15/4/20; {sold}; 150"]
    assert signs(*rows, scanned=scanned) == [1, -1, None]


def test_one_sum_among_many_of_the_other_sign_is_held():
    rows = [f"Alder; {day}/4/20; {'-' * (day != 15)}$200; 100" for day in range(13, 20)]
    assert signs(*rows) == [1, 1, None, 1, 1, 1, 1]


@pytest.mark.parametrize("closing", ["Closing balance", "Closing halanee"])
def test_the_opening_and_closing_balances_give_back_a_lost_minus(closing):
    rows = ["Alder; 13/4/20; $200; -100", "Alder; 14/4/20; $500; 250", "Alder; 15/4/20; $60; 30"]
    assert signs("Opening balance; 1/4/20; ; 1,000", *rows, f"{closing}; 15/4/20; ; 680", form="605") == [-1, -1, 1]


def test_a_dash_below_a_count_is_no_minus():
    [trade] = read(form("13/4/20; Alder; Transfer in; $200; Ordinary 100\n;;;; -")).transactions
    assert trade.quantity == 100
