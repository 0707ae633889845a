"""Corrections belong to a file's bytes. When a key gets other bytes that read the same, they are carried over."""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import replace

from formnlu_core.domain.forms import FIGURE_KEYS, HEADER_KEYS
from formnlu_core.domain.records import Notice, Record
from formnlu_core.lake.anchors import find_notice, find_slot
from formnlu_core.lake.corrections import correct_record, in_force
from formnlu_core.lake.entries import Action, Correction, Grade
from formnlu_core.lake.journal import Journal
from formnlu_core.lake.parts import Row, reading_of
from formnlu_core.lake.slots import Slot
from formnlu_core.lake.snapshot import Snapshot, rows_where

_FEWEST_ALIKE = 3  # values on which two readings must agree to be of one notice


def carry_over(journal: Journal, run_id: str) -> list[str]:
    """Call this before publishing. Returns a sentence for each file whose corrections have lapsed in this run."""
    snapshot = journal.snapshot()
    if not snapshot.corrections:
        return []
    by_document, entries, lapses = snapshot.corrections_by_document, [], []
    for old, new in _replacements(snapshot):
        known = {made.made_at for made in by_document.get(new["document_id"], [])}
        waiting = in_force(by_document[old["document_id"]])
        carried = _carried(reading_of(journal, old), reading_of(journal, new), waiting)
        entries += [_moved(made, new["document_id"]) for made in carried if made.made_at not in known]
        entries.append(Correction(f"{old['document_id']}-1", "", new["document_id"], run_id, action=Action.SUPERSEDE))
        if lapsed := [made for made in waiting if made not in carried]:
            lapses.append(_lapse(new, lapsed, "the file was replaced by one that does not read the same"))

    for document in rows_where(snapshot.where("document_id", by_document), "run_id", [run_id]).to_pylist():
        if lapsed := correct_record(reading_of(journal, document), by_document[document["document_id"]]):
            lapses.append(_lapse(document, lapsed, "the new reading has nothing in that place"))
    journal.add_corrections(entries)
    return lapses


def _replacements(snapshot: Snapshot) -> Iterator[tuple[Row, Row]]:
    """The last reading of the corrected bytes that a key last held, and the document that it holds now."""
    by_document = snapshot.corrections_by_document
    history = rows_where(snapshot.index, "document_id", by_document).sort_by("read_at").to_pylist()
    readings = {entry["document_id"]: entry for entry in history if entry["grade"] == Grade.FINAL}
    documents = snapshot.where("source_uri", {entry["source_uri"] for entry in history}).to_pylist()
    current = {document["source_uri"]: document for document in documents if document["grade"] == Grade.FINAL}
    for entry in reversed(history):
        new, old = current.get(entry["source_uri"]), readings.get(entry["document_id"], entry)
        if new is None or new["document_id"] == old["document_id"]:
            continue
        del current[entry["source_uri"]]
        last = by_document[old["document_id"]][-1]
        if (last.action, last.value) != (Action.SUPERSEDE, new["document_id"]):
            yield old | {"reading_id": old["entry_id"]}, new


def _carried(old: Record, new: Record, corrections: Sequence[Correction]) -> list[Correction]:
    """Those that meet in the new reading what they met in the old one, or else a doubt, or their own value."""
    corrected = copy.deepcopy(old)
    correct_record(corrected, corrections)
    if not old.notices or len(old.notices) != len(new.notices):
        return []
    if not all(map(_is_same_notice, new.notices, old.notices, corrected.notices[: len(old.notices)] or old.notices)):
        return []
    carried, disputed = [], set()
    for made in corrections:
        was, now = _target(old, made), _target(new, made)
        if was and now and not (now.held or now.value in (was.value_or_guess, made.value)):
            disputed.add((made.notice_id, made.field))
        if (made.notice_id, made.field) not in disputed and not correct_record(new, [made]):
            carried.append(made)
        correct_record(old, [made])
    return carried


def _target(record: Record, correction: Correction) -> Slot | None:
    notice = find_notice(record, correction)
    return find_slot(notice, correction) if notice and correction.action is Action.SET else None


def _is_same_notice(new: Notice, old: Notice, corrected: Notice) -> bool:
    """An amended notice differs in a published value. Another scan of the same paper may differ in one guess."""
    alike = unlike = 0
    for name in ("form", *map(str, HEADER_KEYS + FIGURE_KEYS)):
        now, was, right = (Slot(notice, None, 0, name) for notice in (new, old, corrected))
        if now.value_or_guess in (was.value_or_guess, right.value):
            alike += name != "form" and now.value_or_guess is not None
        elif now.held or was.held:
            unlike += 1
        else:
            return False
    return alike >= _FEWEST_ALIKE and unlike <= 1


def _moved(correction: Correction, document_id: str) -> Correction:
    return replace(correction, notice_id=f"{document_id}-{correction.notice_id.rpartition('-')[2]}")


def _lapse(document: Row, lapsed: Sequence[Correction], cause: str) -> str:
    fields = list(dict.fromkeys(made.field or made.action.value for made in lapsed))
    named = ", ".join(fields[:5]) + (f" and {len(fields) - 5} more" if len(fields) > 5 else "")
    return f"Corrections to {document['source_uri']} have lapsed, as {cause}: {named}"
