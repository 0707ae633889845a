"""Gathers a table's lines into rows.

Rules part the lines into bands. Within a band each row has one anchor, such as the line with its count, and the
other lines are wrapped cells that join the anchor above them, below them or between them.
"""

import re
from bisect import bisect_left, bisect_right
from itertools import compress, groupby, pairwise, repeat
from operator import attrgetter, ne
from typing import Protocol

from formnlu_core.domain.geometry import Box
from formnlu_core.reading.tables.grid.columns import Cut
from formnlu_core.reading.tables.grid.lines import Line, PageLines
from formnlu_core.reading.tables.grid.table import TableRow
from formnlu_core.reading.tables.text.cells import ends_entity, has_date
from formnlu_core.reading.tables.text.labels import DATES, PARTIES, Role
from formnlu_core.reading.tables.text.natures import is_nature
from formnlu_core.reading.tables.text.totals import is_summary

_SIDES = attrgetter("left", "top", "right", "bottom")
_STRAY = 1.3  # line heights of clear paper, beyond which a line is no wrapped part of a row
_CLEAR_GAP = 0.2  # line heights by which the space between rows exceeds that within them, if it does
_MOST_STACKED = 12  # rows that may share one ruled cell
_RANGE = re.compile(r"(?:(?<![a-z])to|-)\n|\nto\b")

# The first and last of the lines that are surely one row's, such as its date's and its count's.
Anchor = tuple[int, int]


class Anchors(Protocol):
    plain: list[bool]  # whether each line is one, if it has a band to itself

    def among(self, band: range) -> list[Anchor]: ...


class Banding:
    def __init__(self, sheet: PageLines, lines: list[Line], cut: Cut) -> None:
        self._sheet, self._lines, self._cut = sheet, lines, cut
        self._middles = [line.middle for line in lines]

    def _line_rows(self) -> list[TableRow]:
        """A row to each line."""
        page, inks = self._sheet.number, self._cut.inks or repeat(None)
        boxes = map(tuple.__new__, repeat(Box), map(_SIDES, self._lines))  # thrice as quick as calling `Box`
        return list(map(TableRow, self._cut.texts, repeat(page), boxes, repeat(True), inks))

    def rows(self, anchors: Anchors, key: int, shared: list[int]) -> list[TableRow]:
        """`key` is the anchors' column. A ruled cell in a `shared` column may speak for several rows."""
        floors = self._floors(key)
        edges, singles, plain = self._edges(floors), self._line_rows(), anchors.plain
        rows: list[TableRow] = []
        firsts: list[int] = []  # the line on which each starts
        for start, stop in pairwise(edges):
            if stop - start == 1 and plain[start]:  # as in most annexures
                rows.append(singles[start])
                firsts.append(start)
                continue
            own = anchors.among(band := range(start, stop))
            if len(own) == len(band):
                rows += singles[start:stop]
                firsts += band
            # Between two rules all belongs together. With none near, a note or a title may lie in the band too.
            elif (boxed := self._lines[start].gridded or len(edges) > 4) and len(own) < 2:
                rows.append(self._row(band, bool(own)))
                firsts.append(start)
            else:
                groups, anchored = self._split(band, own, boxed), {first for first, _ in own}
                rows += [self._row(group, not anchored.isdisjoint(group)) for group in groups]
                firsts += [group.start for group in groups]
        if len(rows) > 1 and self._lines[0].gridded:
            ruled = set(edges)
            for row, first in zip(rows, firsts, strict=True):
                row.ruled_off = first in ruled
            for column in shared:
                texts = [row.cells[column] for row in rows]
                if all(texts) and 2 * len(set(texts)) < len(texts):
                    continue  # every row repeats one of a few texts
                cells = edges if (own_floors := self._floors(column)) == floors else self._edges(own_floors)
                if len(cells) <= len(rows):
                    self._share(column, key, cells, firsts, rows)
        return rows

    def _floors(self, column: int) -> list[float]:
        span = self._cut.columns[column]
        return self._sheet.floors((span.left + span.right) / 2)

    def _edges(self, floors: list[float]) -> list[int]:
        """The first line of each band between these rules, and the end of the last."""
        above = list(map(bisect_left, repeat(floors), self._middles))
        return [0, *compress(range(1, len(above)), map(ne, above, above[1:])), len(above)]

    def _row(self, group: range, anchored: bool) -> TableRow:
        lines, own, read = self._lines[group.start : group.stop], slice(group.start, group.stop), self._cut.inks
        cells = list(map("\n".join, map(filter, repeat(None), zip(*self._cut.texts[own], strict=True))))
        lefts, tops, rights, bottoms = zip(*map(_SIDES, lines), strict=True)
        box = Box(min(lefts), tops[0], max(rights), bottoms[-1])
        inks = [sum(column, ()) for column in zip(*read[own], strict=True)] if read else None
        return TableRow(cells, self._sheet.number, box, anchored, inks)

    def _share(self, column: int, key: int, cells: list[int], firsts: list[int], rows: list[TableRow]) -> None:
        """Give one text, in a cell that spans several rows, to each of them. `cells` are the edges of the column's."""
        role = self._cut.columns[column].role
        ruled = [*(row.ruled_off for row in rows), True]
        for _, members in groupby(range(len(rows)), key=lambda row: bisect_right(cells, firsts[row])):
            spanned = list(members)
            texts = [rows[row].cells[column] for row in spanned]
            filled = [text for text in texts if text]
            # Where the anchors' column has rules that this one lacks, the cells were merged.
            merged = len(cells) > 2 and all(ruled[spanned[0] : spanned[-1] + 2])
            wrapped = len(spanned) <= _MOST_STACKED and all(texts[: len(filled)]) and len(filled) < len(texts)
            if role in PARTIES and not any(map(ends_entity, filled[:-1])):
                wrapped = wrapped or self._are_one_party([rows[row] for row in spanned], key)
            if len(set(filled)) < len(filled) or any(is_summary(rows[row].cells) for row in spanned):
                continue
            whole = has_date if role in DATES else is_nature if role is Role.NATURE else None
            ranged = role in DATES and _RANGE.search(joined := "\n".join(filled))
            if len(filled) > 1 and whole and all(map(whole, filled)) and not ranged:
                continue
            one_date = role in DATES and len(filled) == 2 and (ranged or (filled[1].isdigit() and has_date(joined)))
            if merged or (one_date if role in DATES else wrapped):
                first, *others = (rows[row] for row in spanned)
                first.stacked |= not first.cells[column]
                first.take(column, [first, *others])
                for other in others:
                    other.stacked |= not other.cells[column]
                    other.take(column, [first])

    def _are_one_party(self, rows: list[TableRow], key: int) -> bool:
        """Whether each count is of another class, and the votes are given once for them all."""
        classes = {"".join(filter(str.isalpha, row.cells[key])).lower() for row in rows} - {""}
        votes = [place for place, column in enumerate(self._cut.columns) if column.role is Role.VOTES]
        return len(classes) == len(rows) > 1 and sum(bool(row.cells[place]) for row in rows for place in votes) == 1

    def _split(self, band: range, anchors: list[Anchor], boxed: bool) -> list[range]:
        bound = {index for first, last in anchors for index in range(first + 1, last + 1)}
        strays = [] if boxed else [index for index in band[1:] if self._gap(index) > _STRAY and index not in bound]
        blocks = [range(start, end) for start, end in pairwise([band.start, *strays, band.stop])]
        stretches = [(block, [anchor for anchor in anchors if anchor[0] in block]) for block in blocks]
        partings = {index: self._parting(index) for index in band[1:]}
        ways = [
            [align(block, own) if own else [] for block, own in stretches]
            for align in (self._top_aligned, self._centred, self._bottom_aligned)
        ]
        scores = [
            edge + sum(partings[start] for starts in way for start in starts)
            for way, edge in zip(ways, self._edge_scores(stretches), strict=True)
        ]
        groups = []
        for (block, own), aligned in zip(stretches, ways[scores.index(max(scores))], strict=True):
            # Clear space between rows overrules the alignment, which need not be the same in every column.
            starts = [
                max(range(above + 1, below + 1), key=lambda index: self._gap(index) + _CLEAR_GAP * (index == start))
                for ((_, above), (below, _)), start in zip(pairwise(own), aligned, strict=True)
            ]
            groups += [range(*pair) for pair in pairwise([block.start, *starts, block.stop])]
        return groups

    def _top_aligned(self, block: range, anchors: list[Anchor]) -> list[int]:
        return [first for first, _ in anchors[1:]]

    def _bottom_aligned(self, block: range, anchors: list[Anchor]) -> list[int]:
        return [last + 1 for _, last in anchors[:-1]]

    def _centred(self, block: range, anchors: list[Anchor]) -> list[int]:
        """A row reaches as far below its anchor as it began above it."""
        starts = [block.start]
        for (first, last), (following, _) in pairwise(anchors):
            reach = self._middles[first] + self._middles[last] - self._middles[starts[-1]]
            reach += 0.3 * self._lines[last].height
            starts.append(next((i for i in range(last + 1, following) if self._middles[i] > reach), following))
        return starts[1:]

    def _edge_scores(self, stretches: list[tuple[range, list[Anchor]]]) -> list[float]:
        """What the lines before the first anchor and after the last say for top, centre and bottom alignment."""
        before = sum(own[0][0] > block.start for block, own in stretches if own)
        after = sum(own[-1][1] < block[-1] for block, own in stretches if own)
        return [-1.5 * before, -0.75 * abs(before - after) - 0.01, -1.5 * after - 0.02]

    def _gap(self, index: int) -> float:
        return (self._lines[index].top - self._lines[index - 1].bottom) / self._lines[index].height

    def _parting(self, index: int) -> float:
        """How much it looks as if a row starts at this line."""
        score = min(self._gap(index), 1) / _CLEAR_GAP
        columns = self._cut.columns
        for above, below, column in zip(self._cut.texts[index - 1], self._cut.texts[index], columns, strict=True):
            if above and below and not below[0].isdigit():
                # A cell wraps only when the next word does not fit. Half a line's height is about a letter's width.
                letters = (column.right - column.left) / (0.5 * self._lines[index].height)
                room = len(above) + 1 + len(below.split(" ")[0]) < 0.85 * letters
                score += 0.5 * room - 0.5 * below[0].islower()
        return score
