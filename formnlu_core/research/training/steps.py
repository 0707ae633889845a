"""The steps of training, in their order. The command line names them without loading torch."""

from enum import StrEnum


class Step(StrEnum):
    BASE = "base"  # the detector, the recognisers and the pointer from nothing
    DETECTOR = "detector"  # only its export
    RECOGNISERS = "recognisers"
    BLEND = "blend"  # the close reader with the weights that it started from
    POINTER = "pointer"
    NAMES = "names"
    TABLES = "tables"
    CALIBRATION = "calibration"
    MARGINS = "margins"


FINE_TUNING = (Step.RECOGNISERS, Step.CALIBRATION)  # those that learn from gold
NEED_FORM_NLU = (Step.BASE, Step.MARGINS)
