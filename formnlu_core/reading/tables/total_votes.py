"""The votes on issue, where the filer states them: in a footnote, beside a percentage or in an annexure."""

import re

from formnlu_core.domain.records import Notice
from formnlu_core.reading.documents.page import Inks
from formnlu_core.reading.tables.grid.lines import PageLines
from formnlu_core.reading.tables.text.cells import read_count
from formnlu_core.reading.tables.text.readings import SURE, read_again, readings_of

_CUES = ("on issue", "issued", "outstanding", "based on", "total vot", "total number", "% of", "out of")
_PLAIN_CUE = re.compile(r"on issue|issued (?:share )?capital|shares outstanding|total votes", re.I)
_FIGURE = re.compile(r"(?<![\d,.$])(?:[1-9]\d{0,2}(?:,\d{3}){2,3}|[1-9]\d{6,11})(?![,.]?\d)")
_REACH, _CLOSE = 160, 40  # characters from a cue
_MOST = 200


class TotalVotes:
    def __init__(self) -> None:
        self._stated: dict[str, tuple[bool, Inks]] = {}  # each figure: whether plainly called so, and its ink

    def note(self, sheet: PageLines) -> None:
        text = " ".join([line.text for line in sheet.lines if not (line.dates and line.phrases > 3)])
        lower = text.lower()
        for cue in _CUES:
            place = lower.find(cue)
            while place >= 0 and len(self._stated) < _MOST:
                for found in _FIGURE.finditer(text, max(place - _REACH, 0), place + _REACH):
                    plain = _PLAIN_CUE.search(text, max(found.start() - _CLOSE, 0), found.end() + _CLOSE)
                    inks = tuple(ink for ink in (sheet.page.inks or {}).values() if found[0] in ink.text)
                    self._stated[found[0]] = bool(plain), inks[:1]
                place = lower.find(cue, place + _REACH // 2)

    def of(self, notice: Notice) -> int | None:
        """The figure that gives the notice's percentage. With no percentage, the only one that is plainly called so."""
        totals = {text: int(text.replace(",", "")) for text in self._stated}
        votes, percentage = notice.present_votes, notice.present_pct
        if votes and percentage:
            last_place = 10.0 ** -len(f"{percentage:g}".partition(".")[2] or "0")
            errors = {text: abs(100 * votes / total - percentage) for text, total in totals.items()}
            fitting = sorted((text for text in totals if errors[text] < last_place), key=errors.__getitem__)[:1]
        else:
            fitting = [text for text, (plain, _) in self._stated.items() if plain and notice.form == "605"]
        if len(fitting) != 1:
            return None
        if not (inks := self._stated[fitting[0]][1]):
            return totals[fitting[0]]
        read_again(inks)
        choice = readings_of(inks[0].text, inks, _parse).choose()
        return totals[fitting[0]] if choice.probability >= SURE and fitting[0] in choice.text else None


def _parse(text: str) -> tuple[str, float | None]:
    found = _FIGURE.search(text)
    return text, read_count(found[0]) if found else None
