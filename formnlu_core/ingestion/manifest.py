"""A scraper's CSV of file, ticker, headline and release time, as people really save it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from formnlu_core.errors import UsageError
from formnlu_core.ingestion.release_times import Release, ReleaseTimeError, parse_release_times
from formnlu_core.lake.entries import Lodgement
from formnlu_core.lake.years import SYDNEY, year_in_key
from formnlu_core.storage.base import ObjectMissingError
from formnlu_core.storage.opening import read_uri
from formnlu_core.storage.spreadsheets import Row, read_rows

# Without case, spaces or punctuation, and the likeliest first.
HEADINGS = {
    "file": "file filename key path filepath sourceuri document pdf uri url pdfurl link",
    "ticker": "ticker asxcode code symbol issuercode companycode asx",
    "headline": "headline title subject header announcement description",
    "released": "releasedat releasetime released releasedatetime datetime timestamp publishedat published time",
    "day": "releasedate lodgementdate lodged date",
}
NO_VALUE = {"", "-", "n/a", "na", "null", "none", "nan", "nat", "#n/a"}


@dataclass(frozen=True, slots=True)
class ManifestRow:
    file: str
    lodgement: Lodgement


def read_manifest(uri: str) -> list[ManifestRow]:
    try:
        data = read_uri(uri)
    except ObjectMissingError as error:
        raise UsageError(str(error)) from None
    try:
        return parse_manifest(data)
    except ValueError as error:
        raise UsageError(f"Cannot use the manifest {uri}: {error}") from None


def parse_manifest(data: bytes) -> list[ManifestRow]:
    rows = list(_rows(data))
    try:
        releases = parse_release_times([_when(row) for _, row in rows])
    except ReleaseTimeError as error:
        raise ValueError(f"line {rows[error.place][0]}: {error}") from None
    return [
        ManifestRow(row["file"], _lodgement(row, release)) for (_, row), release in zip(rows, releases, strict=True)
    ]


def match_manifest(rows: Sequence[ManifestRow], uris: Iterable[str]) -> tuple[dict[str, Lodgement], int]:
    """Each object's lodgement, and how many rows fit no one object.

    A scraper writes paths as it saw them, so a row goes to the object whose path ends most like its own.
    """
    endings = [list(_endings(_scraped_path(row.file))) for row in rows]
    wanted = {ending for of_row in endings for ending in of_row}
    owners: dict[str, list[str]] = defaultdict(list)
    for uri in uris:
        for ending in wanted.intersection(_endings(uri)):
            owners[ending].append(uri)

    best: dict[str, tuple[int, Lodgement]] = {}
    unmatched = 0
    for row, of_row in zip(rows, endings, strict=True):
        ending = next((ending for ending in of_row if ending in owners), "")
        found = owners.get(ending, [])
        years = {year_in_key(path) for path in (*found[:1], of_row[0])} - {None}
        if len(found) != 1 or (ending != of_row[0] and len(years) > 1):
            unmatched += 1
        elif len(ending) > best.get(found[0], (0,))[0]:  # ASX lists a notice under each code, and the first stands
            best[found[0]] = len(ending), row.lodgement
    return {uri: lodgement for uri, (_, lodgement) in best.items()}, unmatched


def _rows(data: bytes) -> Iterator[tuple[int, Row]]:
    for line, cells in read_rows(data, HEADINGS, required="file"):
        row = {name: " ".join(value.split()) for name, value in cells.items() if value.lower() not in NO_VALUE}
        if "file" in row:
            yield line, row | {"file": cells["file"]}


def _lodgement(row: Row, release: Release | None) -> Lodgement:
    year = release.time.astimezone(SYDNEY).year if release else None
    return Lodgement(year, _ticker(row.get("ticker")), row.get("headline"), *release or ())


def _when(row: Row) -> str:
    """The day and the time may have a column each."""
    day, released = row.get("day", ""), row.get("released", "")
    is_time_of_day = re.fullmatch(r"\d\d?(:\d\d| ?[ap]m).*", released, re.I)
    return f"{day} {released}".strip() if is_time_of_day else released or day


def _ticker(text: str | None) -> str | None:
    return text.upper().removeprefix("ASX:").removesuffix(".AX").strip() if text else None


def _scraped_path(file: str) -> str:
    return unquote(urlsplit(file).path) if file.lower().startswith(("http://", "https://")) else file.replace("\\", "/")


def _endings(path: str) -> Iterator[str]:
    """`a/b/c.pdf` gives `a/b/c`, `b/c` and `c`."""
    names = path.casefold().removesuffix(".pdf").removeprefix("./").split("/")
    return ("/".join(names[start:]) for start in range(len(names)))
