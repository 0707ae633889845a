"""What review asks of the published tables: what is held, what a search finds, and what other notices say."""

import datetime as dt
import re
import threading
from contextlib import closing
from typing import Any, NamedTuple

from rapidfuzz import fuzz

from formnlu_core.domain.holds import to_plain
from formnlu_core.domain.records import Notice, Plain
from formnlu_core.lake.lake import Lake
from formnlu_core.lake.slots import Slot
from formnlu_core.normalise.dates import parse_date
from formnlu_core.normalise.ids import acn_of
from formnlu_core.register.database import Database
from formnlu_core.review.queue import Waiting
from formnlu_core.review.views import Json, title_of

MOST_FOUND = 50
_ALIKE = 80  # percent. An ACN's other names, before and after a renaming, fall short of this
_ROLES = ("company", "holder")
_DATE = re.compile(r"\b\d\d?[ ./-](?:\d\d?|[a-z]{3,9})[ ./-]\d{2,4}\b")
_SPACED_ID = re.compile(r"\b(?:\d\d )?\d{3} \d{3} \d{3}\b")
# The value that a neighbour speaks of, the neighbour's own value that does so, and in what words.
_BEFORE = {
    "previous_votes": ("present_votes", "present votes"),
    "previous_pct": ("present_pct", "present voting power"),
    "previous_notice_date": ("signature_date", "day of signing"),
    "previous_given_date": ("signature_date", "day of signing"),
}
_AFTER = {
    "present_votes": ("previous_votes", "previous votes"),
    "present_pct": ("previous_pct", "previous voting power"),
    "signature_date": ("previous_notice_date", "date for this notice"),
    "event_date": ("previous_notice_date", "date for this notice, which may follow the event"),
}
_PARTY = "(CASE WHEN {0}_acn = ${0}_acn THEN true ELSE lower({0}_name) = lower(${0}_name) END)"


class Statement(NamedTuple):
    """What other notices say of one of this notice's values."""

    name: str
    value: Plain
    source: str


class Namesake(NamedTuple):
    """A held name that stands beside the same ACN, and reads much the same."""

    notice_id: str
    path: str
    guess: str


class Lookups:
    def __init__(self, lake: Lake) -> None:
        self._lake, self._lock = lake, threading.Lock()  # a lake on S3 has one mirror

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

    def statements(self, notice_id: str, notice: Notice) -> list[Statement]:
        parties = {f"{role}_{part}": _party(notice, role, part) for role in _ROLES for part in ("name", "acn")}
        found = [statement for role in _ROLES for statement in self._of_party(notice_id, role, parties)]
        if (day := Slot(notice, None, 0, "event_date").value_or_guess) is None:
            return found
        for word, order, says in (
            ("previous", "< $day::DATE ORDER BY 1 DESC", _BEFORE),
            ("next", "> $day::DATE ORDER BY 1", _AFTER),
        ):
            rows = self._select(
                f"""SELECT event_date, {", ".join(column for column, _ in says.values())} FROM notices
                WHERE notice_id <> $id AND {_PARTY.format("company")} AND {_PARTY.format("holder")}
                    AND event_date {order} LIMIT 1""",
                id=notice_id,
                day=day,
                **parties,
            )
            for then, *values in rows:
                found += [
                    Statement(name, to_plain(value), f"the {word} notice ({then:%d/%m/%Y}) gives this as its {what}")
                    for (name, (_, what)), value in zip(says.items(), values, strict=True)
                    if value is not None
                ]
        return found

    def namesakes(self, notice_id: str, notice: Notice, path: str) -> list[Namesake]:
        role, name = path.removesuffix("_name"), Slot(notice, None, 0, path)
        if role not in _ROLES or not (acn := getattr(notice, f"{role}_acn")):
            return []
        rows = self._select(
            """SELECT notice_id, field, guess FROM fields JOIN notices USING (notice_id)
            WHERE reason IS NOT NULL AND guess IS NOT NULL AND (notice_id, field) <> ($id, $path)
                AND (field = 'company_name' AND company_acn = $acn OR field = 'holder_name' AND holder_acn = $acn)
            ORDER BY notice_id""",
            id=notice_id,
            path=path,
            acn=acn,
        )
        own = str(name.value_or_guess or "").casefold()
        return [Namesake(*row) for row in rows if fuzz.ratio(own, row[2].casefold()) >= _ALIKE]

    def _of_party(self, notice_id: str, role: str, parties: dict[str, Plain]) -> list[Statement]:
        """The names that stand beside its ACN, and the IDs that stand beside its name."""
        rows = self._select(
            f"""WITH named AS (
                SELECT unnest([company_name, holder_name]) AS name, unnest([company_acn, holder_acn]) AS acn,
                    unnest([company_id, holder_id]) AS id
                FROM notices WHERE notice_id <> $id AND ($acn IN (company_acn, holder_acn)
                    OR lower($name) IN (lower(company_name), lower(holder_name))))
            (SELECT '{role}_name', name, 'ACN', count(*) AS n FROM named WHERE acn = $acn AND name IS NOT NULL
                GROUP BY name ORDER BY n DESC, name LIMIT 3)
            UNION ALL
            (SELECT '{role}_id', id, 'name', count(*) AS n FROM named
                WHERE lower(name) = lower($name) AND acn IS NOT NULL GROUP BY id ORDER BY n DESC, id LIMIT 2)""",
            id=notice_id,
            name=parties[f"{role}_name"] or "",
            acn=parties[f"{role}_acn"] or "",
        )
        return [
            Statement(name, value, f"{count} other notice{'s give' if count > 1 else ' gives'} this for the {key}")
            for name, value, key, count in rows
        ]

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
        with self._lock, closing(Database(self._lake)) as database:
            return database.query(sql, **parameters).fetchall()


def _party(notice: Notice, role: str, part: str) -> Plain:
    if part == "name":
        return Slot(notice, None, 0, f"{role}_name").value_or_guess
    return acn_of(str(Slot(notice, None, 0, f"{role}_id").value_or_guess))


def _day(day: dt.date | None) -> str:
    return f"{day:%d/%m/%Y}" if day else "Undated"
