"""What review asks of the published tables: what is held, and what a search finds."""

import datetime as dt
import re
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

import duckdb

from formnlu_core.errors import FormnluError
from formnlu_core.lake.lake import Lake
from formnlu_core.normalise.dates import parse_date
from formnlu_core.register.corroboration.verdicts import CODES
from formnlu_core.register.database import Database
from formnlu_core.review.queue import Waiting
from formnlu_core.review.views import Json, title_of

MOST_FOUND = 50
_DATE = re.compile(r"\b\d\d?[ ./-](?:\d\d?|[a-z]{3,9})[ ./-]\d{2,4}\b")
_SPACED_ID = re.compile(r"\b(?:\d\d )?\d{3} \d{3} \d{3}\b")


class Lookups:
    def __init__(self, lake: Lake) -> None:
        self._lake, self._lock = lake, threading.Lock()  # a lake on S3 has one mirror

    @contextmanager
    def database(self) -> Iterator[Database]:
        """Over the tables as they are now."""
        with self._lock, closing(Database(self._lake)) as database:
            try:
                yield database
            except duckdb.Error as error:
                raise FormnluError(f"The lake's tables cannot be read: {error}") from None

    def held(self) -> list[Waiting]:
        """The newest first."""
        rows = self._select(
            """SELECT notice_id,
                DATE '9999-01-01' - coalesce(event_date, guess, make_date(greatest(lodged_year, 1), 12, 31)),
                company_name IS NULL OR holder_name IS NULL
                    OR notice_id IN (SELECT notice_id FROM positions WHERE valid_to IS NULL),
                held_fields
            FROM notices
            LEFT JOIN (SELECT notice_id, try_cast(guess AS DATE) AS guess FROM fields
                WHERE field = 'event_date' AND reason IS NOT NULL) USING (notice_id)
            WHERE len(held_fields) > 0
            UNION ALL
            SELECT DISTINCT document_id || '-1', 0, false, [''] FROM documents ANTI JOIN notices USING (document_id)
            WHERE status = 'needs_review'"""
        )
        return [Waiting(*row) for row in rows]

    def verdicts(self) -> dict[str, str]:
        """By notice, as JSON, the checks that record what other notices have decided."""
        return dict(
            self._select(
                """SELECT notice_id, to_json([one FOR one IN checks IF one."check" IN $codes]) AS found FROM notices
                WHERE len(checks) > 0 AND json_array_length(found) > 0""",
                codes=list(CODES.values()),
            )
        )

    def search(self, text: str) -> list[Json]:
        """Notices, and files with none, in whose names, IDs, dates, ticker or file name each of the words occurs."""
        text = _SPACED_ID.sub(lambda found: found[0].replace(" ", ""), text.strip().lower())
        words = _DATE.sub(lambda found: str(parse_date(found[0]) or found[0]), text).split()
        return self._found(
            """starts_with(id, $id) OR list_bool_and([contains(lower(concat_ws(
                ' ', company_text, company_name, company_id, company_ticker, holder_text, holder_name, holder_id,
                event_date, previous_given_date, previous_notice_date, signature_date, guesses, files
            )), word) FOR word IN $words])""",
            id=text if len(text) >= 8 else "-",
            words=words or [""],
        )

    def unread(self) -> list[Json]:
        """Files in which no notice was read, those that failed first."""
        return self._found("notice_id IS NULL")

    def _found(self, condition: str, **parameters: object) -> list[Json]:
        rows = self._select(
            f"""SELECT coalesce(notice_id, document_id || '-1') AS id, notice_id IS NOT NULL,
                event_date, form, holder_name, company_name, uri, reason
            FROM (SELECT document_id, min(source_uri) AS uri, min(reason) AS reason, min(status) AS status,
                    string_agg(concat_ws(' ', source_uri, ticker)) AS files
                FROM documents WHERE document_id IS NOT NULL GROUP BY document_id)
            LEFT JOIN notices USING (document_id)
            LEFT JOIN (SELECT notice_id, string_agg(guess, ' ') AS guesses FROM fields
                WHERE guess IS NOT NULL AND NOT contains(field, '.') GROUP BY notice_id) USING (notice_id)
            WHERE {condition}
            ORDER BY event_date DESC, status = 'not_a_notice', id LIMIT {MOST_FOUND}""",
            **parameters,
        )
        return [
            {"id": found, "title": f"{_day(day)} · {title_of(*named)}" if is_read else f"{uri} · {reason}"}
            for found, is_read, day, *named, uri, reason in rows
        ]

    def _select(self, sql: str, **parameters: object) -> list[tuple[Any, ...]]:
        with self.database() as database:
            return database.query(sql, **parameters).fetchall()


def _day(day: dt.date | None) -> str:
    return f"{day:%d/%m/%Y}" if day else "Undated"
