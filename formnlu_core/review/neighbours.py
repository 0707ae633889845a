"""What the lake's other notices say of a notice's values."""

from collections.abc import Iterator
from typing import NamedTuple

from rapidfuzz import fuzz

from formnlu_core.domain.holds import to_plain
from formnlu_core.domain.records import Notice, Plain
from formnlu_core.lake.slots import Slot
from formnlu_core.normalise.ids import acn_of
from formnlu_core.register.database import Database

_ROLES = ("company", "holder")
_ALIKE = 80  # percent. An ACN's other names, before and after a renaming, fall short of this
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
_RELATED = """CREATE OR REPLACE TEMP TABLE related AS
    SELECT event_date, signature_date, previous_notice_date, previous_votes, previous_pct, present_votes, present_pct,
        [company_name, holder_name] AS spellings, [company_acn, holder_acn] AS acns, [company_id, holder_id] AS ids,
        (company_acn = $company_acn OR lower(company_name) = lower($company_name))
            AND (holder_acn = $holder_acn OR lower(holder_name) = lower($holder_name)) AS is_same_pair
    FROM notices
    WHERE notice_id <> $id AND (company_acn IN ($company_acn, $holder_acn) OR holder_acn IN ($company_acn, $holder_acn)
        OR lower(company_name) = lower($company_name) OR lower(holder_name) = lower($holder_name))"""


class Statement(NamedTuple):
    name: str  # of the value in this notice
    value: Plain
    source: str


class Namesake(NamedTuple):
    """A held name that stands beside the same ACN, and reads much the same."""

    notice_id: str
    path: str
    guess: str


def statements(database: Database, notice_id: str, notice: Notice) -> Iterator[Statement]:
    def guess(name: str) -> str:
        return str(Slot(notice, None, 0, name).value_or_guess or "")

    parties = {f"{role}_name": guess(f"{role}_name") for role in _ROLES}
    parties |= {f"{role}_acn": acn_of(guess(f"{role}_id")) or "" for role in _ROLES}
    database.query(_RELATED, id=notice_id, **parties)  # one pass over the lake serves all that follows
    for role in _ROLES:
        yield from _of_party(database, f"{role}_name", "spelling", "acn = $key", parties[f"{role}_acn"], "ACN")
        yield from _of_party(
            database, f"{role}_id", "id", "lower(spelling) = lower($key)", parties[f"{role}_name"], "name"
        )
    if day := guess("event_date"):
        yield from _of_neighbour(database, "previous", "< $day::DATE ORDER BY event_date DESC", day, _BEFORE)
        yield from _of_neighbour(database, "next", "> $day::DATE ORDER BY event_date", day, _AFTER)


def namesakes(database: Database, notice_id: str, notice: Notice, path: str) -> list[Namesake]:
    role = path.removesuffix("_name")
    if role not in _ROLES or not (acn := getattr(notice, f"{role}_acn")):
        return []
    rows = database.query(
        """SELECT notice_id, field, guess FROM fields JOIN notices USING (notice_id)
        WHERE reason IS NOT NULL AND guess IS NOT NULL AND (notice_id, field) <> ($id, $path)
            AND $acn IN (company_acn, holder_acn)
            AND (field = 'company_name' AND company_acn = $acn OR field = 'holder_name' AND holder_acn = $acn)
        ORDER BY notice_id""",
        id=notice_id,
        path=path,
        acn=acn,
    ).fetchall()
    own = str(Slot(notice, None, 0, path).value_or_guess or "").casefold()
    return [Namesake(*row) for row in rows if fuzz.ratio(own, row[2].casefold()) >= _ALIKE]


def _of_party(database: Database, name: str, column: str, match: str, key: str, noun: str) -> Iterator[Statement]:
    """The commonest names beside an ACN, or IDs beside a name."""
    rows = database.query(
        f"""SELECT {column}, count(*) AS n
        FROM (SELECT unnest(spellings) AS spelling, unnest(acns) AS acn, unnest(ids) AS id FROM related)
        WHERE {match} AND spelling IS NOT NULL AND acn IS NOT NULL GROUP BY ALL ORDER BY n DESC, 1 LIMIT 3""",
        key=key,
    ).fetchall()
    for value, count in rows:
        yield Statement(name, value, f"{count} other notice{'s give' if count > 1 else ' gives'} this for the {noun}")


def _of_neighbour(
    database: Database, word: str, order: str, day: str, says: dict[str, tuple[str, str]]
) -> Iterator[Statement]:
    columns = ", ".join(column for column, _ in says.values())
    query = f"SELECT event_date, {columns} FROM related WHERE is_same_pair AND event_date {order} LIMIT 1"
    for then, *values in database.query(query, day=day).fetchall():
        for (name, (_, what)), value in zip(says.items(), values, strict=True):
            if value is not None:
                yield Statement(name, to_plain(value), f"the {word} notice ({then:%d/%m/%Y}) gives this as its {what}")
