"""The sizes and channels that the networks share with the code that feeds and reads them. It needs no torch."""

from formnlu_core.domain.layout_classes import LayoutClass

# The detector's maps.
CELL_WIDTH, CELL_HEIGHT = 4, 2  # pixels
SIDE_MULTIPLE = 32
REACH = 8.0  # pixels to a unit of the edge channels
FAINT = -1.5  # the core logit that a digit alone in a cell may get, being so little ink

CORE = 0  # whether the cell is on the middle band of a line
EDGES = slice(1, 5)  # how far off the line's left, top, right and bottom are
CONTINUES = 5  # whether the line goes on from the one above
BY_HAND = 6
CLASSES = slice(7, 7 + len(LayoutClass))
CHANNELS = CLASSES.stop

# The recognisers' lines.
LINE_HEIGHT = 32  # pixels
STRIDE = 4  # pixels to a step

# The pointer's hashed vocabularies.
WORD_BUCKETS, SHAPE_BUCKETS = 4096, 512
