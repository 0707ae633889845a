"""Makes the events of one part of the lake from its published files."""

import datetime as dt
import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from formnlu_core.domain.records import Carrier, MeasureKind
from formnlu_core.domain.wording import squash
from formnlu_core.lake.entries import SETTLED
from formnlu_core.lake.migration import with_estimated_releases
from formnlu_core.register import particulars
from formnlu_core.register.events import DATES, FIGURES, MOST_READINGS, NUMBERS, SCHEMA, Field
from formnlu_core.register.naming import Role, is_custodian, name_key, style_of
from formnlu_core.register.parts import Part

Row = dict[str, Any]

_COPIED = ("lodged_year", "signature_date", *NUMBERS)
_OF_NOTICES = (
    *("notice_id", "document_id", "form", "page", "checks", "company_ticker", "holder_acts_for", *FIGURES),
    *(f"{role}_{suffix}" for role in Role for suffix in ("name", "text", "id", "acn")),
    *DATES,
)
_OF_DOCUMENTS = (
    *("document_id", "source_uri", "status", "carrier", "ticker", "headline"),
    *("released_at", "release_estimated", "read_at"),
)
_OF_FIELDS = ("notice_id", "field", "page", "confidence", "scanned", "guess", "reason", "alternatives")
_MEASURES = {
    MeasureKind.HOLDING: "holding_pct",
    MeasureKind.DERIVATIVE: "derivative_pct",
    MeasureKind.OFFSETTING_SHORT: "short_pct",
}
_TICKER = re.compile(
    r"(?:[(\[]|\bASX(?i: code)?:? ?)[\"'\u201c]?(?!ASX|ACN|ABN|CDI)([A-Z0-9]{3})[\"'\u201d]?(?:[)\]]|$)"
)
_AMENDED = re.compile(r"amend|correct|replace|revis|re-?lodge|re-?issue|supersed", re.I)
_EPOCH = dt.date(1970, 1, 1)
_BITS = {name: field.value for name, field in Field.__members__.items()}


def events_of(part: Part) -> pa.Table:
    notices = part.read("notices", dict.fromkeys((*_OF_NOTICES, *_COPIED)))
    documents = _grouped(with_estimated_releases(part.read("documents", _OF_DOCUMENTS)), "document_id")
    pictured = [key for key, rows in documents.items() if rows[0]["carrier"] in (Carrier.SCANNED, Carrier.MIXED)]
    from_pixels = notices["notice_id"].filter(pc.is_in(notices["document_id"], pa.array(pictured, pa.string())))
    fields = part.read("fields", _OF_FIELDS)
    # Extractor 1 did not say which of a file's values it read from pixels.
    scanned = pc.coalesce(fields["scanned"], pc.is_in(fields["notice_id"], from_pixels.combine_chunks()))
    fields = fields.drop_columns("scanned").append_column("scanned", scanned)
    wanted = pc.field("scanned") | pc.field("reason").is_valid() | (pc.field("field") == "present_votes")
    of_header = ~pc.match_substring(pc.field("field"), ".") | pc.starts_with(pc.field("field"), "holdings.")
    evidence = _grouped(fields.filter(wanted & of_header))
    holdings = _grouped(part.read("holdings", ("notice_id", "row", "security_class", *FIGURES)))
    measures = _grouped(part.read("measures", ("notice_id", "measure", "previous_pct", "present_pct")))
    joint = _grouped(part.read("joint_holders", ("notice_id", "name")))

    rows = []
    for notice in notices.select(_OF_NOTICES).to_pylist():
        notice_id, keys = notice["notice_id"], documents[notice["document_id"]]
        found = {row["field"]: row for row in evidence[notice_id]}
        overall = _overall_row(notice, holdings[notice_id], found)
        if overall:
            notice["security_class"] = overall["security_class"]
        rows.append(
            {
                "notice_id": notice_id,
                "serial": int.from_bytes(hashlib.sha256(notice_id.encode()).digest()[:8]),
                "part": part.name,
                "page": found.get("present_votes", notice)["page"],
                "form": int(notice["form"] or 0),
                "overall_row": overall["row"] if overall else -1,
                "security_class": squash(notice.get("security_class") or "") or None,
                "joint_holders": "; ".join(row["name"] for row in joint[notice_id] if row["name"]) or None,
                **_lodgement(keys),
                **_parties(notice),
                **_tickers(notice, keys),
                **_doubts(notice, found, overall),
                **dict(_measured(measures[notice_id])),
            }
        )
    columns = {name: particulars.as_reals(notices[name]) for name in _COPIED} | particulars.summarise(part, notices)
    used = set().union(*rows)
    for name in used:
        columns[name] = pa.array([row.get(name) for row in rows], SCHEMA.field(name).type)
    arrays = [columns[field.name] if field.name in columns else pa.nulls(len(rows), field.type) for field in SCHEMA]
    return pa.table(arrays, SCHEMA.names).cast(SCHEMA)


def sighting(name: str | None, acn: str | None, text: str | None) -> str:
    key = name_key(name or "")
    return "\t".join((key, acn or "", style_of(name or "", text), name if name and key else ""))


def _grouped(table: pa.Table, key: str = "notice_id") -> defaultdict[str, list[Row]]:
    groups = defaultdict(list)
    for row in table.to_pylist():
        groups[row[key]].append(row)
    return groups


def _lodgement(keys: list[Row]) -> Row:
    first = min((key for key in keys if key["released_at"]), key=lambda key: key["released_at"], default=None)
    # A key that has been overwritten with an unreadable file no longer shows the notice.
    shown = min(keys, key=lambda key: (key["status"] == "failed", key["source_uri"]), default=None)
    return {
        "source_uri": shown and shown["source_uri"],
        "amended": any(_AMENDED.search(key["headline"] or "") for key in keys),
        "released_at": first and first["released_at"].timestamp(),
        "release_estimated": bool(first and first["release_estimated"]),
        "read_day": min(((key["read_at"].date() - _EPOCH).days for key in keys if key["read_at"]), default=None),
    }


def _parties(notice: Row) -> Row:
    found: Row = {
        role.value: sighting(notice[f"{role}_name"], notice[f"{role}_acn"], notice[f"{role}_text"]) for role in Role
    }
    name, client = notice["holder_name"], notice["holder_acts_for"]
    if name and client and is_custodian(name, notice["holder_text"]):  # the number is the custodian's
        found |= {"holder": sighting(client, None, None), "custodian": name}
    return found


def _tickers(notice: Row, keys: list[Row]) -> Row:
    listed = {key["ticker"].upper() for key in keys if key["ticker"]} - {_ticker_in(notice, Role.HOLDER)}
    named = _ticker_in(notice, Role.COMPANY)
    if listed and named not in listed:
        named = None  # it is only a defined term
    return {
        "named_ticker": notice["company_ticker"] or named,
        "listed_ticker": listed.pop() if len(listed) == 1 else None,
    }


def _ticker_in(notice: Row, role: Role) -> str | None:
    text, name = notice[f"{role}_text"] or "", notice[f"{role}_name"]
    found = _TICKER.search(text, len(name)) if name else None
    return found[1] if found and not found[1].isdigit() else None


def _overall_row(notice: Row, holdings: list[Row], evidence: dict[str, Row]) -> Row | None:
    """The row of the voting tables that the notice's own figures repeat."""

    def figures(row: Row, prefix: str) -> list[object]:
        guesses = (evidence.get(prefix + name, {}).get("guess") for name in FIGURES)
        return [
            row[name] if guess is None else _number(name, guess) for name, guess in zip(FIGURES, guesses, strict=True)
        ]

    own = figures(notice, "")
    return next((row for row in reversed(holdings) if figures(row, f"holdings.{row['row']}.") == own), None)


def _doubts(notice: Row, evidence: dict[str, Row], overall: Row | None) -> Row:
    found: Row = {"held": 0, "scanned": 0}
    by_person = {check["field"] for check in notice["checks"] if check["check"] == SETTLED}
    class_path = overall and f"holdings.{overall['row']}.security_class"
    for path, row in evidence.items():
        name = "security_class" if path == class_path else path
        if name not in _BITS or path in by_person or not (row["reason"] or row["scanned"]):
            continue
        found["held"] |= _BITS[name] * bool(row["reason"])
        found["scanned"] |= _BITS[name] * row["scanned"]
        first = row["guess"] if row["reason"] else notice[name]
        readings = [None if first is None else str(first), *(row["alternatives"] or ())][:MOST_READINGS]
        if name not in NUMBERS:
            found[f"{name}_readings"] = list(filter(None, readings))
        elif row["reason"] or row["alternatives"]:
            found[f"{name}_readings"] = [_number(name, text) for text in readings]
        if name.endswith("_name"):
            found[name.replace("_name", "_confidence")] = row["confidence"]
    return found


def _number(name: str, text: str | None) -> float | None:
    with suppress(ValueError, TypeError):
        return (dt.date.fromisoformat(text or "") - _EPOCH).days if name in DATES else float(text or "")
    return None


def _measured(measures: Iterable[Row]) -> Iterator[tuple[str, float | None]]:
    for row in measures:
        if name := _MEASURES.get(row["measure"]):
            yield name, row["present_pct"]
        if name == "holding_pct":
            yield "previous_holding_pct", row["previous_pct"]
