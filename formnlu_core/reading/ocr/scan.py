"""A page without usable text. Its lines are found at once, and each is read when it is first wanted."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

import cv2
import numpy as np
from numpy.typing import NDArray

from formnlu_core.domain.geometry import Box, Floats, Pixels
from formnlu_core.domain.layout_classes import LayoutClass
from formnlu_core.domain.stages import Stage
from formnlu_core.domain.vocabulary import MONTH
from formnlu_core.models.alphabet import ALPHABET, BLANK
from formnlu_core.models.shapes import STRIDE
from formnlu_core.reading.layout.boilerplate import in_boilerplate, starts_sentence
from formnlu_core.reading.layout.dark_bands import dark_on_white
from formnlu_core.reading.layout.detection import detect, detect_coarsely
from formnlu_core.reading.layout.entities import Entities
from formnlu_core.reading.layout.focus import MOST_ENTITIES, is_closing_heading
from formnlu_core.reading.layout.form_start import may_start_form
from formnlu_core.reading.layout.maps import Lines
from formnlu_core.reading.layout.prose import is_prose
from formnlu_core.reading.layout.straightening import Straightened, straighten
from formnlu_core.reading.ocr.crops import crop
from formnlu_core.reading.ocr.decoding import BestPath, best_path
from formnlu_core.reading.ocr.line_areas import surround, width_of
from formnlu_core.reading.ocr.recognition import read_closely, recognise
from formnlu_core.reading.scheduling import enter

cv2.setNumThreads(1)  # a worker has one core

_LEGIBLE = 0.85  # the mean probability of a character, below which a page may be the wrong way up
_CLEAR = 0.9  # and above which a cue would surely have been read
_PROSE = 22  # line heights: a longer line of no special class is a paragraph's
_PROBES, _PROBE_LENGTH = 4, 9
_TOP_LINES, _PROMPTS, _CUE_LENGTH = 2, 4, 11
_LONGEST_TITLE = 36
_HEADLINE_LINES = 8
_SQUEEZE, _SKIM = 0.7, 0.58  # shares of the width: for any words, and for those that need only be known
_FEWEST_CELLS = 3  # lines side by side, beyond which they are a table's row
_FIGURE = re.compile(r"\d[\d,./ ]{2}|%")
_NOTHING = np.eye(1, len(ALPHABET), BLANK, np.float32)  # what a line that is passed over says
_HALF_SPACE = 0.22  # line heights. With less, a crop's margin would take in the next word
_DATE = re.compile(rf"(?:\d ?[/.-] ?\w+ ?[/.-] ?|{MONTH}[a-z]*,? ?|\d, ?)(?:20)?\d\d\b(?!,? ?20\d\d)", re.I)
_NEXT_PROMPT = re.compile(rf"{_DATE.pattern}[.,;]? [a-z][^:]+:", re.I)
_PARTING = re.compile(rf"(?::|{_DATE.pattern})[.,;]?( *)(?=\w)", re.I)
_WORDING = [LayoutClass.TITLE, LayoutClass.SECTION, LayoutClass.FORM_KEY, LayoutClass.TABLE_KEY]


@dataclass(slots=True)
class Scan:
    number: int
    page: Straightened
    lines: Lines
    skims: bool = False  # where the page will not be read whole afterwards
    probabilities: dict[int, Floats] = field(default_factory=dict)  # of the lines that have been read
    texts: dict[int, str] = field(default_factory=dict)
    first_row_line: int = 0  # where the row tables start, on a form's first page
    inverted: Straightened | None = None  # the page with its dark bands made white

    @property
    def legible(self) -> Straightened:
        """The page as it is read. `page` is as it was printed."""
        return self.inverted or self.page

    def box(self, line: int) -> Box:
        return Box(*self.lines.boxes[line].tolist())

    def slope(self, line: int) -> float:
        return float(self.lines.slopes[line])

    def crop(self, box: Box, slope: float, stretch: float = 1.0) -> Pixels:
        return crop(self.legible.raster.pixels, surround(box), stretch=stretch, slope=slope, frame=self.page.frame)

    def read(self, lines: Iterable[int]) -> None:
        unread = [line for line in lines if line not in self.probabilities]
        if unread:
            enter(Stage.OCR)
        crops = [self.crop(self.box(line), self.slope(line)) for line in unread]
        for line, probabilities in zip(unread, recognise(crops), strict=True):
            self.probabilities[line], self.texts[line] = probabilities, best_path(probabilities).text.strip()

    def skim(self, lines: Iterable[int]) -> None:
        """For the form's own wording, which need only be known by its likeness. `read` takes such a line afresh."""
        unread = [line for line in lines if line not in self.texts]
        if not self.skims:  # the row tables will want all but the paragraphs read properly
            prose = self._prose()
            self.read(line for line in unread if not prose[line])
            unread = [line for line in unread if line not in self.texts]
        for line, output in zip(unread, self._squeezed(unread, _SKIM if self.skims else _SQUEEZE), strict=True):
            self.texts[line] = best_path(output).text.strip()

    def _squeezed(self, lines: list[int], stretch: float = _SQUEEZE) -> list[Floats]:
        if lines:
            enter(Stage.OCR)
        return recognise([self.crop(self.box(line), self.slope(line), stretch) for line in lines])

    def close_pass(self, box: Box, slope: float) -> Floats:
        return read_closely(self.crop(box, slope))

    def _lengths(self) -> Floats:
        """Of each line, in its own height."""
        sides = self.lines.boxes[:, 2:] - self.lines.boxes[:, :2]
        lengths: Floats = sides[:, 0] / sides[:, 1]
        return lengths

    def _starts(self, lines: Iterable[int], length: float, stretch: float = 1.0) -> list[BestPath]:
        enter(Stage.OCR)
        crops = []
        for line in lines:
            box = self.box(line)
            start = self._between(line, box.left, min(box.right, box.left + length * box.height))
            crops.append(self.crop(start, self.slope(line), stretch))
        return list(map(best_path, recognise(crops)))

    def _between(self, line: int, left: float, right: float) -> Box:
        """A stretch of a line that may slope."""
        box = self.box(line)
        drop = self.slope(line) * (left + right - box.left - box.right) / 2
        return Box(left, box.top + drop, right, box.bottom + drop)

    def legibility(self) -> float:
        """How surely the starts of a few long printed lines are read."""
        lengths = self._lengths() * (1.1 - self.lines.by_hand)
        longest = np.argsort(-lengths)[: 3 * _PROBES : 3 if len(lengths) > 12 else 1].tolist()
        # The longest of all may be a fax's header, which is upright on a page that is not.
        if (glance := _mean_probability(self._starts(longest[1:3], _PROBE_LENGTH, _SQUEEZE))) > _LEGIBLE:
            return glance
        return _mean_probability(self._starts(longest, _PROBE_LENGTH))

    def of_class(self, *kinds: LayoutClass) -> list[int]:
        return [int(line) for line in np.flatnonzero(self.lines.classes[:, list(kinds)].sum(axis=1) > 0.25)]

    def has_title(self) -> bool:
        """Whether a form's title can be read, as it often can where a fax has ruined the small print."""
        titles = [line for line in self.of_class(LayoutClass.TITLE)[:6] if self._lengths()[line] < _LONGEST_TITLE]
        self.skim(titles)
        return may_start_form(" ".join(self.texts[line] for line in titles))

    def may_have_form(self) -> bool:
        """By a few lines alone: the titles, the first lines, and the starts of the first prompts.

        A form names itself in any one of these, so a page that fails on all can be left unread, unless it has a
        form's shape and they are hard to read.
        """
        if self.has_title():
            return True
        prompts, is_form = self.of_class(LayoutClass.FORM_KEY), self.has_filled_prompts()
        first = prompts[: _PROMPTS * (1 + is_form)] if len(prompts) > 2 else ()
        lines = sorted({*range(min(len(self.lines), _TOP_LINES)), *first})
        starts = self._starts([line for line in lines if line not in self.texts], _CUE_LENGTH, _SQUEEZE)
        is_illegible = is_form and _mean_probability(starts) < _CLEAR
        return is_illegible or may_start_form(" ".join([self.text(), *(start.text for start in starts)]))

    def has_filled_prompts(self) -> bool:
        counts = np.bincount(self.lines.classes.argmax(axis=1), minlength=len(LayoutClass))
        return bool(
            counts[LayoutClass.FORM_KEY] >= 5
            and counts[LayoutClass.FORM_VALUE] >= 3
            and counts[LayoutClass.SECTION] >= 2
        )

    def read_form(self, wording_only: bool = False) -> None:
        """Reads down to the first row table, and passes over paragraphs and, if asked, over long values."""
        end = min(len(self.lines), MOST_ENTITIES)
        for line in self.of_class(LayoutClass.SECTION):
            self.skim([line])
            if line > 8 and is_closing_heading(self.texts[line], is_heading=True):
                end = self.first_row_line = line
                break
        wanted = ~self._prose()[:end]
        if self.skims and self.has_title():  # above which a fax prints its own lines
            first = self.of_class(LayoutClass.TITLE)[0]
            wanted[:first] &= self.lines.classes[: min(first, end), LayoutClass.OTHER] < 0.8
        wording = self.lines.classes[:end, _WORDING].sum(axis=1)
        is_wording = wording > 0.8
        if wording_only:
            wanted &= (wording > 0.2) | (self._lengths()[:end] < _PROSE)
        self.skim(np.flatnonzero(wanted & is_wording).tolist() if self.skims else ())
        self.read(np.flatnonzero(wanted & ~(is_wording & self.skims)).tolist())

    def _prose(self) -> NDArray[np.bool_]:
        """Which lines belong to paragraphs."""
        return (self._lengths() > _PROSE) & (self.lines.classes[:, LayoutClass.OTHER] > 0.8)

    def read_top(self, count: int = MOST_ENTITIES) -> None:
        self.read(range(min(len(self.lines), count)))

    def read_all(self) -> None:
        """For the row tables. Paragraphs are skimmed, and those of directions, loan terms and contracts only begun."""
        boxes, is_long = self.lines.boxes, self._lengths() > _PROSE
        beside = (boxes[:, None, 1] < boxes[:, 1::2].mean(axis=1)) & (boxes[:, 1::2].mean(axis=1) < boxes[:, None, 3])
        is_long &= beside.sum(axis=1) <= _FEWEST_CELLS
        self.read(np.flatnonzero(~is_long).tolist())
        long = [line for line in np.flatnonzero(is_long).tolist() if line not in self.probabilities]
        is_contract = not self.has_filled_prompts() and len(long) > 8 and is_prose(self.page)
        if any(self._boilerplate({}, is_contract)):
            starts = dict(zip(long, self._starts(long, _CUE_LENGTH, _SQUEEZE), strict=True))
            passed = self._boilerplate(starts, is_contract)
            for line in (line for line in long if passed[line] and starts_sentence(starts[line].text)):
                self.probabilities[line] = _NOTHING
        prose = [line for line in np.flatnonzero(is_long & self._prose()).tolist() if line not in self.probabilities]
        for line, output in zip(prose, self._squeezed(prose), strict=True):
            if not _FIGURE.search(text := best_path(output).text):
                steps = -(-width_of(surround(self.box(line))) // STRIDE)
                self.probabilities[line] = output[np.arange(steps) * len(output) // steps]
                self.texts[line] = text.strip()
        self.read(long)

    def _boilerplate(self, starts: dict[int, BestPath], from_top: bool) -> list[bool]:
        texts = {line: start.text for line, start in starts.items()} | self.texts
        return in_boilerplate([texts.get(line, "") for line in range(len(self.lines))], from_top)

    def read_headline(self) -> None:
        self.skim(range(min(len(self.lines), _HEADLINE_LINES)))

    def looks_like_form(self) -> bool:
        return len(self.of_class(LayoutClass.FORM_KEY, LayoutClass.TITLE)) >= 3

    def text(self) -> str:
        return " ".join(text for _, text in sorted(self.texts.items()))

    def _part(self, line: int, x: float) -> None:
        """Makes two lines of one."""
        box = self.box(line)
        self.lines = self.lines.select([*range(line + 1), *range(line, len(self.lines))])
        self.probabilities = {n + (n > line): own for n, own in self.probabilities.items() if n != line}
        self.texts = {n + (n > line): own for n, own in self.texts.items() if n != line}
        self.first_row_line += self.first_row_line > line
        gap = _HALF_SPACE * box.height
        for place, (left, right) in enumerate([(box.left, x - gap), (x + gap, box.right)], line):
            self.lines.boxes[place] = self._between(place, left, right)

    def _part_dates(self) -> None:
        """The pointer picks whole lines, so each of several dates in one needs its own, and so does its prompt."""
        for line in sorted(self.probabilities, reverse=True):
            if len(_DATE.findall(self.texts[line])) > 1 and _NEXT_PROMPT.search(self.texts[line]):
                count = len(self.lines)
                path, area = best_path(output := self.probabilities[line]), surround(self.box(line))
                middles = area.left + (path.steps + 0.5) * area.width / len(output)
                for found in reversed(list(_PARTING.finditer(path.text))):
                    x = float(middles[found.start(1) - 1] + middles[found.end(1)]) / 2
                    if min(x - self.box(line).left, self.box(line).right - x) > area.height:
                        self._part(line, x)
                self.read(range(line, line + len(self.lines) - count + 1))

    def entities(self) -> Entities:
        self._part_dates()
        texts = [self.texts.get(line) for line in range(len(self.lines))]
        return Entities.of_page(
            self.number, self.page.width, self.page.height, texts, self.lines.boxes, self.lines.visual
        )


def _mean_probability(paths: Iterable[BestPath]) -> float:
    probabilities = [probability for path in paths for probability in path.probabilities.tolist()]
    return float(sum(probabilities) / (len(probabilities) + 2))


def scan_page(number: int, level: Straightened, skims: bool = False, coarse: bool = False) -> Scan:
    """Finds the way up in which the page can be read, and its lines."""

    def turned(quarter_turns: int) -> Scan:
        enter(Stage.LAYOUT)
        page = straighten(level.raster, quarter_turns) if quarter_turns else level
        legible = dark_on_white(page)
        return Scan(number, page, detect_coarsely(legible) if coarse else detect(legible), skims, inverted=legible)

    scan = turned(0)
    if (level.raster.pixels[::4, ::4] < 128).mean() < 0.0005:  # a blank page has no way up
        return scan
    best = 1.0 if scan.has_title() else scan.legibility() + 0.03  # most pages are upright
    for quarter_turns in (1, 3, 2):
        if best > _LEGIBLE:
            break
        other = turned(quarter_turns)
        if (legibility := other.legibility()) > best:
            scan, best = other, legibility
    return scan
