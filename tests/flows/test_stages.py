"""Each Prefect task does its own stage's work, through the real flow and worker."""

import os
from collections import Counter
from pathlib import Path

import pytest
from pypdfium2 import PdfDocument

from flows.ingestion import ingest
from flows.settings import Settings
from formnlu_core.samples.files import make_sample
from tests.support.lakes import fill, rows
from tests.support.pdfs import joined, prose, scanned
from tests.support.scans import first_page

OWN_STAGES = {
    ("raster", "RENDER"),
    ("detector", "LAYOUT"),
    ("recogniser", "OCR"),
    ("close_reader", "OCR"),
    ("pointer", "EXTRACT"),
}


@pytest.fixture
def traced_ingest(prefect, tmp_path, monkeypatch):
    def run(files, **settings):
        tracing = Path(__file__).parents[1] / "support" / "tracing"
        monkeypatch.setenv("PYTHONPATH", str(tracing), prepend=os.pathsep)
        monkeypatch.setenv("TRACE", str(tmp_path / "trace"))
        ingest(fill(tmp_path / "in", files), str(tmp_path / "lake"), settings=Settings(workers=1, **settings))
        return Counter(tuple(line.split()) for line in (tmp_path / "trace").read_text().splitlines())

    return run


def test_128_scans_whose_pixels_do_not_fit_at_once(traced_ingest, tmp_path):
    pages = [first_page(make_sample(seed, form="604", plain=True).data) for seed in range(4)]
    calls = traced_ingest({f"{n}.png": pages[n % 4] + bytes(n) for n in range(128)}, summary_only=True)
    assert OWN_STAGES - {("close_reader", "OCR")} <= set(calls) <= OWN_STAGES
    assert calls["raster", "RENDER"] == calls["pointer", "EXTRACT"] == len(rows(tmp_path / "lake", "notices")) == 128
    [run] = rows(tmp_path / "lake", "runs")
    assert min(run[f"{stage}_seconds"] for stage in ("render", "layout", "ocr", "extract", "normalise")) > 0


def test_a_scan_of_40_pages(traced_ingest, tmp_path):
    first, second = (make_sample(seed, form="604", trades=trades, plain=True) for seed, trades in ((1, 150), (2, 3)))
    spare = 40 - len(PdfDocument(first.data)) - len(PdfDocument(second.data))
    calls = traced_ingest({"long.pdf": scanned(joined(first.data, prose(spare), second.data))})
    assert OWN_STAGES - {("close_reader", "OCR")} <= set(calls) <= OWN_STAGES
    assert 40 <= calls["raster", "RENDER"] <= 42
    notices = sorted(rows(tmp_path / "lake", "notices"), key=lambda row: row["page"])
    assert [row["present_votes"] for row in notices] == [sample.notice.present_votes for sample in (first, second)]
