"""A file of the lake as it stands now, taken from the journal, which the tables may lag behind."""

import datetime as dt
import json
import threading
from collections import OrderedDict
from dataclasses import dataclass, replace
from typing import Any

from formnlu_core.domain.encoding import decode_record, encode_record
from formnlu_core.domain.records import Notice, Record
from formnlu_core.errors import UsageError
from formnlu_core.lake.entries import Correction, now
from formnlu_core.lake.headlines import is_contradicted
from formnlu_core.lake.journal import Journal
from formnlu_core.lake.parts import make_current, reading_of
from formnlu_core.register.corroboration.verdicts import Verdict, apply_verdicts, verdicts_in

_KEPT = 12  # files: the one on show, those that come next, and a few to go back to


class GoneError(UsageError):
    """The lake has no such file or notice, though it may have had."""


@dataclass(frozen=True, slots=True)
class File:
    """Shared between threads, so nothing in it is changed."""

    documents: list[dict[str, Any]]  # a row for each key that holds these bytes
    corrections: list[Correction]
    reading: bytes  # the record, encoded, as the extractor gave it
    record: Record  # with its corrections made: what the next one is made to
    verdicts: dict[str, list[Verdict]]  # of other notices on its own, by `notice_id`
    version: int  # of the journal

    @property
    def document_id(self) -> str:
        return str(self.documents[0]["document_id"])

    @property
    def pages(self) -> int:
        return int(self.documents[0]["pages"] or 1)

    @property
    def revision(self) -> str:
        """Changes with each correction and each new reading."""
        return f"{self.documents[0]['reading_id']}/{len(self.corrections)}"

    @property
    def notices(self) -> dict[str, Notice]:
        return {f"{self.document_id}-{place}": notice for place, notice in enumerate(self.record.notices, 1)}

    def shown(self, notice_id: str) -> Notice:
        """As the tables show it: with what other notices have settled, or sent back."""
        notice = self.notice(notice_id)
        if verdicts := self.verdicts.get(notice_id):
            holdings = [replace(row) for row in notice.holdings]  # verdicts touch no other table
            notice = replace(notice, holdings=holdings, review=[*notice.review], checks=[*notice.checks])
            apply_verdicts(notice, verdicts)
        return notice

    @property
    def is_doubted(self) -> bool:
        """Whether its headline promises a notice that was not found, and nobody has yet looked."""
        return not self.corrections and any(is_contradicted(row["status"], row["headline"]) for row in self.documents)

    def held(self, notice_id: str) -> list[str]:
        """The paths of the held values. The empty path stands for a doubt about the whole file."""
        if notice_id not in self.notices:
            return [""] if self.is_doubted else []
        return [item.field for item in self.shown(notice_id).review]

    def notice(self, notice_id: str) -> Notice:
        if (notice := self.notices.get(notice_id)) is None:
            raise GoneError("The lake no longer has this notice")
        return notice

    def next_time(self) -> dt.datetime:
        """Corrections apply in order of time, and another reviewer's clock may be ahead."""
        return max([now(), *(made.made_at + dt.timedelta(microseconds=1) for made in self.corrections[-1:])])


class Files:
    def __init__(self, journal: Journal) -> None:
        self._journal, self._lock = journal, threading.Lock()
        self.checks: dict[str, str] = {}  # by `notice_id`, the published ones that record verdicts, as JSON
        self._kept: OrderedDict[int, File] = OrderedDict()  # by reading: to find one in its part takes a while

    def open(self, notice_id: str) -> File:
        """The file that has this notice, or in which it would be entered."""
        document_id, snapshot = notice_id.rpartition("-")[0], self._journal.snapshot()
        version, documents = snapshot.version, snapshot.where("document_id", [document_id]).to_pylist()
        if not documents:
            raise GoneError("The lake no longer has this file")
        corrections, reading_id = snapshot.corrections_by_document.get(document_id, []), documents[0]["reading_id"]
        file = self._kept.get(reading_id)
        if not file or (file.documents, len(file.corrections)) != (documents, len(corrections)):
            reading = file.reading if file else encode_record(reading_of(self._journal, documents[0]))
            record = decode_record(reading)
            make_current(record, documents, corrections)
            file = File(documents, corrections, reading, record, {}, version)
        with self._lock:
            self._kept[reading_id] = file
            self._kept.move_to_end(reading_id)
            if len(self._kept) > _KEPT:
                self._kept.popitem(last=False)
        verdicts = {own: verdicts_in(own, json.loads(self.checks.get(own, "[]"))) for own in file.notices}
        return replace(file, verdicts=verdicts, version=version)
