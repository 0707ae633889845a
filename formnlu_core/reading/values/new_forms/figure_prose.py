"""What the words that run into and out of a figure say of it, as in "A is now 6%, and was 5% at the last notice"."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise

from formnlu_core.reading.values.new_forms.figure_labels import LISTED, UNCLEAR, Label, Period, label_of
from formnlu_core.reading.values.new_forms.figure_lines import Line, Piece, Unit

_VERB = re.compile(r"\b(?:is|are|was|were|has|have|had|holds?|rose|fell|moved|stands|stood|(?:in|de)creased|now|for)\b")
_FULL_STOP = re.compile(r"(?<=[a-z)%][a-z)%]\.) (?=[A-Z(])")
_FULL_LINE = 0.85  # of the page's longest line, beyond which the next word may not have fitted
# What ends the words that belong to the figure before them, the surest first.
_CLAUSE_ENDS = tuple(
    re.compile(pattern)
    for pattern in (
        r";",
        r",",
        r"\b(?:and|but|while|from|to|by|up|down|compared|against|versus|having|being|which|comprising)\b|\((?![A-G]\))",
    )
)
_JOINTS = {
    Period.PREVIOUS: re.compile(r"\b(?:was|were|had|been|stood at|compared (?:with|to)|against|versus)\W*$"),
    Period.PRESENT: re.compile(r"\b(?:is|are|to|stands at)\W*$"),
    Period.MOVEMENT: re.compile(r"\b(?:up|down|rose|fell)\W*$"),
}
_FROM_OR_BY = re.compile(r"\b(?:(from)|by)\W*$")
_OUT_OF = re.compile(r"\b(?:out of|based on|divided by)(?: a total of| the)?$")
_COUNTED = re.compile(r"(?:votes|shares|securities|units)\b")
_ON_ISSUE = re.compile(r"(?:[a-z]+ ){0,4}?(?:votes|shares|securities|units) ?(?:[oi]n ?issue|outstanding)")


@dataclass(slots=True)
class _Mention:
    """A percentage and its votes, or either alone."""

    lead: str
    figures: list[Piece] = field(default_factory=list)
    trail: str = ""


def _is_phrase(line: Line) -> bool:
    return line[0].span == line[-1].span


def _goes_on(above: Line, line: Line, margin: float) -> bool:
    first, last = line[0], above[-1]
    is_near = first.box.top - above[0].box.bottom < 0.7 * first.box.height
    if not (is_near and _is_phrase(above) and _is_phrase(line)) or LISTED.match(first.text):
        return False
    if first.text[0].isupper() and label_of(first.text).is_tagged and _VERB.search(first.text):
        return False  # the next letter's sentence, after a full stop that is missing
    is_open = not last.is_figure and last.text[-1] not in ".:)-"
    is_full = last.box.right > _FULL_LINE * margin
    return first.text[0].islower() or (is_full and (is_open or first.is_figure or first.text.startswith("(")))


def _sentences(paragraph: Sequence[Line]) -> Iterator[Line]:
    sentence: Line = []
    for piece in (replace(piece, span=paragraph[0][0].span) for line in paragraph for piece in line):
        for text in _FULL_STOP.split(piece.text):
            if sentence and re.search(r"[a-z\d)%][a-z\d)%]\.$", sentence[-1].text) and not text[0].islower():
                yield sentence
                sentence = []
            if sentence and not (piece.is_figure or sentence[-1].is_figure):
                sentence[-1].text += f" {text}"
            else:
                sentence.append(replace(piece, text=text))
    yield sentence


def split_prose(lines: Sequence[Line]) -> Iterator[tuple[bool, list[Line]]]:
    """Runs of lines as they stand, and between them the sentences that give figures, each made one line."""
    margin = max((line[-1].box.right for line in lines), default=0)
    paragraphs: list[list[Line]] = []
    for line in lines:
        if not (paragraphs and _goes_on(paragraphs[-1][-1], line, margin)):
            paragraphs.append([])
        paragraphs[-1].append(line)

    def is_prose(paragraph: list[Line]) -> bool:
        pieces = [piece for line in paragraph for piece in line]
        has_figures = any(piece.is_figure and not piece.is_blank for piece in pieces)
        return has_figures and _is_phrase(paragraph[0]) and any(_VERB.search(piece.text) for piece in pieces)

    for prose, run in groupby(paragraphs, is_prose):
        yield prose, [line for paragraph in run for line in (_sentences(paragraph) if prose else paragraph)]


def _parted(text: str, figure: Piece, is_last: bool) -> tuple[str, str]:
    """The words after a figure: those that are its own, and those that lead to the next."""
    if figure.text[-1] in ",;." or not re.match(r"[a-z]|\([A-G]\)", text):
        return "", text
    if is_last:
        return text, ""
    end = next(filter(None, (pattern.search(text) for pattern in _CLAUSE_ENDS)), None)
    return (text[: end.start()], text[end.start() :]) if end else ("", text)


def _mentions(line: Line, totals: set[Piece]) -> list[_Mention]:
    mentions: list[_Mention] = []
    lead = ""
    for place, piece in enumerate(line):
        last = mentions[-1] if mentions else None
        if not piece.is_figure:
            if last and (figure := line[place - 1]).is_figure and figure.span == piece.span:
                trail, lead = _parted(piece.text, figure, piece is line[-1])
                last.trail += f" {trail}"
            else:
                lead = f"{lead} {piece.text}".strip()
        elif piece not in totals:
            own = _lead_label(lead)
            is_twin = last and len(last.figures) == 1 and last.figures[0].unit is not piece.unit
            if not (last and is_twin and last.figures[0].span == piece.span and not (own.letter or own.period)):
                mentions.append(_Mention(lead))
            mentions[-1].figures.append(piece)
            lead = ""
    return mentions


def _lead_label(text: str) -> Label:
    own = label_of(text)
    if found := _FROM_OR_BY.search(text):
        return replace(own, period=Period.PREVIOUS if found[1] else Period.MOVEMENT)
    joint = next((period for period, pattern in _JOINTS.items() if pattern.search(text)), None)
    is_stated = own.period in (Period.PREVIOUS, Period.PRESENT) or (own.period and not text.endswith(" to"))
    return own if is_stated else replace(own, period=joint or own.period)


def totals_in(line: Line) -> set[Piece]:
    """The figures that their sentence calls the votes on issue."""
    texts = ["", *(piece.text for piece in line), ""]
    return {
        piece
        for before, piece, after in zip(texts, line, texts[2:], strict=False)
        if piece.is_figure and piece.unit is Unit.VOTES and (_ON_ISSUE.match(after) or _OUT_OF.search(before))
    }


def own_labels(line: Line, has_row_label: bool) -> dict[Piece, Label]:
    """A letter holds until another is named, and a period until another letter is, unless the line opens with it."""
    labels: dict[Piece, Label] = {}
    carried, opening = Label(), None
    for place, mention in enumerate(_mentions(line, totals_in(line))):
        lead, trail = _lead_label(mention.lead), replace(label_of(mention.trail.strip()), unit=None)
        if not place:
            lead, opening = Label(period=lead.period) if has_row_label else lead, lead.period
        carried = replace(lead | (Label(period=opening) if lead.letter else carried), unit=None)
        label = Label(unit=lead.unit) | carried
        if trail.period in (Period.PREVIOUS, Period.PRESENT):
            is_clash = label_of(mention.lead).period not in (None, Period.MOVEMENT, trail.period)
            label = Label(UNCLEAR if is_clash else None, trail.period) | label
        if trail.letter:
            is_clash = lead.letter not in (None, trail.letter)
            label = Label(UNCLEAR) | label if is_clash else replace(trail, period=None) | label
        labels |= dict.fromkeys(mention.figures, label)
    for piece, after in pairwise(line):
        if piece in labels and after.span == piece.span and _COUNTED.match(after.text):
            labels[piece] = replace(labels[piece], unit=Unit.VOTES)
    return labels
