"""Finds a table's header among a page's lines, and cuts it into columns."""

import math
import re
from bisect import bisect
from functools import lru_cache
from itertools import pairwise, product
from operator import itemgetter

from msgspec import Struct
from msgspec.structs import replace
from rapidfuzz import fuzz

from formnlu_core.domain.forms import Section
from formnlu_core.domain.wording import squash
from formnlu_core.reading.tables.grid.lines import Line, PageLines, Phrase
from formnlu_core.reading.tables.grid.table import TableColumn
from formnlu_core.reading.tables.text.labels import (
    COUNTS,
    DATES,
    PARTIES,
    Role,
    form_roles,
    is_subheader,
    label_share,
    role_of,
)

_MOST_LINES = 12
_LONGEST_PHRASE = 12  # words
_CLASS_ONLY = re.compile(r"(?:fully|paid|ordinary|shares| )*ordinary(?: shares)?", re.I)
_OF_HOLDINGS = re.compile(r"natureofrelevant|\basat\b(?!.*(?:nature|type))")  # whose dates are of no trades
_FIGURE = re.compile(r"\d[,./\d]\d\d")
_TITLE_GAP = 0.35  # line heights, more than which a title stands above a header, and a wrapped header does not
_DOUBLE_SPACE = 2.1
_APART = 2.5  # line heights: phrases this far apart within one ruled cell head different columns


class Header(Struct, frozen=True):
    start: int  # of its lines
    end: int
    columns: list[TableColumn]
    table: str  # the notice's list that its rows join
    title: Line | None  # a line above it that may say whose trades these are, or of what kind
    expected: tuple[Role, ...] = ()  # the roles of its columns, where it is the form's own table


class _Stack(Struct):
    """Phrases that stand above one another."""

    left: float
    right: float
    parts: list[tuple[int, float, str]]  # line, left, text


def _title(lines: list[Line], start: int, first: int) -> Line | None:
    above = lines[start - 1] if start > first else None
    titled = above and above.phrases == 1 and not above.gridded and not above.numbers and above.text[0].isupper()
    return above if titled else None


def header_at(
    sheet: PageLines, lines: list[Line], index: int, first: int, last: int, opened: Section | None
) -> Header | None:
    """The header in `lines[first:last]` that has the line at `index`. It may be an `opened` section's first."""
    seed = lines[index]
    is_preamble = seed.text.endswith(":") and seed.end - seed.start > 3 * seed.phrases  # whose spaces may be wide
    if seed.phrases < 2 or is_preamble or not _could_head(seed, 0.5):
        return None
    start, end = index, index + 1
    while start > first and index - start < _MOST_LINES and _continues(sheet, lines[start - 1], lines[start], seed):
        start -= 1
    while end < last and end - index < _MOST_LINES and _continues(sheet, lines[end], lines[end - 1], seed):
        end += 1
    while index + 1 < end < last and _tops_row(sheet, *lines[end - 2 : end + 1]) and not seed.gridded:
        end -= 1
    columns = columns_of(sheet, lines[start:end])
    if any(line.phrases > 2 for line in lines[first:start]):
        opened = None
    expected = _form_order(opened, columns)
    if not (table := table_of(columns) or (opened.table if opened and expected else None)):
        return None
    own = range(start, end)
    if table == "transactions":
        is_row = _is_row_of_trade(sheet, lines, own, columns)
    else:  # wrapped cells speak of holders and securities too, but seldom of dates
        is_row = seed.numbers > 0 or (not opened and _is_wrapped_row(sheet, lines, own, first, columns))
    expected = expected if opened and table == opened.table else ()
    return None if is_row else Header(start, end, columns, table, _title(lines, start, first), expected)


def _form_order(section: Section | None, columns: list[TableColumn]) -> tuple[Role, ...]:
    """The roles of the section's columns, if these are as many and half of them are named so."""
    roles = form_roles(section) if section and section.table != "holdings" else []
    agreeing = sum(column.role is role for column, role in zip(columns, roles, strict=False))
    return tuple(roles) if len(columns) == len(roles) <= 2 * agreeing else ()


def form_header(sheet: PageLines, lines: list[Line], first: int, last: int, section: Section) -> Header | None:
    """The top of the ruled table under a section's heading, if it has the form's columns. It need not be legible."""
    ruled = (index for index in range(first, min(first + 7, last)) if lines[index].gridded)
    start = next((index for index in ruled if lines[index].end - lines[index].start <= 8 * lines[index].phrases), None)
    if start is None or section.table == "holdings":
        return None
    end, left, right = start + 1, lines[start].left, lines[start].right
    while end < last and lines[end].gridded and not sheet.ruled_between(lines[end - 1], lines[end], left, right):
        if _FIGURE.search(lines[end].text) or lines[end].dates:
            # No rule ends the header, so the first row may have begun already.
            while end - start > 1 and label_share(lines[end - 1].text) < 0.7 < label_share(lines[start].text):
                end -= 1
            break
        end += 1
    columns, roles = columns_of(sheet, lines[start:end]), form_roles(section)
    if len(columns) != len(roles) or end - start > _MOST_LINES or _FIGURE.search(lines[start].text):
        return None
    text = squash(" ".join(column.label for column in columns))
    printed = squash(" ".join(column.headers[0] for column in section.columns))
    if fuzz.ratio(text, printed) < 50 or len(text) > 1.15 * len(printed):
        return None
    if (
        sum(column.role not in (role, Role.UNKNOWN) for column, role in zip(columns, roles, strict=True))
        > len(roles) / 3
    ):
        return None
    placed = [
        replace(own, role=role) if own.role is Role.UNKNOWN else own for own, role in zip(columns, roles, strict=True)
    ]
    return Header(start, end, placed, section.table, None, tuple(roles))


def _is_row_of_trade(sheet: PageLines, lines: list[Line], own: range, columns: list[TableColumn]) -> bool:
    """Whether lines that seem to head trades are cells, which happen to use a header's words."""
    share = label_share(" ".join(lines[index].text for index in own))
    known = sum(column.role is not Role.UNKNOWN for column in columns) / len(columns)
    if share + known < 1.2 or any(_FIGURE.search(lines[index].text) for index in own if share < 0.8):
        return True
    if share < 0.8 and len(columns) < 4 and any(column.label.count(" ") > 4 for column in columns):
        return True
    return share < 0.9 and _shares_row(sheet, lines, own.start, own.start - 1)


def _is_wrapped_row(sheet: PageLines, lines: list[Line], own: range, first: int, columns: list[TableColumn]) -> bool:
    start, end = own.start, own.stop
    many = len({column.role for column in columns} - {Role.UNKNOWN}) > 3
    if label_share(" ".join(line.text for line in lines[start:end])) < (0.65 if many else 0.8):
        return True
    if not many and end < len(lines) and lines[end].dates and lines[end].numbers and lines[end].phrases > len(columns):
        return True
    if start > first and _butts_on_row(sheet, lines[start - 1], lines[start]):
        return True
    return _shares_row(sheet, lines, start, start - 1) or _shares_row(sheet, lines, end - 1, end)


def _tops_row(sheet: PageLines, above: Line, line: Line, below: Line) -> bool:
    """Whether the line lies nearer to the first row than to the header, whose words it happens to use."""
    if is_subheader(line.text) or sheet.ruled_between(line, below, line.left, line.right):
        return False
    return line.top - above.bottom > below.top - line.bottom + 0.15 * line.height


def _butts_on_row(sheet: PageLines, above: Line, line: Line) -> bool:
    close = (
        line.top - above.bottom < 0.3 * line.height
        and above.phrases > 1
        and above.end - above.start < 6 * above.phrases
    )
    return close and not sheet.ruled_between(above, line, line.left, line.right)


def _shares_row(sheet: PageLines, lines: list[Line], inner: int, outer: int) -> bool:
    """Whether a would-be header is part of a row with figures, in a table that rules off each row."""
    if not 0 <= outer < len(lines) or not (lines[outer].numbers and lines[outer].gridded and lines[inner].gridded):
        return False
    floors = sheet.floors(lines[inner].left + 1)
    own, other = bisect(floors, lines[inner].middle), bisect(floors, lines[outer].middle)
    return bool(own == other and 0 < own < len(floors) and len(floors) > 2)


def table_of(columns: list[TableColumn]) -> str | None:
    roles = {column.role for column in columns}
    labels = " ".join(squash(column.label) for column in columns)
    counted, party = not roles.isdisjoint(COUNTS), not roles.isdisjoint(PARTIES)
    paid = Role.CONSIDERATION in roles or Role.PRICE in roles
    dated = not roles.isdisjoint(DATES) and (paid or not _OF_HOLDINGS.search(labels))
    if (dated or ("natureofchange" in labels and len(columns) > 2)) and (counted or (paid and len(roles) > 2)):
        return "transactions"
    if Role.POWER in roles and (columns[0].role is Role.CLASS or (counted and not party)):
        return "holdings"
    if party and not roles.isdisjoint((Role.QUANTITY, Role.VOTES, Role.AMOUNT, Role.BALANCE)):
        return "interests"
    if party and Role.ASSOCIATION in roles:
        return "associates"
    if party and Role.ADDRESS in roles:
        return "addresses"
    return "entities" if roles == {Role.PERSON, Role.ID} else None


def columns_of(sheet: PageLines, lines: list[Line]) -> list[TableColumn]:
    return list(_stacked(tuple(_cells(sheet, lines))))


@lru_cache(maxsize=500)  # a filer's headers stand in the same place on every page and in every notice
def _stacked(cells: tuple[tuple[int, Phrase], ...]) -> list[TableColumn]:
    stacks: list[_Stack] = []
    # Beside cells of other heights, the two halves of a lower tier may fall into two lines.
    pairs = ((one, other) for (a, one), (b, other) in product(cells, cells) if abs(a - b) < 2)
    neighbours = [(one.right, other.left) for one, other in pairs if one.right <= other.left + 1]

    def spans(phrase: Phrase) -> bool:
        """Whether it stands over two phrases that are side by side, and so are of different columns."""
        left, right = phrase.left + 1, phrase.right - 1
        return any(left < end and start < right for end, start in neighbours)

    for spanning, number, phrase in sorted(((spans(p), n, p) for n, p in cells), key=itemgetter(0, 1)):
        part = number, phrase.left, phrase.text
        left, right = phrase.left + 1, phrase.right - 1
        under = [stack for stack in stacks if left < stack.right and stack.left < right]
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
        columns.append(TableColumn(stack.left, stack.right, label, role_of(label)))
    return columns


def _could_head(line: Line, share: float) -> bool:
    if line.dates or line.numbers > (line.phrases > 3) or line.end - line.start > _LONGEST_PHRASE * line.phrases:
        return False
    return label_share(line.text) >= share


def _continues(sheet: PageLines, line: Line, neighbour: Line, seed: Line) -> bool:
    upper, lower = (line, neighbour) if line.top < neighbour.top else (neighbour, line)
    gap = (lower.top - upper.bottom) / line.height
    if line.dates or line.numbers or gap > 2.5 or line.gridded != seed.gridded:
        return False
    if sheet.ruled_between(upper, lower, seed.left, seed.right):
        tier = is_subheader(line.text) or (line.phrases > 2 and label_share(line.text) == 1)
        return line is lower and line.phrases > 1 and tier
    if line.gridded and len(sheet.floors(seed.left + 1)) > 1:
        return _could_head(line, 0.3) or gap < 0.4
    if line is upper and line.phrases == 1 and gap > _TITLE_GAP and line.left < seed.left + line.height:
        return False
    if line is lower and line.phrases == 1 and _CLASS_ONLY.fullmatch(line.text):
        return False  # the top of the first row
    return gap < 0.9 and _could_head(line, 0.66 if gap > 0 else 0) and not line.text.endswith(":")


def _cells(sheet: PageLines, lines: list[Line]) -> list[tuple[int, Phrase]]:
    """Each line's phrases. One that has a ruled cell to itself is as wide as the cell."""
    cells: list[tuple[int, Phrase]] = []
    ruled: dict[tuple[float, float], dict[int, list[Phrase]]] = {}  # by the cell's walls, and then by line
    for number, line in enumerate(lines):
        phrases = sheet.phrases_in(line)
        if not line.gridded or sheet.inks is not None:  # a scan may have lost the wall between two
            phrases = [piece for phrase in phrases for piece in _unjoined(sheet, line, phrase)]
        if not line.gridded:
            cells += [(number, phrase) for phrase in phrases]
            continue
        walls = [-math.inf, *sheet.walls(line), math.inf]
        for phrase in phrases:
            cell = bisect(walls, (phrase.left + phrase.right) / 2)
            ruled.setdefault((walls[cell - 1], walls[cell]), {}).setdefault(number, []).append(phrase)
    for (left, right), groups in ruled.items():
        several = any(len(group) > 1 and _are_several(group, lines[number].height) for number, group in groups.items())
        for number, group in groups.items():
            sides = left if left > 0 else group[0].left, right if right < math.inf else group[-1].right
            whole = Phrase(" ".join(phrase.text for phrase in group), *sides)
            cells += [(number, phrase) for phrase in (group if several else [whole])]
    return cells


def _are_several(phrases: list[Phrase], height: float) -> bool:
    """Whether phrases in one ruled cell head different columns, as where a rule is missing."""
    apart = any(after.left - before.right > _APART * height for before, after in pairwise(phrases))
    return apart or len({role_of(phrase.text) for phrase in phrases} - {Role.UNKNOWN, Role.CLASS}) > 1


def _unjoined(sheet: PageLines, line: Line, phrase: Phrase) -> list[Phrase]:
    """Headers may stand only a space or two apart. A capital that starts a label of another kind then parts them."""
    lefts = sheet.words.left[line.start : line.end].tolist()
    start = line.start + lefts.index(phrase.left)
    words = phrase.text.split(" ")
    if start + len(words) > line.end:
        return [phrase]
    for split in range(1, len(words)):
        if words[split][:1].isupper() and squash(words[split - 1]) not in _LINKS:
            before, after = " ".join(words[:split]), " ".join(words[split:])
            opens = squash(words[split]) in _OPENERS and squash(after) not in _ENDINGS
            opens = opens or (_stands_off(sheet, line, start + split) and role_of(after) is not Role.UNKNOWN)
            if opens and role_of(before) not in (role_of(after), Role.UNKNOWN):
                rest = Phrase(after, sheet.words.left.item(start + split), phrase.right)
                first = Phrase(before, phrase.left, sheet.words.right.item(start + split - 1))
                return [first, *_unjoined(sheet, line, rest)]
    return [phrase]


def _stands_off(sheet: PageLines, line: Line, word: int) -> bool:
    """Whether the gap before the word is far wider than the line's spaces. OCR's boxes are too rough to tell."""
    if sheet.inks is not None:
        return False
    gaps = (sheet.words.left[line.start + 1 : line.end] - sheet.words.right[line.start : line.end - 1]).tolist()
    return bool(gaps[word - line.start - 1] > _DOUBLE_SPACE * max(min(gaps), 0.2 * line.height))


_LINKS = frozenset({"", "of", "and", "or", "the", "in", "to", "as", "be", "per", "total", "gross", "net", "cash"})
_OPENERS = frozenset({"date", "person", "persons", "nature", "consideration", "class", "number", "registered"})
_ENDINGS = frozenset({"date", "class", "number", "person", "consideration"})  # "Trade Date", "Share Class"
