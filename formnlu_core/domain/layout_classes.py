"""The paper's seven kinds of entity."""

from enum import IntEnum


class LayoutClass(IntEnum):
    """In the order of the Form-NLU categories, which count from 1."""

    TITLE = 0
    SECTION = 1
    OTHER = 2
    FORM_KEY = 3
    FORM_VALUE = 4
    TABLE_KEY = 5
    TABLE_VALUE = 6
