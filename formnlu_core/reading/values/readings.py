"""What a value's text, or its pixels, may say."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from rapidfuzz import fuzz, process

from formnlu_core.domain.forms import ALL_FORMS, Key
from formnlu_core.domain.records import Value
from formnlu_core.domain.wording import squash, squash_all
from formnlu_core.normalise.classes import is_total
from formnlu_core.normalise.text import is_blank, is_reference
from formnlu_core.reading.layout.entities import Entities
from formnlu_core.reading.values.grammars import Grammar

_CLEAR, _SURE = 0.97, 0.99  # of support, and of the weight
_LIKELY, _MOST_ALTERNATIVES = 1e-4, 4  # a share of the best candidate's weight, and a count
_COARSE = 11  # pixels to a line
_LONGEST_PROMPT = 9  # words
_LONG_PROMPT = 12  # letters: a shorter one could as well be the start of a name


@dataclass(slots=True)
class Candidate:
    value: Value | None  # None for a box that says that it is blank, or is a total, or points elsewhere
    text: str
    support: float  # by the pixels or the text alone
    weight: float  # with what is usual, and what the rest of the page says


@dataclass(slots=True, eq=False)
class Reading:
    grammar: Grammar
    found: float  # the probability that the pointer has the right box, or rightly has none
    pieces: list[int] = field(default_factory=list)  # entities, in reading order
    text: str | None = None
    candidates: list[Candidate] = field(default_factory=list)
    unexplained: float = 0.0  # the weight of all that is no candidate
    scanned: bool = False
    by_hand: bool = False
    line_pixels: float = 0.0  # the height of a scan's line, in the picture's own pixels
    page_doubt: float = 0.0  # the mean doubt of the form's other values, since misreadings come together
    doubt: str | None = None  # a reason to hold it, however well it was read

    @property
    def best(self) -> Candidate | None:
        if len(self.candidates) < 2:  # as in a text layer, where this is asked a hundred times a form
            return self.candidates[0] if self.candidates else None
        return max(self.candidates, key=lambda candidate: candidate.weight)

    @property
    def value(self) -> Value | None:
        return best.value if (best := self.best) else None

    @property
    def share(self) -> float:
        """The best candidate's, of all the weight."""
        weights = [candidate.weight for candidate in self.candidates]
        return max(weights, default=0) / (sum(weights) + self.unexplained + 1e-12)

    @property
    def is_coarse(self) -> bool:
        return self.line_pixels < _COARSE

    @property
    def is_unclear(self) -> bool:
        """Whether its pixels leave enough doubt to be worth a search for other evidence."""
        return self.scanned and self.best is not None and self.best.support < _CLEAR and self.share < _SURE

    @contextmanager
    def reweighing(self) -> Iterator[None]:
        """Keeps the text in step with the candidate that evidence chooses."""
        before = self.best
        yield
        if before and self.best and self.text:
            self.text = self.text.replace(before.text, self.best.text)

    @property
    def alternatives(self) -> list[Value]:
        """The other likely values, the likeliest first."""
        best, *rivals = sorted(self.candidates, key=lambda candidate: -candidate.weight) or [Candidate(None, "", 0, 0)]
        values = (rival.value for rival in rivals if rival.weight > _LIKELY * best.weight)
        return [value for value in values if value is not None and value != best.value][:_MOST_ALTERNATIVES]


def in_lines(entities: Entities, pieces: Sequence[int]) -> list[list[int]]:
    """From the top down, and each from the left."""
    if len(pieces) == 1:
        return [list(pieces)]
    lines: list[list[int]] = []
    for piece in sorted(pieces, key=lambda piece: entities.boxes[piece, 1] + entities.boxes[piece, 3]):
        if lines:
            one, other = entities.boxes[piece], entities.boxes[lines[-1][-1]]
            shared = min(one[3], other[3]) - max(one[1], other[1])
            if shared > 0.55 * min(one[3] - one[1], other[3] - other[1]):
                lines[-1].append(piece)
                continue
        lines.append([piece])
    return [sorted(line, key=lambda piece: entities.boxes[piece, 0]) for line in lines]


def text_of(entities: Entities, lines: Sequence[Sequence[int]]) -> str:
    return "\n".join(" ".join(map(entities.text, line)) for line in lines)


_PROMPTS = {
    key: [p for form in ALL_FORMS for p in squash_all(form.prompts.get(key, ())) if len(p) >= _LONG_PROMPT]
    for key in (Key.COMPANY_NAME, Key.HOLDER_NAME)
}
_CLASS_PROMPTS = squash_all(text for form in ALL_FORMS if form.voting for text in form.voting.columns[0].headers)
_PROMPTS[Key.SECURITY_CLASS] = [prompt for prompt in _CLASS_PROMPTS if len(prompt) >= _LONG_PROMPT]


def without_prompt(text: str, key: Key) -> str:
    """A name or class can run on from its prompt with no gap to cut at. Other values' parsers pass over such words."""
    if key is Key.SECURITY_CLASS:
        prompt, _, rest = text.partition(":")
        is_prompt = rest and process.extractOne(squash(prompt), _CLASS_PROMPTS, scorer=fuzz.ratio, score_cutoff=85)
        if is_prompt:
            return rest.strip()
    elif key is Key.COMPANY_NAME and text.startswith("To") and text[2:3].isupper():  # OCR has lost the space
        return text[2:]
    if key not in _PROMPTS:
        return text
    words = text.split(" ", _LONGEST_PROMPT)
    for count in range(len(words) - 1, 1, -1):
        if process.extractOne(squash(" ".join(words[:count])), _PROMPTS[key], scorer=fuzz.ratio, score_cutoff=93):
            return " ".join(words[count:])
    return text


def says_nothing(text: str) -> bool:
    return is_blank(text) or is_reference(text) or (is_total(text) and not any(map(str.isdigit, text)))


def read_text(reading: Reading, text: str) -> None:
    """A text layer's characters are beyond doubt, however odd the value."""
    reading.text = text
    meanings = reading.grammar.meanings(text)
    reading.candidates = [
        Candidate(value, text, 1 / len(meanings), 0.6**place) for place, (value, _) in enumerate(meanings)
    ]
    if not meanings and says_nothing(text):
        reading.candidates = [Candidate(None, text, 1, 1)]
