"""Who a name box and its ID box name: the first-named entity, and what else they say of it and of other holders."""

from collections.abc import Mapping
from dataclasses import dataclass

from rapidfuzz.distance import Levenshtein

from formnlu_core.domain.holds import hold
from formnlu_core.domain.records import JointHolder, Notice
from formnlu_core.domain.wording import squash
from formnlu_core.normalise.ids import is_valid, listed_ids, parse_foreign_id
from formnlu_core.normalise.text import is_reference
from formnlu_core.reading.names import NameBox, Party, parse_box
from formnlu_core.reading.values.confidence import PUBLISH_AT, reason_to_hold
from formnlu_core.reading.values.grammars import COMPANY_NAME
from formnlu_core.reading.values.readings import Candidate, Reading

_UNSURE_CUT = "the name may start or end elsewhere in its box"
_MOST_SLIPS = 2


@dataclass(frozen=True, slots=True)
class Parties:
    name: Reading
    id_text: str
    parts: Mapping[str, Reading]  # a closer reading of each later part of a scan's box

    @property
    def box(self) -> NameBox:
        return box_of(self.name)

    def spelling(self, part: str) -> str:
        """The closer reading's, where that only mends a letter or two."""
        closer = str(self.parts[part].value or "") if part in self.parts else part
        is_mended = 0 < Levenshtein.distance(squash(closer), squash(part)) <= _MOST_SLIPS
        return closer if is_mended and closer.count(" ") == part.count(" ") and part[-1] != ")" else part

    def doubt_of(self, part: str) -> str | None:
        if self.name.doubt or self.name.found < PUBLISH_AT:
            return "the first name in its box is in doubt"
        if not (closer := self.parts.get(part)):
            return None
        is_same = squash(str(closer.value or "")) == squash(self.spelling(part))
        return reason_to_hold(closer) if is_same else "its two readings differ"

    def if_sure(self, part: str | None) -> str | None:
        """The box's text keeps the others."""
        return self.spelling(part) if part and not self.doubt_of(part) else None


def box_of(name: Reading) -> NameBox:
    return parse_box(name.text or "", name.grammar is COMPANY_NAME)


def published_parts(name: Reading, id_text: str) -> list[str]:
    """The texts, besides the first name and the IDs, that a record takes from the two boxes."""
    if not (parties := box_of(name).parties):
        return []
    first, *others = parties
    if name.grammar is COMPANY_NAME:
        return [first.ticker] if first.ticker else []
    parts = first.foreign_id or parse_foreign_id(id_text), first.acts_for, *(party.name for party in others)
    return [part for part in dict.fromkeys(parts) if part and part != first.name]


def doubt_cut(name: Reading) -> None:
    """Holds a name whose start or end the tagger is unsure of."""
    box, best = box_of(name), name.best
    if best and box.first and box.probability < PUBLISH_AT:
        name.doubt = _UNSURE_CUT
        name.candidates += [Candidate(rival, best.text, 0, 0.9 * best.weight) for rival in box.rivals]


def _labelled_ids(box: NameBox, id_text: str) -> dict[int, str]:
    """By the place of its party, each ID that the ID box gives after the start of just one party's name."""
    labelled = {}
    for label in parse_box(id_text).parties:
        places = [n for n, party in enumerate(box.parties) if squash(party.name).startswith(squash(label.name))]
        if label.id and len(places) == 1:
            labelled[places[0]] = label.id
    return labelled


def _shared_ids(box: NameBox, id_text: str) -> list[str | None]:
    """The ID box's number for each party, where it is plain whose each is."""
    ids, places = listed_ids(id_text), range(len(box.parties))
    if len(places) > 1 and any(ids) and (labelled := _labelled_ids(box, id_text)):
        return [labelled.get(place) for place in places]
    if len(ids) == len(places):
        return ids
    bodies = [place for place in places if box.parties[place].is_body]
    by_body = dict(zip(bodies, ids, strict=True)) if len(bodies) == len(ids) else {}
    return [by_body.get(place) for place in places]


def doubt_owner(box: NameBox, id_: Reading) -> None:
    """A box's first number need not be the first holder's: a person has none."""
    if len(box.parties) < 2 or id_.value is None:
        return
    text = id_.text or ""
    own, *others = _shared_ids(box, text)
    runs_on = box.text.count("(") > box.text.count(")") and ")" in text.partition("(")[0]  # from the last name
    if runs_on or (id_.value != own and id_.value in others):
        if listed_ids(text)[0] is None:  # the filer says so
            id_.candidates, id_.unexplained = [Candidate(None, text, 1, 1)], 0
        else:
            id_.doubt = "the number may be another holder's"


def follows_name(box: NameBox, id_: Reading) -> bool:
    """Whether the ID's own text gives it after the first-named entity's whole name."""
    label = parse_box(id_.text or "").first if box.first and id_.value else None
    return bool(box.first and label and label.id == id_.value and squash(label.name) == squash(box.first.name))


def numbered_first(box: NameBox) -> Party | None:
    """The first-named entity, wherever the box names it with its ID."""
    return next((p for p in box.parties if p.id and squash(p.name) == squash(box.parties[0].name)), None)


def gives_other_id(box: NameBox, id_: Reading) -> bool:
    """Whether the name's box gives its first entity a valid number that is not the ID box's. An ABN ends in an ACN."""
    own = first.id if (first := numbered_first(box)) else None
    return bool(own and id_.value and is_valid(own) and own[-9:] != str(id_.value)[-9:])


def either_id(in_name: Reading, in_box: Reading) -> Reading:
    """The number that follows the name. The ID box's is a rival, unless that box says that it is someone else's."""
    best, rival, text = in_name.best, in_box.best, in_box.text or ""
    is_anothers = is_reference(text) or any(party.id == in_box.value for party in parse_box(text).parties)
    if best and rival and str(best.value)[-9:] != str(rival.value)[-9:] and not is_anothers:
        in_name.doubt = "the ID box gives another number"
        in_name.candidates.append(Candidate(rival.value, rival.text, 0, 0.9 * best.weight))
    return in_name


def publish_company(notice: Notice, parties: Parties) -> None:
    first = parties.box.first
    notice.company_ticker = parties.if_sure(first.ticker if first else None)


def _publish_joint(notice: Notice, parties: Parties, party: Party, digits: str | None) -> None:
    holder, path = (
        JointHolder(name=parties.spelling(party.name), id=digits),
        f"joint_holders.{len(notice.joint_holders)}",
    )
    notice.joint_holders.append(holder)
    if doubt := parties.doubt_of(party.name) if party.is_sure else _UNSURE_CUT:
        hold(notice, holder, f"{path}.name", doubt)
    if digits and parties.name.scanned and not is_valid(digits):
        hold(notice, holder, f"{path}.id", "it fails its check digit")


def publish_holders(notice: Notice, parties: Parties) -> None:
    first = parties.box.first
    name, foreign_id, acts_for = (first.name, first.foreign_id, first.acts_for) if first else (None, None, None)
    notice.holder_foreign_id = parties.if_sure(foreign_id or parse_foreign_id(parties.id_text))
    notice.holder_acts_for = parties.if_sure(acts_for)
    named = {squash(text) for text in (name, acts_for) if text}
    if len(parties.box.parties) > 1:
        for party, digits in zip(parties.box.parties, _shared_ids(parties.box, parties.id_text), strict=True):
            is_short_form = not party.is_body and (name or "").startswith(f"{party.name} ")
            if squash(party.name) not in named and not is_short_form:
                named.add(squash(party.name))
                _publish_joint(notice, parties, party, party.id or digits)
