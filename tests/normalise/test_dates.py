from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from formnlu_core.normalise.dates import parse_date, parse_date_range, proves_day_first, proves_month_first

seeded = settings(derandomize=True, deadline=None, max_examples=60)
days = st.dates(date(1985, 1, 1), date(2060, 12, 31))
SPELLINGS = [
    "{d:%d/%m/%Y}",
    "{d.day}/{d.month}/{d:%y}",
    "{d.day} / {d.month} / {d:%y}",
    "_{d:%d}_ /_{d:%m}_ /_{d:%Y}___",
    "..{d:%d}../..{d:%m}../..{d:%Y}..",
    "{d:%d.%m.%Y}",
    "{d:%d-%m-%y}",
    "{d:%d\u2013%m\u2013%Y}",
    "{d:%d %m %Y}",
    "{d:%Y-%m-%d}",
    "{d:%d/%b/%Y}",
    "{d:%d/%B/%Y}",
    "{d.day}-{d:%b-%y}",
    "{d:%d%b%Y}",
    "{d.day}th {d:%B %Y}",
    "{d.day}th day of {d:%B, %Y}",
    "{d:%A, %d %B %Y}",
    "{d:%B} {d.day}, {d.year}",
    "{d:%d %B}\n{d.year}",
]
REMARKS = [
    "{}",
    "{}.",
    "on {}",
    "Given to the Chapter 6C body on: {}",
    "{}*",
    "{} (2)",
    "{} 4:30pm",
    "{} 10 am",
    "{} (amends the notice of 1 May 1984)",
    "{} (Sydney time)",
]


@seeded
@given(days)
def test_every_spelling_of_a_day_is_read(day):
    texts = [remark.format(spelling.format(d=day)) for spelling in SPELLINGS for remark in REMARKS]
    assert [text for text in texts if parse_date(text) != day or parse_date_range(text)] == []


@seeded
@given(days, days, st.sampled_from(["{} - {}", "{} to {}", "From {} until {}", "between {} and {}", "{}\u2013{}"]))
def test_a_range_is_never_a_day(one, other, joint):
    first, last = sorted((one, other))
    for spelling in SPELLINGS:
        text = joint.format(spelling.format(d=first), spelling.format(d=last))
        assert (parse_date_range(text), parse_date(text)) == ((first, last), None), text


@seeded
@given(days)
def test_only_a_day_over_twelve_proves_the_order(day):
    american, australian = f"{day:%m/%d/%Y}", f"on {day:%d.%m.%y}"
    assert parse_date(american, month_first=True) == day
    assert proves_month_first(american) == proves_day_first(australian) == (day.day > 12)
    assert not proves_day_first(american)
    assert not proves_month_first(australian)
    assert not proves_month_first(f"{day:%B %d, %Y}")


ACROSS_MONTHS = [
    ("{d.day} {d:%B}", "{d.day} {d:%B %Y}"),
    ("{d:%d %b.}", "{d:%d %b. %y}"),
    ("{d:%d-%b}", "{d:%d-%b-%y}"),
    ("{d:%d/%m}", "{d:%d/%m/%y}"),
    ("{d.day}.{d.month}", "{d:%d.%m.%Y}"),
    ("{d:%b} {d.day}", "{d:%b} {d.day}, {d.year}"),
]
WITHIN_A_MONTH = [("{d.day}", "{d:%d/%m/%y}"), ("{d.day}th", "{d.day}th {d:%B %y}"), ("{d:%B %d}", "{d:%d, %Y}")]


@seeded
@given(days, st.integers(1, 12), st.integers(1, 28), st.sampled_from(["-", " - ", " \u2013 ", " to ", "-\n"]))
def test_a_range_may_leave_its_month_and_year_to_the_end(day, month, other_day, joint):
    for spellings, other_month in ((ACROSS_MONTHS, month), (WITHIN_A_MONTH, day.month)):
        first, last = sorted((day, day.replace(month=other_month, day=other_day)))
        for start, end in spellings:
            text = start.format(d=first) + joint + end.format(d=last)
            assert (parse_date_range(text), parse_date(text)) == ((first, last), None), text


@pytest.mark.parametrize("text", ["1 4/03/2 008", "20080314", "14032008", "2008-03-14T10:00:00", "14 MAR. '08"])
def test_rarer_spellings(text):
    assert parse_date(text) == date(2008, 3, 14)


@pytest.mark.parametrize(
    "text",
    [
        *("", "/ /", "N/A", "Various", "March 2008", "31/02/2008", "6/13/2023", "14/03/208", "14/03/2208", "141312003"),
        *("12 & 13 March 2008", "12/03/2008 and 14/03/2008", "12/03/2008\n14/03/2008", "12/03/2008, 14/03/2008"),
        *("since 12/03/2008", "prior to 12 March 2008", "12/03/2008 to date", "12/03/2008 -", "14/03/20O8"),
        *("1,234,567", "12.5", "10 20 30,000", "114/03/2008"),
    ],
)
def test_what_is_not_one_sure_day(text):
    assert parse_date(text) is None


def test_a_list_or_a_backward_pair_is_no_range():
    assert parse_date_range("12/03/2008 and 14/03/2008") is None
    assert parse_date_range("14/03/2008 to 12/03/2008") is None


@settings(seeded, max_examples=300)
@given(st.text("0123456789/ -.,mayto\u0663\u00b2", max_size=24))
def test_any_text_gives_a_day_a_range_or_neither(text):
    assert parse_date(text) is None or parse_date_range(text) is None


@seeded
@given(days)
def test_a_day_in_boxes_or_in_its_prompts_sentence(day):
    texts = " ".join(f"{day:%d%m%Y}"), "|".join(f"{day:%d%m%y}"), f"It was given to the company on {day:%d %B %Y}."
    assert [parse_date(text) for text in texts] == [day] * 3
