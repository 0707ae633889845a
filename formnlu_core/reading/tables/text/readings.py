"""What a cell that OCR read may say, and the choice among those readings."""

import re
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from formnlu_core.reading.documents.page import Ink, Inks
from formnlu_core.reading.scheduling import together
from formnlu_core.reading.tables.text.cells import Span, has_date_left_over, read_count, read_span, read_votes
from formnlu_core.reading.tables.text.misreadings import is_well_formed, mend_count, mend_date, mend_money
from formnlu_core.reading.tables.text.money import read_sums

Meaning = TypeVar("Meaning", bound=Hashable)

# A reading is published from the first of these probabilities, and read again below the second.
SURE, CERTAIN = 0.9, 0.99
UNSURE = "OCR is unsure of it"

_BEAM = 24
_FLOOR = 1e-4  # the probability that a sure reading is wrong
_SENSELESS = 0.02  # the weight of a reading that is no value of the column's kind
_UNSEARCHED = 0.3  # and of those that OCR did not list, most of which are senseless too
_DIGIT = re.compile(r"\d")
# A figure with more digits after a space, or with a letter in its midst.
_IN_PIECES = re.compile(r"\d[,.]? [^\s($]*\d[^\s%]*$|\d,?[A-Za-z/@]{1,2}[\d,]+$")
_MINUS = re.compile(r"[-()]")


class Choice(NamedTuple):
    text: str
    probability: float
    rivals: dict[Any, float]  # the other values, the likeliest first
    inks: Inks

    @property
    def alternatives(self) -> list[Any]:
        """The rivals that are worth showing to a reviewer."""
        return [rival for rival, probability in self.rivals.items() if probability > 0.005][:4]


@dataclass(slots=True)
class Readings(Generic[Meaning]):
    probabilities: dict[Meaning, float]  # by the pixels alone
    none: float  # the probability of none of them
    texts: dict[Meaning, str]
    text: str
    inks: Inks
    minus: float  # the share of its spellings, senseless ones too, that have a minus or a bracket

    @property
    def likeliest(self) -> Meaning | None:
        return max(self.probabilities, key=self.probabilities.__getitem__, default=None)

    def choose(self, evidence: Callable[[Meaning], float] = lambda _: 1.0, otherwise: float = 1.0) -> Choice:
        """`evidence` is how much likelier a value is for all that the notice says, and `otherwise` any other."""
        weights = {value: probability * evidence(value) for value, probability in self.probabilities.items()}
        if not weights:
            return Choice(self.text, 0.0, {}, self.inks)
        total = sum(weights.values()) + otherwise * self.none
        best, *rivals = sorted(weights, key=weights.__getitem__, reverse=True)
        return Choice(self.texts[best], weights[best] / total, {one: weights[one] / total for one in rivals}, self.inks)


class MendedInk:
    """Stands for the inks of a text whose slips were mended, since their words are no longer to be found in it."""

    def __init__(self, text: str, read: str, inks: Inks) -> None:
        self.text, self._read, self._inks = text, read, _of_figures(read, inks)

    def spellings(self) -> list[tuple[str, float]]:
        return _variants(self._read, self._inks)

    def read_again(self) -> None:
        read_again(self._inks)

    def release(self) -> None:
        for ink in self._inks:
            ink.release()


def _of_figures(text: str, inks: Inks) -> Inks:
    return tuple(ink for ink in inks if _DIGIT.search(ink.text) or len(text) < 24)


def _variants(text: str, inks: Inks) -> list[tuple[str, float]]:
    variants = [(text, 1.0)]
    for ink in inks:
        grown = [(respelt(old, ink.text, new), p * q) for old, p in variants for new, q in ink.spellings()]
        variants = sorted(grown, key=lambda variant: -variant[1])[:_BEAM] or variants
    return variants


def readings_of(text: str, inks: Inks, parse: Callable[[str], tuple[str, Meaning | None]]) -> Readings[Meaning]:
    """`parse` mends a text and gives its value. Spellings that mean the same count together."""
    inks = _of_figures(text, inks)
    variants = _variants(text, inks)
    probabilities: dict[Meaning, float] = {}
    texts: dict[Meaning, str] = {}
    none = _FLOOR + _UNSEARCHED * max(1 - sum(probability for _, probability in variants), 0)
    minus = 0.0
    for variant, probability in variants:
        mended, value = parse(variant)
        minus += probability if _MINUS.search(mended) else 0
        if value is None:
            none += _SENSELESS * probability
        else:
            probabilities[value] = probabilities.get(value, 0) + probability
            texts.setdefault(value, mended)
    total = sum(probabilities.values()) + none
    shares = {value: probability / total for value, probability in probabilities.items()}
    return Readings(shares, none / total, texts, text, inks, minus / (sum(p for _, p in variants) or 1))


def parse_count(text: str) -> tuple[str, float | None]:
    text = mend_count(text)
    count = read_count(text) if is_well_formed(text.split("(")[0] or text) else None
    is_speck = count and abs(count) < 10 and len(_DIGIT.findall(text)) > 3  # beside the true figure
    return text, None if is_speck or _IN_PIECES.search(text) else count


def parse_votes(text: str) -> tuple[str, float | None]:
    text, count = parse_count(text)
    return text, None if read_votes(text) is None else count


def parse_money(text: str) -> tuple[str, float | None]:
    text = mend_money(text)
    sums = read_sums(text)
    figures = sum(any(map(str.isdigit, word)) for word in text.split())
    sound = len(text) > 20 or (is_well_formed(text) and figures <= len(sums) + ("@" in text))
    return text, max(one.amount for one in sums) if sums and sound else None


def parse_date(month_first: bool, text: str) -> tuple[str, Span | None]:
    text = mend_date(text)
    span = read_span(text, month_first)
    return text, None if span and span[0] == span[1] and has_date_left_over(text) else span


def respelt(text: str, word: str, spelling: str) -> str:
    """With one of its words spelt another way."""
    start = f" {text} ".replace("\n", " ").find(f" {word} ")
    return text.replace(word, spelling, 1) if start < 0 else text[:start] + spelling + text[start + len(word) :]


def read_again(inks: Iterable[Ink]) -> None:
    together(lambda ink: ink.read_again(), {id(ink): ink for ink in inks}.values())
