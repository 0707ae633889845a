"""Labelled headers and natures, generated from templates and then spoilt as typists and OCR spoil them."""

import random
import re
import string
from collections.abc import Callable, Iterator, Mapping, Sequence

from formnlu_core.reading.tables.text.labels import FORM_HEADERS
from formnlu_core.samples.facts import invent_company, invent_holder, invent_person, invent_word
from formnlu_core.samples.table_wordings import CHANGES, HEADERS, INTERESTS, PARTS

Templates = Mapping[str, Sequence[str]]

_INNERMOST = re.compile(r"\{([^{}]*)\}")
_PART = re.compile(r"<(\w+)>")
_INVENTED: dict[str, Callable[[random.Random], str]] = {
    "company": invent_company,
    "holder": invent_holder,
    "person": invent_person,
    "word": invent_word,
    "number": lambda rng: f"{rng.randrange(10**7):,}",
    "date": lambda rng: f"1 {rng.choice(('March', 'May', 'June', 'August', 'November', '/ 2 /'))} 2020",
}
_LOOKALIKES = ("aoe", "ec", "il1t", "tfr", "nrm", "hbn", "uvn", "sz5", "gq", "do", "pq", "wv", "cs")


def templates() -> dict[str, Templates]:
    """For each classifier, those of each class."""
    headers = {role: list(own) for role, own in HEADERS.items()}
    for wording, role in FORM_HEADERS.items():
        headers[role.name].append(wording)
    changes = {
        name: [f"{{|||||<label>: }}{template}{{|||||||| - <label>}}" for template in own]
        for name, own in CHANGES.items()
    }
    return {"changes": changes, "interests": INTERESTS, "headers": headers}


def examples(classes: Templates, count: int, rng: random.Random) -> Iterator[tuple[str, str]]:
    """Texts, each with its class."""
    choices = [(template, name) for name, own in classes.items() for template in own]
    for template, name in rng.choices(choices, [len(template) ** 0.5 for template, _ in choices], k=count):
        yield _spoilt(_expanded(template, rng), rng), name


def _expanded(text: str, rng: random.Random) -> str:
    while "{" in text:
        text = _INNERMOST.sub(lambda found: rng.choice(found[1].split("|")), text)
    return _PART.sub(lambda part: _expanded(PARTS[part[1]], rng) if part[1] in PARTS else _INVENTED[part[1]](rng), text)


def _spoilt(text: str, rng: random.Random) -> str:
    if len(text) < 5:
        return text
    if rng.random() < 0.1:  # a word that no template has
        words = text.split()
        words.insert(rng.randint(0, len(words)), rng.choice((invent_word(rng), rng.choice(string.ascii_lowercase))))
        text = " ".join(words)
    if rng.random() < 0.15:  # handwriting and small print lose their spaces
        text = re.sub(" ", lambda _: rng.choice(("", " ")), text)
    rate = rng.choice((0, 0, 0, 0.03, 0.08, 0.2))
    return "".join(_slip(letter, rng) if rng.random() < rate else letter for letter in text.lower())


def _slip(letter: str, rng: random.Random) -> str:
    alike = "".join(group for group in _LOOKALIKES if letter in group)
    return rng.choice(("", f"{letter} ", rng.choice(string.ascii_lowercase), *rng.choices(alike or letter, k=4)))
