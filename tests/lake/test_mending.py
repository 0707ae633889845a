"""What spoilt objects, damaged files and readers in mid-run meet."""

import pytest

from formnlu_core.domain.records import Record, Status
from formnlu_core.errors import FormnluError
from formnlu_core.lake import landing
from formnlu_core.lake.entries import Extraction, Grade, Source
from formnlu_core.lake.ledger import LEDGER
from formnlu_core.lake.publishing import publish
from formnlu_core.storage.folder import FolderStore
from tests.support.lakes import by_name, contents, notices, read, rows
from tests.support.lakes import land_and_publish as land


def spoilt(key, document_id, grade=Grade.FINAL):
    return Source(key, 1), Extraction.failure(key, f"{document_id} is bad", document_id, grade)


def test_only_a_readable_file_displaces_a_reading(journal, tmp_path, monkeypatch):
    land(journal, *(read(key, key.upper()) for key in "abcde"))
    land(journal, spoilt("a", "HTML"), spoilt("b", None), spoilt("c", "CRASH", Grade.FAULT), spoilt("d", "HTML"))
    monkeypatch.setattr(landing, "EXTRACTOR_VERSION", landing.EXTRACTOR_VERSION + 1)
    letter = Extraction.of(Record(file="d", status=Status.NOT_A_NOTICE), "LETTER")
    land(journal, spoilt("a", "CUT"), (Source("d", 1), letter), spoilt("e", "E"))
    assert notices(tmp_path, "document_id") == [("A",), ("B",), ("C",), ("E",)]
    columns = ("document_id", "failed_document_id", "status", "reason")
    assert {key: tuple(map(row.get, columns)) for key, row in by_name(tmp_path).items()} == {
        "a": ("A", "CUT", "failed", "CUT is bad"),
        "b": ("B", None, "failed", "None is bad"),
        "c": ("C", "CRASH", "failed", "CRASH is bad"),
        "d": ("LETTER", None, "not_a_notice", None),
        "e": ("E", None, "ok", None),
    }


def test_what_was_forgotten_does_not_return_behind_an_unreadable_file(journal, tmp_path):
    land(journal, read("a", "A"))
    landing.forget(journal, ["a"])
    land(journal, spoilt("a", "HTML"))
    assert (notices(tmp_path), by_name(tmp_path)["a"]["document_id"]) == ([], "HTML")


@pytest.mark.parametrize("kept", [0, 100])
def test_a_truncated_table_or_ledger_is_mended(journal, tmp_path, kept):
    land(journal, read("a", "A", 2008))
    whole = contents(tmp_path)
    for key in ("transactions/year=2008/part-00001.parquet", "notices/year=0/empty.parquet", LEDGER):
        (tmp_path / key).write_bytes((tmp_path / key).read_bytes()[:kept])
        if key != LEDGER:
            with pytest.raises(FormnluError, match="ingest` mends"):
                contents(tmp_path)
        publish(journal)
        assert contents(tmp_path) == whole


def test_no_notice_is_ever_seen_without_its_document_and_trades(journal, tmp_path, monkeypatch):
    land(journal, read("a", "A", 2008), read("b", "B", 2008))
    update, seen = FolderStore.update, []

    def watched(store, key, change):
        def looking(held):  # no other write can happen meanwhile
            ids = {row["notice_id"] for row in rows(tmp_path, "notices")}
            documents = {f"{row['document_id']}-1" for row in rows(tmp_path, "documents")}
            seen.append(ids - (documents & {row["notice_id"] for row in rows(tmp_path, "transactions")}))
            return change(held)

        return update(store, key, looking)

    monkeypatch.setattr(FolderStore, "update", watched)
    land(journal, read("a", "C", 2008), read("b", "B", 2009))
    assert (len(seen) > 10, any(seen)) == (True, False)
    assert notices(tmp_path, "document_id") == [("B",), ("C",)]
