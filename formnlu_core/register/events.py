"""The little that the register needs of each notice, as it was read and corrected, in columns."""

from enum import IntFlag, auto
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from formnlu_core.domain.rows import InterestKind
from formnlu_core.register.naming import Role

Reals = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]
Hashes = NDArray[np.uint64]

MOST_READINGS = 5  # of one value: the likeliest, and its alternatives


class Field(IntFlag):
    """The values that other notices can bear out."""

    company_name = auto()
    company_id = auto()
    holder_name = auto()
    holder_id = auto()
    security_class = auto()  # of the row that gives the overall position
    event_date = auto()
    previous_given_date = auto()
    previous_notice_date = auto()
    previous_votes = auto()
    previous_pct = auto()
    present_votes = auto()
    present_pct = auto()


DATES = ("event_date", "previous_given_date", "previous_notice_date")
FIGURES = ("previous_votes", "previous_pct", "present_votes", "present_pct")
NUMBERS = (*DATES, *FIGURES)
TEXTS = tuple(name for name in Field.__members__ if name not in NUMBERS)
MEASURES = ("holding_pct", "previous_holding_pct", "derivative_pct", "short_pct")
SHARES = tuple(f"{kind}_share" for kind in InterestKind)
MOVES = ("net_bought", "net_lending")

_REPEATED = pa.dictionary(pa.int32(), pa.string())
# A number is a float, so that null becomes NaN, which equals nothing. A day counts from 1970, and so does a time.
SCHEMA = pa.schema(
    {
        "notice_id": pa.string(),
        "serial": pa.uint64(),  # a hash of that
        "part": _REPEATED,
        "source_uri": pa.string(),
        "page": pa.int32(),
        "lodged_year": pa.int64(),
        "form": pa.int16(),  # 0 where it is held
        **dict.fromkeys((*NUMBERS, "signature_date", "released_at", "read_day"), pa.float64()),
        "release_estimated": pa.bool_(),
        "amended": pa.bool_(),
        **dict.fromkeys(Role, _REPEATED),  # a sighting: name key, ACN, style and name, parted by tabs
        "custodian": _REPEATED,  # the name in the holder's box, where the holder is the one whom it acts for
        "joint_holders": _REPEATED,  # their names, parted by semicolons
        "security_class": _REPEATED,  # squashed
        "overall_row": pa.int32(),  # of `holdings`
        "named_ticker": _REPEATED,  # on the page
        "listed_ticker": _REPEATED,  # in the manifest
        # Sets of `Field`. A value that a person has settled is in neither.
        "held": pa.int16(),
        "scanned": pa.int16(),
        # The guess or the value, and then its alternatives. Only for a value that is held, or read from pixels.
        **{f"{name}_readings": pa.list_(pa.float64()) for name in NUMBERS},
        **{f"{name}_readings": pa.list_(pa.string()) for name in TEXTS},
        **{f"{role}_confidence": pa.float32() for role in Role},  # in a name from pixels
        **dict.fromkeys((*MEASURES, *MOVES, *SHARES, "first_trade", "last_trade"), pa.float64()),
        "trades_hash": pa.uint64(),  # 0 where it has no purchase or sale
    }
)


class Events:
    """`events[name]` is a column as an array, which corroboration changes in place."""

    def __init__(self, table: pa.Table) -> None:
        self.table = table
        self._arrays: dict[str, NDArray[Any]] = {}
        self._columns: dict[str, pa.Array] = {}
        self._texts: dict[str, tuple[Ints, pa.Array]] = {}

    def __len__(self) -> int:
        return len(self.table)

    def __getitem__(self, name: str) -> NDArray[Any]:
        if name not in self._arrays:
            self._arrays[name] = np.require(self.table[name].to_numpy(), requirements="W")
        return self._arrays[name]

    def column(self, name: str) -> pa.Array:
        """In one piece, since each `take` from a column in chunks would first join them."""
        if name not in self._columns:
            self._columns[name] = self.table[name].combine_chunks()
        return self._columns[name]

    def is_blank(self, name: str) -> bool:
        return bool(self.table[name].null_count == len(self))

    def has(self, mark: str, name: str) -> Flags:
        """Whether each event's value is `held`, or `scanned`."""
        flags: Flags = (self[mark] & Field[name].value) != 0
        return flags

    def coded(self, name: str) -> tuple[Ints, pa.Array]:
        """A column of repeated text: each event's place (-1 for null) among the distinct texts, and those."""
        if name not in self._texts:
            column = self.table[name].combine_chunks()
            self._texts[name] = column.indices.fill_null(-1).to_numpy().astype(np.int64), column.dictionary
        return self._texts[name]

    def recode(self, name: str, texts: dict[int, str]) -> None:
        """Give some events another text."""
        codes, distinct = self.coded(name)
        given = pa.array(texts.values(), pa.string())
        distinct = pa.concat_arrays([distinct, given.filter(pc.invert(pc.is_in(given, distinct))).unique()])
        codes[list(texts)] = pc.index_in(given, distinct).to_numpy()
        self._texts[name] = codes, distinct

    def texts(self, name: str, rows: Ints) -> list[list[str]]:
        """The readings of a name, an ID or a class."""
        return [readings or [] for readings in self.column(f"{name}_readings").take(rows).to_pylist()]

    def readings(self, name: str, rows: Ints) -> Reals:
        """The readings of a figure or a day: a row for each event, the value or the guess first, padded with NaN."""
        lists = self.column(f"{name}_readings").take(rows)
        owners = pc.list_parent_indices(lists).to_numpy()
        found = np.full((len(rows), MOST_READINGS), np.nan)
        found[:, 0] = self[name][rows]
        places = np.arange(len(owners)) - np.searchsorted(owners, owners)
        found[owners, places] = lists.flatten().to_numpy(zero_copy_only=False)
        return found

    @cached_property
    def likeliest(self) -> dict[str, Reals]:
        """Each figure and day as it was read, with the guess in place of one that is held."""
        found = {name: self[name].copy() for name in NUMBERS}
        for name, values in found.items():
            held = np.flatnonzero(self.has("held", name))
            values[held] = self.readings(name, held)[:, 0]
        return found


def mixed(*hashes: NDArray[Any]) -> Hashes:
    """One hash of several columns. Sums of these tell whether a set of rows has changed."""
    result = np.zeros(len(hashes[0]), np.uint64)
    for column in hashes:
        result = (result ^ column.astype(np.uint64)) * np.uint64(0x9E3779B97F4A7C15)
        result ^= result >> np.uint64(29)
    return result
