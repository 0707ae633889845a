"""A part's rows, built from the journal alone: the same snapshot always gives the same files."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from operator import attrgetter
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from formnlu_core.domain.encoding import decode_record
from formnlu_core.domain.records import FieldEvidence, Notice, Record, Status
from formnlu_core.lake.derived import by_year
from formnlu_core.lake.entries import Correction, Run
from formnlu_core.lake.headlines import CONTRADICTED, is_contradicted
from formnlu_core.lake.journal import Journal
from formnlu_core.lake.schemas import DOCUMENTS, FIELDS, NOTICES, ROW_TABLES, RUNS, TABLES, Column, Table, columns_of
from formnlu_core.lake.snapshot import Snapshot
from formnlu_core.lake.years import SYDNEY
from formnlu_core.normalise.checks import check_lodgement

Files = dict[tuple[str, int], pa.Table]  # by table and year
Row = dict[str, Any]
LARGEST_INTEGER = 2**63 - 1
_GROUP_ROWS = 5_000


class _Lodged(NamedTuple):
    year: int
    id: str
    notice: Notice


def notice_id(document_id: str, place: int) -> str:
    return f"{document_id}-{place}"


def reading_of(journal: Journal, document: Row) -> Record:
    """A document's record as the extractor gave it. The journal keeps none for a file with no notice."""
    status = Status(document["status"])
    if status in (Status.OK, Status.NEEDS_REVIEW):
        for _, encoded in journal.records(document["part"], [document["reading_id"]]):
            return decode_record(encoded)
    return Record(file=document["source_uri"], status=status, reason=document["reason"], pages=document["pages"])


def make_current(record: Record, keys: Iterable[Row], corrections: Sequence[Correction]) -> None:
    """Turns a reading into what is published, in place: checked against its keys' lodgement, and then corrected."""
    if latest := min(filter(None, map(_latest_lodgement, keys)), default=None):
        for notice in record.notices:
            check_lodgement(notice, latest)
            record.status = Status.NEEDS_REVIEW if notice.review else record.status
    if corrections:
        from formnlu_core.lake.corrections import correct_record  # the tables' parsers, which few parts need

        correct_record(record, corrections)


def build_part(journal: Journal, snapshot: Snapshot, part: int) -> Files:
    rows: list[Row] = snapshot.where("part", [part]).sort_by("source_uri").to_pylist()
    keys_of: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        keys_of[row["document_id"]].append(row)
        row["lodged_year"] = row["year"] or 0

    def notices() -> Iterator[_Lodged]:
        for document_id, record in _records(journal, snapshot, part, rows):
            keys = keys_of[document_id]
            make_current(record, keys, snapshot.corrections_by_document.get(document_id, []))
            for key in keys:
                key.update(status=record.status, reason=record.reason, lodged_year=_year([key], record.notices))
            for place, notice in enumerate(record.notices, 1):
                yield _Lodged(_year(keys, [notice]), notice_id(document_id, place), notice)

    files = _notice_files(notices())
    for row in rows:
        if row["failure"] is not None:
            row.update(status=Status.FAILED, reason=row["failure"])
        elif row["document_id"] not in snapshot.corrections_by_document and is_contradicted(
            row["status"], row["headline"]
        ):
            row.update(status=Status.NEEDS_REVIEW, reason=CONTRADICTED)

    return _files(DOCUMENTS, rows) | files


def build_runs(runs: Iterable[Run]) -> Files:
    return _files(RUNS, [asdict(run) | {"lodged_year": run.started_at.year} for run in runs])


def _records(journal: Journal, snapshot: Snapshot, part: int, documents: list[Row]) -> Iterator[tuple[str, Record]]:
    """The reading of each document that has notices, or corrections: a notice may have been entered by hand."""
    unseen = {row["reading_id"]: row for row in documents}
    for reading_id, encoded in journal.records(part, list(unseen)):
        yield unseen.pop(reading_id)["document_id"], decode_record(encoded)
    for row in unseen.values():
        if row["document_id"] in snapshot.corrections_by_document:
            yield row["document_id"], reading_of(journal, row)


def _latest_lodgement(key: Row) -> dt.date | None:
    released: dt.datetime | None = key["released_at"]
    if released:
        return released.astimezone(SYDNEY).date()
    return dt.date(key["year"], 12, 31) if key["year"] else None


def _year(keys: Iterable[Row], notices: Iterable[Notice]) -> int:
    lodged = min((key["year"] for key in keys if key["year"]), default=None)
    return lodged or next((notice.event_date.year for notice in notices if notice.event_date), 0)


def _files(table: Table, rows: list[Row]) -> Files:
    return _split(table.name, pa.Table.from_pylist(rows, table.schema).sort_by("lodged_year"))


def _split(name: str, table: pa.Table) -> Files:
    return {(name, year): rows for year, rows in by_year(table).items() if rows}


def _notice_files(notices: Iterable[_Lodged]) -> Files:
    """Each file's rows come in the order of their `notice_id`."""
    pieces: dict[str, list[pa.Table]] = defaultdict(list)
    order: list[tuple[int, str]] = []
    for group in _in_groups(notices):
        order += [(lodged.year, lodged.id) for lodged in group]
        for name, table in _notice_tables(group):
            pieces[name].append(table)
    ids, files = pa.array([name for _, name in sorted(order)], pa.string()), Files()
    for name, tables in pieces.items():
        table = pa.concat_tables(tables)
        files |= _split(name, table.take(pc.sort_indices(pc.index_in(table["notice_id"], ids))))
    return files


def _in_groups(notices: Iterable[_Lodged]) -> Iterator[list[_Lodged]]:
    """Rows take five times the memory as objects that they do in Arrow, so only a few are objects at once."""
    group, rows = [], 0
    for lodged in notices:
        group.append(lodged)
        rows += len(lodged.notice.fields) + sum(len(getattr(lodged.notice, name)) for name in ROW_TABLES)
        if rows >= _GROUP_ROWS:
            yield group
            group, rows = [], 0
    if group:
        yield group


def _notice_tables(group: Sequence[_Lodged]) -> Iterator[tuple[str, pa.Table]]:
    years, ids, notices = zip(*group, strict=True)
    added: dict[str, Any] = {
        "notice_id": ids,
        "document_id": [name.rpartition("-")[0] for name in ids],
        "held_fields": [[item.field for item in notice.review] for notice in notices],
        "checks": [[asdict(check) for check in notice.checks] for notice in notices],
        "lodged_year": years,
    }
    yield NOTICES.name, _table(NOTICES, notices, added)

    for name in ROW_TABLES:
        added, rows = {"notice_id": [], "row": [], "lodged_year": []}, []
        for year, owner, notice in group:
            found = getattr(notice, name)
            rows += found
            added["notice_id"] += [owner] * len(found)
            added["row"] += range(len(found))
            added["lodged_year"] += [year] * len(found)
        yield name, _table(TABLES[name], rows, added)

    evidence = [column.name for column in columns_of(FieldEvidence)]
    fields = [
        row | {"notice_id": owner, "lodged_year": year}
        for year, owner, notice in group
        for row in _field_rows(notice, evidence)
    ]
    yield FIELDS.name, pa.Table.from_pylist(fields, FIELDS.schema)


def _field_rows(notice: Notice, evidence: Sequence[str]) -> Iterable[Row]:
    rows = {found.field: {name: getattr(found, name) for name in evidence} for found in notice.fields}
    for found in notice.fields:
        rows[found.field]["alternatives"] = _as_texts(found.alternatives)
    for item in notice.review:
        row = rows.setdefault(item.field, _whereabouts(notice, item.field))
        row.update(guess=None if item.guess is None else str(item.guess), reason=item.reason)
        row["alternatives"] = _as_texts(item.alternatives)
    return rows.values()


def _as_texts(values: Iterable[object]) -> list[str]:
    return [str(value) for value in values if value is not None]


def _whereabouts(notice: Notice, path: str) -> Row:
    """For a held value with no evidence of its own: its row's place on the page, or else the form's page."""
    table, _, rest = path.partition(".")
    number = rest.partition(".")[0]
    rows = getattr(notice, table) if table in ROW_TABLES else []
    row = rows[int(number)] if number.isdigit() and int(number) < len(rows) else None
    return {"field": path, "page": getattr(row, "page", None) or notice.page, "box": getattr(row, "box", None)}


def _table(table: Table, rows: Sequence[object], added: Mapping[str, Sequence[Any]]) -> pa.Table:
    """Each column is one of those added, or else an attribute of the rows."""
    arrays = [
        _array(added[column.name] if column.name in added else list(map(attrgetter(column.name), rows)), column)
        for column in table.columns
    ]
    return pa.Table.from_arrays(arrays, schema=table.schema)


def _array(values: Sequence[Any], column: Column) -> pa.Array:
    try:
        return pa.array(values, column.type)
    except OverflowError:  # one absurd number must not stop its whole part from being published, night after night
        return pa.array([value if abs(value or 0) <= LARGEST_INTEGER else None for value in values], column.type)
