import math
import random
from collections import defaultdict

import pytest

from formnlu_core.errors import FormnluError
from formnlu_core.reading.names import first_named
from formnlu_core.register.aliases import parse_aliases
from formnlu_core.register.claims import Sighting
from formnlu_core.register.entities import resolve
from formnlu_core.register.naming import Role, name_key, style_of
from tests.register.filings import ACNS

A, B = ACNS[:2]
HEADER = "role,name,acn,entity\n"


def seen(text, acn="", years=(0, 1), notices=2, total=None):
    name = first_named(text) or ""
    totals = [math.log(total)] * 2 if total else []
    return Sighting(name_key(name), acn, style_of(name, text), name, notices, years[0] * 365, years[1] * 365, *totals)


def entities(role, *sightings, aliases=""):
    """Each entity's name, and the places of its sightings."""
    resolve(random.Random(0).sample(sightings, len(sightings)), role, parse_aliases(aliases.encode(), "aliases.csv"))
    found = defaultdict(list)
    for place, sighting in enumerate(sightings):
        found[sighting.entity_key, sighting.entity].append(place)
    return [(name, places) for (_, name), places in found.items()]


@pytest.mark.parametrize("role", Role)
def test_spellings_of_one_name_are_one_entity(role):
    spellings = ["The Caf\u00e9 & Co. Pty Ltd", "CAFE AND COMPANY PTY. LIMITED", "CAFE & CO P/L", "CAFE&CO PTY.LTD."]
    assert entities(role, *map(seen, spellings), seen(spellings[1], A)) == [(spellings[1], [0, 1, 2, 3, 4])]


@pytest.mark.parametrize("role", Role)
def test_likeness_alone_merges_nothing(role):
    names = ["Wattle Fund No 1 Ltd", "Wattle Fund No 2 Ltd", "Wattle Fund No 1 Pty Ltd", "Watle Fund No 1 Ltd"]
    assert len(entities(role, *map(seen, names))) == 4


@pytest.mark.parametrize("role", Role)
def test_an_acn_carries_an_entity_through_a_misspelling_and_a_new_name(role):
    old, misspelt = seen("Wattle Mining Ltd", A, (0, 5), 9), seen("Watle Mining Ltd", A, (2, 2), 1)
    new, without = seen("Banksia Lithium Ltd", A, (6, 7)), seen("BANKSIA LITHIUM LIMITED", "", (7, 8))
    assert entities(role, old, misspelt, new, without) == [("Banksia Lithium Ltd", [0, 1, 2, 3])]


@pytest.mark.parametrize(
    "group",
    ["Osprey Inc", "Osprey Group Limited", "Osprey Limited and its subsidiaries", "Osprey Limited", "Aldo Finch"],
)
@pytest.mark.parametrize("years", [(0, 1), (3, 4)])
def test_a_subsidiarys_number_beside_a_groups_name_does_not_join_them(group, years):
    subsidiary = seen("Osprey Nominees Pty Ltd", A)
    found = entities(Role.HOLDER, seen(group, A, years, 20), seen(group), subsidiary)
    assert found == [(first_named(group), [0, 1]), (subsidiary.name, [2])]


def test_a_group_that_gives_now_one_number_and_now_another_stays_whole():
    group = "Osprey Limited and its subsidiaries"
    assert entities(Role.HOLDER, seen(group, A), seen(group, B, (3, 4))) == [("Osprey Limited", [0, 1])]


@pytest.mark.parametrize(
    ("other", "joined"),
    [
        (seen("Banksia Ltd", A, (9.5, 11), 2), True),  # the old name lingers
        (seen("Banksia Ltd", A, (11, 12), 3, total=1e6), True),  # with a consolidation
        (seen("Wattle Lithium Ltd", A, (12, 12), 1, total=3e8), True),
        (seen("Banksia Ltd", A, (11, 11), 1), False),  # one notice is not enough
        (seen("Banksia Ltd", A, (9.3, 9.6), 4), False),  # the old name goes on filing
        (seen("Banksia Ltd", A, (10.1, 10.2), 2, total=2e9), False),
        (seen("Wattle Capital Ltd", A, (9, 9), 1, total=1e8), False),  # a sister, given the wrong number
        (seen("Wattle Capital Ltd", A, (9, 9), 1), False),
    ],
)
def test_a_second_name_beside_a_number_is_a_rename_only_on_evidence(other, joined):
    assert len(entities(Role.COMPANY, seen("Wattle Ltd", A, (0, 10), 20, total=2e8), other)) == 2 - joined


@pytest.mark.parametrize(
    ("other", "joined"),
    [
        (seen("Wattle Industries", "", (3, 3), 1), True),
        (seen("Wattle Industries Ltd", B, (2, 2), 1), True),  # a registry's or a subsidiary's number
        (seen("Wattle Industries Trust", B, (1, 1), 1, total=2.01e8), True),  # stapled
        (seen("Wattle Industries plc", "", (1, 1), 1, total=2e8), True),
        (seen("Wattle Industries plc", "", (1, 1), 1, total=9e8), False),
        (seen("Wattle Industries Ltd", B, (1, 1), 1, total=9e8), False),
        (seen("Wattle Industries Gold Ltd", B, (1, 1), 1, total=2e8), False),
    ],
)
def test_total_votes_tell_one_company_from_two(other, joined):
    assert len(entities(Role.COMPANY, seen("Wattle Industries Ltd", A, (0, 1), 2, total=2e8), other)) == 2 - joined


def test_funds_that_share_their_managers_number_stay_apart():
    assert (
        len(entities(Role.COMPANY, seen("Wattle Office Trust", A, (0, 5)), seen("Banksia Toll Fund", A, (2, 6)))) == 2
    )


def test_another_companys_number_is_a_slip():
    wattle, banksia = seen("Wattle Ltd", A, (0, 1), 3), seen("Banksia Ltd", B, (0, 1), 3)
    found = entities(Role.COMPANY, wattle, seen("Wattle Ltd", B, (4, 4), 1), banksia)
    assert found == [("Wattle Ltd", [0, 1]), ("Banksia Ltd", [2])]


@pytest.mark.parametrize("role", Role)
def test_namesakes_with_their_own_numbers_stay_apart(role):
    assert len(entities(role, seen("Wattle Pty Ltd", A, (0, 3), 8), seen("Wattle Pty Ltd", B, (9, 12), 4))) == 2


def test_a_missing_name_is_settled_only_by_a_number_with_one_bearer():
    assert entities(Role.HOLDER, seen("Wattle Ltd", A), seen("", A)) == [("Wattle Ltd", [0, 1])]
    assert entities(Role.HOLDER, seen("Wattle Ltd", A), seen("Osprey Inc", A), seen("", A))[2] == ("", [2])


def test_aliases_merge_through_a_chain_and_split():
    sightings = seen("Osprey Inc"), seen("Osprey LLC"), seen("Wattle Ltd", A), seen("Banksia Ltd", A, (3, 4))
    rows = "holder,Osprey Inc,,Osprey LLC\n,osprey llc,,Wattle Limited\nholder,Banksia Ltd,,Banksia Ltd\n"
    assert entities(Role.HOLDER, *sightings, aliases=HEADER + rows) == [("Wattle Ltd", [0, 1, 2]), ("Banksia Ltd", [3])]


@pytest.mark.parametrize(
    "text",
    [
        '\ufeffOur aliases\r\n\r\n Entity ;NAME;Role;ACN;note\r\nWattle;"Osprey, Inc";Holder;19;x\r\n;;;;\r\n',
        "role\tname\tacn\tentity\nholder\tOsprey, Inc\t89 000 000 019\tWattle",
        HEADER + 'holder, "Osprey, Inc", 19.0, Wattle\n# a comment\n',
    ],
)
def test_aliases_as_spreadsheets_save_them(text):
    clean = HEADER + 'holder,"Osprey, Inc",000000019,Wattle\n'
    assert parse_aliases(text.encode(), "a.csv") == parse_aliases(clean.encode(), "a.csv") != []


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"from,to\nA,B", "needs a row of headings"),
        (b"name,entity\nOsprey, Inc,Wattle", "line 2 has more cells"),
        (b"name,entity\nOsprey,", "line 2: a row needs an entity"),
        (b"acn,entity\n000000018,Wattle", "line 2: '000000018' is not a valid ACN"),
        (b"role,name,entity\nfund,A,B", "line 2: the role is 'fund'"),
        (b"name,entity\nA,B\na,C", "line 3: an earlier row"),
        (b"name,entity\nA,B\nB,A", "circle"),
    ],
)
def test_a_fault_in_the_aliases_is_named(data, message):
    with pytest.raises(FormnluError, match=message):
        parse_aliases(data, "a.csv")
