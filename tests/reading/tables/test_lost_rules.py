"""Rows that no rule parts, as when a fax has lost it."""

import pytest

from tests.reading.tables.test_own_layouts import interests
from tests.reading.tables.test_trades import form
from tests.reading.tables.typed_pages import read, trades


@pytest.mark.parametrize(
    "dilution",
    [
        "31st July; ; Diluted by\n2020; Oak; placement; N/A; N/A; N/A",
        "31st July 2020; Oak; Voting; power rertuceu; by share; (dlution)",
    ],
)
def test_a_dilution_is_no_part_of_the_trade_above(dilution):
    notice = read(form(f"18th June; Elm Pty; On-market\n2020; Ltd; purchase; $26; 1,300; 1,300\n{dilution}"))
    assert trades(notice)[0] == ("18/06", 1300)
    assert (notice.transactions[0].nature, notice.transactions[0].amount) == ("On-market purchase", 26)


def test_a_total_of_the_votes_alone_does_not_take_the_last_interest_with_it():
    rows = ["Elm; Ash Nominees; 1,500; 1,500", "Oak; Ash Nominees; 2,000; 2,000", "Total; ; ; 3,500"]
    notice = interests("Holder; Registered holder; Number; Votes", *rows)
    assert [(row.holder, row.votes) for row in notice.interests] == [("Elm", 1500), ("Oak", 2000)]


def test_a_total_on_the_form_is_known_with_its_label_misread():
    rows = ["13/4/20; Elm; Purchase; $26; 1,300", "14/4/20; Elm; Purchase; $28; 1,400", "Tota; Elm; ; $54; 2,700"]
    assert trades(read(form(*rows))) == [("13/04", 1300), ("14/04", 1400)]
