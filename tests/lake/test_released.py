"""A lake that an earlier release wrote opens whole."""

import datetime as dt
import json
from concurrent.futures import ThreadPoolExecutor

import duckdb
import pandas as pd
import pyarrow.parquet as pq
import pytest

from formnlu_core.lake.journal import Journal
from formnlu_core.lake.lake import FORMAT_KEY, FORMAT_VERSION, Lake
from formnlu_core.lake.landing import land
from formnlu_core.lake.publishing import publish
from formnlu_core.lake.schemas import TABLES
from formnlu_core.lake.views import table_query
from formnlu_core.lake.years import SYDNEY
from formnlu_core.register import api
from formnlu_core.register.publishing import publish_register
from formnlu_core.storage.opening import open_store
from tests.support.lakes import assert_only_finished_files, by_name, read, released_lake, rows


def written(lake, table):
    return [row for path in (lake / table).rglob("*.parquet") for row in pq.ParquetFile(path).read().to_pylist()]


def assert_corrected_and_aliased(lake):
    holders = api.holders("Wattlebird", lake)
    assert list(holders[holders.holder == "Kestrel Group"].pct) == [12.5]
    assert api.sql("SELECT count(*) AS found FROM transactions WHERE quantity = 777", lake).found[0] == 1


def test_queries_answer_before_any_run_and_write_nothing(tmp_path):
    lake = released_lake(tmp_path)
    before = list(open_store(str(lake)).list())
    for name, table in TABLES.items():
        found = duckdb.sql(table_query(Lake.open(lake), name))
        assert (found.columns, len(found)) == ([*table.schema.names, "year"], len(written(lake, name)))
        assert len(rows(lake, name)) == len(found)
    assert_corrected_and_aliased(lake)
    assert list(open_store(str(lake)).list()) == before


def test_the_next_run_rebuilds_it_whole(tmp_path):
    lake = released_lake(tmp_path)
    old = {name: written(lake, name) for name in TABLES if name != "documents"}
    documents = by_name(lake)
    assert (len(old["notices"]), len(documents)) == (11, 13)

    # That release left a corrected trade's votes as they were, and its notice unreconciled.
    [trade] = [row for row in old["transactions"] if row["quantity"] == 777]
    [notice] = [row for row in old["notices"] if row["notice_id"] == trade["notice_id"]]
    trade["votes_affected"], notice["trades_reconcile"] = 777, False
    notice["checks"].append(notice["checks"][-1] | {"field": "transactions.0.votes_affected"})

    journal = Journal(Lake.open(lake))
    publish(journal)
    publish_register(journal)
    assert_only_finished_files(lake)
    assert json.loads((lake / FORMAT_KEY).read_text())["format_version"] == FORMAT_VERSION
    assert journal.lake.has_current_tables()
    for name, before in old.items():
        after = written(lake, name)
        assert len(pd.read_parquet(lake / name)) == len(after)
        assert [row for row in before if not any(row.items() <= other.items() for other in after)] == []
    assert_corrected_and_aliased(lake)

    # Two faults of that release are put right: it lost a notice to an error page, and took a day for its first moment.
    changed = {
        (key, column): row[column]
        for key, row in by_name(lake).items()
        for column in ("status", "reason", "ticker", "headline", "released_at", "extractor_version")
        if row[column] != documents[key][column]
    }
    assert changed == {("01.pdf", "released_at"): dt.datetime(2023, 3, 28, 23, 59, 59, tzinfo=SYDNEY)}
    assert [key for key, row in by_name(lake).items() if row["release_estimated"]] == ["01.pdf"]
    assert by_name(lake)["11.pdf"]["document_id"] in {row["document_id"] for row in rows(lake, "notices")}
    assert len(rows(lake, "notices")) == 12


@pytest.mark.parametrize("place", ["folder", "s3"])
def test_its_journal_takes_new_entries_from_writers_at_once(request, tmp_path, place):
    lake = released_lake(f"{request.getfixturevalue('s3_bucket')}/lake" if place == "s3" else tmp_path)

    def write(writer):
        journal = Journal(Lake.open(lake))
        for step in range(6):
            land(journal, "run", [read(f"{writer}{step}", f"{writer}{step}")])

    with ThreadPoolExecutor(3) as threads:
        list(threads.map(write, "xyz"))
    journal = Journal(Lake.open(lake))
    journal.compact()  # which merges files of both formats
    snapshot = journal.snapshot()
    assert (len(snapshot.documents), len(snapshot.corrections)) == (13 + 18, 18)
    assert snapshot.documents["release_estimated"].to_pylist().count(True) == 1
    assert json.loads(journal.lake.store.read(FORMAT_KEY)) == {"format_version": FORMAT_VERSION, "tables_version": 1}
