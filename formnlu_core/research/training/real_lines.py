"""Labels the lines of real scans with the spelling that gold confirms. A line that gold cannot confirm is left out."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from formnlu_core.domain.forms import FIGURE_KEYS, FORMS, LAWS, Key
from formnlu_core.domain.geometry import Box, Floats, Pixels
from formnlu_core.domain.layout_classes import LayoutClass
from formnlu_core.domain.options import ReadOptions
from formnlu_core.domain.wording import squash, squash_all
from formnlu_core.models.alphabet import plain
from formnlu_core.normalise.dates import parse_date
from formnlu_core.reading.ocr.decoding import best_path, likely_texts, text_probabilities
from formnlu_core.reading.ocr.scan import Scan
from formnlu_core.reading.ocr.value_lines import ValueLine
from formnlu_core.reading.pages import Pages
from formnlu_core.reading.values.grammars import grammar_of
from formnlu_core.reading.values.readings import in_lines
from formnlu_core.research.scoring import Gold, agrees
from formnlu_core.research.training.labelled_files import LabelledFile, first_form, readings_with_gold

_BEAM, _SOFTNESS = 40, 0.35  # a search wide enough to reach a reading that the recognisers all but rule out
_POSSIBLE = 1e-9  # the least probability of a value's label. Below it, the box or the gold is more likely wrong
_LIKELY = 1e-3  # the same for other lines, which gold does not place
_LONGEST = 17  # line heights
_ONLY_FIGURES = re.compile(r"(?:A\.?[CB]\.?N\.?|AR[SB]N)?[\d\s,.:/()%-]*")
_ONLY_DATE = re.compile(r"\d\d?(?:st|nd|rd|th)?[ ./-]*(?:\d\d?|[A-Za-z]{3,9})[ ,./-]*(?:\d\d){1,2}\.?")
_AMOUNT = re.compile(r"(?!.*\$.*\$)(?:A?\$ ?)?\(?-?\$?((?:\d{1,3}(?:,\d{3})*|\d+)(?:\.\d+)?)\)?")
_SECTIONS = [section for form in FORMS.values() for section in (form.voting, *form.sections) if section]
_WORDINGS = frozenset(
    squash_all(
        (
            *LAWS,
            *(text for form in FORMS.values() for texts in (form.titles, *form.prompts.values()) for text in texts),
            *(text for section in _SECTIONS for column in section.columns for text in column.headers),
        )
    )
)


@dataclass(frozen=True, slots=True)
class RealLine:
    pixels: Pixels  # the scan's own, which no resampling has softened
    frame: Floats  # from the box's points to those pixels
    box: Box
    slope: float
    text: str
    filer: str
    is_value: bool
    was_misread: bool


def _cut(line: ValueLine, text: str, filer: str, is_value: bool, passes: Sequence[Floats]) -> RealLine:
    page, box = line.scan.page, line.box
    corners = [(x, y, 1) for x in (box.left, box.right) for y in (box.top, box.bottom)] @ page.frame.T
    room = box.height * page.raster.scale
    (left, top), (right, bottom) = (
        (corners.min(axis=0) - room).clip(0).astype(int),
        (corners.max(axis=0) + room).astype(int),
    )
    frame = page.frame - np.array([[0, 0, left], [0, 0, top]], np.float32)
    was_misread = any(squash(best_path(output).text) != squash(text) for output in passes)
    return RealLine(
        page.raster.pixels[top:bottom, left:right].copy(), frame, box, line.slope, text, filer, is_value, was_misread
    )


def _confirmed(
    passes: Sequence[Floats], confirms: Callable[[str], bool], least: float, offered: Iterable[str] = ()
) -> str | None:
    """The likeliest of the spellings that gold confirms."""
    softened = (output**_SOFTNESS / (output**_SOFTNESS).sum(axis=1, keepdims=True) for output in passes)
    first_sight = [best_path(output).text.strip() for output in passes]
    texts = [text for text in first_sight if confirms(text)]
    if len(texts) < len(passes):
        searched = (text.strip() for output in softened for text in likely_texts(output, _BEAM))
        texts += filter(confirms, dict.fromkeys((*searched, *offered)))
    if not texts:
        return None
    probabilities = text_probabilities(texts, passes)
    best = int(probabilities.prod(axis=0).argmax())
    return texts[best] if probabilities[:, best].max() > least else None


def _value_line(line: ValueLine, key: Key, wanted: object, filer: str) -> RealLine | None:
    grammar, offered = grammar_of(key), []
    if grammar.is_words:
        names = [plain(name) for name in (wanted if isinstance(wanted, list) else [str(wanted)])]
        offered = [spelling for name in names for spelling in (name, name.upper())]
        # Gold says nothing of what follows the name, so that is cut off.
        spaces = [found.start() for found in re.finditer(" ", line.text.rstrip())]
        starts = {end: line.text[:end] for end in (*spaces, len(line.text))}
        length = len(squash(names[0]))
        gap = min(
            starts, key=lambda end: (not agrees(key, wanted, starts[end]), abs(len(squash(starts[end])) - length))
        )
        line = line.part(0, gap) if gap in spaces and gap > 3 else line

    def confirms(text: str) -> bool:
        if grammar.is_words:
            return agrees(key, wanted, text)
        is_bare = (_ONLY_DATE if key.endswith("date") else _ONLY_FIGURES).fullmatch(text) or text.lower() == "nil"
        if key.endswith("_id"):
            return bool(is_bare) and "".join(filter(str.isdigit, text)) == wanted
        return bool(is_bare) and any(agrees(key, wanted, value) for value, _ in grammar.meanings(text)[:1])

    passes = [line.first_pass, line.close_pass((0, len(line.text)))]
    text = _confirmed(passes, confirms, _POSSIBLE, offered)
    return _cut(line, text, filer, True, passes) if text else None


def _other_lines(scan: Scan, gold: Gold, filer: str, taken: set[int]) -> Iterator[RealLine]:
    """The form's own wording, and the figures and dates that gold lists for the page's tables."""
    trades, interests = (rows if isinstance(rows := gold.get(name), list) else [] for name in ("trades", "interests"))
    dates = {trade[0] for trade in trades}
    figures = {*interests, *(trade[place] for trade in trades for place in (1, 3))}
    figures |= {gold.get("total", {}).get(key) for key in FIGURE_KEYS}

    def is_listed(text: str) -> bool:
        if (amount := _AMOUNT.fullmatch(text)) and float(amount[1].replace(",", "")) in figures:
            return True
        return bool(_ONLY_DATE.fullmatch(text) and (day := parse_date(text)) and day.isoformat() in dates)

    cells = scan.of_class(LayoutClass.TABLE_VALUE) if dates or figures - {None} else []
    cells = [line for line in cells if line not in taken and scan.box(line).width < 9 * scan.box(line).height]
    scan.read(cells)
    for number, seen in scan.texts.items():
        line = ValueLine.of(scan, [number])
        if number in cells and sum(map(str.isdigit, seen)) > 2:
            if text := _confirmed([line.first_pass], is_listed, _LIKELY):
                yield _cut(line, text, filer, True, [line.first_pass])
        elif number not in taken and squash(seen) in _WORDINGS:
            yield _cut(line, seen, filer, False, [])


def real_lines(file: LabelledFile) -> list[RealLine]:
    pages = Pages(file.path.read_bytes(), ReadOptions(summary_only=True))
    form = first_form(pages)
    if not (form and form.pointing.entities.scanned):
        return []
    entities, lines, taken = form.pointing.entities, list[RealLine | None](), set[int]()
    for key, reading, wanted in readings_with_gold(form, file.gold):
        numbers, pieces = entities.origins[in_lines(entities, reading.pieces)[0]].T.tolist()
        lines.append(_value_line(ValueLine.of(pages.scan(numbers[0]), pieces), key, wanted, file.filer))
        taken.update(pieces)
    if pages.is_scan(first := int(entities.origins[0, 0])):
        lines += _other_lines(pages.scan(first), file.gold, file.filer, taken)
    return [line for line in lines if line and line.box.width < _LONGEST * line.box.height]
