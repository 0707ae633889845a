"""Interests, associates, addresses, the signatory, and what "See Annexure A" leads to."""

import datetime as dt

import pytest

from tests.reading.tables.typed_pages import read

SIGNED = """
    Signature

        print name   Jo Birch          capacity   Director

        sign here                      date       1 / 7 / 2020
"""


def test_interests_that_run_onto_the_next_page():
    first = """
        4. Present relevant interests
        +-------------+--------------+------------+----------------------+----------------+----------+
        | Holder of   | Registered   | Person     | Nature of relevant   | Class and      | Person's |
        | relevant    | holder of    | entitled   | interest (6)         | number of      | votes    |
        | interest    | securities   |            |                      | securities     |          |
        +-------------+--------------+------------+----------------------+----------------+----------+
        | Alder Fund  | Elm Nominees |            | Holder of securities |                |          |
        | Pty Ltd     | Pty Ltd      | N/A        | subject to a loan    | 1,000 Ordinary | 1,000    |
        +-------------+--------------+------------+----------------------+----------------+----------+
        | As above    | Fir Limited  | Fir        | Power to control the | 500 Ordinary   | 500      |
    """
    second = """
        |             |              | Limited    | right to vote        |                |          |
        +-------------+--------------+------------+----------------------+----------------+----------+
        | Total       |              |            |                      | 1,500          | 1,500    |
        +-------------+--------------+------------+----------------------+----------------+----------+
    """
    rows = [
        (i.holder, i.registered_holder, i.person_entitled, i.nature, i.number) for i in read(first, second).interests
    ]
    assert rows == [
        ("Alder Fund Pty Ltd", "Elm Nominees Pty Ltd", None, "Holder of securities subject to a loan", 1000),
        ("Alder Fund Pty Ltd", "Fir Limited", "Fir Limited", "Power to control the right to vote", 500),
    ]


def test_a_603_tells_its_two_lists_apart():
    page = """
        3. Details of relevant interests

        Holder of relevant interest    Nature of relevant interest (7)    Class and number of securities
        Alder Pty Ltd                  Beneficial owner                   1,000 ORD

        4. Details of present registered holders

        Holder of relevant interest    Registered holder of securities    Class and number of securities
        Alder Pty Ltd                  Elm Nominees                       1,000 ORD
    """
    assert [(i.section, i.security_class, i.number) for i in read(page, form="603").interests] == [
        (3, "ORD", 1000),
        (4, "ORD", 1000),
    ]


def test_associates_and_addresses_without_rules():
    page = """
        5. Changes in association

        Name and ACN/ARSN (if applicable)       Nature of association
        Alder Wholesale Investments Pty Ltd     Became a related body
        ACN 000 000 019                         corporate
        Jo Birch                                Director

        6. Addresses

        Name                   Address
        Alder Pty Ltd          Level 2, 10 Elm Street
                               Perth WA 6000
        Jo Birch               PO Box 1, Perth
    """
    notice = read(page, SIGNED)
    assert [(a.name, a.id, a.nature) for a in notice.associates] == [
        ("Alder Wholesale Investments Pty Ltd", "000000019", "Became a related body corporate"),
        ("Jo Birch", None, "Director"),
    ]
    assert [(a.name, a.address) for a in notice.addresses] == [
        ("Alder Pty Ltd", "Level 2, 10 Elm Street Perth WA 6000"),
        ("Jo Birch", "PO Box 1, Perth"),
    ]
    assert notice.unread_sections == ["transactions", "interests"]


def test_a_section_that_says_nil_was_read():
    assert "associates" not in read("5. Changes in association\n\nNot applicable").unread_sections


@pytest.mark.parametrize(
    "block",
    [
        SIGNED,
        "Signature\n\nName: Jo Birch\nTitle: Director\nDate: 1 July 2020",
        "7. Signature\n\n                    Dated the 1st day of July 2020\n\nJo Birch - Director",
        "Signature\n\nDated the 01 day of July 2020\n\nJo Birch - Director",
        "Sign here\n\nDated: 07/01/2020\nJo Birch\nDirector",
    ],
)
def test_signatory(block):
    notice = read(block)
    assert (notice.signatory_name, notice.signatory_capacity) == ("Jo Birch", "Director")
    assert notice.signature_date == dt.date(2020, 7, 1)


LISTS = (
    "Annexure A\n\nOther Group Limited",
    "Annexure B\n\nThis is Annexure B of 1 page\n\n1. Alder Holdings Pty Ltd ACN 000 000 019\n2. Fir Limited",
)


def test_the_holders_name_is_followed():
    notice = read(SIGNED, *LISTS, holder_text="See Annexure B")
    assert (notice.holder_name, notice.holder_id) == ("Alder Holdings Pty Ltd", "000000019")


def test_associates_are_followed_to_a_plain_list():
    notice = read("5. Changes in association\n\nRefer to Annexure B\n" + SIGNED, *LISTS)
    assert [associate.name for associate in notice.associates] == ["Alder Holdings Pty Ltd", "Fir Limited"]


def test_rival_rows_in_an_annexure_hold_the_overall_position():
    annexure = """
        Annexure A

                                      Previous notice                    Present notice
        Class of securities    Person's votes   Voting power      Person's votes   Voting power
        Ordinary               2,000            2.1%              3,000            3.1%
        Ordinary               5,000            5.1%              6,500            6.6%
    """
    notice = read(SIGNED, annexure)
    assert ([row.present_votes for row in notice.holdings], notice.present_votes) == ([3000, 6500], None)
    assert "present_votes" in [item.field for item in notice.review]


def test_a_total_above_its_parts_in_an_annexure_is_the_overall_position():
    annexure = """
        Annexure A

                                      Previous notice                    Present notice
        Class of securities    Person's votes   Voting power      Person's votes   Voting power
        Total                  7,000            7.2%              9,500            9.7%
        Preference             2,000            2.1%              3,000            3.1%
        Ordinary               5,000            5.1%              6,500            6.6%
    """
    notice = read(SIGNED, annexure)
    assert ([row.present_votes for row in notice.holdings], notice.present_votes) == ([3000, 6500], 9500)


def test_the_voting_table_is_followed():
    annexure = """
        Annexure A

                                      Previous notice                    Present notice
        Class of securities    Person's votes   Voting power      Person's votes   Voting power
        Options                10               0.1%              20               0.2%
        Ordinary               5,000            5.1%              6,500            6.6%
    """
    notice = read(SIGNED, annexure)
    assert [holding.security_class for holding in notice.holdings] == ["Options", "Ordinary"]
    assert (notice.previous_votes, notice.previous_pct, notice.present_votes, notice.present_pct) == (
        5000,
        5.1,
        6500,
        6.6,
    )
