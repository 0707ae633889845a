"""Settled values as gold, against which a later extractor can be scored."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from formnlu_core.domain.forms import FIGURE_KEYS, HEADER_KEYS, VOTING_KEYS
from formnlu_core.domain.records import Notice, Plain
from formnlu_core.lake.corrections import correct_record
from formnlu_core.lake.entries import SETTLED
from formnlu_core.lake.journal import Journal
from formnlu_core.lake.parts import reading_of
from formnlu_core.lake.slots import Slot

UNKNOWN = "?"  # left out of the score


def gold_lines(journal: Journal) -> Iterator[dict[str, object]]:
    """A line for each file whose first notice has a settled header or voting value."""
    snapshot = journal.snapshot()
    documents = snapshot.where("document_id", snapshot.corrections_by_document).sort_by("source_uri").to_pylist()
    for document_id, document in {row["document_id"]: row for row in documents}.items():
        record = reading_of(journal, document)
        correct_record(record, snapshot.corrections_by_document[document_id])
        for notice in record.notices[:1]:
            if gold := _gold(notice):
                yield {"file": PurePosixPath(document["source_uri"]).name, "form": notice.form, **gold}


def _gold(notice: Notice) -> dict[str, object] | None:
    """Only what a person has looked at: the rest is the extractor's own word, and would flatter it."""
    settled = {check.field for check in notice.checks if check.check == SETTLED}

    def values(keys: tuple[str, ...], table: str | None = None, row: int = 0) -> dict[str, Plain]:
        slots = [Slot(notice, table, row, str(key)) for key in keys]
        return {slot.name: slot.value if slot.path in settled else UNKNOWN for slot in slots}

    header, total = values(HEADER_KEYS), values(FIGURE_KEYS)
    first_table = [row for row, holding in enumerate(notice.holdings) if holding.table == 1]
    holdings = [values(VOTING_KEYS, "holdings", row) for row in first_table]
    if all(value == UNKNOWN for found in (header, total, *holdings) for value in found.values()):
        return None
    names = {key: [name] for key, name in header.items() if key.endswith("_name") and name not in (None, UNKNOWN)}
    gold: dict[str, object] = {**header, **names, "holdings": holdings or (UNKNOWN if notice.form != "605" else [])}
    if notice.form != "605" and not (len(holdings) == 1 and total.items() <= holdings[0].items()):
        gold["total"] = total
    return gold
