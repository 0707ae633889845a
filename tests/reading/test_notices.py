"""Generated notices, from their bytes to their records."""

import datetime as dt
import io
import random
from dataclasses import replace

import pypdfium2
import pytest
from reportlab.pdfgen.canvas import Canvas

from formnlu_core.domain.forms import FIGURE_KEYS, HEADER_KEYS
from formnlu_core.domain.options import Reader
from formnlu_core.domain.records import Holding, Regime, Status
from formnlu_core.reading.layout.form_start import find_form_start
from formnlu_core.samples import spelling
from formnlu_core.samples.compose import compose_cover_letter, compose_form
from formnlu_core.samples.facts import invent_notice
from formnlu_core.samples.files import draw_sheet, make_sample
from formnlu_core.samples.house_style import invent_style
from tests.reading.answers import mistakes, read


def facts(seed=1, form="604", **changes):
    return replace(invent_notice(random.Random(seed), form), **changes)


def printed(notice):
    return make_sample(0, notice=notice, plain=True).data


def pdf_of(sheets):
    file = io.BytesIO()
    canvas = Canvas(file)
    for sheet in sheets:
        draw_sheet(canvas, sheet)
    canvas.save()
    return file.getvalue()


def retyped(notice, changes):
    """The plain form, with some of its texts, or some keys' values, typed otherwise."""
    sheets = compose_form(invent_style(random.Random(0), plain=True), notice)
    for sheet in sheets:
        for place, run in enumerate(sheet.runs):
            if (text := changes.get(run.text, changes.get(run.label.key))) is not None:
                sheet.runs[place] = replace(run, text=text, width=run.type.width(text))
        sheet.runs = [run for run in sheet.runs if run.text]
    return pdf_of(sheets)


def page_of_text(*lines):
    file = io.BytesIO()
    canvas = Canvas(file)
    for number, line in enumerate(lines):
        canvas.drawString(50, 780 - 24 * number, line)
    canvas.save()
    return file.getvalue()


def joined(*files):
    whole, file = pypdfium2.PdfDocument.new(), io.BytesIO()
    for data in files:
        whole.import_pages(pypdfium2.PdfDocument(data))
    whole.save(file)
    return file.getvalue()


@pytest.mark.parametrize("reader", Reader)
@pytest.mark.parametrize("form", ["603", "604", "605"])
def test_a_plain_form_is_read_whole(form, reader):
    sample = make_sample(3, form=form, plain=True)
    record = read(sample.data, reader=reader)
    [notice] = record.notices
    assert record.status is Status.OK
    assert (notice.form, notice.holdings) == (form, sample.notice.holdings)
    assert mistakes(sample.notice, notice) == ([], [])
    assert [abs(trade.quantity) for trade in notice.transactions] == [
        abs(t.quantity) for t in sample.notice.transactions
    ]


def test_invented_filers_are_read():
    samples = [make_sample(seed) for seed in range(5000, 5120)]
    results = [mistakes(sample.notice, read(sample.data, summary_only=True).notices[0]) for sample in samples]
    assert sum(len(wrong) for wrong, _ in results) <= 3
    assert sum(len(held) for _, held in results) <= 12


def test_the_overall_position_is_the_voting_class_even_when_options_come_first():
    notice = facts()
    options = Holding(
        security_class="Options", previous_votes=500, previous_pct=0.1, present_votes=900, present_pct=0.2
    )
    notice.holdings.insert(0, options)
    [found] = read(printed(notice)).notices
    assert found.holdings == notice.holdings
    assert found.present_votes == notice.holdings[1].present_votes


def test_a_grand_total_in_a_later_table_is_the_overall_position():
    figures = ((1, "Ordinary", 100_000, 0.5), (2, "Ordinary", 1_100_000, 5.5), (3, "Grand total", 1_200_000, 6.0))
    holdings = [
        Holding(table=n, security_class=name, present_votes=votes, present_pct=pct) for n, name, votes, pct in figures
    ]
    [found] = read(printed(facts(form="603", holdings=holdings))).notices
    assert [(row.table, row.present_votes) for row in found.holdings] == [(1, 100_000), (2, 1_100_000), (3, 1_200_000)]
    assert (found.present_votes, found.present_pct) == (1_200_000, 6.0)


def test_rival_rows_without_a_total_hold_the_overall_position():
    holdings = [Holding(security_class="Ordinary", present_votes=n * 1_000_000, present_pct=n * 1.5) for n in (4, 7)]
    record = read(printed(facts(form="603", holdings=holdings)))
    assert record.status is Status.NEEDS_REVIEW
    assert record.notices[0].holdings == holdings
    assert record.notices[0].present_votes is None


@pytest.mark.parametrize("summary_only", [False, True])
def test_two_notices_in_one_file(summary_only):
    first, second = facts(1, "604"), facts(2, "605")
    notices = read(joined(printed(first), printed(second)), summary_only=summary_only).notices
    assert [notice.form for notice in notices] == ["604", "605"]
    assert [mistakes(*pair) for pair in zip((first, second), notices, strict=True)] == [([], [])] * 2
    assert [len(notice.transactions) for notice in notices] == [0 if summary_only else 3] * 2


def test_a_form_sent_twice_in_one_file_is_one_notice():
    assert len(read(joined(printed(facts()), printed(facts()))).notices) == 1


def test_a_cover_letter_is_passed_over():
    notice, style = facts(), invent_style(random.Random(0), plain=True)
    [found] = read(pdf_of([compose_cover_letter(style, notice), *compose_form(style, notice)])).notices
    assert (found.page, mistakes(notice, found)) == (2, ([], []))


def test_an_annexure_that_names_the_form_starts_no_notice():
    annexure = page_of_text(
        "This is annexure B referred to in Form 605, Notice of ceasing to be a substantial holder",
        "Date of change   Person whose relevant interest changed   Nature of change   Person's votes affected",
        "Changes in relevant interests of Example Pty Ltd ACN/ARSN 000 000 019",
    )
    assert len(read(joined(printed(facts(form="605")), annexure)).notices) == 1


def test_a_transitional_form_is_read_and_told_apart():
    notice = facts(regime=Regime.TRANSITIONAL)
    [found] = read(printed(notice)).notices
    assert (found.regime, mistakes(notice, found)) == (Regime.TRANSITIONAL, ([], []))
    assert read(printed(facts())).notices[0].regime is Regime.ORIGINAL


@pytest.mark.parametrize(
    ("lines", "status", "named"),
    [
        (
            (
                "Substantial Holding Notice",
                "Corporations Act 2001, section 671BB",
                "1. Details of substantial holder: Example Pty Ltd ACN/ARSN 000 000 019",
                "2. The holder became a substantial holder on 3 July 2027",
                "3. Class of securities: Ordinary. Voting power: 6.1%",
            ),
            Status.UNSUPPORTED_FORMAT,
            "671BB",
        ),
        (
            ("Disclosure of movement of 1% or more in substantial holding", "Financial Markets Conduct Act 2013"),
            Status.UNSUPPORTED_FORMAT,
            "New Zealand",
        ),
        (
            ("Appendix 3Y", "Change of Director's Interest Notice", "Date of change 3/4/2020"),
            Status.NOT_A_NOTICE,
            "Form",
        ),
        (("Dear Sir", "We will soon lodge a Form 604, Notice of change of interests."), Status.NOT_A_NOTICE, "Form"),
    ],
)
def test_other_documents_are_set_aside(lines, status, named):
    record = read(page_of_text(*lines))
    assert (record.status, record.notices) == (status, [])
    assert named in record.reason


DAYS = {
    "event_date": dt.date(2020, 3, 4),
    "previous_given_date": dt.date(2019, 11, 25),
    "previous_notice_date": dt.date(2019, 11, 22),
}


def test_one_date_proves_the_form_month_first():
    typed = {f"{day:%d/%m/%Y}": f"{day:%m/%d/%Y}" for day in DAYS.values()}
    [found] = read(retyped(facts(**DAYS), typed), summary_only=True).notices
    assert {key: getattr(found, key) for key in DAYS} == DAYS


def test_an_ambiguous_date_among_both_orders_is_held():
    [found] = read(retyped(facts(**DAYS), {"25/11/2019": "11/25/2019"}), summary_only=True).notices
    assert (found.event_date, found.previous_given_date) == (None, DAYS["previous_given_date"])
    assert [(item.field, item.guess) for item in found.review] == [("event_date", "2020-03-04")]


@pytest.mark.parametrize("text", ["31/02/2020", "1/3/2020 to 4/3/2020", ""])
def test_an_event_without_one_real_date_is_held(text):
    record = read(retyped(facts(**DAYS), {"04/03/2020": text}), summary_only=True)
    assert (record.status, record.notices[0].event_date) == (Status.NEEDS_REVIEW, None)
    assert "event_date" in [item.field for item in record.notices[0].review]


def test_oddities_that_are_clearly_written_are_published_and_named():
    notice = facts(company_id="000000018", **DAYS | {"previous_notice_date": dt.date(2021, 1, 20)})
    [found] = read(printed(notice), summary_only=True).notices
    assert (found.company_id, found.company_acn, found.previous_notice_date) == (
        "000000018",
        None,
        dt.date(2021, 1, 20),
    )
    assert {check.check for check in found.checks} == {"bad_check_digit", "dates_out_of_order"}


def test_a_fraction_of_a_vote_is_rounded_and_named():
    notice = facts(form="603")
    [found] = read(retyped(notice, {f"{notice.present_votes:,}": "1,234,567.80"}), summary_only=True).notices
    assert (found.present_votes, found.checks[0].check) == (1_234_568, "fractional_votes")


def with_runs(notice, extra):
    """The plain form, with further runs that `extra` makes from those on its first page."""
    sheets = compose_form(invent_style(random.Random(0), plain=True), notice)
    sheets[0].runs += extra({run.label.key or run.text: run for run in sheets[0].runs})
    return pdf_of(sheets)


def test_raised_footnote_marks_are_no_part_of_a_figure():
    def marks(runs):
        small = replace(runs["present_votes"].type, size=5.5)
        return [replace(runs[key], text="1", left=runs[key].box.right, width=3, type=small) for key in FIGURE_KEYS]

    [found] = read(with_runs(facts(), marks), summary_only=True).notices
    assert (found.holdings, found.review) == (facts().holdings, [])


@pytest.mark.parametrize(
    ("stack", "votes"), [("4,000,000\n2,500,000\n6,500,000", 6_500_000), ("4,000,000\n2,500,000", None)]
)
def test_stacked_parcels_give_their_stated_sum_or_are_held(stack, votes, monkeypatch):
    notice = facts(form="603")
    spell = spelling.spell_votes
    monkeypatch.setattr(
        spelling, "spell_votes", lambda n, *rest: stack if rest and n == notice.present_votes else spell(n, *rest)
    )
    [found] = read(printed(notice), summary_only=True).notices
    assert (found.present_votes, found.present_pct, len(found.holdings)) == (votes, notice.present_pct, 1)
    assert bool(found.review) == (votes is None)


def test_a_bound_and_a_foreign_number_are_named_and_not_held():
    notice = facts(holder_id="000000019")
    typed = {spelling.spell_percentage(notice.previous_pct): "Less than 5%", "holder_id": "Company No. 04418273"}
    [found] = read(retyped(notice, typed), summary_only=True).notices
    assert (found.previous_pct, found.holder_id, found.review) == (None, None, [])
    assert {check.check for check in found.checks} == {"bound_given", "foreign_id"}


def test_a_table_without_figures_holds_the_position():
    record = read(retyped(facts(), dict.fromkeys(FIGURE_KEYS, "")), summary_only=True)
    assert {item.field for item in record.notices[0].review} >= {"present_votes", "present_pct"}
    assert record.notices[0].present_votes is None


def test_a_later_row_with_a_remark_in_its_cell_and_a_bare_total_are_published():
    figures = ((1, "Ordinary", 100_000, 0.5), (2, "Ordinary", 1_100_000, 5.5), (3, "Grand total", 1_200_000, 6.0))
    holdings = [
        Holding(table=n, security_class=name, present_votes=votes, present_pct=pct) for n, name, votes, pct in figures
    ]
    [found] = read(
        retyped(facts(form="603", holdings=holdings), {"5.50%": "5.50 See note 1"}), summary_only=True
    ).notices
    assert ([row.present_pct for row in found.holdings], found.review) == ([0.5, 5.5, 6.0], [])


def test_a_605_has_no_figures():
    [found] = read(printed(facts(form="605"))).notices
    assert [getattr(found, key) for key in FIGURE_KEYS] == [None] * 4
    assert [field.field for field in found.fields] == list(HEADER_KEYS)


@pytest.mark.parametrize("title", ["This is Ammexure A relerred to in", "Thisis Anexure 1 refereil fo in"])
def test_an_annexure_whose_title_is_misread_starts_no_notice(title):
    text = f"{title} Form 603 - Notice of initial substantial holder Details of Substantial Holders Name ACN"
    start = find_form_start(3, text, has_prompts=True)
    assert not (start and start.titled)
