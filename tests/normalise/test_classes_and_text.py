import pytest

from formnlu_core.normalise.classes import is_total, parse_class, voting_rank
from formnlu_core.normalise.text import is_blank, is_reference


@pytest.mark.parametrize(
    ("text", "security_class"),
    [
        ("FULLY PAID ORDINARY \n(FPO) SHARES", "FULLY PAID ORDINARY (FPO) SHARES"),
        ("Fully Paid Units 'FPU'", "Fully Paid Units 'FPU'"),
        ("ORD A$1", "ORD A$1"),
        ("17Ordinary", "Ordinary"),
        ("1)Ordinary", "Ordinary"),
        ("Ordinary*", "Ordinary"),
        ("Ordinary (4)", "Ordinary"),
        ("Ordinary (see note 1)", "Ordinary"),
        ("1,000 Ordinary", "Ordinary"),
        ("Ordinary - 1,000", "Ordinary"),
        ("Preference Series 2", "Preference Series 2"),
        ("Convertible notes", "Convertible notes"),
        ("F.P.O.", "F.P.O."),
        ("Fully paid ordinary\nFully paid ordinary", "Fully paid ordinary"),
        ("Class A Class B", "Class A Class B"),
        *((text, None) for text in ("", "N/A", "1,000", "5.2%", "See Annexure A", "Total", "GRAND TOTAL:")),
        ("*The percentage is based on 1,000 shares on issue", None),
    ],
)
def test_a_class_is_kept_as_written(text, security_class):
    assert parse_class(text) == security_class


def test_totals():
    assert all(map(is_total, ["Total", "GRAND TOTAL", "Total votes:", "Aggregate holding"]))
    assert not any(map(is_total, ["Ordinary", "Sub-total", "Total return swap"]))


def test_the_main_voting_class_ranks_first():
    ordered = ["Fully paid ordinary", "CDIs", "WTL", "Partly paid ordinary", "Preference shares", "Options over ORD"]
    assert [voting_rank(text) for text in ordered] == [0, 1, 2, 3, 5, 6]
    assert voting_rank("Stapled securities") == voting_rank("Ordinary (including those under options)") == 0


def test_blanks():
    assert all(map(is_blank, ["", " - ", "\u2014", "N/A", "n.a.", "NA", "Not applicable", "__/__/__", "/ /"]))
    assert not any(map(is_blank, ["0", "Nil", "NAB", "A"]))


def test_references():
    pointers = ["See Annexure A", "Refer to annexure 'B'", "As per attached", "see above", "Annexure A", "See Appendix"]
    pointers += ["Please refer to the table below", "Each of the persons listed in Schedule 1", "SeeAnnexureA"]
    assert [text for text in pointers if not is_reference(text)] == []
    others = ["Wattle Ltd and the entities listed in Annexure A", "See Ping Lim", "Seek Limited", "1,000 (see note 1)"]
    others += ["Schedule Systems Pty Ltd", "As trustee"]
    assert [text for text in others if is_reference(text)] == []


@pytest.mark.parametrize("text", ["Click or tap here to enter text.", "Choose an item.", "[Insert name]"])
def test_a_templates_placeholder_is_blank(text):
    assert is_blank(text)
