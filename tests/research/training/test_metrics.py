"""The paper's measures, on cases small enough to work out by hand."""

from pathlib import Path

import pytest

from formnlu_core.domain.geometry import Box
from formnlu_core.domain.layout_classes import LayoutClass
from formnlu_core.reading.layout.blocks import Block
from formnlu_core.research.training.form_nlu import Annotation, FormNluPage
from formnlu_core.research.training.metrics import coco_map, weighted_f1

TITLE, KEY = LayoutClass.TITLE, LayoutClass.FORM_KEY
UPPER, LOWER, BELOW = Box(0, 0, 100, 10), Box(0, 50, 100, 60), Box(0, 500, 100, 510)


def page(*entities):
    return FormNluPage(Path("page.png"), annotations=[Annotation(box, kind, "") for box, kind in entities])


@pytest.mark.parametrize(
    ("found", "wanted"),
    [
        ([(UPPER, TITLE, 0.9)], 100),
        ([], 0),
        ([(UPPER, KEY, 0.9)], 0),
        ([(Box(0, 0, 72, 10), TITLE, 0.9)], 50),  # an IoU of 0.72 passes five of the ten thresholds
        ([(BELOW, TITLE, 0.9), (UPPER, TITLE, 0.8)], 50),  # a false one ranks first, though it is below every label
        ([(BELOW, TITLE, 0.7), (UPPER, TITLE, 0.8)], 100),
    ],
)
def test_map_of_one_entity(found, wanted):
    assert coco_map([page((UPPER, TITLE))], [[Block(*block) for block in found]])[0] == wanted


def test_map_is_the_mean_over_classes_of_precision_at_101_recalls():
    pages = [page((UPPER, TITLE), (LOWER, KEY)), page((LOWER, KEY))]
    found = [[Block(UPPER, TITLE, 0.9), Block(LOWER, KEY, 0.9)], []]
    assert coco_map(pages, found) == (75.25, {"title": 100, "form_key": 50.5})  # 51 of the 101 recalls are reached


@pytest.mark.parametrize(
    ("wanted", "picked", "f1"),
    [
        ([1, 2, 0], [1, 2, 0], 100),
        ([1, 2], [2, 1], 0),
        ([1, 1, 1, 2], [1, 1, 2, 2], 76.67),  # 3/4 of 4/5, and 1/4 of 2/3
        ([1, 1], [1, 7], 66.67),  # a class that is only ever picked has no weight
        ([], [], 0),
    ],
)
def test_weighted_f1(wanted, picked, f1):
    assert weighted_f1(wanted, picked) == f1
