"""Reads the values above the voting table: the two parties, their IDs and the dates."""

from formnlu_core.domain.forms import DATE_KEYS, VOTING_KEYS, Key
from formnlu_core.domain.geometry import Box
from formnlu_core.domain.records import Regime
from formnlu_core.domain.wording import squash
from formnlu_core.normalise.dates import parse_date_range
from formnlu_core.normalise.ids import parse_id
from formnlu_core.reading.kie.pointing import Pointing
from formnlu_core.reading.names import parse_box
from formnlu_core.reading.scheduling import together
from formnlu_core.reading.values import evidence
from formnlu_core.reading.values.date_order import settle_date_order
from formnlu_core.reading.values.entity_reader import EntityReader
from formnlu_core.reading.values.grammars import ID, ID_IN_NAME, PART, grammar_of
from formnlu_core.reading.values.parties import (
    Parties,
    box_of,
    doubt_cut,
    doubt_owner,
    either_id,
    follows_name,
    gives_other_id,
    numbered_first,
    published_parts,
)
from formnlu_core.reading.values.readings import Reading, in_lines, says_nothing, text_of
from formnlu_core.reading.values.unclaimed import BORNE_OUT, GUESSED, Find, Unclaimed
from formnlu_core.reading.values.voting_rows import marked

_IDS = {Key.COMPANY_NAME: Key.COMPANY_ID, Key.HOLDER_NAME: Key.HOLDER_ID}
_RANGE_PIECES = 5  # entities after a date, among which a range would end
_LINE_GAP = 1.6  # line heights: a piece that is further off belongs to no value


def _is_remark(piece: Box, pick: Box) -> bool:
    """What is squeezed in above the end of a line is not where its value starts."""
    is_above = piece.bottom < pick.top + pick.height / 2
    return is_above and piece.left > pick.left + 0.75 * pick.width and piece.width < pick.width / 2


class HeaderReader:
    def __init__(self, reader: EntityReader, pointing: Pointing, picks: dict[Key, int]) -> None:
        self.reader, self.pointing, self.entities, self.picks = reader, pointing, pointing.entities, picks
        self.claims = {key: self._pieces(key) for key in pointing.form.prompts}
        self.claims |= {key: [pick] for key, pick in picks.items() if key in VOTING_KEYS}
        self.unclaimed = Unclaimed(self.entities, pointing.form, self.claims)

    def _from_name(self, key: Key, pieces: list[int]) -> tuple[list[list[int]], list[list[int]]]:
        """A box's lines before its name's first, and the rest. Only a value's first lines are read closely."""
        lines = in_lines(self.entities, pieces)
        if len(lines) < 2 or not self.reader.scanned:
            return [], lines
        self.reader.recognise(pieces)
        box = parse_box(text_of(self.entities, lines), key is Key.COMPANY_NAME)
        skipped = box.text.count("\n", 0, box.first.start) if box.first else 0
        return lines[:skipped], lines[skipped:]

    def _read_value(self, key: Key, pieces: list[int], found: float) -> Reading:
        if key not in _IDS:
            return self.reader.read(key, in_lines(self.entities, pieces), found)
        before, lines = self._from_name(key, pieces)
        name = self.reader.read(key, lines, found)
        if before:
            name.text = f"{text_of(self.entities, before)}\n{name.text}"
            name.pieces = [*(piece for line in before for piece in line), *name.pieces]
        return name

    def _pieces(self, key: Key) -> list[int]:
        """The pick, and those of the value's other pieces that it reaches line by line."""
        if key not in self.picks:
            return []
        boxes, pieces = self.entities.boxes, [self.picks[key]]
        size = boxes[pieces[0], 3] - boxes[pieces[0], 1]
        for piece in sorted(marked(self.pointing, key, self.picks), key=lambda piece: abs(piece - pieces[0]))[1:]:
            gap = max(boxes[piece, 1] - boxes[pieces, 3].max(), boxes[pieces, 1].min() - boxes[piece, 3])
            if gap < _LINE_GAP * size and not _is_remark(Box(*boxes[piece]), Box(*boxes[pieces[0]])):
                pieces.append(piece)
        return self._whole_date(pieces, size) if key in DATE_KEYS and not self.reader.scanned else pieces

    def _whole_date(self, pieces: list[int], size: float) -> list[int]:
        """With the words between its pieces, which tell a remark from a range, and the far end of a range."""
        left, picked = self.entities.boxes[pieces, 0].min() - size, set(self.picks.values())
        near = range(min(pieces), min(max(pieces) + _RANGE_PIECES, len(self.entities)))
        own = [p for p in near if p in pieces or (p not in picked and self.entities.boxes[p, 0] > left)]
        for end in range(len(own), own.index(max(pieces)) + 1, -1):
            if parse_date_range(" ".join(map(self.entities.text, own[:end]))):
                return own[:end]
        return [piece for piece in own if piece <= max(pieces)]

    def _seek(self, key: Key, reading: Reading) -> Find | None:
        name = next((name for name, id_ in _IDS.items() if id_ is key), None)
        if name:
            return self.unclaimed.id(key, name)
        voting = [pieces[0] for other, pieces in self.claims.items() if other in VOTING_KEYS]
        self.reader.recognise(list(range(min(voting, default=len(self.entities)))))
        if key in DATE_KEYS:
            return self.unclaimed.date(key, reading.pieces if reading.value else [])
        return self.unclaimed.name(key)

    def _recover(self, key: Key, reading: Reading) -> Reading:
        """Where the pointer is unsure or has found no value, the prompts and the unclaimed entities have their say."""
        is_missing = reading.value is None and not (reading.text and says_nothing(reading.text))
        if not (is_missing or reading.found < BORNE_OUT) or not (find := self._seek(key, reading)):
            return reading
        if set(find.pieces) <= set(reading.pieces):
            if find.probability >= BORNE_OUT:
                reading.found = 1 - (1 - reading.found) * (1 - find.probability)
            if reading.value is not None or len(reading.pieces) == 1:
                return reading
        elif not is_missing:
            return reading
        # Figures that make no value, such as a range of dates, are not overruled by a piece that does.
        has_figures = any(map(str.isdigit, reading.text or ""))
        other = self._read_value(key, find.pieces, GUESSED if has_figures else find.probability)
        if other.value is None:
            return reading
        self.claims[key] = other.pieces
        return other

    def _whole_box(self, key: Key, name: Reading) -> Reading:
        """The pointer can land in the middle of a list. A body named just above it would be the first."""
        if name.pieces and (above := self.unclaimed.above(key)):
            self.reader.recognise(above)
            text = text_of(self.entities, in_lines(self.entities, above))
            if (first := parse_box(text, key is Key.COMPANY_NAME).first) and first.is_body:
                self.claims[key] = [*above, *name.pieces]
                return self._read_value(key, self.claims[key], GUESSED)
        return name

    def _id_in_name(self, key: Key, name: Reading) -> Reading | None:
        """The first-named entity's ID. One that follows its name but may be a trust's or an agent's is only a guess."""
        box = box_of(name)
        if not (first := box.first):
            return None
        own = numbered_first(box)
        end = box.parties[1].start if len(box.parties) > 1 else len(box.text)
        digits = own.id if own else parse_id(box.text[first.end : end])
        if not digits:
            return None
        lines = in_lines(self.entities, name.pieces)
        holding = [line for line in lines if digits in squash(text_of(self.entities, [line]))]
        return self.reader.read(key, holding[:1] or lines, name.found if own else GUESSED, ID_IN_NAME, digits)

    def _read_parts(self, key: Key, name: Reading, id_: Reading) -> dict[str, Reading]:
        """On a scan, only the first name has been read closely so far."""
        parts = published_parts(name, id_.text or "") if name.scanned else []
        if not parts:
            return {}
        lines = [*in_lines(self.entities, name.pieces), *in_lines(self.entities, id_.pieces)]
        readings = together(lambda part: self.reader.read(_IDS[key], lines, 1, PART, part), parts)
        return dict(zip(parts, readings, strict=True))

    def _settle_party(self, header: dict[Key, Reading], key: Key) -> Parties:
        name, id_key = header[key], _IDS[key]
        id_ = header.get(id_key) or Reading(ID, 1)
        id_text = id_.text or ""
        if name.is_unclear and len(name.candidates) > 1 and (first := box_of(name).first):
            tables = self.reader.tables if key is Key.HOLDER_NAME else []
            evidence.weigh_repeated_words(name, [box_of(name).text[first.end :], id_text, *tables])
        doubt_cut(name)
        doubt_owner(box_of(name), id_)
        if id_.found < BORNE_OUT <= name.found and follows_name(box_of(name), id_):
            id_.found = BORNE_OUT
        is_rival = gives_other_id(box_of(name), id_)
        if (is_rival or id_.value is None or id_.found <= GUESSED) and (within := self._id_in_name(key, name)):
            header[id_key] = either_id(within, id_) if is_rival else within
        elif id_key in header and not id_.pieces and not name.pieces:
            id_.found = min(id_.found, GUESSED)  # it may stand with the name that was not found
        return Parties(name, id_text, self._read_parts(key, name, id_))

    def read(self) -> tuple[dict[Key, Reading], Parties, Parties]:
        def read_claimed(key: Key) -> Reading:
            return self._read_value(key, self.claims[key], self.pointing.probability(key, self.claims[key]))

        keys = list(self.pointing.form.prompts)
        readings = together(read_claimed, keys) if self.reader.scanned else map(read_claimed, keys)
        header = dict(zip(keys, readings, strict=True))
        for key in keys if self.pointing.form.regime is Regime.ORIGINAL else ():  # the other forms have their anchors
            header[key] = self._recover(key, header[key])
            if key in _IDS:
                header[key] = self._whole_box(key, header[key])
        company, holders = (self._settle_party(header, key) for key in _IDS)
        dates = [header.get(key) or Reading(grammar_of(key), 1) for key in DATE_KEYS]
        settle_date_order(dates, lambda: " ".join(self.reader.pages.layer(int(self.entities.origins[0, 0])).words))
        for date in dates:
            if date.scanned and len(date.pieces) > 2 and (date.text or "").count("/") == 1:
                date.doubt = "it stands in pieces, and a slash may have been read as a 1"
        if dates[0].is_unclear:
            evidence.weigh_repeated_date(dates[0], self.reader.tables)
        evidence.weigh_dates(*dates)
        return header, company, holders
