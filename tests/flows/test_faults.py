"""Kills, crashes and races. After each, a rerun must leave the tables of an undisturbed run."""

import json
import signal
import time

import psutil
import pytest

from flows.ingestion import ingest
from flows.settings import Settings
from formnlu_core.ingestion.planning import MOST_TRIES
from tests.support.lakes import assert_only_finished_files, by_name, complaints, contents, eventually, fill, rows

FILES = {f"{2008 + seed % 2}/{seed}.pdf": seed for seed in range(24)}
ONE = Settings(workers=1)


@pytest.fixture(scope="module")
def calm(formnlu, tmp_path_factory):
    """A source, and the tables of an undisturbed run over it."""
    folder = tmp_path_factory.mktemp("calm")
    source = fill(folder / "in", FILES)
    formnlu("ingest", source, "--lake", folder / "lake")
    assert len(rows(folder / "lake", "notices")) == len(FILES)
    return source, contents(folder / "lake")


@pytest.mark.parametrize("table", ["documents", "transactions"])
def test_a_kill_between_the_journal_and_a_table(prefect, formnlu, faults, calm, tmp_path, table):
    source, expected = calm
    killed = formnlu("ingest", source, "--lake", tmp_path, env=faults | {"FAULT_KILL_BEFORE": table}, check=False)
    assert killed.returncode == -signal.SIGKILL
    assert_only_finished_files(tmp_path)
    assert not rows(tmp_path, table)
    assert ingest(source, str(tmp_path)).run.documents == 0
    assert contents(tmp_path) == expected
    assert sorted(run["state"] for run in rows(tmp_path, "runs")) == ["completed", "unfinished"]


def test_kills_from_outside_at_each_phase_leave_no_worker_and_lose_nothing(prefect, formnlu, calm, tmp_path):
    source, expected = calm
    # As the lake is made, as its empty tables are written, and as the first batch is committed.
    for sign in ("_lake", "documents", "_journal/shelf=index"):
        with formnlu.start("ingest", source, "--lake", tmp_path, "--workers", "2") as run:
            while not (tmp_path / sign).exists() and run.poll() is None:
                time.sleep(0.005)
            workers = psutil.Process(run.pid).children()
            run.kill()
            run.communicate(timeout=30)  # which ends only when the workers, which share its stderr, have too
        assert_only_finished_files(tmp_path)
    assert len(workers) == 2
    ingest(source, str(tmp_path))
    assert contents(tmp_path) == expected


def test_a_night_and_a_backfill_at_once_under_a_reader(formnlu, calm, tmp_path):
    source, expected = calm
    with (
        formnlu.start("ingest", source, "--lake", tmp_path) as night,
        formnlu.start("backfill", source, "--lake", tmp_path, "--year", "2009") as past,
    ):
        eventually(lambda: assert_only_finished_files(tmp_path) or None not in (night.poll(), past.poll()))
        assert [(run.returncode, complaints(run.stderr.read())) for run in (night, past)] == [(0, "")] * 2
    assert contents(tmp_path) == expected


def test_a_document_that_breaks_its_worker_fails_alone_and_is_read_the_next_night(prefect, formnlu, faults, tmp_path):
    names = ["0", "1-segfault", "2", "3-hang", "4-glutton", "5-bug", "6"]
    source, lake = fill(tmp_path / "in", dict(zip(names, range(7), strict=True))), str(tmp_path / "lake")
    limits = ["--time-limit", "5", "--memory-limit", "600", "--workers", "1"]
    formnlu("ingest", source, "--lake", lake, *limits, env=faults)
    assert {name: row["reason"] for name, row in by_name(lake).items() if row["status"] == "failed"} == {
        "1-segfault": "the worker that was reading it crashed (SIGSEGV)",
        "3-hang": "the worker that was reading it ran past the time limit of 5 s",
        "4-glutton": "the worker that was reading it ran past the memory limit of 600 MB",
        "5-bug": "the render stage raised KeyError('a bug')",
    }
    assert len(rows(lake, "notices")) == 3

    assert ingest(source, lake, settings=ONE).run.documents == 4
    ingest(source, str(tmp_path / "calm"), settings=ONE)
    assert contents(lake) == contents(tmp_path / "calm")


def test_a_document_that_always_fails_is_given_up_until_it_changes(prefect, faults, monkeypatch, tmp_path):
    monkeypatch.setenv("PYTHONPATH", faults["PYTHONPATH"])
    source, lake = fill(tmp_path / "in", {"bug.pdf": 1}), str(tmp_path / "lake")
    assert [ingest(source, lake).run.failed for _ in range(MOST_TRIES + 1)] == [1] * MOST_TRIES + [0]
    fill(source, {"bug.pdf": 2})
    assert ingest(source, lake, settings=ONE).run.documents == 1


def test_a_worker_that_the_system_kills_costs_extract_one_file(formnlu, faults, tmp_path):
    fill(tmp_path, {"a.pdf": 1, "b-oom.pdf": 2, "c.pdf": 3})
    done = formnlu("extract", tmp_path, "--json", "--workers", "1", env=faults, check=False)
    reasons = [json.loads(line)["reason"] for line in done.stdout.splitlines()]
    assert reasons == [None, "the worker that was reading it was killed (SIGKILL), perhaps for want of memory", None]


def test_an_unwritable_lake_gives_one_line(formnlu, calm, tmp_path):
    (tmp_path / "file").touch()
    done = formnlu("ingest", calm[0], "--lake", tmp_path / "file" / "lake", check=False)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
    assert "not a directory" in done.stderr
