"""Parses a name box into its parties, with the name tagger."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import groupby

import numpy as np

from formnlu_core.domain.geometry import Floats
from formnlu_core.domain.vocabulary import BODIES, LEGAL_FORMS, SHORT_FORMS
from formnlu_core.models.inference import OnnxNetwork, weights_file
from formnlu_core.models.name_tokens import NETWORK_FILE, TOKEN, WORDS_FILE, Encoder, Part, word_of
from formnlu_core.models.probabilities import softmax
from formnlu_core.normalise.ids import parse_id
from formnlu_core.normalise.text import is_blank, is_reference, plain

_LONGEST = 8_000  # characters, which is more than a page can hold above its voting table
_LIKELY = 0.02  # the probability at which another cut is worth offering
_SURE = 0.8  # the probability of each token's part, at which a later part is taken as it is cut
_ABBREVIATED = (LEGAL_FORMS | SHORT_FORMS | {"co", "corp", "jr", "jnr"}) - {"limited", "incorporated", "proprietary"}
_ENDINGS = LEGAL_FORMS | BODIES | {"nominees", "holdings", "investments", "group", "the"}
_NAMED_BY_NUMBER = re.compile(r"A\.?C\.?N\.? ?\d", re.I)
_SERIAL = re.compile(r" ?\(\d\d?\)(?= *(?:$|[\n,;(]|and\b|&))")  # with no name after it, which it would number
_ASSOCIATES = re.compile(r" (?:&|and) associates$", re.I)
_TICKER = re.compile(r"[A-Z\d]{3,6}")


@dataclass(slots=True)
class Party:
    name: str
    start: int  # of the name, in the box's text
    end: int
    is_sure: bool = True  # of the cut of a later name. The box has the first name's probability
    id: str | None = None
    foreign_id: str | None = None
    ticker: str | None = None
    acts_for: str | None = None

    @property
    def is_body(self) -> bool:
        """Whether the name ends as only that of a company, trust or the like can."""
        last = word_of(_SERIAL.sub("", self.name).rpartition(" ")[2])
        return last in LEGAL_FORMS or last in SHORT_FORMS or last in BODIES


@dataclass(frozen=True, slots=True)
class NameBox:
    text: str = ""  # made plain
    parties: tuple[Party, ...] = ()
    probability: float = 1.0  # that the first name is rightly cut
    rivals: tuple[str, ...] = ()  # other cuts of it, the likeliest first

    @property
    def first(self) -> Party | None:
        return self.parties[0] if self.parties else None


@cache
def _tagger() -> tuple[Encoder, OnnxNetwork]:
    return Encoder(weights_file(WORDS_FILE).read_text("utf-8").split()), OnnxNetwork(weights_file(NETWORK_FILE))


def _spelled(text: str) -> str:
    """On one line, and without the stop that ends a sentence."""
    name = " ".join(text.replace("-\n", "-").split())
    last = name.rpartition(" ")[2]
    return name if word_of(last) in _ABBREVIATED or "." in last[:-1] else name.rstrip(".")


def _cuts(logits: Floats) -> list[tuple[float, int, int]]:
    """The likely first and last rows of the first name, each pair with its probability. Row 0 is no name."""
    starts, ends = softmax(logits[:, -2:].T).tolist()
    firsts, lasts = ([row for row, p in enumerate(side) if p >= min(_LIKELY, max(side))] for side in (starts, ends))
    cuts = [(starts[a] * ends[b], a, b) for a in firsts for b in lasts if a <= b and (a or not b)]
    return sorted(cuts, reverse=True) or [(0.0, 0, 0)]


def _add(party: Party, part: Part, text: str) -> None:
    if part is Part.ID:
        party.id = party.id or parse_id(text)
    elif part is Part.FOREIGN_ID and any(map(str.isdigit, text)):
        party.foreign_id = party.foreign_id or _spelled(text)
    elif part is Part.TICKER and _TICKER.fullmatch(code := text.rstrip(".")):
        party.ticker = party.ticker or code
    elif part is Part.ACTS_FOR:
        party.acts_for = party.acts_for or _spelled(text)


def _party(text: str, start: int, end: int, is_sure: bool = True) -> Party:
    party = Party(_spelled(text[start:end]), start, end, is_sure)
    # A number tells one fund of a series from the next. After "Limited", or a person's name, it marks a footnote.
    last = word_of(party.name.rpartition(" ")[2])
    if last.removesuffix("s") in BODIES and (serial := _SERIAL.match(text, end)):
        party = Party(_spelled(text[start : serial.end()]), start, serial.end(), is_sure)
    if _NAMED_BY_NUMBER.match(party.name):
        _add(party, Part.ID, party.name)
    return party


def _parties(tokens: list[re.Match[str]], probabilities: Floats, first: int, last: int) -> list[Party]:
    """Each part belongs to the name before it, and a ticker before any name to the first."""
    text, tags, sureness = tokens[0].string, probabilities.argmax(axis=1), probabilities.max(axis=1).tolist()
    parties = [_party(text, tokens[first].start(), tokens[last].end())]
    # A name's start and its other tokens make one run, which the count of starts parts from the next name's.
    starts = tags == Part.NAME_START
    runs = list(zip(np.where(starts, Part.NAME, tags).tolist(), starts.cumsum().tolist(), strict=True))
    for (tag, _), run in groupby([*range(first), *range(last + 1, len(tokens))], key=runs.__getitem__):
        part, places = Part(tag), list(run)
        start, end = tokens[places[0]].start(), tokens[places[-1]].end()
        is_sure = min(sureness[places[0] : places[-1] + 2]) > _SURE
        if places[0] < first and part is not Part.TICKER:
            continue
        if part is Part.NAME and sum(map(str.isalpha, text[start:end])) > 1:
            is_only_ending = _ENDINGS.issuperset(map(word_of, text[start:end].split()))
            parties.append(_party(text, start, end, is_sure and not is_only_ending))
        elif is_sure or part is Part.ID:  # an ID has its check digit
            _add(parties[-1], part, text[start:end])
    return parties


@lru_cache(maxsize=1_000)
def parse_box(text: str, company: bool = False) -> NameBox:
    """The box's lines may be parted by newlines. A company's box is less often a list than a holder's."""
    text = plain(text[:_LONGEST]).replace("_", " ")
    if is_blank(text) or is_reference(text):
        return NameBox(text)
    (encode, network), tokens = _tagger(), list(TOKEN.finditer(text))
    logits = network(encode(tokens, company)[None])[0][0]
    cuts = _cuts(logits)
    _, first, last = cuts[0]
    names = [(p, _spelled(text[tokens[a - 1].start() : tokens[b - 1].end()]) if a else "") for p, a, b in cuts]
    # "Jo Finch & Associates" is the same holder with or without its ending, so those two cuts are no rivals.
    same = [cut for cut in names if _ASSOCIATES.sub("", cut[1]) == _ASSOCIATES.sub("", names[0][1])]
    probability = sum(p for p, _ in same)
    rivals = tuple(name for p, name in names if name and p > _LIKELY and (p, name) not in same)
    parties = _parties(tokens, softmax(logits[1:, :-2]), first - 1, last - 1) if first else []
    if len(parties) > 1 and text[parties[0].end : parties[1].start] == " " and not parties[0].is_body:
        # Nothing parts it from the next name, so the two may be one.
        probability, rivals = probability / 2, (_spelled(text[parties[0].start : parties[1].end]), *rivals)
    is_name = bool(parties) and any(map(str.isalpha, parties[0].name))
    return NameBox(text, tuple(parties) if is_name else (), probability, rivals)


def first_named(text: str, company: bool = False) -> str | None:
    """The first entity's name alone, as spelled."""
    return first.name if (first := parse_box(text, company).first) else None


def id_in_name(text: str, company: bool = False) -> str | None:
    """The ID that a name box gives for its first-named entity, and not for one named later."""
    return first.id if (first := parse_box(text, company).first) else None
