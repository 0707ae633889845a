"""The Substantial Holding Notice, transitional annexures and New Zealand's disclosures, from bytes to records."""

import random
from dataclasses import asdict, replace

import pytest

from benchmarks.new_forms import outcomes
from formnlu_core.domain.forms import FIGURE_KEYS, HEADER_KEYS, Key
from formnlu_core.domain.geometry import Box
from formnlu_core.domain.records import Measure, MeasureKind, Regime, Status
from formnlu_core.reading.layout.items import item_opened
from formnlu_core.reading.values.new_forms.figure_labels import UNCLEAR, Label, Period, label_of
from formnlu_core.reading.values.new_forms.figure_lines import Unit
from formnlu_core.samples.compose import compose_form
from formnlu_core.samples.files import Medium, make_sample
from formnlu_core.samples.house_style import invent_style
from formnlu_core.samples.new_facts import invent_under
from formnlu_core.samples.sheet import Typesetter
from formnlu_core.samples.ticks import MANNERS, set_box
from tests.reading.answers import read
from tests.reading.test_notices import joined, page_of_text, pdf_of, printed, retyped

REGIMES = list(Regime)[1:]
TOTAL = 200_000_000
# Previous and present votes, so that C = D + E + F and A = B + E + F.
VOTES = {
    MeasureKind.HOLDING: (14_000_000, 11_000_000),
    None: (8_000_000, 4_000_000),
    MeasureKind.DERIVATIVE: (7_000_000, 7_600_000),
    MeasureKind.RELATABLE_DERIVATIVE: (1_000_000, 600_000),
    MeasureKind.PHYSICAL_DERIVATIVE: (2_400_000, 1_800_000),
    MeasureKind.NONPHYSICAL_DERIVATIVE: (3_600_000, 5_200_000),
    MeasureKind.OFFSETTING_SHORT: (500_000, 900_000),
}


def facts(regime=Regime.NEW_NOTICE, changes=()):
    """A change of holding, with 2% of the votes and 5.5% in all."""
    notice = replace(invent_under(regime, random.Random(1), "604"), total_votes=TOTAL, measures=[])
    for kind, (previous, present) in (VOTES | dict(changes)).items():
        figures = dict(
            zip(FIGURE_KEYS, (previous, previous * 100 / TOTAL, present, present * 100 / TOTAL), strict=True)
        )
        if kind:
            notice.measures.append(Measure(measure=kind, **figures))
        else:
            notice = replace(notice, holdings=[replace(notice.holdings[0], **figures)], **figures)
    return notice


def faults(wanted, found, *kinds):
    return [fault for fault in outcomes(asdict(wanted), found) if fault[0] in kinds]


def held(found):
    return {item.field for item in found.review if not item.field.startswith(("transactions", "interests"))}


@pytest.mark.parametrize("form", ["603", "604", "605"])
@pytest.mark.parametrize("regime", REGIMES)
def test_a_plain_notice_is_read_whole(regime, form):
    sample = make_sample(2, form=form, regime=regime, plain=True)
    [found] = read(sample.data).notices
    assert not faults(sample.notice, found, "wrong", "held_right", "held_wrong")
    assert "measures" not in found.unread_sections
    assert [(row.date, row.quantity) for row in found.transactions] == [
        (row.date, row.quantity) for row in sample.notice.transactions
    ]


def test_the_rows_of_items_5_7_and_8_keep_their_item_numbers():
    notice = facts()
    notice.interests = [replace(notice.interests[0], section=item, number=item * 1_000_000) for item in (5, 7, 8)]
    [found] = read(printed(notice)).notices
    assert [(row.section, row.number) for row in found.interests] == [(5, 5e6), (7, 7e6), (8, 8e6)]
    assert found.total_votes == TOTAL


@pytest.mark.parametrize("regime", REGIMES)
def test_nothing_is_published_wrong_in_any_layout(regime):
    judged = []
    for seed in range(25):
        sample = make_sample(seed, regime=regime)
        [found] = read(sample.data).notices
        assert not faults(sample.notice, found, "wrong"), seed
        judged += [outcome for outcome, *_ in outcomes(asdict(sample.notice), found)]
    assert judged.count("right") > 0.95 * len(judged)


@pytest.mark.parametrize("regime", REGIMES)
def test_a_scan_is_read(regime):
    sample = make_sample(3, form="604", regime=regime, medium=Medium.SCAN, plain=True)
    [found] = read(sample.data).notices
    assert not faults(sample.notice, found, "wrong", "held_wrong")
    assert (found.form, found.present_pct) == ("604", sample.notice.present_pct)


@pytest.mark.parametrize(
    "seed",
    [31012, 31019, 31082, 31133, 31160, 31192],
    ids=["lone zero", "comma for a stop", "shaded header", "unknown column", "overshooting tick", "7 read as T"],
)
def test_a_scans_form_and_figures_are_published(seed):
    sample = make_sample(seed, regime=Regime.NEW_NOTICE, medium=Medium.SCAN)
    [found] = read(sample.data).notices
    faulty = faults(sample.notice, found, "wrong", "held_wrong", "held_right")
    assert not [fault for fault in faulty if fault[1] == "form" or fault[1].endswith(("_votes", "_pct"))]


def test_a_class_that_a_scan_parts_is_not_published_in_part():
    sample = make_sample(31086, regime=Regime.NEW_NOTICE, medium=Medium.SCAN)
    [found] = read(sample.data, summary_only=True).notices
    assert found.holdings[0].security_class in (None, "Voting shares")


@pytest.mark.parametrize(
    ("line", "current", "item"),
    [
        ("Iitem 5. Details of relevant interests", 4, 5),
        ("T. Deemed economic interests", 6, 7),
        ("Item L. To", 0, 1),
        ("Holder of interest Registered holder Person entitled", 4, 5),
        ("Deemed economic interests (physical)", 6, None),
        ("Holder Statutory basis Agreements", 7, None),
    ],
)
def test_which_item_a_line_opens(line, current, item):
    assert item_opened(line, current) == item


def ticked(manner, ticks, notice):
    """The plain notice, with its tick boxes drawn anew."""
    style = invent_style(random.Random(0), plain=True)
    sheets = compose_form(style, notice)
    labels = [run for run in sheets[0].runs if run.text in ("Initial", "Change", "Ceasing")][:3]
    sheets[0].rules = [rule for rule in sheets[0].rules if not labels[0].top - 3 < rule.top < labels[2].top + 12]
    setter = Typesetter(0, 0, 0, 0)
    setter.sheets = sheets[:1]
    for label, is_on in zip(labels, ticks, strict=True):
        set_box(setter, style, manner, Box(label.left - 20, label.top, label.left - 11, label.top + 9), is_on)
    return pdf_of(sheets)


@pytest.mark.parametrize("manner", MANNERS)
def test_a_tick_is_read_however_it_is_made(manner):
    [found] = read(ticked(manner, (False, True, False), facts()), summary_only=True).notices
    assert (found.form, found.present_pct, held(found)) == ("604", 2.0, set())


@pytest.mark.parametrize(
    ("ticks", "guess"),
    [((False, False, False), "604"), ((True, True, False), "603"), ((False, False, True), "605")],
    ids=["none", "two", "ceasing with 5.5% left"],
)
def test_a_doubtful_reason_is_held(ticks, guess):
    [found] = read(ticked("cross", ticks, facts())).notices
    assert found.form is None
    assert [item.guess for item in found.review if item.field == "form"] == [guess]


@pytest.mark.parametrize("regime", [Regime.NEW_NOTICE, Regime.TRANSITIONAL])
@pytest.mark.parametrize(
    ("changes", "places"),
    [
        ({MeasureKind.PHYSICAL_DERIVATIVE: (2_400_000, 1_700_000)}, {1, 2, 3, 4}),
        ({MeasureKind.HOLDING: (14_000_000, 12_000_000)}, {0, 1}),
        ({MeasureKind.HOLDING: (14_000_000, 3_000_000)}, {0}),
    ],
    ids=["C is not D + E + F", "A is over B + C", "A is under B"],
)
def test_figures_that_fail_their_arithmetic_are_held(regime, changes, places):
    notice = facts(regime, changes)
    [found] = read(printed(notice)).notices
    assert {path for path in held(found) if path.startswith("measures")} == {
        f"measures.{place}.present_{unit}" for place in places for unit in ("votes", "pct")
    }
    assert not faults(notice, found, "wrong", "held_wrong")


@pytest.mark.parametrize("regime", [Regime.NEW_NOTICE, Regime.NEW_ZEALAND])
def test_a_percentage_that_implies_another_total_is_held(regime):
    [found] = read(retyped(facts(regime), {Key.PRESENT_PCT: "2.40%"})).notices
    assert (found.present_pct, found.previous_votes) == (None, 8_000_000)
    assert [item.guess for item in found.review if item.field == "present_pct"] == [2.4]


def test_columns_under_unforeseen_headers_are_held():
    notice = facts()
    [found] = read(retyped(notice, {"Previous notice": "Then", "Present notice": "Today"})).notices
    assert not faults(notice, found, "wrong")
    assert held(found) >= set(FIGURE_KEYS)


def test_periods_that_the_movement_gainsays_are_held():
    notice = facts()
    [found] = read(retyped(notice, {"Previous notice": "Present notice", "Present notice": "Previous notice"})).notices
    assert not faults(notice, found, "wrong")
    assert found.present_votes is None


def test_a_blank_is_no_zero_and_a_is_never_derived():
    notice = facts(Regime.TRANSITIONAL)
    notice.measures = [row for row in notice.measures[1:] if row.measure is not MeasureKind.OFFSETTING_SHORT]
    [found] = read(printed(notice)).notices
    assert found.measures == notice.measures


def test_a_transitional_form_says_when_its_measures_were_not_read():
    notice = facts(Regime.TRANSITIONAL)
    for record in (read(printed(replace(notice, measures=[]))), read(printed(notice), summary_only=True)):
        [found] = record.notices
        assert (found.measures, found.present_pct) == ([], 2.0)
        assert "measures" in found.unread_sections


def test_an_annexure_in_sentences_is_read():
    annexure = page_of_text(
        "Annexure B",
        "The total votes on issue are 200,000,000.",
        "The derivative-based holding percentage rose from 1.00% to 3.50%.",
        "The cash-settled derivative percentage rose from 1.00% to 3.50%.",
    )
    [found] = read(joined(printed(replace(facts(Regime.TRANSITIONAL), measures=[])), annexure)).notices
    assert [(row.measure, row.previous_pct, row.present_pct) for row in found.measures] == [
        (MeasureKind.DERIVATIVE, 1.0, 3.5),
        (MeasureKind.NONPHYSICAL_DERIVATIVE, 1.0, 3.5),
    ]
    assert "measures" in found.unread_sections  # it says nothing of D, E and G


def test_a_total_whose_words_follow_it_is_no_second_value():
    annexure = page_of_text(
        "Annexure B",
        " " * 50 + "Present votes          Present %",
        "Derivative-based (C)" + " " * 20 + "7,000,000               3.50%",
        "Percentages are based on 200,000,000 votes on issue.",
    )
    [found] = read(joined(printed(replace(facts(Regime.TRANSITIONAL), measures=[])), annexure)).notices
    assert [(row.present_votes, row.present_pct) for row in found.measures] == [(7_000_000, 3.5)]


def test_one_event_under_both_laws_is_one_notice():
    australian = facts(Regime.TRANSITIONAL)
    twin, other = (
        replace(facts(Regime.NEW_ZEALAND), event_date=day, signature_date=day)
        for day in (australian.event_date, australian.previous_notice_date)
    )
    assert [found.regime for found in read(joined(printed(twin), printed(australian))).notices] == [Regime.TRANSITIONAL]
    assert len(read(joined(printed(other), printed(australian))).notices) == 2


def test_a_letter_about_the_new_notice_is_none():
    letter = page_of_text("Dear Sir", "From June we will use the Substantial Holding Notice, as the new law requires.")
    assert read(letter).status is Status.NOT_A_NOTICE


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("Derivative-based holding percentage 8 (C)", Label("C")),
        ("Derivative-based holding percentage 8 C", Label("C")),
        ("C = D + E + F", Label("C")),
        ("Deemed non-physically settleable derivative-based holding percentage", Label("F")),
        ("(E) Cash-settled derivatives", Label(UNCLEAR)),
        ("(F) Physically settleable derivatives", Label("E")),
        ("Physical and cash-settled derivatives", Label(UNCLEAR)),
        ("See Annexure A", Label()),
        ("Votes before the change", Label(None, Period.PREVIOUS, Unit.VOTES)),
        ("Change since the previous notice", Label(None, Period.MOVEMENT)),
        ("(b) total in class:", Label(unit=Unit.TOTAL)),
    ],
)
def test_what_a_label_says(text, label):
    assert label_of(text) == label


def test_rare_layouts_of_the_old_forms_are_read():
    judged = []
    for seed in range(40):
        sample = make_sample(seed, unusual=True)
        for found in read(sample.data, summary_only=True).notices[:1]:
            judged += [entry for entry in outcomes(asdict(sample.notice), found) if entry[1] in HEADER_KEYS]
    assert not [entry for entry in judged if entry[0] == "wrong"]
    assert sum(entry[0].endswith("right") for entry in judged) > 200


def test_a_figure_that_ends_in_671_does_not_make_a_disclosure_australian():
    [found] = read(printed(facts(Regime.NEW_ZEALAND, {None: (8_000_000, 4_000_671)}))).notices
    assert (found.regime, found.present_votes) == (Regime.NEW_ZEALAND, 4_000_671)
