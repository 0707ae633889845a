"""What goes into the journal. Each annotation's text is that column's entry in the data dictionary."""

import dataclasses
import datetime as dt
from dataclasses import dataclass
from enum import IntEnum, StrEnum
from typing import Annotated, Self

from formnlu_core.domain.encoding import encode_record
from formnlu_core.domain.records import Carrier, Record, Status
from formnlu_core.storage.base import StorageError

SETTLED = "settled_in_review"  # the code in `checks` of a value that a person has confirmed or corrected


def now() -> dt.datetime:
    return dt.datetime.now(dt.UTC)


@dataclass(frozen=True, slots=True)
class Lodgement:
    """What the manifest or the object's key says of a document."""

    year: int | None = None
    ticker: Annotated[str | None, "The manifest's ASX code. It can be the holder's, not the company's."] = None
    headline: Annotated[str | None, "The manifest's headline."] = None
    released_at: Annotated[dt.datetime | None, "The manifest's release time, in UTC."] = None
    release_estimated: Annotated[
        bool, "Whether the manifest gives only the day, so that `released_at` is the end of that day in Sydney."
    ] = False


@dataclass(frozen=True, slots=True)
class Source:
    """An object to be read, with what the lake already knows of it."""

    uri: str
    size: int
    version: str = ""
    lodgement: Lodgement = Lodgement()
    faults: int = 0  # passing faults in a row, on this version
    document_id: str | None = None  # of the bytes that it last held
    already_read: frozenset[str] = frozenset()  # bytes of its size that need no new reading, by `document_id`


class Grade(IntEnum):
    """How far a reading is to be trusted. Of two readings of the same bytes, the higher grade stands."""

    KNOWN = -1  # the bytes had been read before, and that reading stands
    UNREAD = 0  # the bytes were not fetched
    FAULT = 1  # a worker died, say: trying again may help
    FINAL = 2


@dataclass(frozen=True, slots=True, kw_only=True)
class Extraction:
    """A record, encoded, with the few facts that are wanted without decoding it."""

    grade: Grade
    document_id: str | None
    status: Status
    reason: str | None
    carrier: Carrier | None
    pages: int | None
    notices: int
    trades: int
    record: bytes
    weights: str | None = None  # of the models that made it
    read_at: dt.datetime = dataclasses.field(default_factory=now)
    fetch_error: StorageError | None = None

    @classmethod
    def of(
        cls, record: Record, document_id: str | None, grade: Grade = Grade.FINAL, weights: str | None = None
    ) -> Self:
        return cls(
            grade=grade,
            document_id=document_id,
            status=record.status,
            reason=record.reason,
            carrier=record.carrier,
            pages=record.pages,
            notices=len(record.notices),
            trades=sum(len(notice.transactions) for notice in record.notices),
            record=encode_record(record),
            weights=weights,
        )

    @classmethod
    def failure(cls, file: str, reason: str, document_id: str | None, grade: Grade) -> Self:
        return cls.of(Record(file=file, status=Status.FAILED, reason=reason), document_id, grade)

    @classmethod
    def known(cls, document_id: str | None) -> Self:
        """In place of a reading, for bytes that the lake has read already."""
        return cls.failure("", "", document_id, Grade.KNOWN)


class Action(StrEnum):
    SET = "set"
    ADD_ROW = "add_row"
    DELETE_ROW = "delete_row"
    ADD_NOTICE = "add_notice"
    NO_NOTICE = "no_notice"
    UNDO = "undo"
    SUPERSEDE = "supersede"  # a run's note that it has carried these bytes' corrections over, as far as it could


@dataclass(frozen=True, slots=True)
class Correction:
    """A person's word on a value, a row or a file. It outlives any reading of the notice."""

    notice_id: str
    field: str  # its path in the notice, as in `review`
    value: str | int | float | None  # a date is ISO text
    author: str
    made_at: dt.datetime = dataclasses.field(default_factory=now)
    anchor: str | None = None  # helps to find the row again after the notice is read anew
    action: Action = Action.SET


class RunState(StrEnum):
    UNFINISHED = "unfinished"
    COMPLETED = "completed"
    FAILED = "failed"


@dataclass(slots=True, kw_only=True)
class Run:
    run_id: Annotated[str, "The identifier of its flow run in Prefect."]
    command: Annotated[str, "`ingest`, `backfill` or `reprocess`."]
    source: Annotated[str | None, "The folder or S3 prefix that was listed."] = None
    state: Annotated[RunState, "`completed`, `failed`, or `unfinished` (still going, or killed)."] = RunState.UNFINISHED
    error: Annotated[str | None, "Why the run failed."] = None
    warning: Annotated[str | None, "What went wrong without failing the run, such as a GPU."] = None
    started_at: Annotated[dt.datetime, "When it started, in UTC."] = dataclasses.field(default_factory=now)
    finished_at: Annotated[dt.datetime | None, "When it ended, in UTC."] = None
    listed: Annotated[int, "Objects in the source or, for `reprocess`, documents in the lake."] = 0
    unlisted: Annotated[int, "Folders and links in the source that could not be listed, and were passed over."] = 0
    undated: Annotated[int, "Objects that a backfill left because nothing gives their year."] = 0
    unchanged: Annotated[int, "Objects whose bytes the lake had read already, under any key."] = 0
    vanished: Annotated[int, "Objects that had gone by the time they were fetched."] = 0
    documents: Annotated[int, "Documents read."] = 0
    ok: Annotated[int, "Documents that ended `ok`."] = 0
    needs_review: Annotated[int, "Documents that ended `needs_review`."] = 0
    not_a_notice: Annotated[int, "Documents that ended `not_a_notice`."] = 0
    unsupported_format: Annotated[int, "Documents that ended `unsupported_format`."] = 0
    failed: Annotated[int, "Documents that ended `failed`."] = 0
    notices: Annotated[int, "Notices in the documents read."] = 0
    lapsed: Annotated[
        int, "Documents with corrections that no longer apply, since the file or its reading changed."
    ] = 0
    seconds: Annotated[float | None, "From start to end."] = None
    list_seconds: Annotated[float, "Spent in listing the source and choosing what to read."] = 0.0
    fetch_seconds: Annotated[float, "Spent in fetching, summed over workers."] = 0.0
    render_seconds: Annotated[float, "Spent in rendering, summed over workers."] = 0.0
    layout_seconds: Annotated[float, "Spent in layout detection, summed over workers."] = 0.0
    ocr_seconds: Annotated[float, "Spent in reading pixels, summed over workers."] = 0.0
    extract_seconds: Annotated[float, "Spent in key-information extraction, summed over workers."] = 0.0
    normalise_seconds: Annotated[float, "Spent in normalising and on row tables, summed over workers."] = 0.0
    land_seconds: Annotated[float, "Spent in writing the journal and the tables."] = 0.0
    register_seconds: Annotated[float, "Spent in deriving the share register."] = 0.0
