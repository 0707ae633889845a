"""Who signed, in what capacity, and when."""

import datetime as dt
import re
from functools import partial

from msgspec import Struct

from formnlu_core.reading.documents.page import Inks
from formnlu_core.reading.tables.grid.lines import Line, PageLines, Phrase
from formnlu_core.reading.tables.text.cells import has_date_left_over, read_span, read_text
from formnlu_core.reading.tables.text.misreadings import mend_signature_labels
from formnlu_core.reading.tables.text.readings import parse_date, read_again, readings_of

_LABELS = re.compile(
    r"\b(?:(?P<name>print ?name|name(?: of signatory)?(?=:|$))|(?P<capacity>capacity|(?:title|position)(?=:|$))"
    r"|(?P<date>dated?(?: the| this)?)|(?P<sign>sign ?here|signature|signed))(?![a-z])[: ]*",
    re.I,
)
_OFFICE = re.compile(
    r"\b(?:(?:company|group|joint|assistant|managing|executive|chief|general|authori[sz]ed|senior|vice) )*"
    r"(?:secretary|director|officer|counsel|signatory|attorney|manager|chair(?:man)?|president|head of|trustee)\b.*",
    re.I,
)


class Signature(Struct, frozen=True):
    name: str | None = None
    capacity: str | None = None
    date: str | None = None  # as written, since the order of day and month is settled later
    scanned: bool = False
    inks: Inks = ()

    def days(self, month_first: bool) -> list[dt.date]:
        """What its date may be, the likeliest first."""
        if not self.scanned:
            written = (read_span(self.date or "", order) for order in (month_first, not month_first))
            return (
                [] if has_date_left_over(self.date or "") else [one[0] for one in written if one and one[0] == one[1]]
            )
        inks = tuple(ink for ink in self.inks if ink.text in (self.date or "").split())
        read_again(inks)
        days: list[dt.date] = []
        for order in (month_first, not month_first):
            readings = readings_of(self.date or "", inks, partial(parse_date, order))
            spans = sorted(readings.probabilities.items(), key=lambda pair: -pair[1])
            days += [first for (first, last), probability in spans if first == last and probability > 0.05]
        return list(dict.fromkeys(days))


class _Piece(Struct):
    label: str | None
    text: str
    left: float
    line: Line


def read_signature(sheet: PageLines, lines: list[Line], first: int, known: Signature) -> Signature:
    """Read a signature block from the line of its first label onwards. What is `known` stands."""
    top = lines[first].top - 1.2 * lines[first].height  # a value may sit a little above its label
    pieces = [
        piece
        for line in lines[max(first - 2, 0) : first + 30]
        if line.top > top and line.end - line.start < 9 * line.phrases + 3  # no sentence
        for phrase in sheet.phrases_in(line)
        for piece in _pieces(phrase, line, misread=sheet.inks is not None)
    ]
    labels = [piece for piece in pieces if piece.label]
    values: dict[str, str] = {}
    for label in labels:
        if label.label and label.label not in values and (value := _value_of(label, pieces)):
            values[label.label] = value
    if "name" not in values:
        values = _unlabelled([p for p in pieces if not p.label and labels and p.line.top > labels[0].line.top]) | values
    date = values.get("date")
    return Signature(
        known.name or values.get("name"),
        known.capacity or values.get("capacity"),
        known.date or (date if date and (read_span(date) or read_span(date, True)) else None),
        known.scanned if known.date else sheet.inks is not None,
        known.inks + sheet.inks_in(pieces[0].line.start, pieces[-1].line.end) if pieces else known.inks,
    )


def _pieces(phrase: Phrase, line: Line, misread: bool) -> list[_Piece]:
    """A phrase cut into its labels and the text between them."""
    if misread:
        phrase = Phrase(mend_signature_labels(phrase.text), phrase.left, phrase.right)
    pieces, start = [], 0
    step = (phrase.right - phrase.left) / len(phrase.text)
    for found in _LABELS.finditer(phrase.text):
        pieces.append(_Piece(None, phrase.text[start : found.start()].strip(), phrase.left + start * step, line))
        pieces.append(_Piece(found.lastgroup, found[0], phrase.left + found.start() * step, line))
        start = found.end()
    pieces.append(_Piece(None, phrase.text[start:].strip(), phrase.left + start * step, line))
    return [piece for piece in pieces if piece.text]


def _value_of(label: _Piece, pieces: list[_Piece]) -> str | None:
    """What stands to the label's right, as far as the next label."""
    height, middle = label.line.height, label.line.middle
    beside = [piece for piece in pieces if piece.left > label.left and abs(piece.line.middle - middle) < 1.6 * height]
    limit = min(
        (piece.left for piece in beside if piece.label and abs(piece.line.middle - middle) < height), default=1e9
    )
    own = [piece for piece in beside if piece.left < limit and not piece.label]
    others = [piece.line.middle for piece in pieces if piece.label and abs(piece.line.middle - middle) > height]
    own = [p for p in own if all(abs(p.line.middle - middle) < abs(p.line.middle - other) for other in others)]
    if label.label == "date":
        own.sort(key=lambda piece: piece.left)
    return read_text(" ".join(piece.text for piece in own))


def _unlabelled(pieces: list[_Piece]) -> dict[str, str]:
    """A name followed by an office: "A. Person - Company Secretary"."""
    for index, piece in enumerate(pieces):
        if office := _OFFICE.search(piece.text):
            name = piece.text[: office.start()].strip(" ,-") or (pieces[index - 1].text.strip(" ,-") if index else "")
            if name[:1].isupper() and 1 <= name.count(" ") <= 3 and not any(map(str.isdigit, name)):
                return {"name": name, "capacity": office[0]}
    return {}
