import datetime as dt
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from formnlu_core.domain.records import ReviewItem
from formnlu_core.errors import FormnluError
from formnlu_core.lake import landing, ledger, parts
from formnlu_core.lake.derived import publish_in_parts, publish_whole
from formnlu_core.lake.entries import Correction, Extraction, Grade, Source
from formnlu_core.lake.journal import Journal
from formnlu_core.lake.lake import FORMAT_KEY, Lake
from formnlu_core.lake.publishing import publish
from formnlu_core.lake.schemas import TABLES
from formnlu_core.storage.folder import FolderStore
from tests.support.lakes import assert_only_finished_files, by_name, contents, notices, read, rows
from tests.support.lakes import land_and_publish as land


@pytest.fixture
def small_parts(monkeypatch):
    monkeypatch.setattr(landing, "PART_WEIGHT", 2 * landing.DOCUMENT_WEIGHT)


@pytest.mark.parametrize("filled", [False, True])
def test_pandas_polars_and_duckdb_read_every_table_with_one_schema(journal, tmp_path, filled):
    land(journal, *[read("a", "A", 2008), read("b", "B", 2019, holder_id=None, event_date=None)] * filled)
    for name, table in TABLES.items():
        expected = len(rows(tmp_path, name))
        assert len(pd.read_parquet(tmp_path / name)) == len(pl.read_parquet(tmp_path / name)) == expected
        found = duckdb.sql(f"from '{tmp_path}/{name}/*/*.parquet'")
        assert (len(found), found.columns) == (expected, [*table.schema.names, "year"])
    assert len(rows(tmp_path, "transactions")) == 6 * filled
    types = dict(pl.read_parquet(tmp_path / "notices").schema)
    wanted = {"event_date": pl.Date, "present_votes": pl.Int64, "present_pct": pl.Float64, "holder_id": pl.String}
    assert wanted.items() <= types.items()


def test_the_year_is_of_lodgement_else_of_the_event_else_zero(journal, tmp_path):
    day = dt.date(2007, 12, 30)
    land(journal, read("a", "A", 2008, event_date=day), read("b", "B", event_date=day), read("c", "C", event_date=None))
    frame = pd.read_parquet(tmp_path / "notices").sort_values("notice_id")
    assert list(frame.lodged_year) == list(frame.year.astype(int)) == [2008, 2007, 0]


@pytest.mark.parametrize("group_rows", [1, 7, 1000])
def test_each_years_rows_come_in_order_however_a_part_is_grouped(journal, tmp_path, monkeypatch, group_rows):
    monkeypatch.setattr(parts, "_GROUP_ROWS", group_rows)
    land(journal, read("a", "D", 2008), read("b", "C", 2009), read("c", "A", 2008, notices=2), read("d", "B", 2009))
    for year, ids in ((2008, ["A-1", "A-2", "D-1"]), (2009, ["B-1", "C-1"])):
        found = pl.read_parquet(tmp_path / "transactions" / f"year={year}" / "part-00001.parquet")
        assert found["notice_id", "row", "lodged_year"].rows() == [(id, row, year) for id in ids for row in range(3)]


def test_the_same_bytes_are_one_notice_until_every_key_holds_others(journal, tmp_path):
    land(journal, read("late", "A", 2010))
    land(journal, read("early", "A", 2008))
    assert notices(tmp_path, "notice_id", "lodged_year") == [("A-1", 2008)]
    land(journal, read("early", "B", 2008, notices=2))
    assert notices(tmp_path, "notice_id", "lodged_year") == [("A-1", 2010), ("B-1", 2008), ("B-2", 2008)]
    land(journal, read("late", "C", 2010))
    assert {row["notice_id"] for row in rows(tmp_path, "transactions")} == {"B-1", "B-2", "C-1"}
    assert len(rows(tmp_path, "documents")) == 2


def test_a_worse_reading_never_replaces_a_better(journal, tmp_path, monkeypatch):
    version = landing.EXTRACTOR_VERSION
    monkeypatch.setattr(landing, "EXTRACTOR_VERSION", version + 1)
    land(journal, read("a", "A", holder_name="Newer"))
    land(journal, read("copy", "A", holder_name="Summary"), summary_only=True)
    land(journal, (Source("a", 1), Extraction.failure("a", "crashed", "A", Grade.FAULT)))
    land(journal, (Source("copy", 1, document_id="A"), Extraction.failure("copy", "no answer", None, Grade.UNREAD)))
    monkeypatch.setattr(landing, "EXTRACTOR_VERSION", version)
    land(journal, read("a", "A", holder_name="Older"))
    assert notices(tmp_path, "holder_name") == [("Newer",)]
    assert [row["status"] for row in rows(tmp_path, "documents")] == ["ok", "ok"]


def test_a_correction_settles_a_held_value_moves_its_year_and_outlives_a_new_reading(journal, tmp_path):
    held = {"event_date": None, "review": [ReviewItem(field="event_date", guess="2008-03-04", reason="smudged")]}
    land(journal, read("a", "A", **held))
    assert [(row["field"], row["guess"]) for row in rows(tmp_path, "fields")] == [("event_date", "2008-03-04")]
    journal.add_corrections([Correction("A-1", "event_date", "2008-03-09", "kim")])
    publish(journal)
    assert notices(tmp_path, "event_date", "lodged_year", "held_fields") == [(dt.date(2008, 3, 9), 2008, [])]
    land(journal, read("a", "A", **held))
    assert notices(tmp_path, "event_date") == [(dt.date(2008, 3, 9),)]
    assert by_name(tmp_path)["a"]["status"] == "ok"


def test_an_absurd_number_does_not_block_the_others(journal, tmp_path):
    land(journal, read("a", "A", present_votes=10**30), read("b", "B", present_votes=5))
    assert notices(tmp_path, "notice_id", "present_votes") == [("A-1", None), ("B-1", 5)]


def test_only_the_parts_that_change_are_written(journal, tmp_path, small_parts):
    land(journal, *(read(name, name, 2008) for name in "abcde"))
    before = {file.key: file.version for file in journal.lake.store.list("notices")}
    land(journal, read("c", "c", 2008))
    written = [file.key for file in journal.lake.store.list("notices") if before[file.key] != file.version]
    assert written == ["notices/year=2008/part-00002.parquet"]


def test_a_crash_before_any_write_is_mended_even_after_further_changes(tmp_path, small_parts, monkeypatch):
    first, second = [read("a", "A", 2008), read("b", "B", 2009)], [read("a", "C", 2010), read("b", "B", 2011)]
    calm = Journal(Lake.create(tmp_path / "calm"))
    land(calm, *first, *second)
    start = Journal(Lake.create(tmp_path / "start"))
    publish(start)
    landing.land(start, "run", first)
    update = FolderStore.update

    for writes in count():
        lake, allowed = shutil.copytree(tmp_path / "start", tmp_path / str(writes)), [None] * writes
        journal, finished = Journal(Lake.open(lake)), False
        with monkeypatch.context() as patch, suppress(IndexError):
            patch.setattr(FolderStore, "update", lambda *given, left=allowed: (left.pop(), update(*given))[1])
            publish(journal)
            finished = True
        assert_only_finished_files(lake)
        land(journal, *second)
        assert contents(lake) == contents(tmp_path / "calm")
        if finished:
            break
    assert writes > 10


def test_a_slow_publisher_cannot_bring_back_old_rows(journal, tmp_path, monkeypatch):
    landing.land(journal, "run", [read("a", "A", 2008)])
    replace_files = ledger._replace_files

    def overtaken(store, files, claim):
        if "notices/year=2008/part-00001.parquet" in files:
            monkeypatch.undo()
            land(Journal(journal.lake), read("a", "B", 2009))
        return replace_files(store, files, claim)

    monkeypatch.setattr(ledger, "_replace_files", overtaken)
    publish(journal)
    assert notices(tmp_path, "notice_id") == [("B-1",)]
    assert {row["notice_id"] for row in rows(tmp_path, "addresses")} == {"B-1"}


@pytest.mark.parametrize("place", ["folder", "s3"])
def test_writers_at_once_lose_nothing_and_double_nothing(request, tmp_path, small_parts, place):
    lake = f"{request.getfixturevalue('s3_bucket') if place == 's3' else tmp_path}/a lake+é%41"

    def write(writer):
        journal = Journal(Lake.create(lake))
        for step in range(3):
            land(journal, read(f"{writer}{step}", f"{writer}{step}", 2008), read(f"{writer}copy{step}", f"S{step}"))

    with ThreadPoolExecutor(3) as threads:
        list(threads.map(write, "xyz"))
    assert notices(lake, "document_id") == [(f"{writer}{step}",) for writer in "Sxyz" for step in range(3)]
    assert len(rows(lake, "documents")) == 18


def test_deleted_tables_come_back_but_a_deleted_journal_does_not_empty_them(journal, tmp_path):
    land(journal, read("a", "A", 2008))
    whole = contents(tmp_path)
    shutil.rmtree(tmp_path / "notices")
    publish(journal)
    assert contents(tmp_path) == whole
    shutil.rmtree(tmp_path / "_journal")
    with pytest.raises(FormnluError, match="older than its tables"):
        publish(Journal(journal.lake))
    assert contents(tmp_path) == whole


def test_the_journal_stays_compact_over_many_nights(journal, tmp_path):
    # What a killed run left long ago, and what another run has written but not yet committed.
    litter, under_way = (tmp_path / "_journal" / "shelf=index" / name for name in ("old.parquet", "new.parquet"))
    landing.land(journal, "run", [read("0", "0")])
    under_way.touch()
    litter.touch()
    os.utime(litter, (0, 0))
    for night in range(1, 40):
        landing.land(journal, "run", [read(str(night), str(night))])
        journal.compact()
    assert len(journal._latest().file_uris()) <= 2 * 16
    assert (litter.exists(), under_way.exists()) == (False, True)
    publish(Journal(journal.lake))
    assert len(rows(tmp_path, "notices")) == 40


def test_a_derived_part_is_built_only_when_it_lags(journal, tmp_path):
    builds, schema = [], pa.schema({"lodged_year": pa.int64()})

    def build(part):
        builds.append(part)
        return pa.table({"lodged_year": [int(part)]})

    for fingerprints in ({"2008": "a", "2009": "a"}, {"2008": "a", "2009": "b"}, {"2009": "b"}):
        publish_in_parts(journal.lake.store, 0, fingerprints, "years", schema, build)
    assert builds == ["2008", "2009", "2009"]
    assert list(pd.read_parquet(tmp_path / "years").year) == [2009]


def test_a_derived_table_keeps_the_files_of_years_that_did_not_change(journal):
    versions = []
    for stamp in ("one", "two"):
        table = pa.table({"lodged_year": [2008, 2009], "note": ["same", stamp]})
        publish_whole(journal.lake.store, 0, stamp, "notes", table)
        versions.append(set(journal.lake.store.list("notes")))
    assert [file.key for file in versions[1] - versions[0]] == ["notes/year=2009/notes.parquet"]


def test_a_newer_format_is_refused(journal, tmp_path):
    (tmp_path / FORMAT_KEY).write_text('{"format_version": 99}')
    for opening in (Lake.open, Lake.create):
        with pytest.raises(FormnluError, match=r"format version 99.*upgrade"):
            opening(tmp_path)


def test_a_path_that_deltalake_cannot_take_is_refused(tmp_path):
    with pytest.raises(FormnluError, match="cannot hold '\\['"):
        Lake.create(tmp_path / "lake [old]")
