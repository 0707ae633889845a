import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from formnlu_core.normalise.numbers import parse_percentage, parse_quantity, parse_votes, vote_readings

seeded = settings(derandomize=True, deadline=None, max_examples=80)
counts = st.integers(1, 10**11)
SETTINGS = [
    *("{}", " {} ", "{}*", "*{}", "{}\u00b9", "{} (1)", "{} \nshares", "{}shares", "Ordinary {}", "ORD - {}", "{} FPO"),
    *("{} See note 1", "{} (including 5,000 held as ADRs)", "{} ordinary shares of $0.50 each", "{} (5.2%)"),
]


@seeded
@given(counts)
def test_counts_however_grouped_and_set(count):
    grouped = f"{count:,}"
    figures = [str(count), grouped, grouped + ".00", *(grouped.replace(",", mark) for mark in (", ", " ", "'"))]
    texts = [setting.format(figure) for figure in figures for setting in SETTINGS]
    assert [text for text in texts if not parse_votes(text) == parse_quantity(text) == count] == []


@seeded
@given(st.integers(1000, 10**11), st.integers(1, 13))
def test_a_grouped_figure_may_be_broken_anywhere(count, place):
    grouped = f"{count:,}"
    assert parse_votes(f"{grouped[:place]} {grouped[place:]}") == count


@seeded
@given(counts, st.sampled_from(["-{}", "- {}", "-\n{}", "\u2212{}", "({})", "{}-", "({}) Ordinary", "Ordinary -{}"]))
def test_a_decrease_is_a_quantity_and_no_count_of_votes(count, setting):
    text = setting.format(f"{count:,}")
    assert (parse_quantity(text), parse_votes(text)) == (-count, None)


@seeded
@given(st.integers(1000, 10**9), st.integers(1000, 10**9), st.sampled_from([" ", "\n", " / ", " - ", " ORD and "]))
def test_two_counts_are_no_count(one, other, joint):
    text = f"{one:,}{joint}{other:,}"
    assert (parse_quantity(text), parse_votes(text)) == (None, None)


@pytest.mark.parametrize(
    ("text", "votes"),
    [
        ("Nil", 0),
        ("NIL shares", 0),
        ("0", 0),
        ("1,250.90", 1250.9),
        ("1.204.031", 1204031),
        ("1.204.031,50", 1204031.5),
    ],
)
def test_nil_fractions_and_continental_figures(text, votes):
    assert parse_votes(text) == votes


def test_three_decimals_may_be_a_slip_for_thousands():
    assert vote_readings("21,455.301") == (21455301, 21455.301)
    assert parse_votes("21,455.301") is None
    assert parse_quantity("21,455.301") == 21455.301


@pytest.mark.parametrize(
    "text",
    [
        *("", "-", "N/A", "See Annexure 1", "5.2%", "$1,000", "12/06/2024", "1,23,456", "12,34", "1,2O4", "l,204"),
        *(",204", "1.5m", "2 million", "less than 1,000", "9" * 30, "nan", "1e5"),
    ],
)
def test_what_is_no_count(text):
    assert (parse_quantity(text), parse_votes(text)) == (None, None)


@seeded
@given(st.integers(0, 10000))
def test_percentages_however_set(hundredths):
    figure = f"{hundredths / 100:.2f}"
    around = ["{}", "{}%", "*{}%", "{} %*", "{} See note 1", "{}% (based on 1,000 shares)", "{}% based on 90 units"]
    around += ["approx. {} per cent", "({}%)", "1,000,000 ({}%)", "{}% (99.999% fully diluted)", "{}%\u00b2", "{}% (5)"]
    figures = [figure, figure.replace(".", ","), figure.replace(".", ". "), figure.replace(".", "\u00b7")]
    texts = [setting.format(written) for written in figures for setting in around]
    assert [text for text in texts if parse_percentage(text) != hundredths / 100] == []


@pytest.mark.parametrize(
    ("text", "pct"), [("Nil", 0), (".46%", 0.46), ("7%", 7), ("5..12%", 5.12), ("9.9384%", 9.9384), ("5,123%", 5.123)]
)
def test_other_percentages(text, pct):
    assert parse_percentage(text) == pct


@pytest.mark.parametrize(
    "text",
    [
        "",
        "%",
        "43,320,968",
        "5,123",
        "546%",
        "<5%",
        "less than 5%",
        "5.1% 6.2%",
        "5-46%",
        "1 2.5%",
        "5.4.6",
        "S.46%",
        "-5%",
    ],
)
def test_what_is_no_percentage(text):
    assert parse_percentage(text) is None


@settings(seeded, max_examples=400)
@given(st.text("0123456789,. -()%'$n\u0663", max_size=14))
def test_any_text_gives_none_or_a_value_in_range(text):
    assert 0 <= (parse_percentage(text) or 0) <= 100
    assert parse_votes(text) in (None, parse_quantity(text))


def test_a_stray_point_makes_no_percentage():
    assert parse_percentage(".0.29") is None
