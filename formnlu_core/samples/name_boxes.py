"""Invents the text of name boxes, with each part marked, from the grammar in name_boxes.txt."""

import gzip
import random
import re
import string
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from pathlib import Path

from formnlu_core.domain.vocabulary import LEGAL_FORMS, SHORT_FORMS
from formnlu_core.models.inference import weights_file
from formnlu_core.models.name_tokens import Part
from formnlu_core.samples.facts import invent_id, invent_initials, invent_word
from formnlu_core.samples.spelling import spell_id

_RULE = re.compile(r"^(\w+) ([=:]) (.*(?:\n +.*)*)", re.M)
_WEIGHTED = re.compile(r"(?:([\d.]+)\* )?(.*)")
_DRAW = re.compile(r"\{(\w+)(?:\?(\d+))?(?::(\w+))?\}")
# Of Chinese, Korean and Vietnamese names in Latin letters, which are too short for the word list to teach.
_ONSETS = [*"BCDFGHJKLMNPQSTWXYZ", "Ch", "Kh", "Kw", "Ng", "Sh", "Th", "Zh"]
_RHYMES = re.split(
    " ", "a ai an ang ao e ee ei en eng eo eong ew i ian iang iao im in ing iu o oh ok ong oo oon ou u uan ui un"
)
_MISREAD = {
    "rn": "m",
    "m": "rn",
    "i": "l",
    "l": "I",
    "t": "l",
    "e": "c",
    "I": "l",
    "o": "a",
    ",": ".",
    ")": "",
    " ": "",
}

Piece = tuple[str, Part]


@dataclass(frozen=True, slots=True)
class InventedBox:
    text: str
    parts: list[tuple[int, int, Part]]  # where each starts and ends

    def texts(self, wanted: Part) -> list[str]:
        return [" ".join(self.text[start:end].split()) for start, end, part in self.parts if part is wanted]


@cache
def _rules() -> dict[str, tuple[list[list[str]], list[float]]]:
    """Each rule's alternatives, split at their draws, and the running total of their weights."""
    rules = {}
    for name, sign, body in _RULE.findall(Path(__file__).with_suffix(".txt").read_text("utf-8")):
        options = [_WEIGHTED.findall(option.strip())[0] for option in body.split("|" if sign == "=" else None)]
        templates = [_DRAW.split(template) for _, template in options]
        for template in templates:
            template[::4] = [text.replace("_", " ").replace("¶", "\n") for text in template[::4]]
        rules[name] = (templates, list(accumulate(float(weight or 1) for weight, _ in options)))
    return rules


@cache
def _language() -> list[str]:
    """English words and people's names, less any that the grammar gives a meaning to."""
    entries = gzip.decompress(weights_file("words.txt.gz").read_bytes()).decode().split()
    literals = (text for templates, _ in _rules().values() for template in templates for text in template[::4])
    taken = {*re.findall(r"[a-z]+", " ".join(literals).lower()), *LEGAL_FORMS, *SHORT_FORMS}
    return [
        word for word, rarity in zip(entries[::2], entries[1::2], strict=True) if int(rarity) < 14 and word not in taken
    ]


class _Writer:
    def __init__(self, rng: random.Random) -> None:
        self.rng, self.family = rng, ""
        self.terminals: dict[str, Callable[[], str]] = {
            "word": self._word,
            "lower": lambda: rng.choice(_language()),
            "capitals": lambda: self._word().upper(),
            "name_word": self._kindred,
            "surname": self._kindred,
            "syllable": lambda: rng.choice(_ONSETS) + rng.choice(_RHYMES),
            "initials": lambda: invent_initials(rng, rng.choice((2, 3, 3, 3, 4))),
            "ticker": lambda: invent_initials(rng, 2) + rng.choice(string.ascii_uppercase + "1238"),
            "letter": lambda: invent_initials(rng, 1),
            "digit": lambda: str(rng.randint(1, 9)),
            "number": lambda: str(rng.randint(10, 99)),
            "three": lambda: str(rng.randint(100, 999)),
            "digits": lambda: "".join(rng.choices(string.digits, k=rng.randint(5, 9))),
            "id": lambda: spell_id(rng, invent_id(rng)),
            "legal_word": lambda: rng.choice((str.upper, str.title))(rng.choice(sorted(LEGAL_FORMS | SHORT_FORMS))),
        }

    def _word(self) -> str:
        return self.rng.choice(_language()).capitalize() if self.rng.random() < 0.85 else invent_word(self.rng)

    def _kindred(self) -> str:
        """The holders in one box often share a surname or a brand."""
        if not self.family or self.rng.random() < 0.55:
            self.family = self._word()
        return self.family

    def draw(self, rule: str) -> Iterator[Piece]:
        if rule in self.terminals:
            yield self.terminals[rule](), Part.OTHER
            return
        templates, weights = _rules()[rule]
        first, *rest = self.rng.choices(templates, cum_weights=weights)[0]
        yield first, Part.OTHER
        for inner, percent, part, text in zip(*(rest[start::4] for start in range(4)), strict=True):
            if part:
                yield "".join(words for words, _ in self.draw(inner)), Part[part]
            elif not percent or self.rng.randrange(100) < int(percent):
                yield from self.draw(inner)
            yield text, Part.OTHER


def _misread(rng: random.Random, text: str) -> str:
    """With the slips of OCR, and of a careless typist."""
    for seen, read in _MISREAD.items():
        if len(text) > 3 and seen in text and rng.random() < 0.05:
            place = rng.choice([found.start() for found in re.finditer(re.escape(seen), text)])
            text = text[:place] + read + text[place + len(seen) :] if place and text[place:].strip(" ") else text
    words = text.split(" ")
    if len(words) > 2 and rng.random() < 0.12:
        place = rng.randrange(1, len(words))
        words[place] = words[place].lower()
    return " ".join(words)


def _wrapped(text: str, width: int) -> str:
    return re.sub(rf"(?=.{{{width + 1}}})(.{{1,{width}}}) ", "\\1\n", text)


def invent_box(rng: random.Random, company: bool, untidy: bool = False) -> InventedBox:
    """An `untidy` box may be in one case throughout, wrapped, or misread."""
    pieces = list(_Writer(rng).draw("company_box" if company else "holder_box"))
    if untidy:
        case = rng.choices((str, str.upper, str.lower, str.title), (76, 20, 1, 3))[0]
        names_case = str.upper if rng.random() < 0.08 else case
        is_misread = rng.random() < 0.25
        pieces = [
            ((names_case if part else case)(_misread(rng, text) if is_misread else text), part) for text, part in pieces
        ]
    text, ends = ("".join(text for text, _ in pieces), accumulate(len(text) for text, _ in pieces))
    if untidy and rng.random() < 0.6:
        text = _wrapped(text, rng.randint(22, 120))
    if untidy and rng.random() < 0.07:  # a filer's own break, or a first line that its prompt has cut short
        text = re.sub(rf"^((?:[^ ]+ ){{{rng.randrange(6)}}}[^ ]+) ", "\\1\n", text)
    return InventedBox(
        text, [(end - len(own), end, part) for (own, part), end in zip(pieces, ends, strict=True) if part]
    )
