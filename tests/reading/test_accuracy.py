"""The accuracy that the project holds itself to, on real notices."""

import json

import pytest
import torch

from formnlu_core.domain.options import Reader
from formnlu_core.models import inference
from formnlu_core.models.inference import Model
from formnlu_core.models.pointer import DualLevelPointer, PointerConfig
from formnlu_core.reading.kie.features import ASPECT_SIZES
from formnlu_core.research.scoring import load_gold, score
from formnlu_core.research.training.export import export
from formnlu_core.samples.faxing import faxed_copy
from tests.reading.answers import read


def scored(data, gold, folder, **options):
    golds = load_gold(data / "gold" / f"{gold}.jsonl")
    return score((gold, read((data / folder / gold["file"]).read_bytes(), **options)) for gold in golds)


def assert_meets(figures, least_read, most_wrong, most_held):
    assert figures["read"] >= least_read and figures["wrong"] <= most_wrong and figures["held"] <= most_held, figures
    assert figures["others_misjudged"] == 0


def test_pdfs(shared_data):
    figures = scored(shared_data, "pdf", "pdf")
    assert_meets(figures, 99.5, 0.3, 2)
    assert figures["rows"] >= 98


def test_digital_notices_need_no_review(shared_data):
    """The score sees only the first voting table, but a hold in any other costs a person's time too."""
    records = [read(file.read_bytes(), summary_only=True) for file in sorted((shared_data / "pdf").iterdir())]
    assert [n.review for record in records if record.carrier == "digital" for n in record.notices if n.review] == []


def test_pdfs_through_pdfminer(shared_data):
    assert_meets(scored(shared_data, "pdf", "pdf", reader=Reader.PDFMINER, summary_only=True), 99.5, 0.3, 2)


def test_typed_scans(shared_data):
    assert_meets(scored(shared_data, "typed", "form-nlu/val_images", summary_only=True), 99.5, 0.2, 1.5)


def test_handwriting(shared_data):
    assert_meets(scored(shared_data, "handwritten", "handwritten", summary_only=True), 93, 0.7, 18)


def test_faxed_pdfs(shared_data):
    def faxed(seed, gold):
        return read(
            faxed_copy((shared_data / "pdf" / gold["file"]).read_bytes(), seed, gold["form_page"] + 1),
            summary_only=True,
        )

    golds = enumerate(load_gold(shared_data / "gold" / "pdf.jsonl"), 1000)
    assert_meets(score((gold, faxed(seed, gold)) for seed, gold in golds if gold["form"] != "other"), 98, 0.6, 6)


@pytest.mark.parametrize(("task", "measure", "least"), [("a", "map", 72), ("b", "weighted_f1", 99.65)])
def test_the_papers_tasks(formnlu, shared_data, task, measure, least):
    assert json.loads(formnlu("evaluate", "--task", task, "--json", shared_data / "form-nlu").stdout)[measure] >= least


def test_the_pointer_does_the_work(shared_data, tmp_path, monkeypatch):
    torch.manual_seed(0)
    export(Model.POINTER, DualLevelPointer(PointerConfig(ASPECT_SIZES)), tmp_path)
    monkeypatch.setenv(inference.WEIGHTS_VARIABLE, str(tmp_path))
    inference.network.cache_clear()
    try:
        assert scored(shared_data, "pdf", "pdf", summary_only=True)["read"] < 50
    finally:
        inference.network.cache_clear()
