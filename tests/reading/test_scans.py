"""Generated scans, faxes and handwriting."""

import io
import itertools
import random
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from formnlu_core.domain.forms import Key
from formnlu_core.domain.options import ReadOptions
from formnlu_core.domain.records import Carrier, Status
from formnlu_core.models.alphabet import ALPHABET, BLANK
from formnlu_core.reading.documents.opening import open_document
from formnlu_core.reading.ocr.decoding import likely_texts, text_probabilities
from formnlu_core.reading.ocr.fusion import spellings
from formnlu_core.reading.ocr.lexicon import class_lexicon, name_lexicon
from formnlu_core.reading.ocr.value_lines import ValueLine, narrowed
from formnlu_core.reading.pages import Pages
from formnlu_core.reading.pipeline import upright_page
from formnlu_core.reading.values import evidence, pixel_readings
from formnlu_core.reading.values.confidence import confidence, reason_to_hold
from formnlu_core.reading.values.grammars import CLASS, DATE, ID, NAME, PCT, VOTES
from formnlu_core.reading.values.readings import Candidate, Reading
from formnlu_core.samples import spelling
from formnlu_core.samples.faxing import faxed_copy
from formnlu_core.samples.files import Medium, make_sample
from tests.reading.answers import mistakes, read

SAMPLE = make_sample(11, form="604", plain=True)


def picture(dpi=200):
    with open_document(SAMPLE.data) as document:
        page = Image.fromarray(document.raster(1).pixels)
    return page.resize((page.width * dpi // 200, page.height * dpi // 200), Image.Resampling.LANCZOS)


def png(page):
    file = io.BytesIO()
    page.save(file, "PNG", compress_level=1)
    return file.getvalue()


def assert_read(data, wanted=SAMPLE.notice, most_held=1):
    record = read(data, summary_only=True)
    wrong, held = mistakes(wanted, record.notices[0])
    assert (record.carrier, wrong) == (Carrier.SCANNED, [])
    assert len(held) <= most_held, held


@pytest.mark.parametrize("medium", [Medium.SCAN, Medium.FAX, Medium.HANDWRITTEN])
@pytest.mark.parametrize("form", ["603", "604", "605"])
def test_each_medium(form, medium):
    sample = make_sample(5, form=form, medium=medium, plain=True)
    assert_read(sample.data, sample.notice, most_held=3)


@pytest.mark.parametrize("degrees", [90, 180, 270, 3.5, -6, 182])
def test_a_turned_or_skewed_page(degrees):
    assert_read(png(picture().rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=255)))


@pytest.mark.parametrize("dpi", [72, 100, 300, 600])
def test_any_resolution(dpi):
    assert_read(png(picture(dpi)), most_held=2)


def test_a_printed_and_faxed_pdf():
    assert_read(faxed_copy(SAMPLE.data, seed=1, pages=1), most_held=2)


def test_a_stamp_on_grey_paper():
    page = picture().point(lambda grey: 60 + grey * 0.55)
    pen = ImageDraw.Draw(page)
    pen.rectangle((1250, 170, 1560, 300), outline=70, width=5)
    pen.text((1270, 185), "RECEIVED\n14 MAR 2003", fill=70, font_size=44)
    assert_read(png(page))


def test_a_smudged_value_is_held_and_the_rest_published():
    pixels = np.array(picture())
    [box] = [field.box for field in read(SAMPLE.data).notices[0].fields if field.field == "holdings.0.present_votes"]
    left, top, right, bottom = (round(side * 200 / 72) for side in box)
    area = pixels[top:bottom, (left + right) // 2 : right]
    area[:] = cv2.GaussianBlur(area, (0, 0), 6)
    record = read(png(Image.fromarray(pixels)), summary_only=True)
    assert record.status is Status.NEEDS_REVIEW
    assert mistakes(SAMPLE.notice, record.notices[0]) == ([], ["present_votes"])


def test_boxes_lie_on_the_upright_page():
    data = png(picture().rotate(92, Image.Resampling.BICUBIC, expand=True, fillcolor=255))
    raster = upright_page(data, 1)
    for field in read(data, summary_only=True).notices[0].fields:
        if field.box:
            left, top, right, bottom = (round(side * raster.scale) for side in field.box)
            assert raster.pixels[top:bottom, left:right].mean() < 235, field


@pytest.mark.parametrize(
    "pixels", [np.full((842, 595), 255), np.zeros((3, 2)), np.random.default_rng(0).random((700, 500)) * 255]
)
def test_a_picture_without_text_is_no_notice(pixels):
    assert read(png(Image.fromarray(pixels.astype(np.uint8)))).status is Status.NOT_A_NOTICE


def test_the_trades_on_a_scan_are_read():
    sample = make_sample(5, form="604", medium=Medium.SCAN, plain=True)
    trades = read(sample.data).notices[0].transactions
    assert [(t.date, t.quantity) for t in trades] == [(t.date, t.quantity) for t in sample.notice.transactions]


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.integers(0, 10**6), st.integers(1, 5))
def test_beam_search_sums_every_path(seed, steps):
    rng, codes = random.Random(seed), (0, 2, 3)
    probabilities = np.zeros((steps, len(ALPHABET)), np.float32)
    probabilities[:, codes] = [[rng.uniform(0.2, 1) for _ in codes] for _ in range(steps)]
    probabilities /= probabilities.sum(axis=1, keepdims=True)
    wanted = {}
    for path in itertools.product(codes, repeat=steps):
        text = "".join(ALPHABET[code] for code, _ in itertools.groupby(path) if code)
        wanted[text] = wanted.get(text, 0) + probabilities[range(steps), path].prod()
    assert likely_texts(probabilities, beam=1000) == pytest.approx(wanted, abs=1e-4)
    assert text_probabilities(list(wanted), [probabilities])[0] == pytest.approx(list(wanted.values()), abs=1e-6)


def sure_of(*characters):
    return np.eye(len(ALPHABET), dtype=np.float32)[[ALPHABET.index(character) for character in characters]]


def test_passes_of_any_length_weigh_a_text_whatever_its_spaces():
    passes = [sure_of(*"11\0\0\0\0001 2"), sure_of(*"1 12"), sure_of(*"12")]
    assert text_probabilities(["11 2", "112", "12", ""], passes).tolist() == [[1, 1, 0, 0], [1, 1, 0, 0], [0, 0, 1, 0]]


def test_known_words_are_offered_for_misread_ones():
    assert "Zorvex Corporation Ltd" in name_lexicon().respellings("Zorvex Corporahon Ltd")
    assert "FULLY PAID ORDINARY" in class_lexicon().respellings("FULLY PAD OROINARY")


def test_a_usual_word_is_likelier_than_a_known_one_and_that_than_a_strange_one():
    odds = [name_lexicon().odds(word) for word in ("Mining", "Dining", "Vining", "Xqning", "Xqn1ng")]
    assert odds == sorted(odds, reverse=True) and odds[-1] > 0


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.text("ABLTdeimty (.)15/", max_size=20))
def test_the_search_gives_words_the_odds_that_they_have_when_whole(text):
    steps = [name_lexicon().favour(text[:place], character) for place, character in enumerate(f"{text} ")]
    assert np.prod(steps) == pytest.approx(name_lexicon().odds(text))


@pytest.mark.parametrize("name", ["Zorvex Minning Pty Ltd", "Qantus Captial Limited"])
def test_a_clearly_printed_odd_name_is_not_rewritten(name):
    sample = make_sample(11, notice=replace(SAMPLE.notice, company_name=name), medium=Medium.SCAN, plain=True)
    assert read(sample.data, summary_only=True).notices[0].company_name == name


@pytest.mark.parametrize(("text", "values"), [("5.44%\n7o", [5.44]), ("'5.44%]", [5.44]), ("5.44%\n6.20%", [])])
def test_a_stray_mark_beside_a_figure_is_passed_over_and_a_second_figure_is_not(text, values):
    assert [value for value, _ in PCT.repair(text)] == values


def test_a_pass_that_spreads_its_probability_over_many_texts_does_not_settle_a_value():
    output = sure_of(*"1\0\0\0\0\0/2/03")
    output[2] = 0.01  # some character, but no telling which
    output[2, BLANK] = 1 - 0.01 * (len(ALPHABET) - 1)
    date = Reading(DATE, 1, [0], scanned=True)
    pixel_readings._weigh(date, Key.EVENT_DATE, [[output]], "")
    assert 0 < date.best.support < 0.5


def test_a_percentage_that_has_lost_its_point_is_held(monkeypatch):
    monkeypatch.setattr(spelling, "spell_percentage", lambda *_: "052%")
    sample = make_sample(11, form="603", medium=Medium.SCAN, plain=True)
    [notice] = read(sample.data, summary_only=True).notices
    assert (notice.present_pct, mistakes(sample.notice, notice)) == (None, ([], ["present_pct"]))


def line_of(output):
    scan = Pages(png(picture(72)), ReadOptions()).scan(1)
    scan.probabilities[0] = output
    return ValueLine.of(scan, [0])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("text", "smear"), [("International " * 35, 0), ("a" * 300, 30)], ids=["words", "smear"])
def test_an_endless_line_still_gets_a_confidence(text, smear, monkeypatch):
    output = sure_of(*"\0".join(text))
    output += smear * np.random.default_rng(0).dirichlet([0.05] * len(ALPHABET), len(output)).astype(np.float32)
    output /= output.sum(axis=1, keepdims=True)
    monkeypatch.setattr(ValueLine, "close_pass", lambda line, _: line.first_pass)
    name = Reading(NAME, 1, [0], scanned=True, by_hand=True)
    pixel_readings.read_pixels(name, Key.COMPANY_NAME, [line_of(output)])
    assert 0 <= confidence(name) <= 1


def test_a_check_digit_alone_does_not_publish_an_id():
    rescued = Reading(ID, 1, [0], candidates=[Candidate("000000019", "", 0.02, 0.02)], unexplained=1e-5, scanned=True)
    assert reason_to_hold(rescued) == "the print is unclear"


@pytest.mark.parametrize("text", ["L", "LL"])
def test_a_corner_of_a_cell_is_not_published_as_a_class(text):
    assert "stray" in reason_to_hold(Reading(CLASS, 1, [0], candidates=[Candidate(text, text, 1, 1)], scanned=True))


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("Plover Canital Pty Ltd", "it could also be Plover Capital Pty Ltd"),
        ("PLOVER (AUSTRALA) LTD", "it could also be PLOVER (AUSTRALIA) LTD"),
        ("Plover Capitol Pty Ltd", None),
        ("Zorvex Minning Pty Ltd", None),
    ],
)
def test_a_strange_word_that_is_one_letter_from_a_usual_one_is_held(name, reason):
    assert reason_to_hold(Reading(NAME, 1, [0], candidates=[Candidate(name, name, 1, 1)], scanned=True)) == reason


@pytest.mark.parametrize(("word", "rival", "is_held"), [("Zorvexer", "Zorvexep", True), ("Acorn", "Acom", False)])
def test_only_a_listed_word_is_published_on_its_likelihood_where_the_pixels_are_split(word, rival, is_held):
    candidates = [Candidate(f"{word} Ltd", "", 0.65, 0.99), Candidate(f"{rival} Ltd", "", 0.35, 0.01)]
    assert bool(reason_to_hold(Reading(NAME, 1, [0], candidates=candidates, scanned=True))) is is_held


@pytest.mark.parametrize(("rival", "is_held"), [("Cornwall", True), ("Comwalk", False)])
def test_a_strange_word_is_held_for_a_faint_rival_that_is_a_known_one(rival, is_held):
    candidates = [Candidate("Comwall Ltd", "", 0.999, 0.97), Candidate(f"{rival} Ltd", "", 0.001, 0.03)]
    name = Reading(NAME, 1, [0], candidates=candidates, scanned=True, line_pixels=20)
    assert bool(reason_to_hold(name)) is is_held


@pytest.mark.parametrize(("rival", "is_held"), [(0.07, True), (0.02, False)])
def test_a_faxed_figure_needs_nineteen_parts_in_twenty(rival, is_held):
    candidates = [Candidate(6.01, "", 1 - rival, 1 - rival), Candidate(5.01, "", rival, rival)]
    assert bool(reason_to_hold(Reading(PCT, 1, [0], candidates=candidates, scanned=True, line_pixels=20))) is is_held


def test_a_doubled_slash_is_an_unusual_way_to_write_a_date():
    [(_, odd)], [(_, usual)] = DATE.meanings("20//2/2026"), DATE.meanings("20/12/2026")
    assert odd < usual / 10


def test_a_cell_has_its_spellings_in_order():
    first, close = sure_of(*"-1\0005"), sure_of(*"-1\0005")
    close[0] = 0.2 * close[0] + 0.8 * sure_of("\0")[0]
    first[0] = 0.6 * first[0] + 0.4 * sure_of("\0")[0]
    weights = np.array([0.4**0.5 * 0.8**0.7, 0.6**0.5 * 0.2**0.7])
    texts, probabilities = zip(*spellings([first, close]), strict=True)
    assert (texts, probabilities) == (("15", "-15"), pytest.approx(weights / weights.sum(), abs=1e-3))


@pytest.mark.parametrize(
    ("name", "rival", "doubtful"),
    [
        ("Western Mining Limited", "Western Mining Limited", []),
        ("Western Zorvex Mining Limited", "Western Zorvex Mining Limited", ["Zorvex"]),
        ("Western Mining Limited", "Western Wining Limited", ["Mining"]),
    ],
)
def test_only_unknown_or_unclear_words_go_to_the_close_reader(name, rival, doubtful, monkeypatch):
    line, asked = line_of(0.9 * sure_of(*"\0".join(name)) + 0.1 * sure_of(*"\0".join(rival))), []
    monkeypatch.setattr(ValueLine, "close_pass", lambda line, span: asked.append(span) or line.first_pass)
    monkeypatch.setattr(ValueLine, "second_view", lambda line, _: [line.first_pass] * 2)
    pixel_readings.read_pixels(found := Reading(NAME, 1, [0], scanned=True), Key.HOLDER_NAME, [line])
    assert (found.value, [line.part(*span).text for span in asked]) == (name, doubtful)


def test_a_legal_ending_is_parted_from_the_word_that_it_runs_into(monkeypatch):
    monkeypatch.setattr(ValueLine, "close_pass", lambda line, _: line.first_pass)
    line = line_of(sure_of(*"\0".join("WATTLE GROUPLTD")))
    pixel_readings.read_pixels(found := Reading(NAME, 1, [0], scanned=True), Key.HOLDER_NAME, [line])
    assert found.value == "WATTLE GROUP LTD"


def test_a_part_of_a_box_is_found_across_its_lines():
    lines = [line_of(sure_of(*"\0".join(text))) for text in ("Wattle Ltd", "and Heron Ltd (ACN 000", "000 019) etc")]
    assert {place: line.text for place, line in narrowed(lines, "000000019").items()} == {1: "000", 2: "000 019)"}


def reading(grammar, **supports):
    candidates = [Candidate(grammar.meanings(text)[0][0], text, support, support) for text, support in supports.items()]
    return Reading(grammar, 1, [0], candidates=candidates, unexplained=1e-4)


def test_votes_against_percentages_choose_between_readings():
    doubtful = reading(VOTES, **{"7,200,000": 0.6, "1,200,000": 0.4})
    evidence.weigh_figures(
        [reading(VOTES, **{"1,000,000": 1}), reading(PCT, **{"5.00": 1}), doubtful, reading(PCT, **{"6.00": 1})]
    )
    assert doubtful.value == 1_200_000


def test_an_event_mostly_follows_the_previous_notice_soon():
    event = reading(DATE, **{"12/06/2008": 0.6, "12/05/2008": 0.4})
    evidence.weigh_dates(event, reading(DATE, **{"29/04/2008": 1}), reading(DATE, **{"28/04/2008": 1}))
    assert event.value.month == 5
    assert event.share < 0.9


def test_evidence_does_not_rewrite_what_is_clear():
    clear = reading(DATE, **{"1/2/2009": 0.995, "1/2/2003": 0.005})
    evidence.weigh_dates(reading(DATE, **{"5/3/2003": 1}), clear, reading(DATE, **{"1/2/2003": 1}))
    assert clear.value.year == 2009


@pytest.mark.parametrize(("wide", "is_held"), [(0.3, True), (0.99, False)])
def test_a_contested_digit_is_published_only_if_a_second_view_agrees(wide, is_held, monkeypatch):
    def output(six):
        return six * sure_of(*"\0".join("12/06/2008")) + (1 - six) * sure_of(*"\0".join("12/05/2008"))

    monkeypatch.setattr(ValueLine, "close_pass", lambda *_: output(0.98))
    monkeypatch.setattr(ValueLine, "second_view", lambda *_: [output(wide)] * 2)
    pixel_readings.read_pixels(date := Reading(DATE, 1, [0], scanned=True), Key.EVENT_DATE, [line_of(output(0.65))])
    assert reason_to_hold(date) == ("it could also be 2008-05-12" if is_held else None)
