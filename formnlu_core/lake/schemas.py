"""The analysts' tables. Most columns come from the annotations of the record types."""

import datetime as dt
from dataclasses import dataclass
from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin, get_type_hints

import pyarrow as pa

from formnlu_core.domain.geometry import Box
from formnlu_core.domain.records import FieldEvidence, Holding, JointHolder, Measure, Notice, Record
from formnlu_core.domain.rows import Address, Associate, Interest, Transaction
from formnlu_core.lake.entries import Lodgement, Run

TIMESTAMP = pa.timestamp("us", "UTC")
# Subclasses first: a bool is an int, and a datetime is a date.
ARROW_TYPES: dict[type, pa.DataType] = {
    bool: pa.bool_(),
    int: pa.int64(),
    float: pa.float64(),
    str: pa.string(),
    dt.datetime: TIMESTAMP,
    dt.date: pa.date32(),
    Box: pa.list_(pa.float64()),
}


@dataclass(frozen=True, slots=True)
class Column:
    name: str
    type: pa.DataType
    description: str


@dataclass(frozen=True, slots=True)
class Table:
    name: str
    description: str
    columns: tuple[Column, ...]

    @property
    def schema(self) -> pa.Schema:
        return pa.schema([(column.name, column.type) for column in self.columns])


def columns_of(record_type: type) -> tuple[Column, ...]:
    """A column for each of the dataclass's fields that has a description. Inherited fields come last."""
    hints = get_type_hints(record_type, include_extras=True)
    names = sorted(hints, key=lambda name: name not in record_type.__annotations__)
    described = {name: get_args(hints[name]) for name in names if get_origin(hints[name]) is Annotated}
    return tuple(Column(name, _arrow_type(hint), description) for name, (hint, description) in described.items())


def _arrow_type(hint: Any) -> pa.DataType:
    if get_origin(hint) in (Union, UnionType):
        (hint,) = (choice for choice in get_args(hint) if choice is not NoneType)
    if get_origin(hint) is list:
        return pa.list_(_arrow_type(get_args(hint)[0]))
    return next(arrow for python, arrow in ARROW_TYPES.items() if issubclass(hint, python))


NOTICE_ID = Column("notice_id", pa.string(), "The `document_id`, a hyphen, and the notice's place in the file, from 1.")
DOCUMENT_ID = Column("document_id", pa.string(), "SHA-256 of the file's bytes.")
ROW = Column("row", pa.int64(), "Place among the notice's rows, from 0, as in a path such as `holdings.0`.")
LODGED_YEAR = Column(
    "lodged_year", pa.int64(), "Year of lodgement, from the manifest or the key; else the event's year; else 0."
)
CHECK = pa.struct([("field", pa.string()), ("check", pa.string()), ("detail", pa.string())])

# Each is a list on `Notice` under the same name.
ROW_TABLES: dict[str, tuple[type, str]] = {
    "holdings": (Holding, "A row for each class of securities in each voting table."),
    "measures": (Measure, "A row for each percentage, other than voting power, that a notice reports."),
    "joint_holders": (JointHolder, "A row for each holder that the name box gives after the first."),
    "transactions": (Transaction, "A row for each change in a relevant interest."),
    "interests": (Interest, "A row for each relevant interest held after the event."),
    "associates": (Associate, "A row for each associate, or change in an association."),
    "addresses": (Address, "A row for each address given."),
}

DOCUMENTS = Table(
    "documents",
    "A row for each object in the source.",
    (
        Column("source_uri", pa.string(), "The object's path or S3 URI."),
        DOCUMENT_ID,
        Column(
            "failed_document_id",
            pa.string(),
            "SHA-256 of unreadable bytes that have overwritten a readable file, whose `document_id` and notices stay.",
        ),
        *columns_of(Record),
        Column("size", pa.int64(), "Bytes in the object."),
        Column("extractor_version", pa.int64(), "Version of the extractor that read it."),
        Column("weights", pa.string(), "A short hash of the models' weights that read it."),
        Column("summary_only", pa.bool_(), "Whether it was read without its row tables."),
        Column("run_id", pa.string(), "The run that read its bytes, under this key or another."),
        Column("read_at", TIMESTAMP, "When it was last taken in, in UTC."),
        *columns_of(Lodgement),
        LODGED_YEAR,
    ),
)
NOTICES = Table(
    "notices",
    "A row for each Form 603, 604 or 605. The same bytes under two keys are one notice.",
    (
        NOTICE_ID,
        DOCUMENT_ID,
        *columns_of(Notice),
        Column("held_fields", pa.list_(pa.string()), "Paths of the values that are null because they await review."),
        Column("checks", pa.list_(CHECK), "Oddities in what the filer clearly wrote, which is published as written."),
        LODGED_YEAR,
    ),
)
FIELDS = Table(
    "fields",
    "A row for each header or voting value that was sought, and for any other value held for review.",
    (
        NOTICE_ID,
        *columns_of(FieldEvidence),
        Column("guess", pa.string(), "The best guess at a held value."),
        Column("reason", pa.string(), "Why the value is held for review. Null where it is published."),
        Column("alternatives", pa.list_(pa.string()), "Other likely readings, the likeliest first."),
        Column("settled_by", pa.string(), "The notice that settled, respelled or contradicted the value, if one did."),
        LODGED_YEAR,
    ),
)
RUNS = Table(
    "runs",
    "A row for each flow run.",
    (*columns_of(Run), Column("lodged_year", pa.int64(), "The year in which the run started.")),
)
TABLES = {
    table.name: table
    for table in (
        DOCUMENTS,
        NOTICES,
        *(
            Table(name, description, (NOTICE_ID, ROW, *columns_of(row_type), LODGED_YEAR))
            for name, (row_type, description) in ROW_TABLES.items()
        ),
        FIELDS,
        RUNS,
    )
}
