"""Sets a group of tick boxes: as symbols, typed brackets, form fields or drawn squares."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from formnlu_core.domain.geometry import Box
from formnlu_core.domain.layout_classes import LayoutClass
from formnlu_core.samples.house_style import HouseStyle
from formnlu_core.samples.pairs import PROMPT
from formnlu_core.samples.sheet import Label, Typesetter

# Off and on.
_TYPED = {"brackets": ("[  ]", "[X]"), "symbols": ("\u274f", "\u2714"), "bullets": ("\u274d", "\u25cf")}
# Through a unit square.
_STROKES = {
    "cross": (((0.1, 0.1), (0.9, 0.9)), ((0.9, 0.1), (0.1, 0.9))),
    "tick": (((0.2, 0.5), (0.42, 0.8), (0.85, 0.15)),),
    "flourish": (((0.15, 0.45), (0.45, 0.85), (1.25, -0.3)),),
}
_ON_PAPER = (*_STROKES, "letter", "brackets")
MANNERS = (*_ON_PAPER, "symbols", "bullets", "field")
_DOTS = 14  # to a stroke's segment, since a sheet's only shape is the box


def set_box(setter: Typesetter, style: HouseStyle, manner: str, box: Box, is_on: bool) -> None:
    type, label = replace(style.wording, size=box.height), Label(LayoutClass.FORM_VALUE)
    if manner in _TYPED:
        setter.place([_TYPED[manner][is_on]], box.left, box.top, type, label)
    elif manner == "field":
        setter.sheet.check_boxes.append((box, is_on))
    else:
        setter.frame(box, 0.7)
    if is_on and manner == "letter":
        setter.place(
            ["X"], box.left, box.top + 0.08 * box.height, replace(type, size=type.size * 0.85), label, box.width, 0.5
        )
    for stroke in _STROKES.get(manner, ()) if is_on else ():
        for (x0, y0), (x1, y1) in pairwise(stroke):
            for dot in range(_DOTS + 1):
                x = box.left + box.width * (x0 + (x1 - x0) * dot / _DOTS)
                y = box.top + box.height * (y0 + (y1 - y0) * dot / _DOTS)
                setter.rule(x, y, x, y, 1.0)


def set_ticks(setter: Typesetter, style: HouseStyle, labels: Sequence[str], ticked: int) -> list[float]:
    """Gives the top of each label, if they stand one above another with room on their right."""
    manner = style.any_of((*MANNERS, "field") if style.digital else _ON_PAPER)
    type, side = style.wording, max(style.wording.size * style.between(1.1, 0.9, 1.4), 7)
    slot = side * (1.4 if manner == "brackets" else 1) + side * style.between(0.6, 0.4, 1.5)
    widths = [type.width(label) + slot + 3 * side for label in labels]
    in_a_row, box_first = sum(widths) < setter.measure - 30 and style.odd(0.6), not style.odd(0.25)
    aligned = min(max(map(type.width, labels)) + side, setter.measure - 60) if style.odd(0.5) else 0
    pitch = side * style.between(1.7, 1.35, 2.2)
    setter.make_room(pitch * len(labels))
    left, tops = setter.left + style.between(0, 0, 30), []
    for place, label in enumerate(labels):
        length = type.width(label) + 0.7 * side if in_a_row or not aligned else aligned
        box_left, label_left = (left, left + slot) if box_first else (left + length, left)
        setter.place([label], label_left, setter.y + (side - type.size) / 2, type, PROMPT)
        set_box(setter, style, manner, Box(box_left, setter.y, box_left + side, setter.y + side), place == ticked)
        tops.append(setter.y + (side - type.size) / 2)
        if in_a_row:
            left += widths[place]
        else:
            setter.y += pitch
    setter.y += pitch * in_a_row + style.spacing * 0.3
    return [] if in_a_row or max(widths) > setter.measure * 0.45 else tops
