"""Sets prompts with their values."""

import re

from formnlu_core.domain.forms import DATE_KEYS, Key
from formnlu_core.domain.geometry import Box
from formnlu_core.domain.layout_classes import LayoutClass
from formnlu_core.samples.house_style import HouseStyle
from formnlu_core.samples.sheet import Label, Type, Typesetter

PROMPT = Label(LayoutClass.FORM_KEY)
_NUMERIC_DATE = re.compile(r"(\d\d?) ?[/.-] ?(\d\d?) ?[/.-] ?(\d\d+)")
_NUMERIC_ID = re.compile(r"[\d ]{9,14}")


class Pairs:
    """Sets prompts with their values, all in one manner."""

    def __init__(self, setter: Typesetter, style: HouseStyle, column: float, rule_length: float) -> None:
        self.setter, self.style = setter, style
        self.column, self.rule_length = setter.left + column, rule_length
        manners = ("run_on", "run_on", "below", "below", "above", "boxed", "boxed")
        self.manner = style.rng.choice(manners) if style.odd(0.2) or style.rare(0.3) else "beside"
        self.underlined = not style.odd(0.4)
        self.colon = ":" * style.odd(0.12)
        self.gap = style.between(6, 0.5, 10)
        self.type = style.wording.bolder() if style.odd(0.1) else style.wording
        self.drop = style.rng.choice((0, 0.5)) if style.odd(0.45) else 1  # of the shorter beside the taller
        self.align = style.rng.choice((0.5, 0.5, 1)) if style.odd(0.12) else 0
        self.prompt_width = column * style.between(0.95, 0.7, 1) - 5
        self.shift = style.between(0, -0.55, 0.4) * style.wording.size * style.odd(0.4)
        self.in_pieces = style.rng.choice(("digits", "groups")) if style.rare(0.12) else None

    def _pieces(self, value: str, key: Key | None) -> list[str]:
        """A date or an ID with a box for each digit, or with wide gaps between its groups."""
        if self.in_pieces and key in DATE_KEYS and (date := _NUMERIC_DATE.fullmatch(value)):
            day, month, year = date.groups()
            slash = "/" * (self.gap > 4)
            if self.in_pieces == "digits":
                return list(f"{day:0>2}{slash}{month:0>2}{slash}{year}")
            return [day, "/", month, "/", year]
        if self.in_pieces and key and _NUMERIC_ID.fullmatch(value):
            return list(value.replace(" ", "")) if self.in_pieces == "digits" else value.split()
        return []

    def _set_pieces(self, pieces: list[str], left: float, top: float, type: Type, label: Label) -> None:
        gap = type.size * self.style.between(1, 0.7, 1.8)
        for piece in pieces:
            right = left + type.width(piece) + gap
            self.setter.place([piece], left + gap / 2, top, type, label)
            if self.in_pieces == "digits" and piece != "/":
                self.setter.frame(Box(left, top - 1.5, right, top + type.size + 1.5))
            left = right

    def add(self, prompt: str, value: str, key: Key | None, aside: str = "") -> None:
        setter, style = self.setter, self.style
        if prompt.startswith("To ") and style.odd(0.3):
            prompt = "To" + " " * style.rng.randint(1, 12) + prompt[2:]
        prompt += self.colon * (bool(prompt) and not prompt.endswith(":"))
        type, label = style.value_type(), Label(LayoutClass.FORM_VALUE, key)
        manner = "below" if self.manner == "run_on" and self.type.width(prompt) > setter.measure * 0.7 else self.manner
        lowered = manner == "beside" and style.rare(0.04)  # the value has slipped to the next line
        stacked = manner in ("below", "above")
        prompts = self.type.wrap(prompt, setter.measure if stacked or manner == "run_on" else self.prompt_width)
        left = self.column + style.between(0, 0, 3) + abs(style.waver(12))
        if stacked:
            left = setter.left + self.gap
        elif manner == "run_on":
            left = setter.left + self.type.width(prompt + " " * style.rng.choice((1, 1, 2, 5)))
        room = setter.right - left - 2
        values = type.wrap(value, room * (1.25 if type.by_hand else 1))
        prompt_height, value_height = len(prompts) * self.type.pitch, max(len(values), 1) * type.pitch
        cramped = type.by_hand and not style.plain
        height = prompt_height + value_height if stacked or lowered else max(prompt_height, value_height)
        setter.make_room(height + self.gap)
        prompt_top, value_top = setter.y, setter.y
        if manner == "below" or lowered:
            value_top += prompt_height
        elif manner == "above":
            prompt_top += value_height + 2
        else:
            prompt_top += (height - prompt_height) * (self.drop if len(values) < 2 or self.gap > 8 else 0)
            value_top += (height - value_height) * self.drop + self.shift * (manner == "beside") + style.waver(0.8)
        setter.place(prompts, setter.left, prompt_top, self.type, PROMPT)
        width = max(min(self.rule_length, room), min(max(map(type.width, values), default=0), room))
        if (pieces := self._pieces(value, key)) and len(pieces) * type.size * 2.4 < room:
            self._set_pieces(pieces, left, value_top, type, label)
        else:
            setter.place(values, left, value_top, type, label, width, self.align * (manner != "run_on"))
        if aside and len(values) == 1 and setter.sheet.runs[-1].box.right + 30 < setter.right - self.type.width(aside):
            setter.place([aside], setter.left, value_top, self.type, Label(), setter.measure, 1)
        if manner == "boxed":
            for sides in ((setter.left - 3, self.column - 3), (self.column - 3, setter.right)):
                setter.frame(Box(sides[0], setter.y - self.gap / 2, sides[1], setter.y + height + self.gap / 2))
        elif self.underlined:
            y = value_top + value_height + (style.waver(1.2) - 1.5 if cramped else 0.5)
            start = min(left, self.column) - 2 if manner == "beside" else left
            setter.rule(start, y, min(start + self.rule_length, setter.right), y)
        setter.y += height + (self.gap * 0.35 if cramped else self.gap)

    def add_alongside(self, prompt: str, value: str, key: Key) -> bool:
        """On the last value's own line, if there is room."""
        last, type = self.setter.sheet.runs[-1], self.style.value_type()
        left = self.setter.right - type.width(value) - 10
        start = left - self.type.width(prompt) - self.style.between(8, 4, 25)
        if "\n" in value or start < last.box.right + 15 or self.manner != "beside":
            return False
        self.setter.place([prompt], start, last.top, self.type, PROMPT)
        self.setter.place([value], left, last.top, type, Label(LayoutClass.FORM_VALUE, key))
        return True
