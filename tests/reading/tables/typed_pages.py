"""Pages typed as text: `|` is an upright rule, and a line that starts with `+` or `---` draws level ones."""

import datetime as dt
import re
from dataclasses import dataclass
from textwrap import dedent

import numpy as np

from formnlu_core.domain.geometry import box_array
from formnlu_core.domain.records import Notice
from formnlu_core.reading.documents.content import Frame, Strokes
from formnlu_core.reading.documents.page import Page
from formnlu_core.reading.documents.rules import join_rules
from formnlu_core.reading.tables.reading import read_rows

LETTER, HEIGHT, PITCH = 4.0, 8.0, 9.5


@dataclass
class TypedInk:
    text: str
    probabilities: dict
    looked: bool = False
    released: bool = False

    def spellings(self):
        return sorted(self.probabilities.items(), key=lambda spelling: -spelling[1])

    def read_again(self):
        self.looked = True

    def release(self):
        self.released = True


def typed_page(text, number=1, unsure=None):
    """With `unsure`, the page is as OCR would give it. It has the words in doubt, or each one's spellings."""
    words, boxes, rules, y = [], [], [], 100.0
    for line in dedent(text).strip("\n").splitlines():
        if re.fullmatch(r"[-+| ]*---[-+| ]*", line):
            rules += [(x(run.start()), y + 1, x(run.end() - 1), y + 1) for run in re.finditer(r"[-+]{3,}", line)]
            y += 2
            continue
        rules += [(x(bar.start()), y - 1, x(bar.start()), y + PITCH + 1) for bar in re.finditer(r"\|", line)]
        for word in re.finditer(r"[^\s|]+", line):
            words.append(word[0])
            boxes.append((x(word.start()), y + 1, x(word.end()), y + 1 + HEIGHT))
        y += PITCH
    flipped = box_array((left, 842 - bottom, right, 842 - top) for left, top, right, bottom in rules)
    [joined] = join_rules(Strokes(flipped.T, np.zeros(len(flipped), int)), [Frame(0, 0, 700, 842, 0)])
    page = Page(number, 700, 842, words, box_array(boxes), joined)
    if unsure is not None:
        page.needs_ocr = True
        rivals = unsure if isinstance(unsure, dict) else {word: {word: 0.5} for word in unsure}
        page.inks = {place: TypedInk(word, rivals[word]) for place, word in enumerate(words) if word in rivals}
    return page


def x(column):
    return 30 + LETTER * column


def read(*pages, form="604", **facts):
    facts = {"event_date": dt.date(2020, 6, 30), "previous_notice_date": dt.date(2020, 1, 1), **facts}
    notice = Notice(form=form, **facts)
    read_rows(notice, (typed_page(page, n) if isinstance(page, str) else page for n, page in enumerate(pages, 1)))
    return notice


def trades(notice):
    """Each trade as (day and month, quantity)."""
    return [(trade.date and f"{trade.date:%d/%m}", trade.quantity) for trade in notice.transactions]
