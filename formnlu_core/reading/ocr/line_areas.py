"""How much of the page round a line a recogniser is shown, and at what size."""

from formnlu_core.domain.geometry import Box
from formnlu_core.models.shapes import LINE_HEIGHT

_WIDEST = 6000
_MARGIN_DOWN, _MARGIN_ACROSS = 0.17, 0.3  # in line heights


def surround(line: Box) -> Box:
    across, down = line.height * _MARGIN_ACROSS, line.height * _MARGIN_DOWN
    return Box(line.left - across, line.top - down, line.right + across, line.bottom + down)


def width_of(area: Box, height: float = LINE_HEIGHT) -> int:
    return min(max(round(area.width / area.height * height), 8), _WIDEST)
