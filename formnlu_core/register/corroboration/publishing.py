"""Lays what corroboration has found over the lake's `notices`, `holdings`, `fields` and `documents`."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from formnlu_core.domain.records import Status
from formnlu_core.lake.edits import Cells, Editor, edit_parts
from formnlu_core.lake.ledger import PART, Ledger, digest
from formnlu_core.normalise.ids import acn_of
from formnlu_core.register.corroboration.findings import Finding, Outcome
from formnlu_core.register.corroboration.verdicts import Verdict
from formnlu_core.register.events import FIGURES, Events
from formnlu_core.storage.base import Store


def publish_findings(store: Store, ledger: Ledger, events: Events, findings: list[Finding]) -> None:
    rows, witnesses = (pa.array([finding[place] for finding in findings], pa.int64()) for place in (0, 4))
    ids, by = (events.column("notice_id").take(chosen).to_pylist() for chosen in (rows, witnesses))
    codes, names = events.coded("part")
    parts, overall_rows = names.take(codes[rows]).to_pylist(), events["overall_row"][rows].tolist()
    verdicts: dict[str, list[Verdict]] = {part: [] for part in ledger if part.startswith(PART)}
    for finding, notice_id, witness, part, row in zip(findings, ids, by, parts, overall_rows, strict=True):
        # The overall position repeats a row of the voting tables.
        paths = [finding.field] * (finding.field != "security_class")
        paths += [f"holdings.{row}.{finding.field}"] * (row >= 0 and finding.field in (*FIGURES, "security_class"))
        verdicts.get(part, []).extend(
            Verdict(notice_id, path, finding.outcome, finding.value, witness) for path in paths
        )
    for found in verdicts.values():
        found.sort(key=lambda verdict: verdict[:2])
    digests = {part: digest(list(map(tuple, found))) if found else "" for part, found in verdicts.items()}
    edit_parts(store, ledger, digests, lambda part: _PartEditor(verdicts[part]).editors())


class _PartEditor:
    """Each table's edits follow from the notices', so those come first."""

    def __init__(self, verdicts: list[Verdict]) -> None:
        self.verdicts: dict[str, dict[str, Verdict]] = defaultdict(dict)  # by notice and path
        for verdict in verdicts:
            self.verdicts[verdict.notice_id][verdict.path] = verdict
        self.documents = {notice_id.rpartition("-")[0] for notice_id in self.verdicts}
        self.in_review: set[str] = set()  # those of the documents that still hold a value
        self.as_read: dict[tuple[str, str], Any] = {}

    def editors(self) -> Mapping[str, Editor]:
        return {"notices": self.notices, "holdings": self.holdings, "fields": self.fields, "documents": self.statuses}

    def notices(self, table: pa.Table) -> Cells:
        cells: Cells = defaultdict(dict)
        for place, row in _rows(table, "document_id", self.documents):
            held, checks = row["held_fields"], row["checks"]
            verdicts = self.verdicts[row["notice_id"]]
            for path in [path for path, verdict in verdicts.items() if not verdict.applies(held, checks)]:
                del verdicts[path]
            for path, verdict in verdicts.items():
                if "." not in path:
                    cells[path][place] = self._replace(verdict, row[path])
                if path.endswith("_id"):
                    cells[path.replace("_id", "_acn")][place] = acn_of(str(cells[path][place]))
                held = [*held, path] if verdict.outcome is Outcome.CONTRADICTED else [p for p in held if p != path]
                checks = [*checks, verdict.check(row.get(path))]
            if verdicts:
                cells["held_fields"][place], cells["checks"][place] = held, checks
            if held:
                self.in_review.add(row["document_id"])
        return cells

    def holdings(self, table: pa.Table) -> Cells:
        cells: Cells = defaultdict(dict)
        for place, row in _rows(table, "notice_id", set(self.verdicts)):
            for name in (*FIGURES, "security_class"):
                if verdict := self.verdicts[row["notice_id"]].get(f"holdings.{row['row']}.{name}"):
                    cells[name][place] = self._replace(verdict, row[name])
        return cells

    def fields(self, table: pa.Table) -> Cells:
        cells: Cells = defaultdict(dict)
        for place, row in _rows(table.select(["notice_id", "field", "alternatives"]), "notice_id", set(self.verdicts)):
            if verdict := self.verdicts[row["notice_id"]].get(row["field"]):
                edits: dict[str, Any] = {"settled_by": verdict.witness, "guess": None, "reason": None}
                if verdict.outcome is Outcome.CONTRADICTED:
                    others = dict.fromkeys([str(verdict.value), *(row["alternatives"] or ())])
                    edits |= {"guess": str(self.as_read.get(verdict[:2])), "reason": verdict.reason}
                    edits["alternatives"] = list(others)
                for name, value in edits.items():
                    cells[name][place] = value
        return cells

    def statuses(self, table: pa.Table) -> Cells:
        cells: Cells = defaultdict(dict)
        for place, row in _rows(table.select(["document_id", "status", "reason"]), "document_id", self.documents):
            status = Status.NEEDS_REVIEW if row["document_id"] in self.in_review else Status.OK
            if row["status"] in {Status.OK, Status.NEEDS_REVIEW} - {status} and not row["reason"]:
                cells["status"][place] = status.value
        return cells

    def _replace(self, verdict: Verdict, value: Any) -> Any:
        self.as_read[verdict[:2]] = value
        return None if verdict.outcome is Outcome.CONTRADICTED else verdict.value


def _rows(table: pa.Table, column: str, values: set[str]) -> Iterator[tuple[int, dict[str, Any]]]:
    places = pc.indices_nonzero(pc.is_in(table[column], pa.array(values, pa.string())).combine_chunks())
    return zip(places.to_pylist(), table.take(places).to_pylist(), strict=True)
