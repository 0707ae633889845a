"""A list of tickers or names to keep to, as people save lists: a column, a line, or a broker's export."""

import csv
import io
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from formnlu_core.errors import UsageError
from formnlu_core.register.database import Database
from formnlu_core.register.lookup import acn_in, matching, ticker_in
from formnlu_core.register.naming import Role, name_key, stem
from formnlu_core.register.queries import Watched
from formnlu_core.storage.spreadsheets import MOST_TITLE_ROWS, SEPARATORS, decode_text

# The headings of the columns that name a party, the surest first.
_HEADINGS = (
    "asxcode|asxticker|tickers?|tickercode|codes?|symbols?|securitycode|stockcode|acn|abn",
    "company|companies|companyname|holders?|holdername|names?|securityname",
    "security|stocks?|instrument|watchlist",
)
_BULLET = re.compile(r"^\s*(?:[-*\u2022]|\d{1,3}[.)])\s+|\s+#.*|^\s*#.*")
_SEPARATOR = re.compile(f"[{SEPARATORS}]")

Entry = list[str]  # ways to name one party, of which the first that is known counts


def watched_in(database: Database, listed: Path | Iterable[str]) -> Watched:
    """The companies and holders that a file or a list names. Those that the lake lacks go in the database's remarks."""
    entries = list(_entries_in(listed)) if isinstance(listed, Path) else [[text.strip()] for text in listed]
    known = _exact_matches(
        database, {text for entry in entries for whole in entry for text in (whole, *_pieces(whole))}
    )

    def find(text: str) -> list[tuple[Role, str]]:
        if text in known or _is_code(text):
            return known[text]
        # As in any command, some words of a name will do if they fit just one.
        found = ((role, matching(database, role, text)) for role in Role)
        return [(role, entities[0].key) for role, entities in found if len(entities) == 1]

    watched: dict[Role, list[str]] = {role: [] for role in Role}
    unknown = []
    for entry in entries:
        # A line is one name if the lake knows it so, commas and all.
        whole = next((text for text in entry if known.get(text)), None)
        for text in [whole] if whole else _pieces(entry[0]) if len(entry) == 1 else entry[-1:]:
            found = find(text)
            for role, key in found:
                watched[role].append(key)
            unknown += [text] * (not found)
    if not any(watched.values()):
        raise UsageError(f"Nothing on the watch list is in the register: {_some(unknown) or 'it is empty'}")
    if unknown:
        database.remarks = [*database.remarks, f"On the watch list, but not in the register: {_some(unknown)}"]
    return watched


def _entries_in(file: Path) -> Iterator[Entry]:
    try:
        data = file.read_bytes()
        if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            raise UsageError(f"{file} is a workbook: save it as CSV or text")
        text = decode_text(data)
        tables = [
            list(csv.reader(io.StringIO(text, newline=""), delimiter=s, skipinitialspace=True)) for s in SEPARATORS
        ]
    except (OSError, csv.Error) as error:
        raise UsageError(f"Cannot read the watch list {file}: {getattr(error, 'strerror', error)}") from None
    headed = [
        (len(cells), -number, columns, rows[number + 1 :], cells)
        for rows in tables
        for number, cells in enumerate(rows[:MOST_TITLE_ROWS])
        if (columns := _columns(cells))
    ]
    if not headed:
        yield from ([line] for line in (_BULLET.sub("", line).strip() for line in text.splitlines()) if name_key(line))
        return
    _, _, columns, rows, headings = max(headed, key=lambda found: found[:2])
    for cells in rows:
        # A list of one column can have a comma in a name.
        entry = [",".join(cells)] if len(headings) == 1 else [cells[place] for place in columns if place < len(cells)]
        entry = [text for cell in entry if name_key(text := _BULLET.sub("", cell).strip())]
        if entry and cells != headings:
            yield entry


def _columns(cells: list[str]) -> list[int]:
    written = [re.sub(r"\(.*\)|[^a-z]", "", cell.lower()) for cell in cells]
    return [place for names in _HEADINGS for place, cell in enumerate(written) if re.fullmatch(names, cell)]


def _pieces(line: str) -> list[str]:
    """The items of a line that lists several. Amounts beside them are passed over."""
    cells = [cell.strip(" \"'") for cell in _SEPARATOR.split(line)]
    pieces: list[str] = []
    for cell in filter(lambda cell: acn_in(cell) or any(map(str.isalpha, cell)), cells):
        words = cell.split()
        pieces += words if all(map(_is_code, words)) else [cell]
    return pieces


def _is_code(text: str) -> bool:
    return len(ticker_in(text)) == 3 and text.isupper()


def _exact_matches(database: Database, texts: Iterable[str]) -> defaultdict[str, list[tuple[Role, str]]]:
    """In one query, as a list can have hundreds of lines."""
    # A spreadsheet drops an ACN's leading zeros.
    clues = [
        [text, clue]
        for text in texts
        for clue in (text, acn_in(text.zfill(9)), f"ticker:{ticker_in(text)}", f"stem:{stem(name_key(text))}")
        if clue.rpartition(":")[2]
    ]
    rows = database.query(
        """SELECT DISTINCT pair[1], role, entity_key
        FROM (SELECT unnest(from_json($clues, '[["VARCHAR"]]')) AS pair)
        JOIN (SELECT role, entity_key, unnest(
            [entity_key, 'stem:' || regexp_replace(name_key, '(pty|limited|nl)+$', ''), 'ticker:' || tickers[1]]
        ) AS clue FROM names) ON clue = pair[2] ORDER BY ALL""",
        clues=json.dumps(clues),
    ).fetchall()
    known = defaultdict(list)
    for text, role, key in rows:
        known[text].append((Role(role), key))
    return known


def _some(texts: list[str], most: int = 20) -> str:
    return ", ".join(texts[:most]) + (f" and {len(texts) - most:,} more" if len(texts) > most else "")
