"""A value that its row and its neighbours do not bear out is held, whatever went wrong."""

import pytest

from formnlu_core.domain.records import ReviewItem
from tests.reading.tables.test_evidence import annexure, held
from tests.reading.tables.test_trades import form
from tests.reading.tables.typed_pages import read, trades, typed_page

HEADER = "Date; Nature of change; Consideration; Number; Votes"
ROWS = [f"{day}/4/20; Purchase; ${day * 150:,}.00; {day * 100:,}; {day * 100:,}" for day in (13, 14, 15)]


def scan(*rows, unsure=(), header=HEADER, **facts):
    return read(typed_page(annexure(header, *rows, width=26), unsure=unsure), **facts)


def test_sound_rows_are_not_held():
    notice = scan(*ROWS)
    assert trades(notice) == [("13/04", 1300), ("14/04", 1400), ("15/04", 1500)]
    assert not notice.review


@pytest.mark.parametrize(
    ("row", "fields"),
    [
        pytest.param("16/4/20 to 2x/5/20; Purchase; $2,400.00; 1,600; 1,600", ["date"], id="half a range"),
        pytest.param("1 6/4/20 7; Purchase; $2,400.00; 1,600; 1,600", ["date"], id="a speck beside the date"),
        pytest.param("April 2020; Purchase; $2,400.00; 1,600; 1,600", ["date_from", "date_to"], id="a lost day"),
        pytest.param("Friday, X April 2020; Purchase; $2,400.00; 1,600; 1,600", ["date_from", "date_to"], id="weekday"),
        pytest.param("; Purchase; $2,400.00; 1,600; 1,600", ["date"], id="a lost date"),
        pytest.param("16/4/20; Purchase; ; 1,600; 1,600", ["amount"], id="a lost sum"),
        pytest.param("16/4/20; Purchase; per share; 1,600; 1,600", ["amount"], id="a lost price"),
        pytest.param("16/4/20; Purchase; $1 2,400.00; 1,600; 1,600", ["amount"], id="a sum in two pieces"),
        pytest.param("16/4/20; Purchase; $2,400.00; 4 1,600; ", ["quantity"], id="a speck beside the count"),
        pytest.param("16/4/20; Purchase; 5; 1,600; 1,600", ["amount"], id="a dollar sign for a five"),
        pytest.param("16/4/20; Purchase; $24.00; 16.25; ", ["quantity"], id="a fraction"),
        pytest.param(
            "16/4/20; Purchase; ; 2,400; 1,600", ["quantity", "votes_affected", "amount"], id="a sum for the count"
        ),
        pytest.param("16/4/20; Voting; $2,400.00; 1,600; 1,600", ["sign"], id="no sign"),
    ],
)
def test_a_row_unlike_its_neighbours(row, fields):
    notice = scan(*ROWS, row)
    assert [field for field, _ in held(notice)] == [f"transactions.3.{name}" for name in fields]
    assert all(getattr(notice.transactions[3], name) is None for name in fields)


def test_the_next_tables_rows_are_not_published_as_trades():
    notice = scan(*ROWS, "; Beneficial owner; ; 98,765; 98,765")
    assert [trade.quantity or trade.votes_affected for trade in notice.transactions] == [1300, 1400, 1500, None]


@pytest.mark.parametrize(("unsure", "amount"), [({"$24,000.00": {"$24,000.00": 0.99}}, None), ({}, 24_000)])
def test_a_price_far_from_its_neighbours_stands_only_if_clearly_written(unsure, amount):
    notice = scan(*ROWS, "16/4/20; Purchase; $24,000.00; 1,600; 1,600", unsure=unsure)
    assert notice.transactions[3].amount == amount


@pytest.mark.parametrize(("price", "total"), [("0.05", 540), ("0.50", None)])
def test_a_total_must_be_the_count_times_the_price_to_its_last_place(price, total):
    unsure = {"540.00": {"540.00": 0.99}}
    notice = scan(f"13/4/20; Buy; 10,000; {price}; 540.00", header="Date; Type; Number; Price; Value", unsure=unsure)
    assert notice.transactions[0].total == total


@pytest.mark.parametrize("written", ["1050 000", "1050,000", "1,050/000", "1.050.000"])
def test_a_scanned_count_however_its_thousands_are_parted(written):
    assert trades(scan(f"13/4/20; Purchase; $100.00; {written}; ")) == [("13/04", 1_050_000)]


@pytest.mark.parametrize(
    ("header", "sign"), [("Date of sale; Number; Proceeds", -1), ("Date; Number; Purchase price", 1)]
)
def test_a_header_gives_the_sign_where_no_nature_does(header, sign):
    assert trades(read(annexure(header, "13/4/20; 1,000; $1,500.00"))) == [("13/04", sign * 1000)]


@pytest.mark.parametrize(("day", "sign"), [("30/6/20", -1), ("13/4/20", None)])
def test_the_one_trade_on_the_day_of_ceasing_is_a_decrease(day, sign):
    trade = read(form(f"{day}; Alder; Transfer; $500; 1,000"), form="605").transactions[0]
    assert (trade.sign, trade.sign_inferred) == (sign, bool(sign))


def test_an_aggregate_is_a_trade_unless_its_parts_are_listed():
    period = "13/4/20-15/4/20"
    assert trades(scan(f"{period}; Aggregate purchases; $6,300.00; 4,200; 4,200")) == [(None, 4200)]
    assert len(scan(*ROWS, f"{period}; Total purchases; $6,300.00; 4,200; 4,200").transactions) == 3
    assert len(scan(*ROWS, "15/4/20; Total purchases; $2,250.00; 1,500; 1,500").transactions) == 3
    assert trades(scan(f"{period}; Total sales; $100.00; 70; 70", *ROWS))[:2] == [(None, -70), ("13/04", 1300)]


def test_a_nature_one_slip_from_another_rows():
    notice = scan("13/4/20; Sold; $100.00; 100; 100", "14/4/20; Scld; $200.00; 200; 200")
    assert trades(notice) == [("13/04", -100), ("14/04", -200)]


def test_dated_lines_that_no_table_took_are_held():
    lines = annexure("Qvx; Zzk; Xq", "1,300; 13/4/20; xqz", "1,400; 14/4/20; qzx", "Kvq; Zxx; Qk")
    pointing = form("See Annexure A;;;;")
    notice = read(pointing, lines.replace("/4/", "/44/"))
    assert not notice.transactions
    assert ("transactions", None) in held(notice)


@pytest.mark.parametrize(("present", "votes"), [(14_430_488, 14_430_488), (15_000_000, None)])
def test_a_smudged_interest_is_the_notices_votes_only_if_it_looks_so(present, votes):
    text = annexure(
        "Holder of relevant interest; Registered holder; Person's votes", "Alder; Birch; 14,H30,488", width=32
    )
    notice = read(typed_page(text, unsure=["14,H30,488"]), present_votes=present)
    assert (notice.interests[0].votes, len(notice.review)) == (votes, votes is None)


@pytest.mark.parametrize("row", ["[Name]; [Describe]; [Number]", "<Name>; <Insert\n; details>; <Number>"])
def test_a_templates_placeholders_are_no_row(row):
    header = "Holder of relevant interest; Registered holder; Number of securities"
    assert not read(annexure(header, *row.split("\n"), width=32)).interests
    assert len(read(annexure(header, "Alder; <Birch Fund A/C>; 1,000", width=32)).interests) == 1


def test_a_pointer_in_brackets_is_no_placeholder():
    assert "transactions" in read(form("; [See Annexure A];;;")).unread_sections


def test_a_balance_whose_label_was_not_read():
    assert len(scan("Boance ar start; ; ; 72,926,578; ", *ROWS * 3).transactions) == 9
    notice = scan("Boance; ar start; ; 72,926,578; ", *ROWS * 3)
    assert ("transactions.0.quantity", 72_926_578) in held(notice)
    assert [trade.quantity for trade in notice.transactions] == [None, *[1300, 1400, 1500] * 3]


def test_a_mended_cell_keeps_its_other_readings():
    notice = scan(
        *ROWS, "16/4/20; Purchase; $2.417 90; 1,603; 1,603", unsure={"$2.417": {"$2.417": 0.5, "$2.477": 0.5}}
    )
    (item,) = notice.review
    assert (item.field, {item.guess, *item.alternatives}) == ("transactions.3.amount", {2417.9, 2477.9})


@pytest.mark.parametrize(("spoilt", "amount"), [(2, 1777.13), (9, None)])
def test_a_table_that_is_mostly_in_doubt_publishes_only_what_is_certain(spoilt, amount):
    sums = [f"$1,{day}1.37" for day in range(11, 11 + spoilt)]
    unsure = {text: {text: 0.5, text[:-1] + "1": 0.5} for text in sums}
    rows = [f"13/4/20; Purchase; {text}; 1,003; 1,003" for text in (*sums, "$1,777.13")]
    notice = scan(*rows, unsure={**unsure, "$1,777.13": {"$1,777.13": 0.95, "$1,777.18": 0.05}})
    assert (notice.transactions[-1].amount, notice.transactions[-1].quantity) == (amount, 1003)


def test_a_day_years_after_a_held_event():
    page = typed_page(
        annexure(HEADER, "26/3/63; Purchase; $9.00; 60; 60", width=26), unsure={"26/3/63": {"26/3/63": 0.99}}
    )
    guess = ReviewItem(field="event_date", guess="2003-03-26", reason="the handwriting is unclear")
    assert read(page, event_date=None, review=[guess]).transactions[0].date is None


def test_a_broken_group_of_digits_and_a_short_code_are_mended():
    notice = scan("13/4/20; S; $90.00; 10,0 00; ", "14/4/20; $; $90.00; 9,000; ")
    assert trades(notice) == [("13/04", -10_000), ("14/04", -9000)]


def test_a_day_out_of_order_in_a_sorted_table():
    days = [f"{day}/4/20" for day in (13, 14, 15, 16, 17, 18, 20, 2, 21, 22)]
    notice = scan(*(f"{day}; Purchase; $150.00; 100; 100" for day in days), unsure={"2/4/20": {"2/4/20": 0.95}})
    assert held(notice) == [("transactions.7.date", "2020-04-02")]


def test_an_unclear_date_that_reads_only_month_first():
    assert scan(*ROWS, "4-16-20; Purchase; $150.00; 100; 100", unsure=["4-16-20"]).transactions[3].date is None


def test_no_minus_proves_nothing_where_minus_signs_are_faint():
    counts = ["-1,100", "-1,200", "-1,300", "-1,400", "1,500"]
    faint = {count: {count: 0.6, count[1:]: 0.4} for count in counts[:3]}
    notice = scan(*(f"13/4/20; $1.50; {count}" for count in counts), header="Date; Price; Number", unsure=faint)
    assert [trade.sign for trade in notice.transactions] == [None, None, None, -1, None]


def test_a_header_whose_wall_was_lost():
    page = """
        Annexure A
        +------------------------------------------+------------------+------------------+
        | Date of change Person whose interest     | Nature of change | Number of shares |
        +------------------------------------------+------------------+------------------+
        | 13/04/2020     Alder Ltd                 | Sale             | 1,000            |
        +------------------------------------------+------------------+------------------+
    """
    (trade,) = read(typed_page(page, unsure=())).transactions
    assert (trade.date.day, trade.person) == (13, "Alder Ltd")


@pytest.mark.parametrize("label", ["Consideration", "Consid ration Non-cash"])
def test_a_later_page_whose_header_is_read_otherwise_keeps_its_trades(label):
    header = "Holder of relevant interest; Date of acquisition; {}; Class and number of securities"
    first = annexure(header.format("Consideration"), "Alder Pty Ltd; 13/4/20; $150.00; 100", width=34)
    second = annexure(header.format(label), "Alder Pty Ltd; 14/4/20; $300.00; 200", width=34)
    assert trades(read(first, second, form="603")) == [("13/04", 100), ("14/04", 200)]


def test_one_column_for_cash_and_non_cash_gives_its_sums():
    page = annexure("Holder; Date of acquisition; Cash Non-cash; Number", "Alder; 13/4/20; 150.25; 100", width=24)
    assert read(page, form="603").transactions[0].amount == 150.25


def test_dated_counts_that_are_passed_over_beside_trades_go_to_review():
    more = "\n\n\nDate        Number\n20/4/20     7,000\n21/4/20     8,000"
    notice = read(annexure(HEADER, *ROWS, width=26) + more)
    assert len(notice.transactions) == 3
    assert [item.field for item in notice.review] == ["transactions"]


@pytest.mark.parametrize("label", ["Opening balance;;;; 9,000", "Opening;;;; 9,000\nbalance"])
def test_an_opening_balance_is_a_row_of_its_own(label):
    rows = [*label.split("\n"), "13/4/20; 100; ; $150.00; 9,100", "14/4/20; ; 200; $300.00; 8,900"]
    notice = scan(*rows, header="Date; Bought; Sold; Consideration; Balance")
    assert trades(notice) == [("13/04", 100), ("14/04", -200)]


@pytest.mark.parametrize(("label", "count"), [("Totall", 2), ("Units now on hand", 2), ("Alder Group Ltd", 3)])
def test_a_lone_label_beside_the_sum_of_the_interests_is_a_total_unless_it_names_a_company(label, count):
    rows = [f"Alder Pty Ltd; {name} Nominees Ltd; Manager; {n}" for name, n in (("Birch", "1,000"), ("Cedar", "2,500"))]
    header = "Holder of relevant interest; Registered holder; Nature of interest; Number of securities"
    assert len(read(annexure(header, *rows, f"{label};;; 3,500", width=30)).interests) == count
