"""Which lines of a table each stand for a row."""

import re
from functools import partial
from itertools import compress, pairwise, product
from operator import or_

from formnlu_core.domain.rows import TradeKind
from formnlu_core.reading.tables.grid.banding import Anchor, Banding
from formnlu_core.reading.tables.grid.columns import Cut
from formnlu_core.reading.tables.grid.lines import Line, PageLines
from formnlu_core.reading.tables.grid.table import Roles, TableRow, columns_in
from formnlu_core.reading.tables.text.cells import (
    breaks_off,
    closes_range,
    ends_entity,
    has_date,
    names_class,
    opens_range,
    opens_with_count,
    read_count,
    usual_count,
)
from formnlu_core.reading.tables.text.labels import COUNTS, DATES, PARTIES, Role
from formnlu_core.reading.tables.text.misreadings import mend_count, mend_date, mend_money
from formnlu_core.reading.tables.text.natures import read_nature
from formnlu_core.reading.tables.text.readings import MendedInk
from formnlu_core.reading.tables.text.totals import is_summary

_RUNS_ON = re.compile(r"[a-z(&]|(?:A\.?[CB]\.?N|ARSN|ARBN|ATF|AS |AND |OF |PTY|Pty|LTD|Ltd|LIMITED|Limited|Inc|LLC)|\d")
_OPEN_ENDING = re.compile(r"(?:\b(?:and|of|for|the|as|its|pty|atf)|[-&,(])$", re.I)
_BREAKDOWN = re.compile(r"\b(?:being|comprising|includ\w+|incl|of|which|into|over|to|from)\W*$|\([a-z][^)]*$", re.I)
_YEAR_OR_DAY = re.compile(r"(?:(?:19|20)?\d\d|\d)(?![\d,]|\.\d)")


def gather_rows(sheet: PageLines, lines: list[Line], cut: Cut, roles: Roles) -> list[TableRow]:
    columns = partial(columns_in, roles)
    if cut.inks:
        for mend, own in ((mend_count, COUNTS), (mend_date, DATES), (mend_money, (Role.CONSIDERATION, Role.PRICE))):
            for (texts, inks), column in product(zip(cut.texts, cut.inks, strict=True), columns(*own)):
                read, texts[column] = texts[column], mend(texts[column])
                if inks[column] and texts[column] != read:
                    inks[column] = (MendedInk(texts[column], read, inks[column]),)
    banding, dates = Banding(sheet, lines, cut), columns(Role.DATE)[:1]
    counts = columns(Role.QUANTITY, Role.BOUGHT, Role.SOLD)
    if not any(read_count(texts[column]) for texts in cut.texts for column in counts):
        counts = columns(Role.VOTES)[:1] or counts
    if not counts:
        name = (columns(*PARTIES) or dates or [0])[0]
        return banding.rows(_NameAnchors(lines, cut, name), name, columns(Role.ADDRESS, Role.ASSOCIATION))
    shared = columns(*PARTIES, Role.NATURE, Role.DATE, Role.CLASS, Role.ASSOCIATION, Role.ADDRESS)
    return banding.rows(_CountAnchors(lines, cut, counts, roles), counts[0], shared)


def _paired(some: list[int], others: list[int]) -> list[Anchor] | None:
    """Lines of two kinds, taken in order, unless the pairs would overlap."""
    anchors = [(min(pair), max(pair)) for pair in zip(some, others, strict=True)]
    return anchors if all(above[1] < below[0] for above, below in pairwise(anchors)) else None


class _CountAnchors:
    """A row has one count. One without, such as a dilution, is known by its date."""

    def __init__(self, lines: list[Line], cut: Cut, counts: list[int], roles: Roles) -> None:
        self._lines, self._cut, self._texts, self._counts = lines, cut, cut.texts, counts
        self._date, self._votes = (roles[role][0] if role in roles else None for role in (Role.DATE, Role.VOTES))
        self._paid = columns_in(roles, Role.CONSIDERATION, Role.PRICE)
        self._parties = columns_in(roles, *PARTIES)
        self._figures = columns_in(roles, *COUNTS) + self._paid
        self.plain = [False] * len(lines)  # whether each line opens with a count
        for column in counts:
            own = [bool(text and (usual_count(text) or opens_with_count(text))) for text in cut.column(column)]
            self.plain = list(map(or_, self.plain, own))
        for column in columns_in(roles, Role.BALANCE):
            self._add_balances(column)
        if self._votes is not None and not all(self.plain):  # a total may be of the votes alone
            self.plain = [
                plain or bool(texts[self._votes] and usual_count(texts[self._votes]) and is_summary(texts))
                for plain, texts in zip(self.plain, cut.texts, strict=True)
            ]

    def _add_balances(self, column: int) -> None:
        """Where each count has a balance beside it, one that has no count is a row too, such as the opening one."""
        balanced = list(map(opens_with_count, self._cut.column(column)))
        if 10 * sum(compress(balanced, self.plain)) >= 9 * sum(self.plain) > 0:
            self.plain = list(map(or_, self.plain, balanced))

    def among(self, band: range) -> list[Anchor]:
        if len(band) == 1:
            return [(band.start, band.start)] if self._stands_alone(band.start) else []
        found = [index for index in band if self.plain[index] or self._has_figures(index)]
        if found and all(self.plain[index] and self._lines[index].dates for index in found):
            return [(index, index) for index in found]
        self._mend_broken_figures(band)
        found = [index for index in band if self.plain[index]]
        found = [index for index in found if index == found[0] or self._is_another(index)]
        dated, gridded = [index for index in band if self._dated(index)], self._lines[band[0]].gridded
        if len(dated) == len(found):
            if (anchors := _paired(dated, found)) is not None:
                return anchors
            if gridded:
                self._restack(dated, found)
                return [(index, index) for index in found]
        if len(dated) > len(found) > 0 and (diluted := [index for index in dated if self._is_dilution(index)]):
            counted = sorted(found + diluted)
            if len(counted) == len(dated) and (anchors := _paired(dated, counted)):
                return anchors
        # A count may stand below its class, and its votes on the row's first line.
        voted = [index for index in band if self._votes is not None and usual_count(self._texts[index][self._votes])]
        if len(voted) == len(found) and voted != found and (anchors := _paired(voted, found)):
            return anchors
        spare = [index for index in dated if not self.plain[index] and self._stands_alone(index)]
        if not found:
            found = spare or (dated[:1] if gridded else [])
        elif 2 * len(set(dated) & set(found)) >= len(found):  # a row's date and its count share a line
            if gridded or len(dated) <= len(found):
                # A cell may list several days, and a count may wrap. So it must have its own sum, between like rows.
                whole = {index for index in dated if self._has_sum(index)} | {band.start - 1, band.stop}
                beside = whole | set(dated).intersection(found) if len(found) > 3 else whole
                spare = [index for index in spare if index in whole and {index - 1, index + 1} <= beside]
            found = sorted(found + [index for index in spare if not self._opens_range(index)])
        return [(index, index) for index in found]

    def _has_figures(self, index: int) -> bool:
        """Other than those in a name, such as its ACN."""
        line, texts = self._lines[index], self._texts[index]
        return bool(line.dates or self._cut.inks or (line.numbers and any(map(texts.__getitem__, self._figures))))

    def _is_dilution(self, index: int) -> bool:
        """Of a dated line. Its words say so, or run on across every column, that of the votes too."""
        if self.plain[index] or self._ends_range(index):
            return False
        texts = self._texts[index]
        if self._votes is not None and all(texts) and read_count(texts[self._votes]) is None:
            return True
        words = (text for column, text in enumerate(texts) if column != self._date and column not in self._parties)
        return read_nature(" ".join(filter(None, words))).kind is TradeKind.DILUTION

    def _opens_range(self, index: int) -> bool:
        return self._date is not None and opens_range(self._texts[index][self._date])

    def _ends_range(self, index: int) -> bool:
        follows_opening = index > 0 and self._opens_range(index - 1)
        return follows_opening or (self._date is not None and closes_range(self._texts[index][self._date]))

    def _has_sum(self, index: int) -> bool:
        """Where the table has no sums, it has all but its count."""
        texts = self._texts[index]
        return any(texts[column][-1:].isdigit() for column in self._paid) if self._paid else texts.count("") < 2

    def _dated(self, index: int) -> bool:
        may_be = self._lines[index].dates > 0 or self._cut.inks is not None  # a line's shapes precede OCR's mending
        return may_be and self._date is not None and has_date(self._texts[index][self._date])

    def _stands_alone(self, index: int) -> bool:
        """A dated line with no count is a row if it says something, and does not end a range begun above."""
        enough = 2 if len(self._texts[index]) == 3 else 3
        return self._dated(index) and sum(map(bool, self._texts[index])) >= enough and not self._ends_range(index)

    def _is_another(self, index: int) -> bool:
        """A figure that happens to start a wrapped line, such as an option's year of expiry, is not a new count."""
        line, texts = self._lines[index], self._texts[index]
        if _BREAKDOWN.search(self._above(index)) and not self._dated(index):
            return False
        if line.dates or sum(bool(texts[column]) for column in self._figures) > 1:
            return True
        count = " ".join(texts[column] for column in self._counts).strip()
        above = self._texts[index - 1][self._counts[0]]
        return not (_YEAR_OR_DAY.match(count) and above and not names_class(count)) or above[-1].isdigit()

    def _above(self, index: int) -> str:
        """The count's cell on the last line that has text in it."""
        texts = (self._texts[line][self._counts[0]] for line in range(index - 1, max(index - 4, -1), -1))
        return next(filter(None, texts), "")

    def _mend_broken_figures(self, band: range) -> None:
        """A narrow cell wraps a number below its sign, or in its middle."""
        for column in self._figures:
            filled = [index for index in band if self._texts[index][column]]
            for upper, lower in pairwise(filled):
                start, rest = self._texts[upper][column], self._texts[lower][column]
                if start and rest[0].isdigit() and breaks_off(start):
                    near = self._lines[lower].top - self._lines[upper].bottom < 0.5 * self._lines[upper].height
                    if near and not (self._dated(lower) and any(map(self._dated, range(upper, lower)))):
                        self._cut.move(column, lower, upper)
                        if column in self._counts:
                            self.plain[upper], self.plain[lower] = opens_with_count(start + rest), False

    def _restack(self, dated: list[int], found: list[int]) -> None:
        """Dates and counts stacked in one ruled row belong together in order, however their lines fall."""
        assert self._date is not None
        moves = [(source, target) for source, target in zip(dated, found, strict=True) if source != target]
        # In such an order that each line is empty by the time that a date comes to it.
        for source, target in [move for move in moves if move[1] < move[0]] + [m for m in moves[::-1] if m[1] > m[0]]:
            self._cut.move(self._date, source, target)


class _NameAnchors:
    """A row starts where a new name does."""

    def __init__(self, lines: list[Line], cut: Cut, column: int) -> None:
        self._lines, self._texts, self._column = lines, cut.texts, column
        self.plain = list(map(bool, cut.column(column)))
        self._width = cut.columns[column].right - cut.columns[column].left

    def among(self, band: range) -> list[Anchor]:
        named = [index for index in band if self.plain[index]]
        # One ruled cell holds several names only if each of them plainly ends.
        strict = self._lines[band[0]].gridded and (len(band) < len(self._lines) or len(band) <= 6)
        starts = named[:1] + [lower for upper, lower in pairwise(named) if self._parts(upper, lower, strict)]
        return [(index, index) for index in starts]

    def _parts(self, upper: int, lower: int, strict: bool) -> bool:
        above, below = self._texts[upper][self._column], self._texts[lower][self._column]
        if _RUNS_ON.match(below) or _OPEN_ENDING.search(above):
            return False
        if strict:
            return ends_entity(above) and ends_entity(below) and below.count(" ") > 1
        height = self._lines[lower].height
        if self._lines[lower].top - self._lines[upper].bottom > 0.45 * height:
            return True
        room = (len(above) + 1 + len(below.split(" ")[0])) * 0.5 * height < 0.85 * self._width
        return room or (ends_entity(above) and " " in below)
