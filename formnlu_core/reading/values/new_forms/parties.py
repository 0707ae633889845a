"""Checks a new form's names and IDs against the words around them, whatever the pointer made of those."""

import re
from bisect import bisect
from collections.abc import Iterator, Mapping
from itertools import accumulate, pairwise, takewhile

import numpy as np

from formnlu_core.domain.forms import Key
from formnlu_core.domain.forms.new_notice import COMPANY_ITEM, HOLDER_ITEM
from formnlu_core.domain.records import Notice, Regime
from formnlu_core.domain.vocabulary import LEGAL_FORMS
from formnlu_core.domain.wording import squash
from formnlu_core.normalise.ids import is_valid
from formnlu_core.reading.kie.anchors import GROUP, OTHER_PARTY, Surroundings
from formnlu_core.reading.kie.topics import Topic, topics_of
from formnlu_core.reading.values.confidence import PUBLISH_AT
from formnlu_core.reading.values.new_forms.doubts import doubt
from formnlu_core.reading.values.parties import box_of
from formnlu_core.reading.values.readings import Reading, in_lines

_BODY = re.compile(rf"\w\S* (?:{'|'.join(LEGAL_FORMS)}|trust|fund|corporation)\b(?<!the trust)", re.I)
_ENDED = re.compile(rf"\b(?:{'|'.join(LEGAL_FORMS - {'pty', 'proprietary', 'pte', 'sdn'})})\W*$", re.I)
_NO_NAME = re.compile(r"\b(?:click|tap|insert|enter|name|discloser|notice)\b|(?-i:\b[a-z]{4,} [a-z]{4,}\b)", re.I)
# What may follow a name that has no legal form to end it.
_AFTER_NAME = re.compile(
    r"\s*(?:$|[^\w\s]|\d|(?:and|as|atf|on|in|for|of|together|trading|formerly|a\.?[cbr]\w{0,2}\.?n?|asx|nzx|level|suite"
    r"|unit|g?po|c/|its|see|refer|n/a|not)\b)",
    re.I,
)
_BRACKETS = re.compile(r"^ ?\([A-Z][a-z][^()]*\)")  # such as a country, after which a name can go on
_ID = re.compile(r"(?<![\d,])(?<!\d )(?:\d\d[ -]?)?\d{3}[ -]?\d{3}[ -]?\d{3}(?!,?\d)")
_AUSTRALIAN = re.compile(r"\ba\.?(?:c|b|r\.?[sb])\.?n", re.I)
_PROMPT_TOPICS = frozenset({Topic.NAME, Topic.COMPANY, Topic.HOLDER, Topic.ID, Topic.ASIDE, Topic.DATE, Topic.MARKET})
_ROLE = re.compile(r"member|subsidiar|controlled|associate|related|responsible entity|agent|nominee", re.I)
_PARTIES = (
    (Key.COMPANY_NAME, Key.COMPANY_ID, COMPANY_ITEM, Topic.COMPANY),
    (Key.HOLDER_NAME, Key.HOLDER_ID, HOLDER_ITEM, Topic.HOLDER),
)


class _Party:
    def __init__(self, name: Reading, around: Surroundings, item: int | None, topic: Topic) -> None:
        """Where there is no `item`, as in New Zealand, the lines about the name stand in for it."""
        near = range(max(name.pieces[0] - 2, 0), min(name.pieces[-1] + 4, len(around.entities)))
        within = [place for place, own in enumerate(around.items) if own == item and item]
        self.places = [place for line in in_lines(around.entities, within or near) for place in line]
        self.name, self.around, self.topic, self.is_numbered = name, around, topic, bool(within)
        self.text, self.boxes = around.entities.text, around.entities.boxes
        # The pointer's pieces can go on to other names.
        end = first.end if (first := box_of(name).first) else 0
        starts = accumulate((len(self.text(piece)) + 1 for piece in name.pieces), initial=0)
        self.own = [piece for piece, start in zip(name.pieces, starts, strict=False) if start < end]

    def _before(self, place: int) -> list[int]:
        return list(takewhile(place.__ne__, self.places)) if place in self.places else []

    def _neighbour(self, place: int, side: int) -> int | None:
        """The line just below (1) or above (-1) that starts where this does."""
        left, top, _, bottom = self.boxes.T
        height = bottom[place] - top[place]
        gaps = top - bottom[place] if side > 0 else top[place] - bottom
        near = np.flatnonzero((np.abs(left - left[place]) < 0.6 * height) & (np.abs(gaps) < 0.45 * height)).tolist()
        return next((other for other in near if other not in self.name.pieces), None)

    def _may_be_part(self, place: int | None, side: int) -> bool:
        """Whether a line beside the name could be more of it, and is no prompt, heading or address."""
        if place is None or (topics_of(text := self.text(place)) & _PROMPT_TOPICS and not _ENDED.search(text)):
            return False
        if side < 0:
            return place in self.places[1:] and text[-1:].isalpha() and not _ENDED.search(text)
        return not _AFTER_NAME.match(text) or bool(_ENDED.search(text) and not _BODY.search(str(self.name.value)))

    def _is_cut_short(self) -> bool:
        box, pieces = box_of(self.name), self.name.pieces
        if not box.first:
            return False
        if not box.first.start and self._may_be_part(self._neighbour(pieces[0], -1), -1):
            return True
        if _ENDED.search(box.first.name):
            return False
        rest = _BRACKETS.sub("", box.text[box.first.end :])
        if not rest.strip():
            return self._may_be_part(self._neighbour(pieces[-1], 1), 1)
        next_line = rest.split("\n")[1] if rest[0] == "\n" else ""
        is_prompt = topics_of(next_line) & _PROMPT_TOPICS and not _ENDED.search(next_line)
        return not (_AFTER_NAME.match(rest) or is_prompt or (next_line and len(box.parties) > 1 and box.first.is_body))

    def _spans_cells(self) -> bool:
        return any(
            after in self.around.level_with(piece)
            and self.boxes[after, 0] - self.boxes[piece, 2] > 2 * (self.boxes[piece, 3] - self.boxes[piece, 1])
            and squash(self.text(piece))[-4:] in squash(str(self.name.value))
            for piece, after in pairwise(self.own)
        )

    def _is_another(self, place: int) -> bool:
        """Whether it names a body that is not in this name's box."""
        letters, own = squash(self.text(place)), squash(str(self.name.value or ""))
        is_listed = place in self.name.pieces and not OTHER_PARTY.search(self.around.prompt(place))
        is_own = place in self.own or is_listed or (own and (own in letters or letters in own))
        return not is_own and bool(_BODY.search(self.text(place))) and not self.text(place).endswith(":")

    def name_doubt(self) -> str | None:
        first = self.name.pieces[0]
        if _NO_NAME.search(str(self.name.value)):
            return "it reads like the form's own words"
        if self._is_cut_short() or self._spans_cells():
            return "the name may start or end elsewhere"
        last = self.around.level_with(first)[-1]
        if last not in self.name.pieces and _ROLE.search(self.text(last)):
            return "its row gives it another role"
        before = [place for place in self._before(first)[1:] if self.is_numbered and self._is_another(place)]
        is_labelled = self.topic in topics_of(self.around.prompt(first))
        if not is_labelled and any(not OTHER_PARTY.search(self.around.prompt(place)) for place in before):
            return "another body is named before it"
        rivals = (place for place in self.places if Topic.NAME in topics_of(self.around.prompt(place)))
        is_named = is_labelled or Topic.NAME in topics_of(self.around.prompt(first)) or _ENDED.search(self.text(first))
        if not is_named and any(map(self._is_another, rivals)):
            return "the prompt for the name has another"
        return None

    def owns(self, place: int) -> bool:
        """An ID is the last-named body's, unless its prompt says whose it is."""
        prompt = self.around.prompt(place)
        if OTHER_PARTY.search(prompt) and Topic.ID in topics_of(prompt):
            return False
        if place in self.own or (topics_of(prompt) >= {Topic.ID, self.topic} and not _BODY.search(prompt)):
            return True
        level = self.around.level_with(place)
        if any(piece in level for piece in self.own) and not any(map(self._is_another, level)):
            return True
        own = squash(str(self.name.value))
        for other in reversed(self._before(level[-1]) + level[-1:]):
            if self._is_another(other):
                return False
            if other in self.own or own in squash(self.text(other)):
                break
            if GROUP.match(self.text(other)) and not (self.around.is_led(place) and Topic.ID in topics_of(prompt)):
                return False
        return True

    def lists(self, place: int) -> bool:
        """Whether it is in the name's box, among other holders with numbers of their own."""
        return place in self.name.pieces and len(box_of(self.name).parties) > 1


def _ids_in(places: list[int], around: Surroundings) -> Iterator[tuple[str, int]]:
    """Each with the entity in which it starts, since a phrase can end in the middle of one."""
    texts = [around.entities.text(place) for place in places]
    starts = list(accumulate((len(text) + 1 for text in texts), initial=0))
    for found in _ID.finditer(" ".join(texts)):
        digits, place = re.sub(r"\D", "", found[0]), places[bisect(starts, found.start()) - 1]
        if is_valid(digits) or Topic.ID in topics_of(f"{around.prompt(place)} {around.entities.text(place)}"):
            yield digits, place


def _check_id(notice: Notice, key: Key, party: _Party) -> None:
    ids = list(_ids_in(party.places, party.around))
    if own := getattr(notice, key):
        places = [place for digits, place in ids if digits == own]
        if places and not any(map(party.owns, places)):
            doubt(notice, key, "the number may be another body's")
        unlisted = (digits for digits, place in ids if party.owns(place) and (digits == own or not party.lists(place)))
        if places and next(unlisted, own)[-9:] != own[-9:]:
            doubt(notice, key, "another number stands before it")
        words = " ".join(f"{party.around.prompt(place)} {party.text(place)}" for place in places)
        if not (is_valid(own) or _AUSTRALIAN.search(words)):
            doubt(notice, key, "it may be a number of another kind")
        return
    for digits, place in ids:
        if not party.lists(place) and party.owns(place):
            doubt(notice, key, "a number in its item is not accounted for", digits)


def check_parties(notice: Notice, header: Mapping[Key, Reading], around: Surroundings) -> None:
    is_numbered = notice.regime is Regime.NEW_NOTICE
    company, holder = (header[name_key].pieces[:1] for name_key, *_ in _PARTIES)
    is_swapped = bool(company and holder) and company > holder
    for name_key, id_key, item, topic in _PARTIES:
        name = header[name_key]
        if name.pieces and name.value and name.found >= PUBLISH_AT:
            party = _Party(name, around, item if is_numbered else None, topic)
            reason = "the holder is named before the company" if is_swapped else party.name_doubt() or name.doubt
            if not reason:
                _check_id(notice, id_key, party)
                continue
            doubt(notice, name_key, reason)
        if is_numbered or getattr(notice, id_key) or _ID.search(name.text or ""):  # New Zealand asks for none
            doubt(notice, id_key, "it is not sure whose name it goes with")
