"""What the row, the table and the notice's arithmetic choose, and what stays held."""

import datetime as dt
from textwrap import dedent

import pytest

from formnlu_core.domain.records import Notice
from formnlu_core.reading.tables.reading import read_rows
from tests.reading.tables.test_trades import form
from tests.reading.tables.typed_pages import read, trades, typed_page


def held(notice):
    return [(item.field, item.guess) for item in notice.review]


def annexure(header, *rows, width=16):
    lines = ("".join(cell.strip().ljust(width) for cell in line.split(";")) for line in (header, *rows))
    return "Annexure A\n\n" + "\n".join(lines)


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        pytest.param(["13/4/20; Alder; Sale; ; (1,000,00\n;;;; 0)"], [("13/04", -1_000_000)], id="wrapped in brackets"),
        pytest.param(["13/4/20; Alder; Buy; ; 12,\n;;;; 000"], [("13/04", 12_000)], id="wrapped at its comma"),
        pytest.param(["13/4/20; Alder; Buy; ; Refer Annexure\n;;;; 2"], [], id="an annexure's number"),
        pytest.param(["13/4/20; Alder; Buy; ; Refer Annexure 2"], [], id="an annexure's number, on one line"),
        pytest.param(["13/4/20; Total Capital\n; Pty Ltd; Buy; ; 100"], [("13/04", 100)], id="a holder named Total"),
        pytest.param(["13/4/20; Alder; Sale; ; 5.5m shares"], [("13/04", -5_500_000)], id="millions"),
        pytest.param(["13/4/20; Alder; Buy; ; 900 shares (and\n;;;; 450 options)"], [("13/04", 900)], id="an aside"),
        pytest.param(["13/4/20; Alder; Swap; ; Ord (1,000); (1,000)"], [("13/04", -1000)], id="brackets twice"),
        pytest.param(
            ["11 June; Alder; Buy; $1; 100\n2020;;; $2; 200"], [("11/06", 100), ("11/06", 200)], id="a wrapped year"
        ),
        pytest.param(["13/4/20; Alder; Rights issue; ; Ord -1,000"], [("13/04", 1000)], id="a dash after the class"),
        pytest.param(
            ["13/4/20; Alder; Buy; ; 100", "13/4/20; Birch; Deemed; Nil; See above"], [("13/04", 100)], id="see above"
        ),
        pytest.param(
            ["13/4/20; Alder; Buy; $1; 100", "; Alder; Sale; $1; 7"], [("13/04", 100), (None, -7)], id="no day"
        ),
        pytest.param(["Jo Birch; Alder; Placement; $50; 407"], [(None, 407)], id="a name for a date"),
    ],
)
def test_counts(rows, expected):
    assert trades(read(form(*rows))) == expected


def test_a_range_with_an_end_beside_each_of_two_counts():
    notice = read(form("13/4/20 to; Alder; Purchase; $1.10 to $1.30; 1,000\n20/5/20;; Sale; $1.20; 400"))
    rows = [(t.date, t.date_from.day, t.date_to.day, t.quantity, t.amount) for t in notice.transactions]
    assert rows == [(None, 13, 20, 1000, None), (None, 13, 20, -400, 1.2)]


def test_a_running_total_is_not_the_quantity_and_gives_the_signs():
    page = annexure("Date; Total shares; Shares; Price", "13/4/20; 51,000; 1,000; 1.1", "14/4/20; 53,000; 2,000; 1.2",
                    "15/4/20; 52,500; 500; 1.3")  # fmt: skip
    rows = read(form("See Annexure A"), page).transactions
    assert [(t.quantity, t.sign, t.sign_inferred) for t in rows] == [
        (1000, None, False),
        (2000, 1, True),
        (-500, -1, True),
    ]


def test_a_nature_is_known_by_its_cells_under_a_vague_header():
    page = annexure("Date; Account; Holder; Units", "13/4/20; SELL; Alder Ltd; 1,000", "14/4/20; BUY; Alder Ltd; 20")
    rows = read(form("See Annexure A"), page).transactions
    assert [(t.person, t.quantity) for t in rows] == [("Alder Ltd", -1000), ("Alder Ltd", 20)]


@pytest.mark.parametrize(
    ("header", "cells", "price", "total"),
    [
        ("Price; Value", "1.10; $1,100.00", 1.1, 1100),
        ("Price", "1.10", 1.1, None),
        ("Price (cents)", "4.5", 0.045, None),
        ("Price", "$5,989,539.04", None, 5_989_539.04),
        ("Value", "$1.1k", None, 1100),
        ("Value", "EUR 1.100,50", None, 1100.5),
        ("Value", "CHF 1'100.50", None, 1100.5),
        ("Value", "$1,100,50", None, 1100.5),
        ("Price", "0,455", 0.455, None),
        ("Cash; Non-cash", "; 2,291,604", None, None),
    ],
)
def test_prices_and_totals(header, cells, price, total):
    page = annexure(f"Date; Type; Quantity; {header}", f"13/4/20; Buy; 1,000; {cells}")
    (trade,) = read(form("See Annexure A"), page).transactions
    assert (trade.price, trade.total, trade.amount) == (price, total, total or price)


def test_a_price_and_a_total_in_one_cell():
    (trade,) = read(form("13/4/20; Alder; Buy; $720 in all, at; 1,000\n;;; $0.72 each")).transactions
    assert (trade.price, trade.total, trade.amount, trade.amount_basis) == (0.72, 720, 720, "total")


def test_a_percentage_is_not_votes():
    assert read(form("13/4/20; Alder; Buy; ; 50,000; 5.25")).transactions[0].votes_affected is None


def test_a_603_lists_acquisitions():
    page = annexure("Holder; Date of acquisition; Consideration; Number", "Alder; 13/4/20; $9; Ord (1,000)", width=22)
    (trade,) = read(page, form="603").transactions
    assert (trade.kind, trade.quantity) == ("buy", 1000)


def test_dittos_and_a_nature_that_runs_over_the_page():
    first = annexure("Date; Holder; Nature; Quantity", "13/4/20; Alder Ltd; Sale; 100", '14/4/20; "; ditto; 200')
    second = "\n".join(f"{day}/4/20".ljust(48) + "300" for day in (15, 16))
    rows = read(form("See Annexure A"), first, second).transactions
    assert [(t.person, t.nature, t.quantity) for t in rows] == [("Alder Ltd", "Sale", -n) for n in (100, 200, 300, 300)]


@pytest.mark.parametrize(("change", "signs"), [(600, [1, -1]), (1400, [1, 1]), (700, [None, None])])
def test_a_sign_is_inferred_when_one_choice_fits(change, signs):
    page = form("13/4/20; Alder; On market; ; 1,000", "14/4/20; Alder; On market; ; 400")
    rows = read(page, previous_votes=5000, present_votes=5000 + change).transactions
    assert [(t.sign, t.sign_inferred) for t in rows] == [(sign, sign is not None) for sign in signs]


@pytest.mark.parametrize(("nature", "sign"), [("Acceptance of\n;; takeover bid", -1), ("Purchase", 1)])
def test_the_arithmetic_overrules_only_words_that_can_go_either_way(nature, sign):
    first, _, rest = nature.partition("\n")
    page = form(f"13/4/20; Alder; {first}; ; 1,000\n{rest}")
    assert read(page, previous_votes=5000, present_votes=4000).transactions[0].sign == sign


def test_no_sign_is_inferred_when_two_choices_fit():
    page = form("13/4/20; Alder; On market; ; 400", "14/4/20; Alder; On market; ; 400")
    assert [t.sign for t in read(page, previous_votes=5000, present_votes=5000).transactions] == [None, None]


def test_a_purchase_restated_for_three_parties():
    rows = (f"13/4/20; {who}; Purchase; $900; 1,000" for who in ("Alder", "Birch", "Cedar"))
    notice = read(form(*rows), previous_votes=5000, present_votes=6000)
    assert ([t.repeat_of for t in notice.transactions], notice.trades_reconcile) == ([None, 0, 0], True)


def test_like_purchases_that_all_count_are_no_repeats():
    rows = (f"13/4/20; {who}; Purchase; $900; 1,000" for who in ("Alder", "Birch"))
    assert {t.repeat_of for t in read(form(*rows), previous_votes=0, present_votes=2000).transactions} == {None}


def test_a_row_that_contradicts_itself_is_held():
    notice = read(form("13/4/20; Alder; Sale; ; +1,000"))
    assert (notice.transactions[0].sign, [field for field, _ in held(notice)]) == (None, ["transactions.0.sign"])


def test_a_reversed_purchase_that_the_votes_bear_out_stands_with_a_check():
    notice = read(form("13/4/20; Alder; Purchase; ; -1,000"), previous_votes=5000, present_votes=4000)
    assert [(t.kind, t.quantity) for t in notice.transactions] == [("other", -1000)]
    assert (held(notice), [check.check for check in notice.checks]) == ([], ["nature_contradicts_sign"])


def test_a_sale_that_lost_its_minus_is_still_a_sale():
    page = typed_page(form("13/4/20; Alder; Sold; ; -100", "14/4/20; Alder; Sold; ; 200"), unsure=())
    assert trades(read(page)) == [("13/04", -100), ("14/04", -200)]


@pytest.mark.parametrize(("nature", "sign"), [("Sale", -1), ("Swap", None)])
def test_a_doubtful_minus_holds_only_the_sign_and_only_if_the_words_do_not_give_it(nature, sign):
    notice = read(typed_page(form(f"13/4/20; Alder; {nature}; ; -100"), unsure={"-100": {"-100": 0.6, "100": 0.4}}))
    assert [(t.sign, abs(t.quantity)) for t in notice.transactions] == [(sign, 100)]
    assert held(notice) == ([] if sign else [("transactions.0.sign", -1)])


def test_the_votes_choose_among_a_counts_readings_and_spare_the_close_reader():
    page = typed_page(form("13/4/20; Alder; Buy; ; 7,800; 7,500"), unsure={"7,800": {"7,800": 0.6, "7,500": 0.39}})
    notice = read(page)
    assert (trades(notice), held(notice)) == ([("13/04", 7500)], [])
    assert not any(ink.looked for ink in page.inks.values())


def test_the_change_in_votes_chooses_among_a_counts_readings():
    page = form("13/4/20; Alder; Buy; ; 7,800", "14/4/20; Alder; Sell; ; 100")
    notice = read(
        typed_page(page, unsure={"7,800": {"7,800": 0.95, "7,500": 0.04}}), previous_votes=0, present_votes=7400
    )
    assert (trades(notice), notice.trades_reconcile) == ([("13/04", 7500), ("14/04", -100)], True)


@pytest.mark.parametrize(("present", "expected"), [(None, []), (1234, [("transactions.0.quantity", 7800)])])
def test_a_scan_that_does_not_add_up_has_its_weakest_count_read_again_and_held(present, expected):
    page = typed_page(form("13/4/20; Alder; Buy; ; 7,800"), unsure={"7,800": {"7,800": 0.95, "7,500": 0.04}})
    notice = read(page, previous_votes=0, present_votes=present)
    assert held(notice) == expected
    assert [item.alternatives for item in notice.review] == [[7500]] * len(expected)
    assert all(ink.looked for ink in page.inks.values())


@pytest.mark.parametrize(("unsure", "amount"), [({"148": {"148": 0.98, "1.48": 0.02}}, 1.48), ({}, None)])
def test_a_price_that_lost_its_point_is_mended_or_held(unsure, amount):
    rows = (f"1{day}/4/20; Buy; {day}00; {price}" for day, price in enumerate(("1.45", "1.47", "148", "1.50"), 3))
    notice = read(form("See Annexure A"), typed_page(annexure("Date; Type; Quantity; Price", *rows), 2, unsure))
    assert [t.amount for t in notice.transactions] == [1.45, 1.47, amount, 1.5]


def test_a_price_does_not_stand_in_for_a_total_that_ocr_missed():
    rows = [f"1{day}/4/20; Buy; 100; 1.50; {'' if day == 4 else '150.00'}" for day in range(3, 9)]
    notice = read(form("See Annexure A"), typed_page(annexure("Date; Type; Quantity; Price; Value", *rows), 2, ()))
    assert (held(notice), notice.transactions[1].price) == ([("transactions.1.amount", None)], 1.5)


def test_a_row_whose_count_ocr_missed_is_held_and_not_lost():
    rows = [f"1{day}/4/20; Buy; {'' if day == 4 else 100}; $150.00" for day in range(3, 9)]
    page = typed_page(annexure("Date; Type; Quantity; Value", *rows, "Total;; 600"), 2, ())
    notice = read(form("See Annexure A"), page)
    assert (len(notice.transactions), held(notice)) == (6, [("transactions.1.quantity", None)])


def test_the_notices_period_chooses_among_a_dates_readings():
    page = typed_page(form("13/4/26; Alder; Buy; ; 100"), unsure={"13/4/26": {"13/4/26": 0.7, "13/4/20": 0.3}})
    assert read(page).transactions[0].date == dt.date(2020, 4, 13)


def test_a_doubtful_word_touches_no_figure():
    notice = read(typed_page(form("13/4/20; Alder; Buy; ; 100"), unsure={"Alder": {"Alder": 0.3}}))
    assert [(item.field, item.figure) for item in notice.review] == [("transactions.0.person", False)]


@pytest.mark.parametrize(
    ("note", "total"),
    [
        ("* Based on 20,000,000 shares on issue (previously 10,000,000)", 20_000_000),
        ("Based on 30,000,000 shares", None),
    ],
)
def test_total_votes_must_give_the_percentage(note, total):
    assert read(note, present_votes=1_234_000, present_pct=6.17).total_votes == total


INTERESTS = """
    4. Present relevant interests
    +----------------------+--------------------+----------------------+
    | Holder of relevant   | Nature of relevant | Class and number of  |
    | interest             | interest           | securities           |
    +----------------------+--------------------+----------------------+
    | Total Capital Pty Ltd| Investment manager | 500,000 (including   |
    |                      |                    | 97,401 borrowed)     |
    +----------------------+--------------------+----------------------+
    | Fir Limited          | Beneficial owner   | Ordinary (20,000)    |
    +----------------------+--------------------+----------------------+
    |                      |                    | 520,000              |
    +----------------------+--------------------+----------------------+
    | Elm Nominees Pty Ltd | Custodian          | 3,000                |
    +----------------------+--------------------+----------------------+
    | Closing balance      |                    | 523,000              |
    +----------------------+--------------------+----------------------+
"""


def test_interests_are_not_their_parts_or_their_totals():
    rows = [(row.number, row.kind) for row in read(INTERESTS).interests]
    assert rows == [(500_000, "managed"), (20_000, "own"), (3000, "custodian")]


def test_a_row_whose_first_line_is_on_the_page_before():
    rule = "+----------------------+--------------------+----------------------+"
    first = "\n".join(
        [*(line.strip() for line in INTERESTS.splitlines()[:9]), f"| {'Fir':21}| {'Beneficial':19}|{'':22}|"]
    )
    second = f"| {'Limited':21}| {'owner':19}| {'20,000':21}|\n{rule}"
    assert [(row.holder, row.nature) for row in read(first, second).interests][1:] == [
        ("Fir Limited", "Beneficial owner")
    ]


@pytest.mark.parametrize("heading", ["6. Addresses", "6 Address", "Addresses", "6. Addresses of persons named"])
def test_the_next_heading_is_no_associate(heading):
    page = f"5. Changes in association\n\nName          Nature of association\nJo Birch      Director\n{heading}"
    assert [row.name for row in read(page).associates] == ["Jo Birch"]


def test_a_ruined_heading_is_known_by_its_preamble():
    rest = INTERESTS.replace(
        "4. Present relevant interests",
        "4 Pnw rlwm lmm\n    Particulars of eoch relevant interast of the substantial holder in voting",
    )
    notice = read(typed_page(form("13/4/20; Alder; Buy; ; 100") + dedent(rest), unsure=()))
    assert (trades(notice), len(notice.interests)) == ([("13/04", 100)], 3)


def test_a_long_scan_lets_its_earliest_pixels_go(monkeypatch):
    monkeypatch.setattr("formnlu_core.reading.tables.grid.collector._MOST_INKS", 2)
    text = annexure("Date; Type; Quantity", "13/4/20; Buy; 100")
    pages = [typed_page(text, number, {"100": {"100": 0.95}}) for number in range(1, 6)]
    read_rows(Notice(form="604"), pages)
    assert [ink.released for page in pages for ink in page.inks.values()] == [True] * 3 + [False] * 2
