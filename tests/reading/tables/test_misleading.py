"""Rows whose plainest reading is wrong."""

import pytest

from tests.reading.tables.test_evidence import annexure, held
from tests.reading.tables.test_trades import form
from tests.reading.tables.typed_pages import read, trades, typed_page

PROSE = """13/4/20; Alder; Purchase of shares; ; 400
;; by Birch did not
;; complete, and so it
;; is no associate"""
INTERESTS = """
    4. Present relevant interests
    +--------------------+--------------------+------------------+----------+
    | Holder of relevant | Nature of relevant | Class and number | Person's |
    | interest           | interest           | of securities    | votes    |
    +--------------------+--------------------+------------------+----------+
    | Jo Birch as        | Trustee            | 6,200 FPO        | 7,915    |
    | trustee for Elm    |                    | 3,430 PPS        |          |
    +--------------------+--------------------+------------------+----------+
"""


@pytest.mark.parametrize(
    ("present", "kind", "sign", "holds"),
    [(600, "other", -1, []), (550, "other", None, [("transactions.0.sign", 1)]), (1450, "buy", 1, [])],
)
def test_a_nature_in_prose_yields_to_the_change_in_votes(present, kind, sign, holds):
    notice = read(form(PROSE), previous_votes=1000, present_votes=present)
    assert ([(t.kind, t.sign) for t in notice.transactions], held(notice)) == ([(kind, sign)], holds)


def test_a_plain_nature_stands_against_the_change_in_votes():
    notice = read(form("13/4/20; Alder; Purchase; ; 400"), previous_votes=1000, present_votes=550)
    assert (trades(notice), held(notice)) == ([("13/04", 400)], [])


@pytest.mark.parametrize(("present", "count"), [(9000, 1), (None, 1), (17_000, 2)])
def test_one_trade_has_a_total_unless_the_votes_need_two(present, count):
    page = form("13/4/20; Alder; Buy; $5,600; 8,000", ";;; $5,600; 8,000")
    assert len(read(page, previous_votes=1000, present_votes=present).transactions) == count


def test_a_total_with_a_misread_count_is_known_by_its_payment():
    page = form("13/4/20; Alder; Buy; $5,600; 8,000", "14/4/20; Alder; Buy; $700; 1,000", ";;; $6,300; 9,060")
    assert trades(read(page)) == [("13/04", 8000), ("14/04", 1000)]


@pytest.mark.parametrize(("spellings", "sign"), [({"-": 0.4, "4": 0.35, "7": 0.25}, None), ({"-": 0.99}, -1)])
def test_a_minus_before_the_votes_is_as_sure_as_its_ink(spellings, sign):
    page = typed_page(form("13/4/20; Alder; On market; ; 81500; - 81500"), unsure={"-": spellings})
    assert [trade.sign for trade in read(page).transactions] == [sign]


def test_a_ditto_mark_read_as_a_digit():
    page = typed_page(form("13/4/20; Alder; Sale; ; 500", "14/4/20; 1; 1; ; 200"), unsure=["1"])
    assert [(t.person, t.quantity) for t in read(page).transactions] == [("Alder", -500), ("Alder", -200)]


def test_clear_votes_stand_though_the_count_is_the_notices():
    notice = read(typed_page(INTERESTS, unsure={"7,915": {"7,915": 0.99}}), present_votes=6200)
    assert ([(row.number, row.votes) for row in notice.interests], held(notice)) == ([(6200, 7915), (3430, None)], [])


def test_two_classes_in_one_ruled_row_have_one_holder():
    assert [row.holder for row in read(INTERESTS).interests] == ["Jo Birch as trustee for Elm"] * 2


def test_votes_that_add_up_do_not_prove_a_count_that_differs():
    unsure = {"815004": {"815004": 0.6, "815001": 0.2}, "81500": {"81500": 0.5, "815004": 0.01}}
    page = typed_page(form("13/4/20; Alder; Buy; ; 815004; 81500"), unsure=unsure)
    notice = read(page, previous_votes=1000, present_votes=82_500)
    assert notice.transactions[0].quantity in (None, 81_500)


def test_a_dollar_sign_against_the_column_before_belongs_to_its_own_figure():
    notice = read("""
        Annexure A

        Date of change    Nature of change    No. of securities      Net Amount
        13/4/20           Buy                           264,314 $         5,022
        14/4/20           Buy                        10,278,000 $       174,726
        15/4/20           Buy                           238,670 $         4,773
    """)
    assert trades(notice) == [("13/04", 264_314), ("14/04", 10_278_000), ("15/04", 238_670)]
    assert [trade.amount for trade in notice.transactions] == [5022, 174_726, 4773]


def test_votes_on_a_rows_first_line_bound_it_where_its_count_is_on_the_second():
    rows = ["13/4/20; Purchase; $150; Ordinary; 100", ";;; 100"]
    rows += ["Between; Purchase; $300; Ordinary; 200", "14/4/20 and;;; 200", "20/4/20"]
    rows += ["21/4/20; Sale; $450; Ordinary; 300", ";;; 300"]
    notice = read(annexure("Date; Nature; Consideration; Class and number; Votes", *rows, width=20))
    assert trades(notice) == [("13/04", 100), (None, 200), ("21/04", -300)]
    assert [trade.amount for trade in notice.transactions] == [150, 300, 450]


@pytest.mark.parametrize(("present", "kind", "sign"), [(1500, "other", 1), (1100, "dilution", None)])
def test_a_seeming_dilution_that_was_paid_for_is_an_increase_if_the_notice_needs_it(present, kind, sign):
    page = form("13/4/20; Alder; Purchase; $150; 100; 100", "14/4/20; Alder; Dilution; $600; 400; 400")
    last = read(page, previous_votes=1000, present_votes=present).transactions[1]
    assert (last.kind, last.sign, last.sign_inferred) == (kind, sign, bool(sign))


def test_a_header_set_to_the_right_is_parted_from_the_next_by_a_wide_space():
    page = typed_page("""
        Annexure A

        Date of change    Transaction    Total consideration Class          Qty
        13/4/20           Purchase                 1,727,453 shares   4,159,414
        14/4/20           Purchase                   603,462 shares   1,491,177
    """)
    page.boxes[:, 2] += 2  # so that a space is a quarter of the type's height
    page.boxes[[word in ("Class", "shares") for word in page.words], 0] += 2.5
    assert [(trade.amount, trade.security_class) for trade in read(page).transactions] == [
        (1_727_453, "shares"),
        (603_462, "shares"),
    ]


def test_a_lower_tier_whose_halves_fall_into_two_lines_heads_two_columns():
    notice = read("""
        Annexure A

        Date of           Consideration given        Number of
        acquisition    Cash                          securities
                                      Non-cash
        13/4/20        132,670        N/A            402,229
        14/4/20        N/A            Collateral     874,725
    """)
    assert [(trade.amount, trade.consideration) for trade in notice.transactions] == [
        (132_670, "132,670"),
        (None, "Collateral"),
    ]


def test_a_sentence_across_ruled_columns_gives_no_count():
    page = form(*[f"{day}/4/20; Alder; Purchase; $150; 100; 100" for day in range(13, 18)])
    page += f"| 20/4/20    | Alder           | {'Diluted due to the issue of another 55,015,192 new shares.':64}|\n"
    last = read(page).transactions[-1]
    assert (last.kind, last.quantity) == ("dilution", None)
