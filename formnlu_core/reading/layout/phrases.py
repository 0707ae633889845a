"""Groups a text layer's words into entities.

Cutting too finely does no harm, since the pointer marks every piece of a value. Leaving two values joined does.
"""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from formnlu_core.domain.forms import ALL_FORMS, NEW_NOTICE
from formnlu_core.domain.vocabulary import MONTH
from formnlu_core.domain.wording import squash, squash_all
from formnlu_core.reading.documents.page import Page
from formnlu_core.reading.layout.entities import Entities

_GAP = 0.85  # line heights
_SHORTEST_GUESS = 12  # letters: a shorter prompt that is only a guess is more often the start of a longer one
_PROMPTS = frozenset(
    prompt
    for form in ALL_FORMS
    for wordings in (*form.prompts.values(), form.voting.columns[0].headers if form.optional and form.voting else ())
    for prompt in squash_all(wordings)
    if form is not NEW_NOTICE or len(prompt) >= _SHORTEST_GUESS
)
_PROMPT_STARTS = frozenset(prompt[:end] for prompt in _PROMPTS for end in range(len(prompt) + 1))
_FIGURE = re.compile(r"\d{1,3}(?:,\d{3})+|[\d.]+%|\d+\.\d+|\d{4,}|nil", re.I)
_DATE_END = re.compile(rf"(?:\d[/.-]\w+[/.-]|{MONTH}[a-z]* |\d, )(?:19|20)?\d\d[.,;]?$", re.I)
_MARK = re.compile(r"\(?(?:\d\d?(?:,\d)?|[*#a-d])\)?")
_FIGURE_LEADS = frozenset({"on", "dated", "effective", "made", "class"})
# No value starts with one of these, so the prompt before it goes on in words of the filer's own.
_JOINING = frozenset({"of", "on", "and", "or", "the", "in", "to", "for", "be", "was", "giving", "name", "this", "(if"})


def _prompt_length(words: Sequence[str]) -> int:
    """How many of the leading words make up a prompt."""
    start, length = "", 0
    for count, word in enumerate(words, 1):
        start += squash(word)
        if start not in _PROMPT_STARTS:
            break
        if start in _PROMPTS and (count > length + 1 or squash(word)):
            length = count
    return 0 if length < len(words) and words[length] in _JOINING else length


@lru_cache(maxsize=1_000)  # most of a page is the form's own wording
def _inner_breaks(words: tuple[str, ...]) -> frozenset[int]:
    """Where a value runs on from its prompt, from the figure in the cell before it, or into the next prompt."""
    breaks = {_prompt_length(words)}
    for place in range(1, len(words)):
        before, word = words[place - 1], words[place]
        if before[-1] == ":" or (
            word[0] in "0123456789_"
            and (before in _FIGURE_LEADS or (_FIGURE.fullmatch(before) and _FIGURE.fullmatch(word)))
        ):
            breaks.add(place)
        elif before == "and" and word == "To":  # New Zealand's second addressee
            breaks |= {place, place + 1}
        elif before[-2:-1].isdigit() and word[0].isupper() and _DATE_END.search(f"{words[place - 2]} {before}"):
            breaks.add(place)
    return frozenset(breaks - {0, len(words)})


def phrase_starts(page: Page) -> list[int]:
    """The first word of each phrase. Readers give words line by line, from the left."""
    if not page.words:
        return []
    left, top, right, bottom = page.boxes.T
    size = np.minimum((bottom - top)[1:], (bottom - top)[:-1])
    gaps = left[1:] - right[:-1]
    parted = (gaps > _GAP * size) | (gaps < -size) | (np.abs(bottom[1:] - bottom[:-1]) > 0.35 * size)
    upright = page.rules[page.rules[:, 3] - page.rules[:, 1] > 4 + page.rules[:, 2] - page.rules[:, 0]]
    if len(upright):
        joints = np.flatnonzero(~parted)[:, None]
        x, y = (upright[:, 0] + upright[:, 2]) / 2, (top + bottom)[joints] / 2
        crossed = (x > right[joints] - 1) & (x < left[joints + 1] + 1) & (y > upright[:, 1]) & (y < upright[:, 3])
        parted[joints[:, 0]] = crossed.any(axis=1)
    starts = [0, *(np.flatnonzero(parted) + 1).tolist()]
    spans = zip(starts, [*starts[1:], len(page.words)], strict=True)
    words = tuple(page.words)
    inner = [start + cut for start, end in spans if end - start > 1 for cut in _inner_breaks(words[start:end])]
    return sorted(starts + inner)


def without_footnote_marks(entities: Entities) -> Entities:
    """A small raised figure against the end of a value is no part of it."""
    left, top, right, bottom = entities.boxes.T
    size = bottom - top

    def is_mark(place: int) -> bool:
        touched = (np.abs(left[place] - right) < 0.4 * size) & (size[place] < 0.88 * size)
        return bool((touched & (bottom[place] > top) & (bottom[place] < bottom - 0.15 * size)).any())

    marks = {place for place, text in enumerate(entities.texts) if _MARK.fullmatch(text or "") and is_mark(place)}
    return entities.select([place for place in range(len(entities)) if place not in marks]) if marks else entities


def entities_of(page: Page) -> Entities:
    starts = phrase_starts(page)
    spans = zip(starts, [*starts[1:], len(page.words)], strict=False)
    texts: list[str | None] = [" ".join(page.words[start:end]) for start, end in spans]
    corners = [np.minimum.reduceat(page.boxes[:, :2], starts), np.maximum.reduceat(page.boxes[:, 2:], starts)]
    return Entities.of_page(page.number, page.width, page.height, texts, np.hstack(corners))
