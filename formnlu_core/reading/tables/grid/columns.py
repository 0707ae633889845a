"""Cuts the lines under a header into its columns.

The body is first cut into strips at every gutter and rule, which may be finer than its columns. The strips are then
shared out, in order, by where they lie and by what they hold: headers and cells are often aligned differently.
"""

from bisect import bisect, bisect_left
from functools import lru_cache
from itertools import pairwise

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import NDArray

from formnlu_core.reading.documents.content import Flags, Indices, changes
from formnlu_core.reading.documents.page import Ink, Inks
from formnlu_core.reading.tables.grid.lines import PHRASE_GAP, Line, PageLines
from formnlu_core.reading.tables.grid.table import TableColumn
from formnlu_core.reading.tables.grid.words import CURRENCY, DATE, MARK, NUMBER, TEXT
from formnlu_core.reading.tables.text.labels import COUNTS, DATES, Role

_STEPS = 2  # of the profile, to a point
_SHAPE_COUNT = 5
_SAMPLE = 6  # lines
_SPACE = 0.3  # line heights, at least
_SLOP = 0.15  # line heights by which the box of a word that OCR read may reach into a gutter
_TIGHT, _WIDE = 1.25, 2.2  # spaces
# How well text, a number and a date suit a column.
_SUITS = {
    **dict.fromkeys(Role, (0.3, -0.6, -1.5)),
    **dict.fromkeys(DATES, (-0.3, -1.0, 2.0)),
    **dict.fromkeys((*COUNTS, Role.PRICE, Role.BALANCE, Role.POWER), (-0.3, 1.0, -2.0)),
    Role.QUANTITY: (0.0, 1.0, -2.0),
    Role.CONSIDERATION: (0.0, 0.8, -2.0),
    **dict.fromkeys((Role.UNKNOWN, Role.IGNORED, Role.ID, Role.ADDRESS), (0.2, 0.2, -0.3)),
}


class _Strip(Struct):
    left: float
    right: float
    shares: list[float]  # of its words, by shape
    walled: bool  # a rule stands on its left
    gap: float  # how far its words usually stand from those on their left, in spaces

    def mostly(self, shape: int) -> bool:
        return self.shares[shape] > 0.5


class Cut(Struct, frozen=True):
    """Lines cut into columns."""

    columns: list[TableColumn]  # as wide as they proved to be, to guide the next page
    texts: list[list[str]]  # for each line, its text in each column
    inks: list[list[Inks]] | None

    def column(self, index: int) -> list[str]:
        return [texts[index] for texts in self.texts]

    def return_dollars(self) -> None:
        """A spreadsheet's accounting format sets the sign at the left of its cell, against the column before."""
        for column in range(len(self.columns) - 1):
            if any(texts[column].endswith(" $") for texts in self.texts[:_SAMPLE]):
                for line, texts in enumerate(self.texts):
                    if texts[column].endswith(" $") and texts[column + 1].lstrip("(-")[:1].isdigit():
                        texts[column : column + 2] = texts[column][:-2], f"$ {texts[column + 1]}"
                        if self.inks:
                            self.inks[line][column] = tuple(ink for ink in self.inks[line][column] if ink.text != "$")

    def move(self, column: int, source: int, target: int) -> None:
        """Takes one line's text in the column, and joins it to the end of another's."""
        self.texts[target][column], self.texts[source][column] = (
            self.texts[target][column] + self.texts[source][column],
            "",
        )
        if self.inks:
            self.inks[target][column], self.inks[source][column] = (
                self.inks[target][column] + self.inks[source][column],
                (),
            )


def cut_lines(sheet: PageLines, lines: list[Line], columns: list[TableColumn], *, moved: bool = False) -> Cut:
    """`moved` is for columns from another page, whose margins or scale may differ."""
    words = _words_of(lines)
    opener = _openers(sheet, lines, words, columns)
    own = opener == np.arange(len(words))
    strips, strip_of = _strips(sheet, lines, words[own])
    em = lines[len(lines) // 2].height
    score, chosen = _share_out(strips, columns, em)
    inset = strips[0].left - columns[0].left, columns[-1].right - strips[-1].right
    if moved and (min(inset) < -em or sum(inset) > 0.2 * (columns[-1].right - columns[0].left)):
        for guide in _moved(columns, strips[0].left, strips[-1].right):
            other_score, other = _share_out(strips, guide, em)
            if other_score > score + 0.5:
                score, chosen, columns = other_score, other, guide
    column_of = np.array(chosen)[strip_of][own.cumsum() - 1]
    cell_of = _cells(sheet.words.first[words], column_of, len(columns))
    inks = None if sheet.inks is None else _inks(sheet.inks, words, cell_of, len(columns))
    texts = np.array([sheet.words[word] for word in words.tolist()], object)
    return Cut(_widened(columns, strips, chosen), _texts(texts, cell_of, len(columns)), inks)


def cut_within(sheet: PageLines, lines: list[Line], columns: list[TableColumn]) -> Cut | None:
    """Where every phrase lies within these columns, which rules or earlier pages have proved."""
    phrases, own = sheet.phrases, _runs_of([line.phrase for line in lines], [line.phrases for line in lines])
    bounds, lefts, rights = _limits(tuple(columns), round(2 * lines[0].height, 1))
    left = phrases.left[own]
    column_of = bounds.searchsorted(left + 1)
    if np.count_nonzero((left < lefts[column_of]) | (phrases.right[own] > rights[column_of])):
        return None
    if dated := [index for index, column in enumerate(columns) if column.role in DATES]:
        dates = np.bincount(column_of, phrases.dates[own], len(columns)).tolist()
        if 2 * dates[dated[0]] * len(dated) < sum(dates):
            return None
    cell_of = _cells(phrases.first[own], column_of, len(columns))
    inks = None
    if sheet.inks is not None:
        words = _words_of(lines)
        inks = _inks(sheet.inks, words, cell_of[phrases.parted[words].cumsum() - 1], len(columns))
    return Cut(columns, _texts(phrases.texts[own], cell_of, len(columns)), inks)


@lru_cache(maxsize=100)
def _limits(columns: tuple[TableColumn, ...], slack: float) -> tuple[NDArray[np.float64], ...]:
    """Where one column gives way to the next, and how far left and right each one's text may reach."""
    bounds = [(before.right + after.left) / 2 for before, after in pairwise(columns)]
    lefts = [max(bound - 1, own.left - slack) for bound, own in zip([-np.inf, *bounds], columns, strict=True)]
    rights = [min(bound + 1, own.right + slack) for bound, own in zip([*bounds, np.inf], columns, strict=True)]
    return np.array(bounds), np.array(lefts), np.array(rights)


def _openers(sheet: PageLines, lines: list[Line], words: Indices, columns: list[TableColumn]) -> Indices:
    """For each word, the one whose column it shares: itself, or the first of a sentence that runs across columns."""
    openers = np.arange(len(words))
    if len(lines) < 4 or (lines[0].gridded and sheet.inks is not None):
        return openers
    starts = np.flatnonzero(sheet.phrases.parted[words])
    ends = np.append(starts[1:], len(words))
    middles = np.sort([(column.left + column.right) / 2 for column in columns])
    left, right = sheet.words.left[words[starts]], sheet.words.right[words[ends - 1]]
    crossed = middles.searchsorted(right) - middles.searchsorted(left)
    across = np.flatnonzero((crossed > 2) & (ends - starts > 6))
    for phrase in across.tolist() if 5 * len(across) <= len(lines) else ():
        if np.mean(sheet.words.shapes[words[starts[phrase] : ends[phrase]]] == TEXT) > 0.6:
            openers[starts[phrase] : ends[phrase]] = starts[phrase]
    return openers


def plain_columns(sheet: PageLines, lines: list[Line]) -> list[TableColumn]:
    """Columns for lines that have no header: their strips, joined where only a space parts them."""
    strips, _ = _strips(sheet, lines, _words_of(lines))
    columns = [TableColumn(strips[0].left, strips[0].right, "", Role.UNKNOWN)]
    for before, strip in pairwise(strips):
        part, keep = _parting(before, strip)
        if part >= keep:
            columns.append(TableColumn(strip.left, strip.right, "", Role.UNKNOWN))
        else:
            columns[-1] = replace(columns[-1], right=strip.right)
    return columns


def _words_of(lines: list[Line]) -> Indices:
    return _runs_of([line.start for line in lines], [line.end - line.start for line in lines])


def _runs_of(starts: list[int], lengths: list[int]) -> Indices:
    if sum(lengths) == starts[-1] + lengths[-1] - starts[0]:
        return np.arange(starts[0], starts[-1] + lengths[-1])
    return np.concatenate([np.arange(start, start + length) for start, length in zip(starts, lengths, strict=True)])


def _strips(sheet: PageLines, lines: list[Line], words: Indices) -> tuple[list[_Strip], Indices]:
    left, right = sheet.words.left[words], sheet.words.right[words]
    middles = [line.middle for line in lines]
    walls = np.array([x for x, top, bottom in sheet.uprights if bisect(middles, top) < bisect_left(middles, bottom)])
    slop = 0 if sheet.inks is None else _SLOP * lines[0].height
    cuts = np.sort(np.concatenate((_gutters(left + slop, np.maximum(right - slop, left + slop), len(lines)), walls)))
    used, strip_of = np.unique(cuts.searchsorted((left + right) / 2), return_inverse=True)
    lefts, rights = np.full(len(used), np.inf, np.float32), np.zeros(len(used), np.float32)
    np.minimum.at(lefts, strip_of, left)
    np.maximum.at(rights, strip_of, right)
    # A cell that overflows its column must not widen it.
    bounds = np.concatenate(([-np.inf], cuts, [np.inf]))
    lefts, rights = np.maximum(lefts, bounds[used]), np.minimum(rights, bounds[used + 1])
    tally = np.bincount(strip_of * _SHAPE_COUNT + sheet.words.shapes[words], minlength=len(used) * _SHAPE_COUNT)
    shares = tally.reshape(-1, _SHAPE_COUNT) / np.bincount(strip_of)[:, None]
    walled = changes(walls.searchsorted((lefts + rights) / 2))
    gaps = _gaps(sheet, words, strip_of, np.concatenate(([0], lefts[1:] - rights[:-1])) / lines[0].height)
    long_figures = (shares[:, NUMBER] > 0.5) & (rights - lefts > 2.2 * lines[0].height)
    gaps[1:][long_figures[1:] & long_figures[:-1]] = 2 * _WIDE  # unlike the groups of an ACN, these are two values
    fields = lefts, rights, shares, walled, gaps
    return list(map(_Strip, *(values.tolist() for values in fields))), strip_of


def _gaps(sheet: PageLines, words: Indices, strip_of: Indices, gutters: NDArray[np.float64]) -> NDArray[np.float64]:
    """A ragged column leaves a narrow gutter, but wide gaps in most lines. The gutter tells only if they share none."""
    left, top, right, bottom = sheet.words.sides[:, words]
    gaps = (left[1:] - right[:-1]) / (bottom - top)[1:].clip(min=1)
    beside = sheet.words.line_of[words[1:]] == sheet.words.line_of[words[:-1]]
    within = gaps[beside & (gaps < PHRASE_GAP) & (sheet.words.shapes[words[1:]] == TEXT)]
    space = max(float(np.sort(within)[len(within) // 3]), _SPACE) if len(within) else _SPACE
    across = beside & (strip_of[1:] == strip_of[:-1] + 1)
    strips = strip_of[1:][across]
    totals = np.bincount(strips, gaps[across].clip(max=1.5), len(gutters)) + gutters.clip(0.5, 1.5) / 100
    spaces: NDArray[np.float64] = totals / (np.bincount(strips, minlength=len(gutters)) + 1 / 100) / space
    return spaces


def _gutters(left: NDArray[np.float32], right: NDArray[np.float32], line_count: int) -> list[float]:
    """The middles of the upright lanes that no word crosses, or only one line in eight."""
    starts, ends = (left.clip(0, 1e4) * _STEPS).astype(np.intp), (right.clip(0, 1e4) * _STEPS).astype(np.intp) + 1
    size = int(max(starts.max(), ends.max())) + 1
    cover = (np.bincount(starts, minlength=size) - np.bincount(ends, minlength=size)).cumsum()
    clear = _runs(cover == 0)
    middles = [(start + end) / 2 for start, end in clear]
    if stray := line_count // 8:
        for start, end in _runs(cover <= stray):
            lane = cover[start:end]
            if lane.min():
                lowest = np.flatnonzero(lane == lane.min())
                middles.append(start + int(lowest[len(lowest) // 2]) + 0.5)
    return [middle / _STEPS for middle in middles]


def _runs(flags: NDArray[np.bool_]) -> list[tuple[int, int]]:
    edges = np.flatnonzero(changes(np.concatenate(([False], flags, [False])))[1:]).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def _parting(before: _Strip, strip: _Strip) -> tuple[float, float]:
    """How good it is to put two neighbours in different columns, and in the same one."""
    if strip.walled:
        return 0.5, -1.5
    if before.mostly(CURRENCY) and strip.mostly(NUMBER):
        return -0.5, 0.0
    both_numbers = before.mostly(NUMBER) and strip.mostly(NUMBER)
    if strip.gap > _WIDE:
        return 0.3, -1.5 if both_numbers else 0.0 if before.mostly(MARK) else -0.6
    if before.mostly(DATE) != strip.mostly(DATE) and not before.mostly(MARK):
        return 0.0, -0.2
    if both_numbers:
        return -0.3, -0.3
    if strip.gap > _TIGHT:
        return 0.0, -0.1
    return (-0.8 if before.mostly(NUMBER) or strip.mostly(NUMBER) else -1.5), 0.0


def _weights(strips: list[_Strip]) -> list[float]:
    """The words of one phrase share one vote."""
    phrases: list[list[float]] = []
    for before, strip in zip([None, *strips], strips, strict=False):
        if not before or strip.walled or strip.gap > _TIGHT or before.mostly(DATE) != strip.mostly(DATE):
            phrases.append([])
        phrases[-1].append(1 + strip.right - strip.left)
    return [width / sum(widths) for widths in phrases for width in widths]


def _share_out(strips: list[_Strip], columns: list[TableColumn], em: float) -> tuple[float, list[int]]:
    """The best column for each strip, keeping their order, and how well that fits."""
    own = np.array([(strip.left, strip.right, *strip.shares) for strip in strips])
    spans = np.array([(column.left, column.right) for column in columns])
    overlap = np.minimum(own[:, 1:2], spans[:, 1]) - np.maximum(own[:, :1], spans[:, 0])
    narrower = np.minimum(own[:, 1:2] - own[:, :1], spans[:, 1] - spans[:, 0]).clip(min=1)
    place = np.where(overlap > 0, 1.5 * overlap / narrower, -np.sqrt(np.abs(overlap) / (6 * em)))
    content = own[:, (2 + TEXT, 2 + NUMBER, 2 + DATE)] @ np.array([_SUITS[column.role] for column in columns]).T
    fits: list[list[float]] = ((place + content) * np.array(_weights(strips))[:, None]).tolist()

    totals, steps = fits[0], []
    for (before, strip), fit in zip(pairwise(strips), fits[1:], strict=True):
        part, keep = _parting(before, strip)
        best, best_column, step, following = -np.inf, 0, [], []
        for column, total in enumerate(totals):
            stays = total + keep >= best + part
            step.append(column if stays else best_column)
            following.append(fit[column] + (total + keep if stays else best + part))
            if total > best:
                best, best_column = total, column
        totals = following
        steps.append(step)
    chosen = [totals.index(max(totals))]
    for step in reversed(steps):
        chosen.append(step[chosen[-1]])
    return max(totals), chosen[::-1]


def _moved(columns: list[TableColumn], left: float, right: float) -> list[list[TableColumn]]:
    """The columns shifted, and stretched, to where the text now is."""
    start = columns[0].left
    return [
        [replace(c, left=left + (c.left - start) * scale, right=left + (c.right - start) * scale) for c in columns]
        for scale in (1.0, (right - left) / max(columns[-1].right - start, 1))
    ]


def _widened(columns: list[TableColumn], strips: list[_Strip], chosen: list[int]) -> list[TableColumn]:
    spans: dict[int, tuple[float, float]] = {}
    for strip, index in zip(strips, chosen, strict=True):
        spans[index] = spans.get(index, (strip.left,))[0], strip.right
    widened = []
    for index, column in enumerate(columns):
        left, right = spans.get(index, (column.left, column.right))
        if right > column.left and left < column.right:
            left, right = min(left, column.left), max(right, column.right)
        widened.append(TableColumn(left, right, column.label, column.role))
    return widened


def _cells(first: Flags, column_of: Indices, width: int) -> Indices:
    """The cell of each word or phrase, counted along the lines. `first` is whether it starts one."""
    return np.maximum.accumulate((first.cumsum() - 1) * width + column_of)


def _texts(pieces: NDArray[np.object_], cell_of: Indices, width: int) -> list[list[str]]:
    cells, opens = np.empty((cell_of[-1] // width + 1) * width, object), changes(cell_of)
    cells.fill("")
    cells[cell_of[opens]] = pieces[opens]
    for cell, piece in zip(cell_of[~opens].tolist(), pieces[~opens].tolist(), strict=True):
        cells[cell] += f" {piece}"
    texts: list[list[str]] = cells.reshape(-1, width).tolist()
    return texts


def _inks(inks: dict[int, Ink], words: Indices, cell_of: Indices, width: int) -> list[list[Inks]]:
    cells: list[list[Inks]] = [[()] * width for _ in range(cell_of[-1] // width + 1)]
    for word, cell in zip(words.tolist(), cell_of.tolist(), strict=True):
        if word in inks:
            cells[cell // width][cell % width] += (inks[word],)
    return cells
