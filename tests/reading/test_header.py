"""What bears a header value out, on a plain typed Form 604 whose every line a test can change."""

import datetime as dt
import io
from dataclasses import replace

import numpy as np
import pypdfium2
import pytest
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

from formnlu_core.domain.forms import KEYS, Key
from formnlu_core.domain.options import ReadOptions
from formnlu_core.domain.records import JointHolder
from formnlu_core.normalise.checks import check_lodgement, check_signature
from formnlu_core.reading.kie.pointing import Pointing, point
from formnlu_core.reading.pages import Pages
from formnlu_core.reading.values import evidence, parties
from formnlu_core.reading.values.date_order import settle_date_order
from formnlu_core.reading.values.form_reading import read_form
from formnlu_core.reading.values.grammars import DATE, NAME, PCT, VOTES
from formnlu_core.reading.values.notice import notice_of
from formnlu_core.reading.values.readings import Candidate, Reading, without_prompt
from tests.reading.answers import read

pdfmetrics.registerFont(TTFont("Vera", "Vera.ttf"))

PLAIN = {
    "company": "Wattle Resources Limited",
    "company_id": "000 000 019",
    "holder": "Plover Capital Pty Ltd",
    "holder_id": "000 000 037",
    "event": "27/08/2025",
    "given": "14/07/2025",
    "dated": "14/07/2025",
    "figures": ("12,480,300", "6.24%", "15,131,750", "7.57%"),
    "note": "",
    "class": "Ordinary",
    "more": (),
}


def form(in_sentences=False, **changes):
    values, file = PLAIN | changes, io.BytesIO()
    canvas, top = Canvas(file, pageCompression=0), 800

    def line(*cells, size=8):
        nonlocal top
        canvas.setFont("Vera", size)
        for left, text in cells:
            for number, part in enumerate(text.split("\n")):
                canvas.drawString(left, top - 10 * number, part)
        top -= 8 + 10 * max(text.count("\n") + 1 for _, text in cells)

    def dated(prompt, name):
        line(*([(45, f"{prompt} {values[name]}.")] if in_sentences else [(45, prompt), (340, values[name])]))

    line((270, "Form 604"), size=12)
    line((230, "Corporations Act 2001, Section 671B"))
    line((170, "Notice of change of interests of substantial holder"), size=11)
    line((45, "To Company Name/Scheme"), (190, values["company"]))
    line((45, "ACN/ARSN"), (190, values["company_id"]))
    line((45, "1. Details of substantial holder (1)"))
    line((45, "Name"), (190, values["holder"]))
    line((45, "ACN/ARSN (if applicable)"), (190, values["holder_id"]))
    dated("There was a change in the interests of the substantial holder on", "event")
    dated("The previous notice was given to the company on", "given")
    dated("The previous notice was dated", "dated")
    line((45, "2. Previous and present voting power"))
    line((50, "Class of securities (4)"), (170, "Previous notice"), (360, "Present notice"))
    line(*zip((170, 260, 360, 450), ("Person's votes", "Voting power (5)") * 2, strict=True))
    for row in ((values["class"], *values["figures"]), *values["more"]):
        line(*zip((50, 170, 260, 360, 450), row, strict=True))
    line((45, values["note"]))
    line((45, "3. Changes in relevant interests (8)"))
    canvas.save()
    return file.getvalue()


def notice(**changes):
    return read(form(**changes), summary_only=True).notices[0]


def scanned(data):
    file = io.BytesIO()
    pypdfium2.PdfDocument(data)[0].render(scale=2.5, grayscale=True).to_pil().save(file, "PNG")
    return file.getvalue()


def held(found):
    return {item.field: item.guess for item in found.review}


def checks(found):
    return {(check.field, check.check) for check in found.checks}


def test_the_plain_form_has_nothing_odd():
    found = notice()
    assert (found.review, found.checks, found.joint_holders, found.total_votes) == ([], [], [], None)
    assert {field.scanned for field in found.fields} == {False}


@pytest.mark.parametrize("carrier", [bytes, scanned])
def test_the_parts_of_the_name_boxes_are_kept(carrier):
    data = form(
        company="The Secretary\nWattle Resources Limited (ASX: WTL)\nLevel 3, 12 Example Street\nPerth WA 6000",
        holder="Plover Capital Pty Ltd as trustee for the Finch Family Trust and\nHeron Nominees Pty Ltd",
        holder_id="000 000 037 and 000 000 028",
    )
    [found] = read(carrier(data), summary_only=True).notices
    assert (found.company_name, found.company_ticker) == ("Wattle Resources Limited", "WTL")
    assert found.company_text.startswith("The Secretary\n")
    assert (found.holder_name, found.holder_id) == ("Plover Capital Pty Ltd", "000000037")
    assert found.holder_acts_for == "Finch Family Trust"
    assert found.joint_holders == [JointHolder(name="Heron Nominees Pty Ltd", id="000000028")]


@pytest.mark.parametrize(
    ("holder", "box", "published", "guess"),
    [
        ("Plover Pty Ltd (ACN 000 000 037) and its subsidiaries", "", "000000037", None),
        ("Plover Pty Ltd (ACN 000 000 037)", "000 000 028", None, "000000037"),
        ("Plover Pty Ltd (ACN 000 000 037), Heron Pty Ltd", "See above; 000 000 028", "000000037", None),
        ("Plover Pty Ltd (ABN 89 000 000 019)", "000 000 019", "000000019", None),
        ("Plover Pty Ltd", "\n000 000 037", "000000037", None),
        ("Peter Finch and Plover Pty Ltd (ACN 000 000 037)", "", None, None),
        ("Aldo Finch, Plover Pty Ltd", "N/A, 000 000 037", None, None),
        ("Peter Finch and Plover Pty Ltd", "000 000 037", None, "000000037"),
        ("Plover Pty Ltd and Heron Pty Ltd (ACN", "000 000 028) 000 000 037", None, "000000028"),
        ("Plover Pty Ltd as trustee for the Finch Trust ABN 89 000 000 019", "", None, "89000000019"),
    ],
)
def test_the_holders_id_is_its_own_or_is_held(holder, box, published, guess):
    found = notice(holder=holder, holder_id=box)
    assert (found.holder_id, held(found).get("holder_id")) == (published, guess)


@pytest.mark.parametrize(
    "changes", [{"holder_id": "Company No. 04418273"}, {"holder": "Plover plc (Company No. 04418273)", "holder_id": ""}]
)
def test_a_foreign_number_is_kept_apart(changes):
    found = notice(**changes)
    assert (found.holder_id, found.holder_foreign_id, found.review) == (None, "04418273", [])


def test_a_box_that_points_to_a_missing_annexure_is_no_blank():
    found = notice(holder="See Annexure A", holder_id="See Annexure A", event="See Annexure B")
    assert held(found) == {"holder_name": None, "event_date": None}
    assert checks(found) == {("holder_id", "given_elsewhere")}


@pytest.mark.parametrize(
    "key", [Key.COMPANY_ID, Key.HOLDER_ID, Key.EVENT_DATE, Key.PREVIOUS_GIVEN_DATE, Key.HOLDER_NAME]
)
def test_a_value_that_the_pointer_misses_is_not_lost(key):
    found = missing(key)
    assert (held(found).get(key) if key is Key.HOLDER_NAME else getattr(found, key)) == getattr(notice(), key)


@pytest.mark.parametrize(("label", "published"), [("Plover Capital Pty Ltd", "000000037"), ("Heron Pty Ltd", None)])
def test_the_holders_name_vouches_for_the_id_that_follows_it(label, published):
    assert missing(Key.HOLDER_ID, holder_id=f"{label} ACN 000 000 037").holder_id == published


def missing(key, **changes):
    """The notice, had the pointer found nothing for the key."""
    pages = Pages(form(**changes), ReadOptions())
    start = pages.form_start(1)
    [pointing] = point([(pages.form_entities(1), start.form)])
    picks, roles = pointing.picks.copy(), pointing.roles.copy()
    picks[KEYS.index(key)], roles[:, 1 + KEYS.index(key)] = np.eye(picks.shape[1])[0], 0
    return notice_of(start, read_form(pages, replace(pointing, picks=picks, roles=roles)))


@pytest.mark.parametrize("carrier", [bytes, scanned])
def test_dates_in_sentences(carrier):
    data = form(in_sentences=True, event="27 August 2025", given="15 July 2025", dated="14 July 2025")
    [found] = read(carrier(data), summary_only=True).notices
    days = found.event_date, found.previous_given_date, found.previous_notice_date
    assert days == (dt.date(2025, 8, 27), dt.date(2025, 7, 15), dt.date(2025, 7, 14))


@pytest.mark.parametrize(
    "text", ["2   7   0   8   2   0   2   5", "27 August 2025\n(Plover became aware of the\nchange on 29 August 2025)"]
)
def test_a_date_in_boxes_or_with_a_remark(text):
    assert notice(event=text).event_date == dt.date(2025, 8, 27)


def test_one_end_of_a_range_is_not_the_event():
    found = notice(event="25 August 2025\nto\n27 August 2025")
    assert (found.event_date, list(held(found))) == (None, ["event_date"])


@pytest.mark.parametrize(
    ("key", "text", "value"),
    [
        (Key.SECURITY_CLASS, "Class of quoted voting products Units", "Units"),
        (Key.SECURITY_CLASS, "Class of securities: Ordinary", "Ordinary"),
        (Key.SECURITY_CLASS, "Class A shares", "Class A shares"),
        (Key.COMPANY_NAME, "ToWATTLE LIMITED", "WATTLE LIMITED"),
    ],
)
def test_a_prompt_that_runs_into_its_value_is_dropped(key, text, value):
    assert without_prompt(text, key) == value


def reading(grammar, supports):
    candidates = [Candidate(grammar.meanings(text)[0][0], text, p, p) for text, p in supports.items()]
    return Reading(grammar, 1, [0], candidates[0].text, candidates, scanned=True)


@pytest.mark.parametrize(
    ("given", "dated", "event", "doubted"),
    [
        ({"05/24/2013": 0.999}, {"05/23/2013": 0.999}, dt.date(2014, 2, 4), False),
        ({"05/18/2013": 0.97, "05/10/2013": 0.03}, {"05/18/2013": 0.97, "05/10/2013": 0.03}, dt.date(2014, 2, 4), True),
        ({"24/05/2013": 0.999}, {"24/05/2013": 0.999}, dt.date(2014, 4, 2), False),
    ],
)
def test_a_scans_dates_share_one_order_and_its_doubt(given, dated, event, doubted):
    dates = [reading(DATE, supports) for supports in ({"02/04/2014": 0.999}, given, dated)]
    settle_date_order(dates, str)
    assert (dates[0].value, [bool(date.doubt) for date in dates]) == (event, [doubted] * 3)


def test_a_misread_repeat_still_speaks_for_the_nearer_spelling():
    name = reading(NAME, {"Kanian Pty Ltd": 0.6, "Kanlan Pty Ltd": 0.4})
    name.text = "Kanian Pty Ltd and associates"
    evidence.weigh_repeated_words(name, ["Ranlan P/L"])
    assert (name.value, name.text) == ("Kanlan Pty Ltd", "Kanlan Pty Ltd and associates")


def test_the_tables_below_choose_among_readings():
    name = reading(NAME, {"Aldo Odium": 0.6, "Aldo Odlum": 0.4})
    evidence.weigh_repeated_words(name, ["Mr A Odlum", "Purchase"])
    cells = {"5,000,000": 0.4, "6,000,000": 0.6}, {"5%": 1}, {"7,250,000": 1}, {"9%": 1}
    figures = [reading(grammar, cell) for grammar, cell in zip((VOTES, PCT) * 2, cells, strict=True)]
    evidence.weigh_figures(figures, ["2,250,000 ordinary"])
    assert (name.value, name.alternatives, figures[0].value) == ("Aldo Odlum", ["Aldo Odium"], 5_000_000)


def test_an_impossible_date_is_named_if_typed_and_held_if_scanned():
    data = form(event="16/02/2062")
    typed, scan = (read(carrier(data), summary_only=True).notices[0] for carrier in (bytes, scanned))
    assert (typed.event_date, checks(typed)) == (dt.date(2062, 2, 16), {("event_date", "future_date")})
    assert (scan.event_date, held(scan)["event_date"]) == (None, "2062-02-16")


def test_an_event_follows_neither_the_signature_nor_the_lodgement():
    found = replace(notice(), signature_date=dt.date(2025, 8, 1))
    check_signature(found)
    check_lodgement(found, dt.date(2025, 8, 20))
    assert checks(found) == {("event_date", "after_signature"), ("event_date", "after_lodgement")}
    assert found.event_date == dt.date(2025, 8, 27)


def test_a_late_event_that_would_fit_month_first_is_held():
    found = replace(
        notice(event="03/09/2025", given="01/01/2025", dated="01/01/2025"), signature_date=dt.date(2025, 3, 11)
    )
    check_signature(found)
    assert [(item.guess, item.alternatives) for item in found.review] == [("2025-09-03", ["2025-03-09"])]


@pytest.mark.parametrize(
    ("pct", "note", "total", "is_odd"),
    [
        ("75.7%", "", None, True),
        ("7.57% (based on\n200,000,000 shares)", "", 200_000_000, False),
        ("7.75% (based on\n200,000,000 shares)", "", 200_000_000, True),
        ("7.57%*", "*Of the 200,000,000 shares on issue at 27 August 2025.", 200_000_000, False),
        ("7.57%*", "*After the issue of 20,000,000 shares.", None, False),
    ],
)
def test_votes_and_percentage_are_checked_against_each_other(pct, note, total, is_odd):
    found = notice(figures=(*PLAIN["figures"][:3], pct), note=note)
    assert (found.present_pct, found.total_votes) == (float(pct.partition("%")[0]), total)
    assert checks(found) == ({("present_pct", "pct_disagrees")} if is_odd else set())


@pytest.mark.parametrize("holder_id", ["000 000 037", ""])
def test_a_text_layer_that_says_8_where_the_page_draws_3_is_overruled(holder_id):
    data = form(holder_id=holder_id)
    assert b"<33> <0033>" in data
    [found] = read(data.replace(b"<33> <0033>", b"<33> <0038>"), summary_only=True).notices
    assert (found.present_votes, found.holder_id) == (15_131_750, holder_id.replace(" ", "") or None)
    assert checks(found) == {("page", "text_layer_wrong")}


@pytest.mark.parametrize("cells", [("NiI", "Nil", "", "Ni (until converted)"), ("", "Nil", "", "")])
def test_a_later_class_with_few_legible_figures_keeps_its_row(cells):
    found = notice(more=[("Convertible notes", *cells)])
    assert [row.security_class for row in found.holdings] == ["Ordinary", "Convertible notes"]
    assert (found.holdings[1].previous_pct, found.present_pct) == (0, 7.57)


def test_a_class_is_read_to_its_end_where_the_pointer_stops_short(monkeypatch):
    role, lines = Pointing.role, ["Preferred Units (known as", "Perpetual Listed", "Wattle Securities)"]

    def short(pointing, key):
        return role(pointing, key) * [text != lines[-1] for text in pointing.entities.texts]

    monkeypatch.setattr(Pointing, "role", short)
    assert notice(**{"class": "\n".join(lines)}).holdings[0].security_class == " ".join(lines)


@pytest.mark.parametrize(("pct", "published"), [("6.24%", 6.24), ("62.4%", None)])
def test_three_sure_figures_vouch_for_a_fourth_that_fits_them(pct, published, monkeypatch):
    role, second = Pointing.role, ("Ordinary total", "12,480,300", pct, "15,131,750", "7.57%")

    def unsure(pointing, key):
        return role(pointing, key) * [0.3 if text == pct else 1 for text in pointing.entities.texts]

    monkeypatch.setattr(Pointing, "role", unsure)
    found = notice(figures=("2,480,300", "1.24%", "5,131,750", "2.57%"), more=[second])
    assert (found.previous_pct, held(found).get("previous_pct", published)) == (published, float(pct[:-1]))


@pytest.mark.parametrize(("seen", "published"), [("Hcron", "Heron Nominees Pty Ltd"), ("Hxxxn", None)])
def test_a_joint_holder_is_published_only_as_the_close_reader_spells_it(seen, published, monkeypatch):
    parse = parties.parse_box

    def misread(text, company=False):
        return parse(text.replace("Heron", seen), company)

    monkeypatch.setattr(parties, "parse_box", misread)
    data = scanned(form(holder="Plover Capital Pty Ltd and Heron Nominees Pty Ltd"))
    assert [holder.name for holder in read(data, summary_only=True).notices[0].joint_holders] == [published]


def test_a_count_that_its_class_runs_into_is_read():
    found = notice(figures=("", "6.24%", "15,131,750", "7.57%"), **{"class": "Class A common stock 12,480,300"})
    assert (found.holdings[0].security_class, found.previous_votes) == ("Class A common stock", 12_480_300)


def test_a_class_whose_bracket_never_closes_is_held():
    assert list(held(notice(**{"class": "Units (known as"}))) == ["holdings.0.security_class"]
