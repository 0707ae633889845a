"""A page of an invented notice, as labelled runs of text. It can become a PDF, a picture or just word boxes."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np
from reportlab.pdfbase.pdfmetrics import stringWidth

from formnlu_core.domain.forms import Key
from formnlu_core.domain.geometry import Box, box_array
from formnlu_core.domain.layout_classes import LayoutClass
from formnlu_core.reading.documents.page import Page

_BOLD = {"Helvetica": "Helvetica-Bold", "Times-Roman": "Times-Bold", "Courier": "Courier-Bold"}
ASCENT = 0.83  # of the type size: where a line's box starts above its baseline


@lru_cache(maxsize=50_000)
def _word_width(word: str, font: str) -> float:
    return float(stringWidth(word, font, 1))


@dataclass(frozen=True, slots=True)
class Type:
    family: str = "Helvetica"
    size: float = 8
    bold: bool = False
    squeeze: float = 1.0
    leading: float = 1.2
    by_hand: bool = False

    @property
    def font(self) -> str:
        return _BOLD[self.family] if self.bold else self.family

    @property
    def pitch(self) -> float:
        return self.size * self.leading

    def bolder(self, scale: float = 1.0) -> "Type":
        return replace(self, bold=True, size=self.size * scale)

    def width(self, text: str) -> float:
        ems = sum(_word_width(word, self.font) for word in text.split()) + text.count(" ") * _word_width(" ", self.font)
        return ems * self.size * self.squeeze

    def wrap(self, text: str, width: float) -> list[str]:
        if "\n" not in text and self.width(text) <= width:
            return [text] if text else []  # with its runs of spaces
        lines = []
        for paragraph in text.split("\n"):
            line, used = "", 0.0
            for word in paragraph.split():
                needed = self.width(f" {word}")
                if line and used + needed > width:
                    lines.append(line)
                    line, used = "", 0.0
                line, used = f"{line} {word}".lstrip(), used + needed
            lines.append(line)
        return [line for line in lines if line]


@dataclass(frozen=True, slots=True)
class Label:
    kind: LayoutClass = LayoutClass.OTHER
    key: Key | None = None  # the key whose value this is
    first_row: bool = True  # false in the later rows of voting tables, which the pointer itself does not pick


@dataclass(frozen=True, slots=True)
class Run:
    text: str
    left: float
    top: float
    width: float
    type: Type
    label: Label
    entity: int  # shared by the lines of one entity

    @property
    def baseline(self) -> float:
        return self.top + ASCENT * self.type.size

    @property
    def box(self) -> Box:
        return Box(self.left, self.top, self.left + self.width, self.top + self.type.size)

    def word_boxes(self) -> list[tuple[str, Box]]:
        scale, left, placed = self.width / self.type.width(self.text), self.left, []
        for word in self.text.split(" "):
            right = left + self.type.width(word) * scale
            if word:
                placed.append((word, Box(left, self.top, right, self.top + self.type.size)))
            left = right + self.type.width(" ") * scale
        return placed


@dataclass(slots=True)
class Sheet:
    width: float
    height: float
    runs: list[Run] = field(default_factory=list)
    rules: list[Box] = field(default_factory=list)
    shades: list[Box] = field(default_factory=list)
    check_boxes: list[tuple[Box, bool]] = field(default_factory=list)  # a PDF's form fields, and whether each is on

    def as_page(self, number: int) -> tuple[Page, list[Run]]:
        """What a perfect reader would find, and the run that each word belongs to."""
        placed = [(word, box, run) for run in self.runs for word, box in run.word_boxes()]
        placed.sort(key=lambda word: (round(word[2].baseline), word[1].left))
        page = Page(number, self.width, self.height, [word for word, _, _ in placed])
        page.boxes, page.rules = box_array(box for _, box, _ in placed), np.array(self.rules, np.float32).reshape(-1, 4)
        return page, [run for _, _, run in placed]


class Typesetter:
    """Fills sheets from the top down."""

    def __init__(self, width: float, height: float, margin: float, top: float) -> None:
        self.sheets = [Sheet(width, height)]
        self.left, self.right, self.top, self.y = margin, width - margin, top, top
        self._entities = 0

    @property
    def sheet(self) -> Sheet:
        return self.sheets[-1]

    @property
    def measure(self) -> float:
        return self.right - self.left

    def new_sheet(self) -> None:
        self.sheets.append(Sheet(self.sheet.width, self.sheet.height))
        self.y = self.top

    def make_room(self, height: float) -> None:
        if self.y + height > self.sheet.height - 36:
            self.new_sheet()

    def place(
        self, lines: list[str], left: float, top: float, type: Type, label: Label, width: float = 0, align: float = 0
    ) -> None:
        """Sets one entity. Within `width`, an `align` of 0 is flush left, 0.5 is centred and 1 is flush right."""
        self._entities += 1
        for number, line in enumerate(lines):
            natural = type.width(line)
            fitted = min(natural, width) if width else natural
            start = left + max(width - fitted, 0) * align
            self.sheet.runs.append(Run(line, start, top + number * type.pitch, fitted, type, label, self._entities))

    def paragraph(self, text: str, type: Type, label: Label | None = None, align: float = 0, after: float = 0) -> None:
        lines = type.wrap(text, self.measure)
        self.make_room(len(lines) * type.pitch)
        self.place(lines, self.left, self.y, type, label or Label(), self.measure, align)
        self.y += len(lines) * type.pitch + after

    def prose(self, parts: Sequence[tuple[str, Key | None]], type: Type, after: float = 0) -> None:
        """A paragraph, some of whose parts are values."""
        self.make_room(3 * type.pitch)
        left = self.left
        for text, key in parts:
            words = text.split()
            while words:
                fitting = [n for n in range(1, len(words) + 1) if left + type.width(" ".join(words[:n])) <= self.right]
                if count := max(fitting, default=int(left == self.left)):
                    line, words = " ".join(words[:count]), words[count:]
                    self.place([line], left, self.y, type, Label(LayoutClass.FORM_VALUE, key) if key else Label())
                    left += type.width(f"{line} ")
                if words:
                    left, self.y = self.left, self.y + type.pitch
        self.y += type.pitch + after

    def rule(self, left: float, top: float, right: float, bottom: float, weight: float = 0.5) -> None:
        self.sheet.rules.append(Box(left - weight / 2, top - weight / 2, right + weight / 2, bottom + weight / 2))

    def frame(self, box: Box, weight: float = 0.5) -> None:
        for y in (box.top, box.bottom):
            self.rule(box.left, y, box.right, y, weight)
        for x in (box.left, box.right):
            self.rule(x, box.top, x, box.bottom, weight)
