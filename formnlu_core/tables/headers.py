"""Finds a table's header among a page's lines, and cuts it into columns."""

import re
from bisect import bisect
from dataclasses import dataclass, field
from itertools import pairwise

from formnlu_core.tables.labels import COUNTS, DATES, PARTIES, Role, is_subheader, label_share, role_of, squash
from formnlu_core.tables.lines import Line, Phrase, Sheet

_MOST_LINES = 12
_LONGEST_PHRASE = 12  # words
_CLASS_ONLY = re.compile(r"(?:fully|paid|ordinary|shares| )*ordinary(?: shares)?", re.I)
_APART = 2.5  # line heights: phrases this far apart within one ruled cell head different columns


@dataclass(frozen=True, slots=True)
class Column:
    left: float
    right: float
    label: str
    role: Role


@dataclass(frozen=True, slots=True)
class Header:
    start: int  # of its lines
    end: int
    columns: list[Column]
    table: str  # the notice's list that its rows join
    title: Line | None  # a line above it that may say whose trades these are, or of what kind


@dataclass(slots=True)
class _Stack:
    """Phrases that stand above one another."""

    left: float
    right: float
    parts: list[tuple[int, float, str]] = field(default_factory=list)  # line, left, text


def header_at(sheet: Sheet, lines: list[Line], index: int, first: int, last: int) -> Header | None:
    """The header that the line at `index` is part of, if any. It lies within `lines[first:last]`."""
    seed = lines[index]
    if seed.phrases < 2 or not _could_head(sheet, seed, 0.5):
        return None
    start, end = index, index + 1
    while start > first and index - start < _MOST_LINES and _continues(sheet, lines[start - 1], lines[start], seed):
        start -= 1
    while end < last and end - index < _MOST_LINES and _continues(sheet, lines[end], lines[end - 1], seed):
        end += 1
    while index + 1 < end < last and _tops_row(sheet, *lines[end - 2 : end + 1]) and not seed.gridded:
        end -= 1
    columns = columns_of(sheet, lines[start:end])
    table = table_of(columns)
    if not table:
        return None
    if table != "transactions":  # wrapped cells speak of holders and securities too, but seldom of dates
        in_a_row = _shares_row(sheet, lines, start, start - 1) or _shares_row(sheet, lines, end - 1, end)
        in_a_row |= start > first and _butts_on_row(sheet, lines[start - 1], lines[start])
        least = 0.65 if len({column.role for column in columns} - {Role.UNKNOWN}) > 3 else 0.8
        if in_a_row or seed.numbers or label_share(" ".join(line.text for line in lines[start:end])) < least:
            return None
    above = lines[start - 1] if start > first else None
    titled = above and above.phrases == 1 and not above.gridded and not above.numbers and above.text[0].isupper()
    return Header(start, end, columns, table, above if titled else None)


def _tops_row(sheet: Sheet, above: Line, line: Line, below: Line) -> bool:
    """Whether the line lies nearer to the first row than to the header, whose words it happens to use."""
    if is_subheader(line.text) or sheet.ruled_between(line, below, line.left, line.right):
        return False
    return line.top - above.bottom > below.top - line.bottom + 0.15 * line.height


def _butts_on_row(sheet: Sheet, above: Line, line: Line) -> bool:
    close = (
        line.top - above.bottom < 0.3 * line.height
        and above.phrases > 1
        and above.end - above.start < 6 * above.phrases
    )
    return close and not sheet.ruled_between(above, line, line.left, line.right)


def _shares_row(sheet: Sheet, lines: list[Line], inner: int, outer: int) -> bool:
    """Whether a would-be header is part of a row with figures, in a table that rules off each row."""
    if not 0 <= outer < len(lines) or not (lines[outer].numbers and lines[outer].gridded and lines[inner].gridded):
        return False
    floors = sheet.floors(lines[inner].left + 1)
    own, other = floors.searchsorted([lines[inner].middle, lines[outer].middle]).tolist()
    return bool(own == other and 0 < own < len(floors) and len(floors) > 2)


def table_of(columns: list[Column]) -> str | None:
    roles = {column.role for column in columns}
    labels = " ".join(squash(column.label) for column in columns)
    counted, party = not roles.isdisjoint(COUNTS), not roles.isdisjoint(PARTIES)
    dated = not roles.isdisjoint(DATES) and "natureofrelevant" not in labels
    if (dated or "natureofchange" in labels) and (counted or (Role.CONSIDERATION in roles and len(roles) > 2)):
        return "transactions"
    if Role.POWER in roles and (columns[0].role is Role.CLASS or (counted and not party)):
        return "holdings"
    if party and (counted or Role.BALANCE in roles):
        return "interests"
    if party and Role.ASSOCIATION in roles:
        return "associates"
    if party and Role.ADDRESS in roles:
        return "addresses"
    return "entities" if roles == {Role.PERSON, Role.ID} else None


def columns_of(sheet: Sheet, lines: list[Line]) -> list[Column]:
    cells = [(number, phrase) for number, line in enumerate(lines) for phrase in _cells(sheet, line)]
    stacks: list[_Stack] = []

    def spans(phrase: Phrase) -> bool:
        """Whether it stands over two phrases that share a line, and so are of different columns."""
        numbers = [number for number, other in cells if _overlap(phrase, other)]
        return len(set(numbers)) < len(numbers)

    for spanning, number, phrase in sorted(((spans(p), n, p) for n, p in cells), key=lambda cell: cell[:2]):
        part = number, phrase.left, phrase.text
        under = [stack for stack in stacks if _overlap(phrase, stack)]
        if spanning and under:
            for stack in under:
                stack.parts.append(part)
            continue
        joined = _Stack(phrase.left, phrase.right, [part])
        for stack in under:
            stacks.remove(stack)
            joined.left, joined.right = min(joined.left, stack.left), max(joined.right, stack.right)
            joined.parts += stack.parts
        stacks.append(joined)
    columns = []
    for stack in sorted(stacks, key=lambda stack: stack.left):
        label = " ".join(text for _, _, text in sorted(set(stack.parts)))
        columns.append(Column(stack.left, stack.right, label, role_of(label)))
    return columns


def _overlap(phrase: Phrase, other: Phrase | _Stack) -> bool:
    return min(phrase.right, other.right) - max(phrase.left, other.left) > 1


def _could_head(sheet: Sheet, line: Line, share: float) -> bool:
    if line.dates or line.numbers > (line.phrases > 3) or line.end - line.start > _LONGEST_PHRASE * line.phrases:
        return False
    return label_share(line.text) >= share


def _continues(sheet: Sheet, line: Line, neighbour: Line, seed: Line) -> bool:
    upper, lower = (line, neighbour) if line.top < neighbour.top else (neighbour, line)
    gap = (lower.top - upper.bottom) / line.height
    if line.dates or line.numbers or gap > 2.5 or line.gridded != seed.gridded:
        return False
    if sheet.ruled_between(upper, lower, seed.left, seed.right):
        tier = is_subheader(line.text) or (line.phrases > 2 and label_share(line.text) == 1)
        return line is lower and line.phrases > 1 and tier
    if line.gridded and len(sheet.floors(seed.left + 1)) > 1:
        return _could_head(sheet, line, 0.3) or gap < 0.4
    if line is lower and line.phrases == 1 and _CLASS_ONLY.fullmatch(line.text):
        return False  # the top of the first row
    return gap < 0.9 and _could_head(sheet, line, 0.66) and not line.text.endswith(":")


def _cells(sheet: Sheet, line: Line) -> list[Phrase]:
    """The line's phrases, each as wide as the ruled cell that it has to itself."""
    phrases = sheet.phrases(line)
    if not line.gridded:
        return [piece for phrase in phrases for piece in _unjoined(sheet, line, phrase)]
    walls = sheet.walls(line)
    by_cell: dict[int, list[Phrase]] = {}
    for phrase in phrases:
        by_cell.setdefault(bisect(walls, (phrase.left + phrase.right) / 2), []).append(phrase)
    cells = []
    for cell, group in by_cell.items():
        apart = any(after.left - before.right > _APART * line.height for before, after in pairwise(group))
        if apart or len({role_of(phrase.text) for phrase in group} - {Role.UNKNOWN, Role.CLASS}) > 1:
            cells += group
            continue
        left = walls[cell - 1] if cell else group[0].left
        right = walls[cell] if cell < len(walls) else group[-1].right
        cells.append(Phrase(" ".join(phrase.text for phrase in group), left, right))
    return cells


def _unjoined(sheet: Sheet, line: Line, phrase: Phrase) -> list[Phrase]:
    """Headers may stand only a space apart. A capital that starts a label of another kind then parts them."""
    lefts = sheet.boxes[line.start : line.end, 0].tolist()
    start = line.start + lefts.index(phrase.left)
    words = phrase.text.split(" ")
    if start + len(words) > line.end:
        return [phrase]
    for split in range(1, len(words)):
        if words[split][:1].isupper() and squash(words[split - 1]) not in _LINKS:
            before, after = " ".join(words[:split]), " ".join(words[split:])
            opens = squash(words[split]) in _OPENERS and squash(after) not in _ENDINGS
            if opens and role_of(before) not in (role_of(after), Role.UNKNOWN):
                rest = Phrase(after, float(sheet.boxes[start + split, 0]), phrase.right)
                first = Phrase(before, phrase.left, float(sheet.boxes[start + split - 1, 2]))
                return [first, *_unjoined(sheet, line, rest)]
    return [phrase]


_LINKS = frozenset({"", "of", "and", "or", "the", "in", "to", "as", "be", "per", "total", "gross", "net", "cash"})
_OPENERS = frozenset({"date", "person", "persons", "nature", "consideration", "class", "number", "registered"})
_ENDINGS = frozenset({"date", "class", "number", "person", "consideration"})  # "Trade Date", "Share Class"
