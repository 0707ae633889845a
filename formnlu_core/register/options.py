"""The choices that the register's questions offer, and the rules that its answers state."""

from enum import StrEnum

STALE_YEARS = 5  # without a notice, after which a position is set apart
THRESHOLDS = (5, 10, 15, 19.9, 20, 50, 90)  # per cent


class Driver(StrEnum):
    """What did most to move a holder's votes."""

    BUYING = "buying"
    SELLING = "selling"
    LENDING = "lending"
    UNEXPLAINED = "unexplained"


class Period(StrEnum):
    DAY = "day"
    MONTH = "month"
    QUARTER = "quarter"
    YEAR = "year"
    ALL = "all"
