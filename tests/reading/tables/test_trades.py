"""Tables of trades as filers really lay them out."""

import datetime as dt

import pytest

from tests.reading.tables.typed_pages import read, trades, typed_page

FORM = """
3. Changes in relevant interests
+------------+-----------------+-----------------+----------------+------------------+------------+
| Date of    | Person whose    | Nature of       | Consideration  | Class and number | Person's   |
| change     | relevant        | change (6)      | given in       | of securities    | votes      |
|            | interest changed|                 | relation to (7)| affected         | affected   |
+------------+-----------------+-----------------+----------------+------------------+------------+
{}
"""
RULE = "+------------+-----------------+-----------------+----------------+------------------+------------+"
WIDTHS = (11, 16, 16, 15, 17, 11)


def form(*rows):
    """ASIC's own table. A row is its lines, and a line is its cells parted by semicolons."""
    lines = []
    for row in rows:
        for line in row.split("\n"):
            cells = [*line.split(";"), *[""] * 6]
            lines.append("| " + "| ".join(c.strip().ljust(w) for c, w in zip(cells, WIDTHS, strict=False)) + "|")
        lines.append(RULE)
    return FORM.format("\n".join(lines))


def test_every_column_of_a_row():
    notice = read(form("3/4/2020; Alder Pty Ltd; On-market sale; US$12,500.50; 5,000 Ordinary; 5,000"))
    (trade,) = notice.transactions
    assert (trade.date, trade.person, trade.nature) == (dt.date(2020, 4, 3), "Alder Pty Ltd", "On-market sale")
    assert (trade.kind, trade.sign, trade.quantity, trade.votes_affected) == ("sell", -1, -5000, -5000)
    assert (trade.consideration, trade.amount, trade.currency) == ("US$12,500.50", 12500.5, "USD")
    assert (trade.amount_basis, trade.security_class, trade.page) == ("total", "Ordinary", 1)
    assert trade.box.top < trade.box.bottom


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        pytest.param(
            ["13/4/20; Alder Pty; Purchase; $100; 1,000 ORD\n14/4/20; Ltd; ; $200; 2,000 ORD\n15/4/20;;; $50; 500 ORD"],
            [("13/04", 1000), ("14/04", 2000), ("15/04", 500)],
            id="stacked in one ruled row",
        ),
        pytest.param(
            ["13/4/20; Alder; Purchase; $100; 1,000\n14/4/20;;; $200; ordinary\n;;;; 2,000\n;;;; ordinary"],
            [("13/04", 1000), ("14/04", 2000)],
            id="stacked out of step",
        ),
        pytest.param(
            ["13/4/20; Alder; Placement; $0.10 each; 1,000 shares and\n;;;; 500 options"],
            [("13/04", 1000), ("13/04", 500)],
            id="two classes in a cell",
        ),
        pytest.param(
            ["13/4/20; Alder; Purchase; $100; 1,000 options\n;;;; expiring 30 June\n;;;; 2023"],
            [("13/04", 1000)],
            id="a year that wraps",
        ),
        pytest.param(
            ["13/4/20; Alder; Purchase; $100; Fully paid\n;;;; ordinary shares\n;;;; 1,000; 1,000"],
            [("13/04", 1000)],
            id="class above number",
        ),
        pytest.param(["13/4/20; Alder; Buy; $100; Ordinary; 1,000"], [("13/04", 1000)], id="number only as votes"),
        pytest.param(["13/4/20; Alder; Buy; $1; Ordinary - 1,000"], [("13/04", 1000)], id="a dash that is no sign"),
        pytest.param(["13/4/20; Alder; Buy; $1; Ordinary (1,000); 1,000"], [("13/04", 1000)], id="mere brackets"),
        pytest.param(["13/4/20; Alder; Buy; $1; Purchase of 1,000\n;;;; shares"], [("13/04", 1000)], id="in words"),
        pytest.param(["13/4/20; Alder; Swap; ; -\n;;;; 1,000"], [("13/04", -1000)], id="wrapped below its sign"),
        pytest.param(["13/04/202; Alder; Buy; ; 12,345,6\n0;;;; 78"], [("13/04", 12345678)], id="broken anywhere"),
        pytest.param(["13 April; Alder; Buy; ; 1,000\n2020"], [("13/04", 1000)], id="a wrapped date"),
        pytest.param(["13/4/20; Alder; Buy; ; 1,000", '"; "; "; ; 7'], [("13/04", 1000), ("13/04", 7)], id="ditto"),
        pytest.param(["13/4/20; Alder; Dilution by a\n;; placement; N/A; N/A; N/A"], [("13/04", None)], id="dilution"),
        pytest.param(["13/4/20; Alder; Buy; ; 1,234.567"], [("13/04", 1234.567)], id="fractional"),
        pytest.param(["13/4/20; Alder; Buy; ; 100", ";;; Total; 100"], [("13/04", 100)], id="total"),
        pytest.param(
            ["See; Alder; Purchases; See Appendix; 9,000\nAppendix"], [(None, 9000)], id="summary of an appendix"
        ),
        pytest.param(["13/4/20; Alder; Buy; ; 1,000 (see\n;;;; note 1)"], [("13/04", 1000)], id="a footnote"),
        pytest.param(["13/4/20; Alder; Sale of 1,000\n;; shares; $9; ORD"], [("13/04", -1000)], id="in the nature"),
        pytest.param(["13/4/20; Alder; Net movement; ; -5"], [("13/04", -5)], id="a day's net change"),
        pytest.param(["13/4/20; Alder; Buy; ; Ordinary", ";;;; 1,000"], [("13/04", 1000)], id="in the next ruled row"),
        pytest.param(["13/4/20; Alder; Buy; ; 1,000 being\n;;;; 400 and 600"], [("13/04", 1000)], id="a breakdown"),
        pytest.param(["13/4/20; Alder; See Annexure A; ; See Annexure A"], [], id="only a date"),
        pytest.param(["13 April; Alder; Buy; ; 1,000"], [("13/04", 1000)], id="no year"),
    ],
)
def test_rows_on_the_form(rows, expected):
    assert trades(read(form(*rows))) == expected


def test_stacked_rows_share_a_name_that_is_written_once():
    rows = "13/4/20; Alder Pty; Purchase; $100; 1,000\n14/4/20; Ltd; ; $200; 2,000\n15/4/20;;; $50; 500"
    assert {(t.person, t.kind) for t in read(form(rows)).transactions} == {("Alder Pty Ltd", "buy")}


@pytest.mark.parametrize(
    ("rows", "first", "last"),
    [
        (["13/4/20 to; Alder; Buy; ; 1,000\n20/5/20"], (4, 13), (5, 20)),
        (["13/4/20 to; Alder; Buy; ; 1,000", "20/5/20"], (4, 13), (5, 20)),
        (["Between 13; Alder; Buy; ; 1,000\nand 20 May\n2020"], (5, 13), (5, 20)),
        (["13/4/20,; Alder; Buy; ; 1,000\n15/4/20 &\n20/5/20"], (4, 13), (5, 20)),
        (["9/10 April; Alder; Buy; ; 1,000\n2020"], (4, 9), (4, 10)),
        (["March 2020; Alder; Buy; ; 1,000"], (3, 1), (3, 31)),
        (["Various; Alder; Buy; ; 1,000"], (1, 1), (6, 30)),
        (["Since; Alder; Buy; ; 1,000\n13/4/20"], (4, 13), (6, 30)),
    ],
)
def test_a_range_has_no_date(rows, first, last):
    (trade,) = read(form(*rows)).transactions
    assert (trade.date, trade.date_from, trade.date_to) == (None, dt.date(2020, *first), dt.date(2020, *last))


def test_two_classes_share_one_range():
    notice = read(form("13/4/20 to; Alder; Buy; ; 1,000 shares\n20/5/20;;;; 500 options"))
    assert [(trade.date_from.day, trade.date_to.day) for trade in notice.transactions] == [(13, 20), (13, 20)]


def test_an_assumed_period_is_named_in_checks():
    assert [check.check for check in read(form("Various; Alder; Buy; ; 1,000")).checks] == ["period_assumed"]


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        pytest.param(
            """
            Annexure A

            Date         Shares      Price        Date         Shares      Price
            13/04/2020   1,000       1.10         15/04/2020   3,000       1.30
            14/04/2020   2,000       1.20
            """,
            [("13/04", 1000), ("14/04", 2000), ("15/04", 3000)],
            id="side by side",
        ),
        pytest.param(
            """
            Annexure A

            13/04/2020   Sold      1.10    1,000    1,100.00
            14/04/2020   Bought    1.20    2,000    2,400.00
            """,
            [("13/04", -1000), ("14/04", 2000)],
            id="no header",
        ),
        pytest.param(
            """
            Annexure A

            15/04/2020   51,000    13/04/2020   Buy     1,000
            16/04/2020   53,000    14/04/2020   Buy     2,000
            17/04/2020   52,500    15/04/2020   Sell    500
            """,
            [("13/04", 1000), ("14/04", 2000), ("15/04", -500)],
            id="no header, with settlement and balance",
        ),
        pytest.param(
            """
            Annexure A

            Date      Fund          Type     Units
            13/04/2020Alder Fund    Buy      1,000
            """,
            [("13/04", 1000)],
            id="cells that touch",
        ),
        pytest.param(
            """
            Annexure A

            Dt           Pf       Sens     Cours    Titres   Montant
            13/04/2020   70211    Sell     2        1000     2000
            14/04/2020   70211    Buy      3        2500     7500
            """,
            [("13/04", -1000), ("14/04", 2500)],
            id="headers in no known words",
        ),
        pytest.param(
            """
            Annexure A

            Date          Number of shares    Consideration
            Purchases
            13/04/2020    1,000               $1,100
            14/04/2020    2,000               $2,400
                          3,000               $3,500

            Sales
            15/04/2020    500                 $600
            """,
            [("13/04", 1000), ("14/04", 2000), ("15/04", -500)],
            id="grouped under captions",
        ),
        pytest.param(
            """
            Annexure A

            Sales on market

            Date          Number of shares    Consideration
            15/04/2020    500                 $600
            """,
            [("15/04", -500)],
            id="nature in the title",
        ),
        pytest.param(
            """
            Annexure A

                             Purchases                 Sales
            Date          Number      Value       Number      Value
            13/04/2020    1,000       $1,100
            14/04/2020                            2,000       $2,400
            15/04/2020    300         $330        400         $480
            """,
            [("13/04", 1000), ("14/04", -2000), ("15/04", 300), ("15/04", -400)],
            id="two tiers",
        ),
        pytest.param(
            """
            Annexure A

            Date          Type      Quantity     Price
            13/04/2020
                          Buy       1,000        1.10
                          Sell      2,000        1.20
            14/04/2020
                          Buy       300          1.30
            """,
            [("13/04", 1000), ("13/04", -2000), ("14/04", 300)],
            id="a date over its trades",
        ),
        pytest.param(
            """
            Annexure A

            Date          Nature of change     Amount          Shares
            13/04/2020    Swap unwind          -$    1,100     -      1,000
            14/04/2020    Swap                  $    2,400            2,000
            """,
            [("13/04", -1000), ("14/04", 2000)],
            id="detached signs",
        ),
        pytest.param(
            """
            Annexure A

            Trade date    Transaction      Opening balance    Movement     Closing balance
            01/01/2020    Opening balance                     9,000        9,000
            13/04/2020    Sale             9,000              (1,000)      8,000
            """,
            [("13/04", -1000)],
            id="a dated balance",
        ),
        pytest.param(
            """
            Annexure A

            Date          Fund                    Type     Units
            13/04/2020    Total Return Fund       Buy      1,000
            14/04/2020    Balanced Fund           Buy      2,000
            """,
            [("13/04", 1000), ("14/04", 2000)],
            id="names like totals",
        ),
    ],
)
def test_annexures(page, expected):
    assert trades(read(form("See Annexure A"), page)) == expected


def test_a_cell_merged_down_several_rows():
    page = """
        +------------+-----------+--------+
        | Date       | Nature    | Number |
        +------------+-----------+--------+
        |            | Buy       | 100    |
                     +-----------+--------+
        | 13/04/2020 | Buy       | 200    |
                     +-----------+--------+
        |            | Buy       | 300    |
        +------------+-----------+--------+
        | 14/04/2020 | Sell      | 50     |
        +------------+-----------+--------+
    """
    assert trades(read(page)) == [("13/04", 100), ("13/04", 200), ("13/04", 300), ("14/04", -50)]


def test_a_range_merged_down_several_rows():
    page = """
        +---------------+-----------+--------+
        | Date          | Nature    | Number |
        +---------------+-----------+--------+
        | 3 February    | Purchases | 100    |
                        +-----------+--------+
        | 2020 to       | Sales     | (20)   |
        | 22 April 2020 |           |        |
        +---------------+-----------+--------+
        | 14/05/2020    | Sales     | (50)   |
        +---------------+-----------+--------+
    """
    spans = [(trade.date_from, trade.date_to, trade.quantity) for trade in read(page).transactions]
    first, last = dt.date(2020, 2, 3), dt.date(2020, 4, 22)
    assert spans == [(first, last, 100), (first, last, -20), (None, None, -50)]


def test_a_summary_on_the_form_gives_way_to_its_annexure():
    annexure = "Annexure A\n\nDate        Type   Quantity\n13/04/2020  Buy    400\n14/04/2020  Buy    600"
    for summary in ("30/6/20; Alder; See Annexure A; ; 1,000", "13/4/20 to; Alder; Purchases; ; 1,000\n14/4/20"):
        assert trades(read(form(summary), annexure)) == [("13/04", 400), ("14/04", 600)]


def test_loans_and_options_are_not_trades():
    loan = """
        Annexure B

        Type of agreement    Master Securities Lending Agreement

        Transfer date    Number of securities
        15/04/2020       7,000
    """
    options = """
        Schedule 2

        Holder           Grant date     Expiry date    Exercise price    Number of options
        A. Person        15/04/2020     15/04/2023     $0.50             7,000
    """
    assert trades(read(form("13/4/20; Alder; Buy; ; 1,000"), loan, options)) == [("13/04", 1000)]


def dated(*dates, **facts):
    return read(form(*(f"{date}; Alder; Buy; ; 100" for date in dates)), **facts)


@pytest.mark.parametrize(
    ("dates", "expected"),
    [
        (("3/4/2020", "5/6/2020"), ["03/04", "05/06"]),
        (("3/4/2020", "5/26/2020"), ["04/03", "26/05"]),
        (("3/7/2020", "4/9/2020"), ["07/03", "09/04"]),  # day first they would follow the notice
        (("3/9/2020", "20/3/2020", "3/25/2020"), ["09/03", "20/03", "25/03"]),
    ],
)
def test_date_order(dates, expected):
    assert [date for date, _ in trades(dated(*dates))] == expected


def test_a_date_that_may_be_either_way_about_is_held():
    notice = dated("3/4/2020", "20/3/2020", "3/25/2020")
    assert notice.transactions[0].date is None
    assert [(item.field, item.guess) for item in notice.review] == [("transactions.0.date", "2020-04-03")]


def test_a_date_that_cannot_be_is_held():
    notice = dated("31/4/2020")
    assert trades(notice) == [(None, 100)]
    assert "31/4/2020" in notice.review[0].reason


def test_a_count_that_cannot_be_read_is_held():
    notice = read(form("13/4/20; Alder; ; ; 1,00,0"))
    assert trades(notice) == [("13/04", None)]
    assert [item.field for item in notice.review] == ["transactions.0.quantity"]


def test_ocr_doubts_are_held_unless_the_row_confirms_them():
    page = form("13/4/20; Alder; Buy; ; 1,0O0; 1,000", "14/4/20; Alder; Sell; ; 2,000")
    notice = read(typed_page(page, unsure={"1,0O0", "2,000"}))
    assert trades(notice) == [("13/04", 1000), ("14/04", None)]
    assert [(item.field, item.guess) for item in notice.review] == [("transactions.1.quantity", -2000)]


@pytest.mark.parametrize(
    ("nature", "present", "expected"), [("Buy", 1100, True), ("Sell", 1100, False), ("Swap", 1150, None)]
)
def test_reconciling(nature, present, expected):
    notice = read(form(f"13/4/20; Alder; {nature}; ; 100"), previous_votes=1000, present_votes=present)
    assert notice.trades_reconcile is expected


def test_sign_and_kind_are_null_where_the_page_does_not_say():
    (trade,) = read(form("13/4/20; Alder; ; $5; 100")).transactions
    assert (trade.sign, trade.kind, trade.quantity) == (None, None, 100)


@pytest.mark.parametrize(
    ("row", "unread"),
    [("See Annexure A", True), ("scrawl; ; that is not; understood", True), ("Nil", False), ("", False)],
)
def test_an_empty_table_never_passes_for_no_trades(row, unread):
    assert ("transactions" in read(form(row)).unread_sections) is unread
