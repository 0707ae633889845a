"""What happens to a source over the years: it is spoilt, moved, relabelled and read by newer models."""

import datetime as dt
import io
import json
import shutil

import pytest
from reportlab.pdfgen.canvas import Canvas

from flows.ingestion import ingest, reprocess
from flows.settings import Settings
from flows.summary import listings
from formnlu_core.errors import UsageError
from formnlu_core.ingestion import planning
from formnlu_core.ingestion.forgetting import forget
from formnlu_core.ingestion.run import RunFailedError
from formnlu_core.lake.entries import Correction, Run, RunState, now
from formnlu_core.lake.journal import Journal
from formnlu_core.lake.lake import Lake
from formnlu_core.lake.landing import land
from formnlu_core.lake.publishing import publish_runs
from formnlu_core.register import api
from tests.support.lakes import (
    by_name,
    contents,
    fill,
    land_and_publish,
    notice_pdf,
    notices,
    read,
    released_lake,
    rows,
)

HTML = b"<!doctype html><title>Access denied</title>"
ONE = Settings(workers=1)


def listed(report, title):
    return next((listing.rows for listing in listings(report) if listing.title.startswith(title)), [])


def test_error_pages_erase_nothing(prefect, tmp_path):
    files = {f"{seed}.pdf": seed % 3 for seed in range(20)}
    source, lake = fill(tmp_path / "in", files), str(tmp_path / "lake")
    ingest(source, lake, settings=ONE)
    before, held = contents(lake), api.sql("FROM positions WHERE NOT inferred ORDER BY ALL", lake)
    fill(source, dict.fromkeys(files, HTML))
    with pytest.raises(RunFailedError, match="20 of 20"):
        ingest(source, lake, settings=ONE)
    assert contents(lake) | {"documents": None} == before | {"documents": None}
    assert (len(held), api.sql("FROM positions WHERE NOT inferred ORDER BY ALL", lake).equals(held)) == (3, True)
    assert all(row["status"] == "failed" and "HTML" in row["reason"] for row in rows(lake, "documents"))
    assert ingest(source, lake).run.unchanged == 20


def test_a_moved_source_is_not_read_again_and_its_old_keys_can_be_forgotten(prefect, formnlu, tmp_path):
    old, lake = fill(tmp_path / "in", {"a.pdf": 1, "b.pdf": 2}), str(tmp_path / "lake")
    ingest(old, lake, settings=ONE)
    new = fill(shutil.move(old, tmp_path / "inbox"), {"b.pdf": 3})
    (tmp_path / "inbox" / "loop").symlink_to("loop")
    report = ingest(new, lake, settings=ONE)
    assert (report.run.documents, report.run.unchanged, len(rows(lake, "notices"))) == (1, 1, 3)
    assert listed(report, "Passed over") == [(f"{new}/loop", "too many levels of symbolic links")]

    before = contents(lake)
    shown = formnlu("forget", "in/", "--lake", lake, "--dry-run", cwd=tmp_path).stdout
    assert "Would forget 2 documents and 1 notice.\nStaying, as other keys hold the same bytes: 1 notice." in shown
    assert contents(lake) == before
    forget(Lake.open(lake), old)
    assert sorted(row["source_uri"] for row in rows(lake, "documents")) == [f"{new}/a.pdf", f"{new}/b.pdf"]
    assert {row["notice_id"] for row in rows(lake, "transactions")} == {name for (name,) in notices(lake, "notice_id")}
    assert len(rows(lake, "notices")) == len(api.sql("FROM positions WHERE NOT inferred", lake)) == 2
    with pytest.raises(UsageError, match=f"Nothing under {old} is in the lake, whose keys are like {new}/a.pdf"):
        forget(Lake.open(lake), old)

    forget(Lake.open(lake), new)
    assert not any(contents(lake).values())
    assert (ingest(new, lake, settings=ONE).run.unchanged, len(rows(lake, "notices"))) == (2, 2)


def test_a_correction_follows_a_new_download_or_the_run_says_that_it_lapsed(prefect, tmp_path):
    source, lake = fill(tmp_path / "in", {"a.pdf": 1, "b.pdf": 2}), str(tmp_path / "lake")
    ingest(source, lake, settings=ONE)
    corrections = [Correction(name, "holder_name", "Corrected", "kim") for (name,) in notices(lake, "notice_id")]
    Journal(Lake.open(lake)).add_corrections(corrections)
    fill(source, {"a.pdf": notice_pdf(1) + b"\n", "b.pdf": 3})
    [(lapse,)] = listed(ingest(source, lake, settings=ONE), "Corrections")
    assert ("b.pdf" in lapse, notices(lake, "holder_name").count(("Corrected",))) == (True, 1)


def test_a_headline_that_promises_a_notice_sends_a_file_without_one_to_review(prefect, tmp_path):
    def letter(text):
        canvas = Canvas(pdf := io.BytesIO())
        for line in range(20):
            canvas.drawString(72, 720 - 20 * line, f"{text}, as the board resolved at its meeting in March.")
        canvas.save()
        return pdf.getvalue()

    manifest, lake = tmp_path / "manifest.csv", str(tmp_path / "lake")
    source = fill(tmp_path / "in", {"early.pdf": letter("One"), "other.pdf": letter("Two")})
    assert ingest(source, lake, settings=ONE).run.not_a_notice == 2
    fill(source, {"late.pdf": letter("Three")})
    manifest.write_text("file,headline\nearly,Change in substantial holding\nlate,Form 603\nother,Dividend\n")
    report = ingest(source, lake, str(manifest), settings=ONE)
    assert (report.run.documents, report.run.needs_review) == (1, 1)
    assert [headline for _, headline in listed(report, "For review")] == ["Change in substantial holding", "Form 603"]
    found = {name: (row["status"], "headline" in row["reason"]) for name, row in by_name(lake).items()}
    held = ("needs_review", True)
    assert found == {"early.pdf": held, "late.pdf": held, "other.pdf": ("not_a_notice", False)}


def test_outdated_is_what_another_extractor_or_other_weights_read(prefect, tmp_path, monkeypatch):
    source, lake = fill(tmp_path / "in", {"a.pdf": 1}), str(released_lake(tmp_path / "lake"))
    ingest(source, lake, settings=ONE)
    assert by_name(lake)["a.pdf"]["weights"] == planning.weights_id()
    assert reprocess(lake, outdated=True, dry_run=True).to_read.total() == 13
    monkeypatch.setattr(planning, "weights_id", lambda: "retrained")
    assert reprocess(lake, outdated=True, dry_run=True).to_read.total() == 14
    fill(source, {"copy.pdf": 1})
    assert ingest(source, lake, settings=ONE).run.documents == 1


def test_status_counts_what_a_run_has_landed_and_tells_a_monitor_when_an_ingest_is_overdue(formnlu, tmp_path):
    journal, two_days_ago = Journal(Lake.create(tmp_path)), now() - dt.timedelta(2)
    land_and_publish(journal)
    done = {"state": RunState.COMPLETED, "started_at": two_days_ago}
    journal.add_run(Run(run_id="night", command="ingest", finished_at=two_days_ago, **done))
    journal.add_run(Run(run_id="past", command="backfill", finished_at=now(), **done))
    journal.add_run(Run(run_id="going", command="ingest"))
    publish_runs(journal)
    land(journal, "going", [read("a", "A", notices=2), read("b", "B")])

    late = formnlu("status", "--lake", tmp_path, "--check", check=False)
    assert (late.returncode, late.stdout.startswith("Overdue: the last ingest completed on")) == (3, True)
    status = json.loads(formnlu("status", "--lake", tmp_path, "--check", "--overdue-after", "49", "--json").stdout)
    going = status["runs"][0]
    assert (status["overdue"], going["state"], going["documents"], going["notices"]) == (False, "unfinished", 2, 3)
