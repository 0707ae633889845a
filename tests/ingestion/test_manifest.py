import datetime as dt

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from formnlu_core.errors import UsageError
from formnlu_core.ingestion.manifest import ManifestRow, match_manifest, parse_manifest, read_manifest
from formnlu_core.ingestion.release_times import Release, parse_release_times
from formnlu_core.lake.entries import Lodgement
from formnlu_core.lake.years import SYDNEY

RELEASED = dt.datetime(2008, 3, 3, 23, 15, tzinfo=dt.UTC)  # 10:15 on 4 March in Sydney
EXPECTED = [ManifestRow("a.pdf", Lodgement(2008, "EXR", "Change, from Société", RELEASED))]
CLEAN = 'file,ticker,headline,release_time\na.pdf,EXR,"Change, from Société",2008-03-04 10:15\n'


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode(),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        f"Announcements scraped in March\n\n{CLEAN}\n,,,\n{CLEAN.splitlines()[0]}\n".encode(),
        "sep=;\nASX Code;Headline;Released At;File Name\nexr;Change, from Société;04/03/2008 10:15 AM;a.pdf".encode(),
        "\tFILE\tTicker\tTitle\tDate\tTime\n0\t a.pdf\tEXR.AX\tChange,  from Société\t4-Mar-08\t10:15am\n".encode(),
    ],
)
def test_a_manifest_as_people_save_it(tmp_path, saved):
    (tmp_path / "manifest.csv").write_bytes(saved)
    assert read_manifest(str(tmp_path / "manifest.csv")) == EXPECTED


@pytest.mark.parametrize(
    "text",
    [
        "2008-03-03T23:15:00Z",
        "2008-03-04T10:15:00+1100",
        "2008/03/04 10:15",
        "4 March 2008 10:15 AEDT",
        "Tue, 04 Mar 2008 10:15:00",
        "04.03.2008 10:15",
        "2008-03-04 10:15 GMT+11",
        "04/03/2008 10:15 UTC+11:00",
        "4 Mar 2008 09:45 (utc +10:30)",
        "3 March 2008 6:15pm GMT-5",
        "Tue Mar 04 2008 10:15:00 GMT+1100 (Australian Eastern Daylight Time)",
        "Mon Mar 03 2008 23:15:00 GMT+0000 (Coordinated Universal Time)",
        "Tue Mar 04 2008 07:15:00 GMT+0800 (中国标准时间)",
        "Mon, 03 Mar 2008 23:15:00 GMT",
        "39511 10:15",
        "39511.427083333",
        "1204586100",
        "1204586100000",
    ],
)
def test_spellings_of_a_release_time(text):
    assert parse_release_times([text, ""]) == [Release(RELEASED), None]


@pytest.mark.parametrize(
    "text", ["2008-03-04", "4/3/2008", "39511", "2008-03-04 00:00:00", "2008-03-04T00:00Z", "2008-03-03T13:00:00.000Z"]
)
def test_a_day_with_no_time_is_known_only_at_its_end(text):
    [row] = parse_manifest(f"file,released\na.pdf,{text}".encode())
    end = dt.datetime(2008, 3, 4, 23, 59, 59, tzinfo=SYDNEY)
    assert row.lodgement == Lodgement(2008, released_at=end, release_estimated=True)


def test_midnight_in_london_is_a_real_time_among_others():
    release, _ = parse_release_times(["2008-06-04T00:00:00Z", "2008-06-04T00:01:00Z"])
    assert release == Release(dt.datetime(2008, 6, 4, 10, tzinfo=SYDNEY))


def test_a_column_of_times_may_carry_a_zone():
    [row] = parse_manifest(b"file,date,time\na.pdf,4/3/2008,10:15 GMT+11")
    assert row.lodgement.released_at == RELEASED


@settings(derandomize=True, max_examples=50)
@given(st.dates(dt.date(1998, 1, 1), dt.date(2025, 12, 31)))
def test_dates_are_day_first_unless_the_column_proves_otherwise(day):
    for texts in ([f"{day:%d/%m/%Y}"], [f"{day:%m/%d/%Y}", "12/31/2008"], [f"{day:%Y/%m/%d}"]):
        assert parse_release_times(texts)[0].time.astimezone(SYDNEY).date() == day


def test_the_year_is_that_in_sydney():
    assert parse_manifest(b"file,released\na.pdf,2008-12-31T22:00:00Z")[0].lodgement.year == 2009


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a.pdf,EXR\n", "row of headings"),
        ("file,date\na.pdf,2008-03-04\nb.pdf,soon\n", "line 3: 'soon'"),
        ("file,date\na.pdf,10:15\n", "line 2: '10:15'"),
        ("file,date\na.pdf,13/03/2008\nb.pdf,03/14/2008\n", "line 3: '03/14/2008' is month-first"),
        ("file,headline\na.pdf,Change, in holding\n", "line 2 has more cells"),
    ],
)
def test_a_manifest_that_cannot_be_trusted_is_refused(tmp_path, text, cause):
    (tmp_path / "manifest.csv").write_text(text)
    with pytest.raises(UsageError, match=cause):
        read_manifest(str(tmp_path / "manifest.csv"))


def test_rows_find_their_objects_however_the_scraper_wrote_the_path():
    files = [r"C:\scrape\A.PDF", "https://example.org/x/b%20c.pdf?v=1", "2008/d.pdf", "e", "d.pdf", "2007/f.pdf", "z"]
    uris = [f"s3://in/{key}" for key in ("a.pdf", "b c.pdf", "2008/d.pdf", "2009/d.pdf", "e.pdf", "2010/f.pdf")]
    found, unmatched = match_manifest([ManifestRow(file, Lodgement(ticker=file)) for file in files], uris)
    assert {uri: lodgement.ticker for uri, lodgement in found.items()} == dict(
        zip([*uris[:3], uris[4]], files[:4], strict=True)
    )
    assert unmatched == 3
