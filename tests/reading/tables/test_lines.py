"""Pages that are laid out together come out as each would alone."""

import random

import numpy as np
from msgspec.structs import replace

from formnlu_core.reading.documents.page import Page
from formnlu_core.reading.tables.grid.lines import lay_out
from tests.reading.tables.typed_pages import typed_page

WORDS = ["13/4/2020", "13/4/20201,000", "3 May 2008", "1,000", "(25)", "Café", "____", "Name....", "|", "|", "£5", "  "]


def summary(sheet):
    lines = [(replace(line, start=0, end=0, phrase=0), sheet.phrases_in(line)) for line in sheet.lines]
    inks = [[ink.text for ink in sheet.inks_in(line.start, line.end)] for line in sheet.lines]
    return lines, inks, sheet.uprights


def test_together_as_alone():
    rng = random.Random(0)
    pages = [Page(1, 700, 842)]
    for number in range(2, 40):
        text = "\n".join(" ".join(rng.choices(WORDS, k=rng.randrange(9))) for _ in range(rng.randrange(12)))
        pages.append(typed_page(text, number, rng.choice([None, ["1,000", "Name...."]])))
    assert list(map(summary, lay_out(pages))) == [summary(next(lay_out([page]))) for page in pages]


def test_words_come_in_reading_order_and_tidied():
    page = typed_page("____Alder   13/4/20201,000   ....\nSale   3 May 2008")
    order = np.random.default_rng(0).permutation(len(page.words))
    page.words, page.boxes = [page.words[place] for place in order], page.boxes[order]
    (sheet,) = lay_out([page])
    assert [(line.text, line.dates, line.numbers) for line in sheet.lines] == [
        ("Alder 13/4/2020 1,000", 1, 1),
        ("Sale 3 May 2008", 3, 0),
    ]
