"""New notices set by another hand than the generator's. Each value must be right, or else held."""

import io
from dataclasses import replace

import pytest
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import Paragraph, SimpleDocTemplate, Table

from formnlu_core.domain.forms import Key
from formnlu_core.domain.records import Regime
from formnlu_core.reading.kie.date_prompts import OtherDate, date_asked
from tests.reading.answers import read
from tests.reading.test_new_forms import TOTAL, VOTES, facts, faults, held

NAMES = (
    *("Holding percentage", "Voting power", "Total derivatives", "Relatable derivatives"),
    *("Derivatives capable of physical settlement", "Derivatives not capable of physical settlement", "Shorts"),
)
FIGURES = dict(zip("ABCDEFG", VOTES.values(), strict=True))
WANTED = replace(
    facts(),
    company_name="Wattle Foods Limited",
    company_id="000000019",
    holder_name="Finch Capital Pty Ltd",
    holder_id="010499966",
    event_date="2026-12-22",
    previous_given_date="2026-12-08",
    previous_notice_date="2026-12-07",
    holdings=[replace(facts().holdings[0], security_class=None)],
)
MEMBER, MEMBERS_ID = "Heron Trading Pty Ltd", "005 749 986"
HOLDER = [[["Name", WANTED.holder_name], ["ACN", "010 499 966"]]]
EVENT = ["Date of event", "22/12/2026"]
PREVIOUS = [["Previous notice given on", "08/12/2026"], ["Previous notice dated", "07/12/2026"]]


def label(letter):
    return f"{NAMES['ABCDEFG'.index(letter)]} ({letter})"


def cells(letter, period):
    return [f"{FIGURES[letter][period]:,}", f"{FIGURES[letter][period] * 100 / TOTAL:.2f}%"]


def both(letter, period):
    return "{1} ({0} votes)".format(*cells(letter, period))


def across(letters, periods=("Previous", "Present"), name=label):
    head = ["", *(f"{period} {unit}" for period in periods for unit in ("votes", "%"))]
    return [[head, *([name(one), *cells(one, 0), *cells(one, 1)] for one in letters)]]


def of_period(letters, period):
    return [["", "Votes", "Percentage"], *([label(one), *cells(one, period)] for one in letters)]


def notice(figures=across, holder=HOLDER, dates=([EVENT, *PREVIOUS],), later=(), interests=()):
    """Each part is a list of paragraphs and tables."""
    parts = [
        *("Substantial Holding Notice", "Section 671BB", "1. Chapter 6C body"),
        [["Name", WANTED.company_name], ["ACN", "000 000 019"]],
        *("2. Discloser", *holder, "3. Reason for notice", "[ ] Initial", "[X] Change", "[ ] Ceasing", *dates),
        *("4. Previous and present holding percentage in the Chapter 6C body", *figures("AB"), *interests),
        *("6. Previous and present derivative-based percentages", *figures("CDEFG"), *later),
    ]
    style, file = ParagraphStyle("body", fontSize=8, leading=10, spaceBefore=5, spaceAfter=5), io.BytesIO()
    story = [
        Paragraph(part, style)
        if isinstance(part, str)
        else Table(part, hAlign="LEFT", style=[("GRID", (0, 0), (-1, -1), 0.5, "black"), ("SIZE", (0, 0), (-1, -1), 8)])
        for part in parts
    ]
    SimpleDocTemplate(file, leftMargin=40, rightMargin=40).build(story)
    [found] = read(file.getvalue()).notices
    assert found.regime is Regime.NEW_NOTICE
    return found


READ = {
    "a movement in words": lambda letters: [
        [[*row, "No change" if place else "Movement"] for place, row in enumerate(across(letters)[0])]
    ],
    "sentences": lambda ls: [f"{label(x)} is now {both(x, 1)}, and was {both(x, 0)} at the last notice." for x in ls],
    "one paragraph": lambda ls: [" ".join(f"{label(x)} moved to {both(x, 1)} from {both(x, 0)}." for x in ls)],
    "names after figures": lambda ls: [
        f"{period}: {'; '.join(f'{both(x, n)} for {label(x)}' for x in ls)}."
        for n, period in enumerate(("Previous", "Present"))
    ],
    "a table for each period": lambda ls: [
        *("Position at previous notice", of_period(ls, 0), "Position at the date of this notice", of_period(ls, 1))
    ],
    "no letters": lambda ls: across(ls, ("Pre-event", "Post-event"), lambda x: label(x)[:-4]),
    "labels between the periods": lambda ls: [[[*row[1:3], row[0], *row[3:]] for row in across(ls)[0]]],
}
HELD = {
    "captions below": lambda ls: [of_period(ls, 0), "Table: previous", of_period(ls, 1), "Table: present"],
    "names below": lambda ls: [part for x in ls for part in ([row[1:] for row in across(x)[0]], label(x))],
    "one period unknown": lambda ls: across(ls, ("Then", "Present")),
    "arrows": lambda ls: [f"{label(x)}: {both(x, 0)} => {both(x, 1)}" for x in ls],
    "thousands": lambda ls: ["Votes are in thousands", *across(ls)],
}


@pytest.mark.parametrize("layout", READ)
def test_figures_are_read_by_their_words(layout):
    assert not faults(WANTED, notice(READ[layout]), "wrong", "held_wrong", "held_right")


@pytest.mark.parametrize("layout", HELD)
def test_figures_whose_labels_may_be_anothers_are_held(layout):
    found = notice(HELD[layout])
    assert not faults(WANTED, found, "wrong")
    assert (found.previous_votes, found.present_votes) == (None, None)


def test_e_and_f_are_held_if_their_names_are_the_other_way_about():
    swapped = {"E": "F", "F": "E"}
    found = notice(lambda ls: across(ls, name=lambda x: f"{label(x)[:-3]}({swapped.get(x, x)})"))
    assert not [row for row in found.measures if "physical" in row.measure and row.present_votes is not None]


def listed(heading, *rows):
    return [heading, [["Holder", "Statutory basis", "Class", "Number"], *([MEMBER, a, "ORD", b] for a, b in rows)]]


def test_periods_that_the_list_of_interests_gainsays_are_held():
    interests = listed("5. Relevant interests", ("608(1)(a)", cells("B", 1)[0]))
    found = notice(lambda letters: across(letters, ("Present", "Previous")), interests=interests)
    assert not faults(WANTED, found, "wrong")


@pytest.mark.parametrize("swap", ["EF", "DG"])
def test_letters_that_the_lists_gainsay_are_held(swap):
    later = listed("7. Deemed economic interests", ("671AA", cells("E", 1)[0]), ("671AF", cells("F", 1)[0]))
    later += listed("8. Offsetting short positions", ("671AS", cells("G", 1)[0]))
    other = {one: swap[place ^ 1] for place, one in enumerate(swap)}
    found = notice(lambda letters: across(letters, name=lambda one: label(other.get(one, one))), later=later)
    assert not faults(WANTED, found, "wrong")


@pytest.mark.parametrize(
    ("holder", "field"),
    [
        ([[["Name", "Role"], [MEMBER, "Group member"], [WANTED.holder_name, "Discloser"]]], Key.HOLDER_NAME),
        ([[["Name", WANTED.holder_name], ["Parent", MEMBER], ["Parent ACN", MEMBERS_ID]]], Key.HOLDER_ID),
        ([[["Name", f"Click or tap here to enter text. {WANTED.holder_name}"]]], Key.HOLDER_NAME),
    ],
    ids=["a member first", "another's number", "a placeholder"],
)
def test_another_partys_name_or_number_is_not_published(holder, field):
    found = notice(holder=holder)
    assert getattr(found, field) in (None, getattr(WANTED, field))
    assert found.holder_name == WANTED.holder_name or Key.HOLDER_NAME in held(found)


@pytest.mark.parametrize(
    ("dates", "later"),
    [
        ([[EVENT], "This follows its notice of 7 December 2026 (lodged 8 December 2026)."], []),
        ([[EVENT], [["", "Given", "Dated"], ["Previous notice", "08/12/2026", "07/12/2026"]]], []),
        ([[row[::-1] for row in (EVENT, *PREVIOUS)]], []),
        ([[["Position", "22/12/2026"], ["Date", "24/12/2026"], *PREVIOUS]], []),
        ([[EVENT]], ["12. Other particulars", PREVIOUS]),
    ],
    ids=["a sentence", "a grid", "prompts after", "a bare prompt", "further on"],
)
def test_no_date_is_passed_over_or_taken_for_another(dates, later):
    assert not faults(WANTED, notice(dates=dates, later=later), "wrong")


@pytest.mark.parametrize(
    ("prompt", "asked"),
    [
        ("Threshold crossed on", Key.EVENT_DATE),
        ("Last notice released to ASX", Key.PREVIOUS_GIVEN_DATE),
        ("Date of most recent notice (if any)", Key.PREVIOUS_NOTICE_DATE),
        ("Date change notified", OtherDate.THIS_NOTICE),
        ("Date of previous change", OtherDate.UNKNOWN),
        ("Previous notice dated and given", OtherDate.UNKNOWN),
        ("Date", OtherDate.BARE),
    ],
)
def test_what_a_prompt_asks_for(prompt, asked):
    assert date_asked(prompt) is asked
