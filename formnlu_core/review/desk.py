"""What the review page asks of a lake: the queue, a notice's values, its pages, and the saving of a correction."""

import hashlib
import io
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import lru_cache
from typing import Any

from PIL import Image

from formnlu_core.domain.holds import to_plain
from formnlu_core.domain.records import Notice, ReviewItem
from formnlu_core.errors import FormnluError, UsageError
from formnlu_core.lake.corrections import apply_corrections, make_correction
from formnlu_core.lake.journal import Journal
from formnlu_core.lake.lake import Lake
from formnlu_core.lake.parts import current_notices
from formnlu_core.lake.publishing import publish
from formnlu_core.lake.schemas import ROW_TABLES
from formnlu_core.lake.slots import Slot, slot_at, slots_of
from formnlu_core.register.database import Database
from formnlu_core.register.publishing import publish_register
from formnlu_core.storage.opening import read_uri

Json = dict[str, Any]
MOST_FOUND = 50
ROWS_AT_A_TIME = 50
PUBLISHING_DELAY = 2  # seconds, in which quick corrections gather into one republishing


class Desk:
    """Safe to call from several threads."""

    def __init__(self, lake: Lake, author: str) -> None:
        lake.store.check_writable()
        self.author = author
        self._lake, self._journal = lake, Journal(lake)
        self._rendering = threading.Lock()  # PDFium is not thread-safe
        self._publisher = ThreadPoolExecutor(1)
        self._unpublished, self._closing = threading.Event(), threading.Event()
        self.page = lru_cache(16)(self._page)
        self._source = lru_cache(2)(self._fetch)

    def queue(self) -> Json:
        """The notices with held values, newest first. Until the tables catch up, some may have been settled."""
        held = self._select(
            """SELECT notice_id FROM notices WHERE len(held_fields) > 0
            ORDER BY lodged_year DESC, event_date DESC NULLS FIRST, notice_id"""
        )
        return {"author": self.author, "notices": [notice_id for (notice_id,) in held]}

    def search(self, text: str) -> list[Json]:
        """Notices in whose names, IDs, date, ticker or file name each of the words occurs."""
        columns = ("notice_id", "form", "company_name", "holder_name", "event_date")
        found = self._select(
            f"""SELECT notice_id, form, company_name, holder_name, event_date::VARCHAR FROM notices
            JOIN (SELECT document_id, string_agg(concat_ws(' ', source_uri, ticker)) AS files
                FROM documents GROUP BY document_id) USING (document_id)
            WHERE starts_with(notice_id, $id) OR list_bool_and([contains(lower(concat_ws(
                ' ', company_text, company_name, company_id, holder_text, holder_name, holder_id, event_date, files
            )), word) FOR word IN $words])
            ORDER BY event_date DESC, notice_id LIMIT {MOST_FOUND}""",
            id=text.strip() if len(text.strip()) >= 8 else "-",
            words=text.lower().split() or [""],
        )
        return [dict(zip(columns, row, strict=True)) for row in found]

    def notice(self, notice_id: str) -> Json:
        return self._view(notice_id, self._notice(notice_id))

    def rows(self, notice_id: str, table: str, start: int) -> list[Json]:
        """The values of some rows of one of the notice's tables."""
        if table not in ROW_TABLES:
            raise UsageError(f"A notice has no table {table!r}")
        notice = self._notice(notice_id)
        numbers = range(len(getattr(notice, table)))[start : start + ROWS_AT_A_TIME]
        return [_value(slot) for row in numbers for slot in slots_of(notice, table, row)]

    def correct(self, notice_id: str, path: str, typed: str) -> Json:
        """The correction is safe in the journal on return, and reaches the tables a moment later."""
        notice = self._notice(notice_id)
        correction = make_correction(notice_id, notice, path, typed, self.author)
        self._journal.add_corrections([correction])
        if not self._unpublished.is_set():
            self._unpublished.set()
            self._publisher.submit(self._publish)
        apply_corrections(notice, [correction])
        return self._view(notice_id, notice) | {"saved": correction.value}

    def close(self) -> None:
        """Wait until every correction has reached the tables."""
        self._closing.set()
        self._publisher.shutdown()

    def _publish(self) -> None:
        self._closing.wait(PUBLISHING_DELAY)
        self._unpublished.clear()
        try:
            self._journal.compact()
            publish(self._journal)
            publish_register(self._journal)
        except Exception as error:  # nobody waits on this thread, so it must speak for itself
            print(f"Corrections are saved, but reach the tables only with the next run: {error}", file=sys.stderr)

    def _select(self, sql: str, **parameters: object) -> list[tuple[Any, ...]]:
        with closing(Database(self._lake)) as database:
            return database.query(sql, **parameters).fetchall()

    def _notice(self, notice_id: str) -> Notice:
        document_id, _, place = notice_id.rpartition("-")
        notices = {str(n): notice for n, notice in enumerate(current_notices(self._journal, document_id), 1)}
        if place not in notices:
            raise UsageError(f"The lake has no notice {notice_id}")
        return notices[place]

    def _documents(self, notice_id: str) -> list[Json]:
        rows: list[Json] = self._journal.snapshot().where("document_id", [notice_id.rpartition("-")[0]]).to_pylist()
        return rows

    def _view(self, notice_id: str, notice: Notice) -> Json:
        document = self._documents(notice_id)[0]
        holdings = (slot for row in range(len(notice.holdings)) for slot in slots_of(notice, "holdings", row))
        # A row's figure comes before the overall one that repeats it, since settling the first settles both.
        held = sorted(notice.review, key=lambda item: item.field.endswith(("_votes", "_pct")) and "." not in item.field)
        return {
            "notice_id": notice_id,
            "form": notice.form,
            "file": document["source_uri"],
            "pages": document["pages"],
            **{name: Slot(notice, None, 0, name).value_or_guess for name in ("company_name", "holder_name")},
            "held": [_held(notice, item) for item in held],
            "values": [_value(slot) for slot in (*slots_of(notice), *holdings)],
            "tables": {name: len(getattr(notice, name)) for name in ROW_TABLES if name != "holdings"},
        }

    def _page(self, notice_id: str, number: int) -> tuple[bytes, float]:
        """The page as a PNG, and its pixels to a point."""
        from formnlu_core.reading.pipeline import upright_page

        data = self._source(notice_id)
        if not 1 <= number <= (self._documents(notice_id)[0]["pages"] or 1):
            raise UsageError(f"The file has no page {number}")
        with self._rendering:
            raster = upright_page(data, number)
        picture = io.BytesIO()
        Image.fromarray(raster.pixels).save(picture, "PNG", compress_level=1)
        return picture.getvalue(), raster.scale

    def _fetch(self, notice_id: str) -> bytes:
        problem = FormnluError(f"The lake has no notice {notice_id}")
        for document in self._documents(notice_id):
            try:
                data = read_uri(document["source_uri"])
            except FormnluError as error:
                problem = error
                continue
            if hashlib.sha256(data).hexdigest() == document["document_id"]:
                return data
            problem = FormnluError(f"{document['source_uri']} has changed since it was read")
        raise problem


def _held(notice: Notice, item: ReviewItem) -> Json:
    if slot := slot_at(notice, item.field):
        return _value(slot)
    return {"path": item.field, "value": to_plain(item.guess), "reason": item.reason, "page": notice.page}


def _value(slot: Slot) -> Json:
    notice, (page, box) = slot.notice, slot.place
    return {
        "path": slot.path,
        "description": slot.description,
        "kind": slot.kind.__name__,
        "value": slot.value_or_guess,
        "reason": next((item.reason for item in notice.review if item.field == slot.path), None),
        "notes": [check.detail for check in notice.checks if check.field == slot.path],
        "text": next((found.text for found in notice.fields if found.field == slot.path), None),
        "page": page,
        "box": box and list(map(float, box)),
    }
