"""The commands, as a user calls them."""

import json
import subprocess
import sys

import httpx
import pytest

from flows.artifacts import as_markdown
from flows.cli import build_command
from flows.ingestion import backfill, ingest, reprocess
from flows.settings import Settings
from formnlu_core.domain.records import EXTRACTOR_VERSION, Record, Status
from formnlu_core.ingestion.run import Report, RunFailedError
from formnlu_core.lake.entries import Run
from formnlu_core.lake.journal import Journal
from formnlu_core.lake.lake import Lake
from tests.support.lakes import by_name, contents, fill, land_records, notice_pdf, rows

HTML = b"<!doctype html><title>Access denied</title>"
ONE = Settings(workers=1)


def test_extract_prints_a_line_for_each_file_in_order_and_fails_if_one_did(formnlu, tmp_path):
    fill(tmp_path, {"in/a.pdf": 1, "in/b.pdf": HTML, "in/deep/c.pdf": 2, "d.pdf": 3})
    done = formnlu("extract", "--json", "in", "d.pdf", cwd=tmp_path, check=False)
    records = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(record["file"], len(record["notices"])) for record in records] == [
        ("in/a.pdf", 1),
        ("in/b.pdf", 0),
        ("in/deep/c.pdf", 1),
        ("d.pdf", 1),
    ]
    assert (records[1]["status"], done.returncode, done.stderr) == ("failed", 1, "1 of 4 files failed\n")

    shown = formnlu("extract", "d.pdf", cwd=tmp_path, env={"FORMNLU_SUMMARY_ONLY": "1"}).stdout
    assert f"Form {records[3]['notices'][0]['form']}" in shown
    assert records[3]["notices"][0]["transactions"]
    assert "trades" not in shown


def test_the_command_line_starts_without_heavy_imports():
    script = "import sys, flows.cli; flows.cli.build_command(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"prefect", "pandas", "pyarrow", "boto3", "duckdb", "torch", "onnxruntime"} & set(loaded)


def test_every_option_has_a_variable():
    options = [option for command in build_command().commands.values() for option in command.params]
    assert all(option.envvar.startswith("FORMNLU_") for option in options if option.opts[0].startswith("-"))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["extract", "absent.pdf"], "no file or folder absent.pdf"),
        (["extract", ".", "--workers", "0"], "--workers"),
        (["ingest", "s3://me:hunter2@bucket", "--lake", "lake"], "only a bucket"),
        (["reprocess", "--lake", "lake", "--status", "good"], "not a status"),
        (["backfill", ".", "--lake", "lake", "--year", "08"], "not a year"),
    ],
)
def test_a_wrong_call_exits_2(formnlu, tmp_path, arguments, cause):
    done = formnlu(*arguments, cwd=tmp_path, check=False)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr
    assert "hunter2" not in done.stderr
    assert not list(tmp_path.iterdir())


def test_a_night_reads_only_what_is_new_or_changed(prefect, formnlu, tmp_path):
    source, lake = fill(tmp_path, {"a.pdf": 1, "b.pdf": 2, "c.pdf": HTML}), str(tmp_path / "lake")  # a lake inside
    first = ingest(source, lake, settings=Settings(workers=1, summary_only=True)).run
    assert (first.documents, first.notices, first.failed, rows(lake, "transactions")) == (3, 2, 1, [])
    assert ingest(source, lake, settings=ONE).run.documents == 3
    assert rows(lake, "transactions")

    before, gone = contents(lake), by_name(lake)["b.pdf"]["document_id"]
    assert ingest(source, lake).run.unchanged == 3
    assert contents(lake) == before

    (tmp_path / "a.pdf").unlink()
    fill(tmp_path, {"b.pdf": 3})
    assert ingest(source, lake).run.documents == 1
    assert len(rows(lake, "notices")) == 2
    assert gone not in str(contents(lake))

    status = json.loads(formnlu("status", "--json", env={"FORMNLU_LAKE": lake}).stdout)
    assert [(run["state"], run["documents"]) for run in status["runs"]] == [("completed", n) for n in (1, 0, 3, 3)]
    assert sum(sum(row["statuses"].values()) for row in status["coverage"] if row["carrier"] == "digital") == 2
    [failure] = status["failures"]
    assert "HTML" in failure["reason"]
    assert failure["reason"] in formnlu("status", "--lake", lake).stdout


def test_a_backfill_takes_its_years_and_reports_objects_with_none(prefect, formnlu, tmp_path):
    files = {"2008/a.pdf": 1, "asxpdf/20090318/b.pdf": 2, "2015-03-18_c.pdf": 3, "02008123.pdf": 4}
    source, lake = fill(tmp_path / "in", files), str(tmp_path / "lake")
    shown = formnlu("backfill", source, "--lake", lake, "--year", "2003-2008", "--year", "2009", "--dry-run").stdout
    assert "Would read 2 documents" in shown
    assert "02008123.pdf" in shown
    assert not (tmp_path / "lake").exists()

    run = backfill(source, lake, ["2008-2009"], settings=ONE).run
    assert (run.documents, run.undated) == (2, 1)
    assert {name: row["lodged_year"] for name, row in by_name(lake).items()} == {"a.pdf": 2008, "b.pdf": 2009}

    manifest = tmp_path / "in" / "manifest.csv"
    manifest.write_text("file,ticker,released\n02008123.pdf,EXR,18/03/2010 10:15\n2008/a.pdf,SAM,2010-01-04\n")
    report = backfill(source, lake, [2010], str(manifest), settings=ONE)
    assert (report.run.documents, report.relabelled, report.run.undated) == (1, 1, 0)
    manifest.unlink()
    assert ingest(source, lake, settings=ONE).run.documents == 1
    assert sorted(row["lodged_year"] for row in rows(lake, "notices")) == [2009, 2010, 2010, 2015]
    assert [by_name(lake)[name]["ticker"] for name in ("a.pdf", "b.pdf", "02008123.pdf")] == ["SAM", None, "EXR"]


def test_reprocess_chooses_by_status_year_and_version_and_says_what_changed(prefect, formnlu, tmp_path):
    source, lake = fill(tmp_path / "in", {"2008/a.pdf": 1, "2008/b.pdf": 2, "2009/c.pdf": 3}), str(tmp_path / "lake")
    misread = {"2008/a.pdf": Status.FAILED, "2008/b.pdf": Status.NOT_A_NOTICE, "2009/c.pdf": Status.FAILED}
    land_records(Journal(Lake.create(lake)), [Record(file=f"{source}/{key}", status=misread[key]) for key in misread])

    assert reprocess(lake, extractor_versions=[EXTRACTOR_VERSION - 1], dry_run=True).to_read.total() == 0
    shown = formnlu("reprocess", "--lake", lake, "--status", "failed", "--year", "2008").stdout
    assert "Changed: 1 document." in shown
    assert "status failed → " in shown
    assert len(rows(lake, "notices")) == 1

    report = reprocess(lake, extractor_versions=[EXTRACTOR_VERSION], settings=ONE)
    assert (report.run.documents, report.changed, len(rows(lake, "notices"))) == (3, 2, 3)


def test_bad_files_each_get_their_cause_and_fail_the_flow_only_if_they_are_most(prefect, tmp_path):
    bad = {"empty.pdf": b"", "page.pdf": HTML, "cut.pdf": notice_pdf(1)[:300], "huge.pdf": b""}
    source, lake = fill(tmp_path / "in", bad | {"good.pdf": 1}), str(tmp_path / "lake")
    with (tmp_path / "in" / "huge.pdf").open("wb") as huge:
        huge.truncate(300_000_000)
    assert ingest(source, lake, settings=ONE).run.failed == 4
    reasons = {name: row["reason"] for name, row in by_name(lake).items()}
    assert "empty" in reasons["empty.pdf"]
    assert "250 MB" in reasons["huge.pdf"]
    assert len(set(reasons.values())) == 5

    fill(source, {f"{number}.pdf": HTML for number in range(19)} | {"also good.pdf": 2})
    with pytest.raises(RunFailedError, match="19 of 20") as failure:
        ingest(source, lake, settings=ONE)
    assert prefect.read_flow_run(failure.value.report.run.run_id).state.is_failed()
    assert len(rows(lake, "notices")) == 2


def test_a_key_stays_text_in_the_artifact():
    report = Report(Run(run_id="", command="ingest", failed=1), "lake", failures=[("[a](b)|<img>\n_c_.pdf", "bad")])
    assert r"| \[a\](b)\|\<img\> \_c\_.pdf | bad |" in as_markdown(report)


def test_our_own_server_takes_no_orders_from_a_web_page(prefect_api):
    page = {"Origin": "https://example.org"}
    assert "access-control-allow-origin" not in httpx.get(f"{prefect_api}/health", headers=page).headers
    assert httpx.post(f"{prefect_api}/flows/", content='{"name": "planted"}', headers=page).status_code == 403
