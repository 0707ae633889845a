import pytest

from formnlu_core.normalise.classes import is_total
from formnlu_core.normalise.overall import Votes, find_overall


@pytest.mark.parametrize(
    ("rows", "place", "is_doubted"),
    [
        ([("Options", 5, 9), ("Ordinary", 50, 90)], 1, False),
        ([("Ordinary", 10, 20), ("Ordinary", 30, 40), (None, None, 60)], 2, False),
        ([(None, 70, 0), ("Ordinary", 5, 90), (None, 75, 90)], 2, False),
        ([(None, 70, 0), ("Ordinary", 6, 90), ("GRANDTOTAL", 75, 90)], 2, False),
        ([("Ordinary", 10, 30), ("Options", 10, 5), ("Notes", 20, 7)], 0, False),
        ([("Ordinary", 10, 20), ("Ordinary", 10, 20)], 0, False),
        ([("Ordinary", 10, 20), ("Ordinary", 30, 40)], 0, True),
        ([("Ordinary", 70, 0), ("Ordinary", 5, 90)], 1, True),
    ],
)
def test_the_overall_row(rows, place, is_doubted):
    overall = find_overall([Votes(*row, is_total(row[0] or "")) for row in rows])
    assert (overall.place, bool(overall.doubt)) == (place, is_doubted)
