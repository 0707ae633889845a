"""The networks' two runtimes, their training, and the commands about them."""

import json
import pickle
import shutil
from importlib.resources import files

import numpy as np
import pytest
import torch
from PIL import Image

from formnlu_core.models import inference
from formnlu_core.models import torch_backend as torch_models
from formnlu_core.models.backend import as_ink
from formnlu_core.models.pointer import PointerConfig, PositionEncoding
from formnlu_core.reading.kie.features import ASPECT_SIZES
from formnlu_core.reading.ocr.decoding import best_path
from formnlu_core.research.training.labelled_files import CALIBRATION_FOLD, TEST_FOLD, LabelledFile
from formnlu_core.research.training.pretrained import pretrained_close_reader
from formnlu_core.samples import ink
from formnlu_core.samples.files import Medium, make_sample
from formnlu_core.samples.typecase import bundled_typecase
from tests.reading.answers import read


def test_xy_position_encoding_is_the_papers():
    box = torch.tensor([0.1, 0.2, 0.5, 0.3])
    encoded = PositionEncoding(PointerConfig(ASPECT_SIZES, width=768))(box)
    along = np.arange(1, 33) / 32
    assert encoded.numpy() == pytest.approx(np.tile(0.1 + 0.4 * along, 24) + np.tile(0.2 + 0.1 * along, 24))


def test_the_close_reader_starts_as_a_recogniser_that_reads():
    canvas = np.zeros((32, 200), np.uint8)
    font = bundled_typecase().printed[0]
    ink.print_text(canvas, "Votes 1,234", font, (6, 25), 26, ink.printed_width("Votes 1,234", font, 26))
    scores = torch_models.as_network(pretrained_close_reader(), "cpu")(as_ink(255 - canvas))[0][0]
    assert best_path(scores).text.replace(" ", "") == "Votes1,234"


def test_the_weights_fit_their_limit():
    assert sum(file.stat().st_size for file in inference.SHIPPED_WEIGHTS.iterdir()) < 25e6


def test_explain_draws_every_page(formnlu, tmp_path):
    for medium in (Medium.DIGITAL, Medium.FAX):
        sample = make_sample(1, medium=medium, plain=True)
        (file := tmp_path / f"{medium}{sample.suffix}").write_bytes(sample.data)
        drawn = formnlu("explain", file, "--out", tmp_path / "out").stdout.splitlines()[1:]
        assert len(drawn) == read(sample.data, summary_only=True).pages
        assert (10, 125, 51) in {colour for _, colour in Image.open(drawn[0]).getcolors(10**6)}  # a published value


def test_evaluate_scores_records_against_gold(formnlu, tmp_path):
    sample = make_sample(1, form="605", plain=True)
    (tmp_path / "a.pdf").write_bytes(sample.data)
    unknown = dict.fromkeys(
        ("company_id", "holder_name", "holder_id", "previous_given_date", "previous_notice_date"), "?"
    )
    gold = {
        "file": "a.pdf",
        "form": "605",
        "company_name": [sample.notice.company_name.upper()],
        "event_date": "1999-01-01",
    }
    (tmp_path / "gold.jsonl").write_text(json.dumps(gold | unknown))
    figures = json.loads(formnlu("evaluate", tmp_path, "--gold", tmp_path / "gold.jsonl", "--json").stdout)
    assert (figures["fields"], figures["read"], figures["wrong"]) == (3, 66.67, 33.33)


@pytest.fixture
def fonts(tmp_path):
    fonts = tmp_path / "fonts"
    for kind in ("print", "hand"):
        shutil.copytree(
            files("reportlab") / "fonts", fonts / kind, ignore=lambda _, names: [n for n in names if n[:4] != "Vera"]
        )
    (fonts / "words.txt").write_text("alpha beta gamma")
    return fonts


def test_fine_tuning_learns_from_corrections_and_leaves_held_out_filers_alone(formnlu, fonts, tmp_path):
    sample, out = make_sample(11, form="604", medium=Medium.SCAN, plain=True), tmp_path / "weights"
    filers = {LabelledFile(tmp_path, {"filer": filer}).fold: filer for filer in "abcdefghijklmnop"}
    with (tmp_path / "gold.jsonl").open("w") as gold:
        for fold in (TEST_FOLD, CALIBRATION_FOLD, 1):
            (file := tmp_path / f"{fold}{sample.suffix}").write_bytes(sample.data)
            line = {"file": file.name, "form": "604", "filer": filers[fold], "company_id": sample.notice.company_id}
            print(json.dumps(line), file=gold)
        (tmp_path / "broken.pdf").write_bytes(b"%PDF-1.4")
        print(json.dumps(line | {"file": "broken.pdf"}), file=gold)
    given = ("--gold", gold.name, "--notices", tmp_path, "--fonts", fonts, "--out", out, "--effort", 0.001)
    assert "calibrating on 1 real values" in formnlu("train", "--fine-tune", "--hold-out", *given).stderr
    assert {line.filer for line in pickle.loads((out / "checkpoints/real_lines.pickle").read_bytes())} == {filers[1]}
    assert (out / "recogniser.pt").read_bytes() != (inference.SHIPPED_WEIGHTS / "recogniser.pt").read_bytes()
    [notice] = json.loads(formnlu("extract", "--json", file, env={"FORMNLU_WEIGHTS": out}).stdout)["notices"]
    assert notice["company_id"] == sample.notice.company_id


def test_training_writes_weights_that_the_pipeline_loads(formnlu, shared_data, fonts, tmp_path):
    (data := tmp_path / "form-nlu").mkdir()
    for name in ("train_images", "train_dataframe.csv"):
        (data / name).symlink_to(shared_data / "form-nlu" / name)
    (data / "val_dataframe.csv").write_text("file,key_fix_text,label(bbox)\n")
    formnlu("train", data, "--fonts", fonts, "--out", tmp_path / "weights", "--effort", 0.0003)
    assert {file.name for file in inference.SHIPPED_WEIGHTS.glob("*.[opj]*")} <= {
        f.name for f in (tmp_path / "weights").iterdir()
    }
    (tmp_path / "a.pdf").write_bytes(make_sample(1, plain=True).data)
    record = json.loads(
        formnlu("extract", "--json", tmp_path / "a.pdf", env={"FORMNLU_WEIGHTS": tmp_path / "weights"}).stdout
    )
    assert record["status"] == "needs_review"  # three steps teach it nothing, and it says so
