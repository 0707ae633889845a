"""Weighs the pointer's picks on a form whose wording it may never have met, by what surely marks each value.

A party stands in its own item, and a date after words that say which date it is. A pick that they bear out gains
weight, and one that they do not can never be sure enough to publish.
"""

import re
from collections.abc import Callable
from functools import cached_property

import numpy as np
from rapidfuzz import fuzz

from formnlu_core.domain.forms import DATE_KEYS, KEYS, Form, Key
from formnlu_core.domain.forms.new_notice import COMPANY_ITEM, HOLDER_ITEM
from formnlu_core.domain.geometry import Floats
from formnlu_core.domain.vocabulary import LEGAL_FORMS, MONTH
from formnlu_core.normalise.dates import parse_date
from formnlu_core.reading.kie.date_prompts import OtherDate, date_asked
from formnlu_core.reading.kie.topics import Topic, names_class, respelt, topics_of
from formnlu_core.reading.layout.entities import Entities
from formnlu_core.reading.layout.items import items_of

_BORNE_OUT, _DOUBTED = 10, 0.45  # factors. The second leaves even a blank less likely than not
_LEAST = 0.15  # the probability from which an entity starts that the words mark and the pointer passed over
_SAME_CLASS = 94  # per cent of two texts' letters
_WORDS = re.compile(r"[A-Za-z]{2}")
_FROM_DIGIT = re.compile(r"\d(?!\)|C\b).*")
_AFTER_PROMPT = re.compile(rf":\W*(?:\w|[a-z]+day|{MONTH})\W*$", re.I)  # a date's start, or a character read twice
_SEVERAL_DATES = re.compile(r"(?:(?:19|20)\d\d|\d[/.-]\w+[/.-]\d\d)\b.*(?:date|notice|disclosure|:).*\d\d", re.I)
_ID = re.compile(r"\d{3} ?\d{3} ?\d{3}")
OTHER_PARTY = re.compile(
    r"contact|member|behalf|address|associate|agent|summary for|group\W*$|parent|lodge|former|responsible|attention",
    re.I,
)
GROUP = re.compile(r"(?![^:]*\b(?:limited|ltd|pty|annexure)\b)[^:]*(?:\bgroup|\bmember|behalf|\bassociate)", re.I)
_LEGAL_FORM = re.compile(rf"\b(?:{'|'.join(LEGAL_FORMS)})\W*(?:A[A-Z]{{2,3}}\W*)?$", re.I)
_PROMPT_WORDS = re.compile(r"\b(?:name|acn|abn|arsn|discloser|entity|identifier)\b|:$", re.I)
_CLASS = re.compile(r"(?:security )?class(?: of [a-z ]+)?:?$", re.I)
_ABOUT_CLASS = re.compile(r"summary|class of[a-z ]+:$", re.I)
_TO = re.compile(r"(?:and )?To\b:?")
_ENDS_IN_TO = re.compile(r"\bTo:?$")
_MARKET = re.compile(r"\W*(?:to\W+)?(?:nzx|asx|(?:new zealand|nz|australian) ?(?:\w+ )?exchange)\b", re.I)


class Surroundings:
    """What stands before each entity."""

    def __init__(self, entities: Entities) -> None:
        self.entities = entities
        left, top, right, bottom = entities.boxes.T
        height = (bottom - top)[:, None]
        worded = np.array([bool(_WORDS.search(text or "")) and not parse_date(text or "") for text in entities.texts])
        shared = np.minimum(bottom, bottom[:, None]) - np.maximum(top, top[:, None])
        aside = np.maximum(left, left[:, None]) - np.minimum(right, right[:, None])
        in_line = aside < 0
        gaps = top[:, None] - bottom
        # For each entity, the distance to each worded one on its left, and to each one above it.
        self._left = np.where(
            worded & (shared > 0.15 * height) & (right < left[:, None] + 2), left[:, None] - right, np.inf
        )
        self._above = np.where(
            worded & (gaps > -0.3 * height) & (gaps < 3 * height), gaps + aside.clip(min=0) / 4, np.inf
        )
        self._stacked = in_line & (gaps > -0.3 * height) & (gaps < 0.6 * height)

    @cached_property
    def items(self) -> list[int]:
        return list(items_of(self.entities).tolist())

    def _goes_on(self, place: int) -> bool:
        return self.entities.text(place).lstrip("(")[:1].islower() or self.entities.text(place).startswith("6C")

    def _whole(self, place: int) -> str:
        """With the other lines of a prompt that wraps."""
        lines = [place]
        while self._goes_on(lines[0]) and len(above := np.flatnonzero(self._stacked[lines[0], : lines[0]])):
            lines.insert(0, int(above[0]))
        while below := [
            n for n in np.flatnonzero(self._stacked[:, lines[-1]]).tolist() if n > lines[-1] and self._goes_on(n)
        ]:
            lines.append(int(below[0]))
        return " ".join(map(self.entities.text, lines))

    def is_led(self, place: int) -> bool:
        """Whether it has words on its left."""
        return bool(np.isfinite(self._left[place].min()))

    def level_with(self, place: int) -> list[int]:
        """The entities of its line from the left, itself included."""
        left, top, _, bottom = self.entities.boxes.T
        middle = (top + bottom) / 2
        return sorted(np.flatnonzero((middle > top[place]) & (middle < bottom[place])).tolist(), key=left.__getitem__)

    def prompt(self, place: int) -> str:
        """The nearest words on its left, with what runs on into them, or else the nearest above."""
        if self.is_led(place):
            nearest = int(self._left[place].argmin())
            height = self.entities.boxes[nearest, 3] - self.entities.boxes[nearest, 1]
            text = self._whole(nearest)
            while self._left[nearest].min() < (0.8 * height if topics_of(text) else np.inf):
                nearest = int(self._left[nearest].argmin())
                text = f"{self._whole(nearest)} {text}"
            return text
        if not np.isfinite(self._above[place].min()):
            return ""
        nearest = int(self._above[place].argmin())
        line, headers = self.level_with(place), self.level_with(nearest)
        # A full row fills the columns in order, however it is aligned.
        return self._whole(headers[line.index(place)] if len(line) == len(headers) and place in line else nearest)

    def date_prompt(self, place: int) -> str:
        """On a scan, a date and its prompt can be one entity."""
        own = _FROM_DIGIT.sub("", self.entities.text(place))
        prompt = (own if topics_of(own) else self.prompt(place)).strip(" :")
        # An earlier prompt on its line may have been left blank.
        prompt = _AFTER_PROMPT.sub("", prompt).rpartition(":")[2]
        return respelt(prompt) if self.entities.scanned else prompt


def _weigh(picks: Floats, fits: Callable[[int], bool | None], expected: list[int]) -> None:
    """`fits` says whether an entity is marked as the key's value, or None if nothing tells. `expected` surely are."""
    places = {*np.flatnonzero(picks[1:] > 1e-3).tolist(), *expected}
    verdicts = {place: fits(place) for place in places}
    for place, verdict in verdicts.items():
        if verdict:
            picks[1 + place] = _BORNE_OUT * max(picks[1 + place], _LEAST * (place in expected))
    picks /= picks.sum()
    picks[[1 + place for place, verdict in verdicts.items() if verdict is False]] *= _DOUBTED
    if expected:
        picks[0] *= _DOUBTED


def _are_captioned(dates: list[int], around: Surroundings) -> bool:
    """Whether the dates seem to stand above their prompts, so that each would take the one before's."""
    entities = around.entities
    if len(dates) < 2 or dates[-1] + 1 == len(entities) or Topic.DATE in topics_of(around.prompt(dates[0])):
        return False
    below = [place + 1 for place in dates if entities.boxes[place + 1, 1] > entities.boxes[place, 1::2].mean()]
    prompts = [topics_of(entities.text(place)) for place in below if place not in dates]
    return len(prompts) == len(dates) and all(topics & {Topic.DATE, Topic.GIVEN} for topics in prompts)


def _weigh_dates(picks: Floats, roles: Floats, around: Surroundings, form: Form) -> None:
    dates = [place for place, text in enumerate(around.entities.texts) if text and parse_date(text)]
    if _are_captioned(dates, around):
        picks[[KEYS.index(key) for key in DATE_KEYS]] *= _DOUBTED
        return
    # A scan's line can have several prompts and their dates, which no pick could part.
    crowded = [n for n, text in enumerate(around.entities.texts) if text and _SEVERAL_DATES.search(text)]
    is_prompted = any(date_asked(around.date_prompt(place)) is Key.EVENT_DATE for place in dates)

    def key_of(place: int) -> Key | OtherDate:
        asked = date_asked(around.date_prompt(place))
        return Key.EVENT_DATE if asked is OtherDate.BARE and not is_prompted else asked

    keys = {place: key_of(place) for place in dates}
    for key in set(DATE_KEYS) & set(form.keys):
        expected = [place for place in dates if keys[place] is key]
        agreed = len({parse_date(around.entities.text(place)) for place in expected}) < 2

        def fits(place: int, key: Key = key, agreed: bool = agreed) -> bool | None:
            if not any(map(str.isdigit, around.entities.text(place))):
                return None  # a blank, or a placeholder
            return agreed and place not in crowded and key_of(place) is key

        if expected:  # OCR makes digits of a tick box, which are no rival to a whole date
            picks[KEYS.index(key), 1 + np.setdiff1d(np.arange(len(around.entities)), dates)] /= _BORNE_OUT
            roles[np.setdiff1d(dates, expected), 1 + KEYS.index(key)] = 0
            roles[: min(around.level_with(expected[0])), 1 + KEYS.index(key)] = 0
        _weigh(picks[KEYS.index(key)], fits, expected)
        if not expected and any(Topic.PREVIOUS in topics_of(around.entities.text(place)) for place in crowded):
            picks[KEYS.index(key), 0] *= _DOUBTED


def _weigh_party(picks: Floats, around: Surroundings, name_key: Key, id_key: Key, item: int, topic: Topic) -> None:
    text, numbered = around.entities.text, HOLDER_ITEM in around.items
    item = item if item in around.items else 0  # OCR easily loses a lone 1

    def is_placed(place: int) -> bool:
        return around.items[place] == item if numbered else topic in topics_of(f"{around.prompt(place)} {text(place)}")

    def is_other(prompt: str) -> bool:
        return bool(OTHER_PARTY.search(prompt)) and not re.search(r"\band\b|^\W*(?:item )?\d", prompt, re.I)

    def names(place: int) -> bool | None:
        prompt = around.prompt(place)
        if not is_placed(place) or is_other(prompt):
            return False
        is_prompt = not around.entities.scanned and _PROMPT_WORDS.search(text(place)) and not _ID.search(text(place))
        return True if topics_of(prompt) & {Topic.NAME, topic} and not is_prompt else None

    _weigh(picks[KEYS.index(name_key)], names, [])
    name = int(picks[KEYS.index(name_key), 1:].argmax())
    later = range(name + 1, len(around.items))
    # The group's members have IDs too.
    group = next((place for place in later if GROUP.match(text(place))), len(around.items))

    def is_prompted(place: int) -> bool:
        prompt = around.prompt(place)
        is_own = is_placed(place) and place < group and not _ID.search(prompt) and text(name) not in prompt
        return is_own and Topic.ID in topics_of(prompt) | topics_of(text(place)[:4]) and not _LEGAL_FORM.search(prompt)

    expected = [place for place in range(len(around.items)) if _ID.search(text(place)) and is_prompted(place)][:1]

    def identifies(place: int) -> bool | None:
        if expected:
            return place in expected or (place + 1 in expected and len(text(place)) < 8)  # or its "ACN"
        return False if _ID.search(text(place)) and not (is_placed(place) and place < group) else None

    _weigh(picks[KEYS.index(id_key)], identifies, expected)


def _weigh_addressees(picks: Floats, roles: Floats, around: Surroundings) -> None:
    """A New Zealand disclosure is addressed to the market, and then to the company."""
    key, texts = KEYS.index(Key.COMPANY_NAME), [text or "" for text in around.entities.texts]
    markets = [place for place, text in enumerate(texts) if _MARKET.match(text) and " To " not in text]
    addressed = [
        place
        for place, text in enumerate(texts)
        if not _ENDS_IN_TO.search(text) and not text.endswith(":") and len(text) > 5
        if _TO.match(text) or _ENDS_IN_TO.search(around.prompt(place))
    ]
    expected = [place for place in addressed if place not in markets][:1]
    if expected:  # else the market may itself be the company
        picks[key, [place + 1 for place in markets]] = roles[markets, key + 1] = 0
    _weigh(picks[key], lambda place: False if _MARKET.match(texts[place]) else place in expected or None, expected)


def _keep_classes(picks: Floats, roles: Floats, entities: Entities) -> None:
    """A class need not be given, and the labels around the figures are easily taken for one."""
    key = KEYS.index(Key.SECURITY_CLASS)
    others = np.flatnonzero([not names_class(text or "") for text in entities.texts])
    picks[key, 0] += picks[key, others + 1].sum()
    picks[key, others + 1] = roles[others, key + 1] = 0
    # It can be printed again for the other period, and OCR need not spell the two alike.
    best = int(picks[key, 1:].argmax())
    for place in np.flatnonzero(roles[:, key + 1] > 0.1).tolist():
        if place != best and fuzz.ratio(entities.text(place), entities.text(best)) > _SAME_CLASS:
            picks[key, best + 1] += picks[key, place + 1]
            picks[key, place + 1] = roles[place, key + 1] = 0


def anchor(picks: Floats, roles: Floats, entities: Entities, form: Form) -> None:
    """Changes the probabilities of a `Pointing`."""
    around = Surroundings(entities)
    _weigh_dates(picks, roles, around, form)
    classes = [n for n in range(len(entities)) if names_class(entities.text(n)) and _CLASS.match(around.prompt(n))][:1]
    _weigh(picks[KEYS.index(Key.SECURITY_CLASS)], lambda place: place in classes or None, classes)
    if form.voting and form.voting.item:
        _weigh_party(picks, around, Key.COMPANY_NAME, Key.COMPANY_ID, COMPANY_ITEM, Topic.COMPANY)
        _weigh_party(picks, around, Key.HOLDER_NAME, Key.HOLDER_ID, HOLDER_ITEM, Topic.HOLDER)
        _keep_classes(picks, roles, entities)
    else:
        _weigh_addressees(picks, roles, around)
        headings = [n for n in range(len(entities)) if _ABOUT_CLASS.match(entities.text(n))]
        roles[headings, 1 + KEYS.index(Key.SECURITY_CLASS)] = 0
