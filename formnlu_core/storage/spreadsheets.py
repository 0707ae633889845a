"""CSV files as people really save them: any usual separator, a title above the headings, empty rows."""

import csv
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import charset_normalizer

SEPARATORS = ",;\t|"
MOST_TITLE_ROWS = 30

Row = dict[str, str]


def decode_text(data: bytes) -> str:
    text = charset_normalizer.from_bytes(data, threshold=1, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    return str(text or "").replace("\0", "")


def read_rows(data: bytes, headings: Mapping[str, str], required: str) -> Iterator[tuple[int, Row]]:
    """Each row that is not empty, with its line number. Raises `ValueError` with the cause.

    `headings` gives for each column the names that it may have: in lower case, letters only, the likeliest first. The
    row of headings is one that has the `required` column and at least one other.
    """
    try:
        yield from _rows(decode_text(data), headings, required)
    except csv.Error as error:
        raise ValueError(f"it cannot be read as CSV: {error}") from None


def _rows(text: str, headings: Mapping[str, str], required: str) -> Iterator[tuple[int, Row]]:
    choices = [
        (separator, number, places, cells)
        for separator in SEPARATORS
        for number, cells in enumerate(islice(_reader(text[:100_000], separator), MOST_TITLE_ROWS))
        if required in (places := _places(cells, headings)) and len(places) > 1
    ]
    if not choices:
        others = ", ".join(f"`{name}`" for name in headings if name != required)
        raise ValueError(f"it needs a row of headings with `{required}` and at least one of {others}")
    separator, number, places, heading_cells = max(choices, key=lambda choice: len(choice[2]))

    reader = _reader(text, separator)
    for cells in islice(reader, number + 1, None):
        if any(map(str.strip, cells[len(heading_cells) :])):
            raise ValueError(f"line {reader.line_num} has more cells than headings: quote a value with {separator!r}")
        row = {name: cells[place].strip() for name, place in places.items() if place < len(cells)}
        if any(row.values()) and cells != heading_cells:  # files that were joined repeat their headings
            yield reader.line_num, row


def _reader(text: str, separator: str) -> Any:
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)


def _places(cells: Sequence[str], headings: Mapping[str, str]) -> dict[str, int]:
    written = [re.sub(r"\(.*\)|[^a-z]", "", cell.lower()) for cell in cells]
    found = {column: [name for name in names.split() if name in written] for column, names in headings.items()}
    return {column: written.index(names[0]) for column, names in found.items() if names}
