"""Dark bands, and lines with several dates, on pages drawn for the purpose."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from formnlu_core.domain.records import Regime
from formnlu_core.normalise.dates import parse_date
from formnlu_core.reading.documents.page import Raster
from formnlu_core.reading.layout.dark_bands import dark_on_white
from formnlu_core.reading.layout.straightening import straighten
from formnlu_core.reading.values.new_forms.arithmetic import Stated, implies_zero
from formnlu_core.reading.values.new_forms.figure_labels import Period
from formnlu_core.reading.values.new_forms.figure_lines import Unit
from formnlu_core.samples.files import Medium, make_sample
from tests.reading.answers import read
from tests.reading.test_new_forms import faults


def banded(text, ground=40, ink=255, skew=0):
    picture = Image.new("L", (1190, 1684), 255)
    draw = ImageDraw.Draw(picture)
    draw.rectangle((100, 300, 1000, 344), fill=ground)
    draw.text((110, 308), text, fill=ink, font=ImageFont.load_default(24))
    return straighten(Raster(np.asarray(picture.rotate(skew, Image.Resampling.BILINEAR, fillcolor=255)), 2.0))


@pytest.mark.parametrize("skew", [0, 2])
def test_white_on_dark_becomes_dark_on_white(skew):
    text = "Voting power (B)      Previous notice      221,280,167      9.31%"
    page = banded(text, skew=skew)
    inverted, plain = dark_on_white(page), banded(text, 255, 0, skew)
    assert (inverted.raster.pixels < 128).sum() == pytest.approx((plain.raster.pixels < 128).sum(), rel=0.3)
    assert (page.raster.pixels < 128).sum() > 30_000  # reviewers still see it as it was printed


@pytest.mark.parametrize("page", [banded(""), banded("Voting power", 255, 0), banded("Voting power", 200, 0)])
def test_a_redaction_plain_print_and_light_shading_are_left_alone(page):
    assert dark_on_white(page) is page


@pytest.mark.parametrize("seed", [8005, 8016], ids=["dates in one line", "dark table"])
def test_a_hard_scan_is_read(seed):
    sample = make_sample(seed, regime=Regime.NEW_NOTICE, medium=Medium.SCAN)
    [found] = read(sample.data).notices
    assert not faults(sample.notice, found, "wrong", "held_wrong")


@pytest.mark.parametrize(
    ("given", "is_zero"),
    [({"C": 5, "D": 2, "E": 3}, True), ({"C": 5, "D": 2}, False), ({"F": 0}, True), ({"F": 1}, False), ({}, False)],
)
def test_a_lost_zero_is_guessed_from_the_other_figures(given, is_zero):
    stated = {(letter, Period.PRESENT, Unit.VOTES): Stated(votes) for letter, votes in given.items()}
    assert implies_zero(stated, ("F", Period.PRESENT, Unit.PCT)) is is_zero


def test_a_date_that_runs_on_from_its_prompt_is_no_bound():
    assert str(parse_date("Date of prior notice: 19/11/2025")) == "2025-11-19"
    assert parse_date("prior to 19/11/2025") is None
