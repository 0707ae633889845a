"""The stages of reading. A flow runs each as a task, and `runs` has the seconds that each took."""

from enum import IntEnum


class Stage(IntEnum):
    FETCH = 0
    RENDER = 1
    LAYOUT = 2
    OCR = 3
    EXTRACT = 4
    NORMALISE = 5
