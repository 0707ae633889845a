"""The experiments' training pages, and the two tests away from Form-NLU."""

import json
import shutil

import pytest

from formnlu_core.domain.geometry import box_array
from formnlu_core.errors import UsageError
from formnlu_core.research.paper import data
from formnlu_core.research.paper.settings import Grain
from formnlu_core.research.training.form_nlu import load_split
from formnlu_core.research.training.true_boxes import overlaps
from tests.research.paper import miniature


def test_a_larger_share_holds_each_smaller_one():
    tenth, half, whole = (set(data.share_of(535, share, seed=3)) for share in (0.1, 0.5, 1))
    assert (len(tenth), len(half), len(whole)) == (54, 268, 535)
    assert tenth < half < whole


def test_the_annotators_entities_are_used_where_there_are_any(form_nlu, tmp_path):
    wanted = [page.annotations for page in load_split(form_nlu, "train")]
    assert all(page.annotations in wanted for page in data.layout_pages(form_nlu, tmp_path, 1, 0))
    assert not list(tmp_path.iterdir())


def test_pages_with_only_their_values_boxed_are_model_labelled_once(form_nlu, tmp_path, monkeypatch):
    folder = shutil.copytree(form_nlu, tmp_path / "data", ignore=shutil.ignore_patterns("train.json"))
    truths = [list(page.values.items()) for page in load_split(folder, "train")]
    pages = data.pointer_pages(folder, tmp_path, Grain.WHOLE, 1, 0)
    assert len(pages) >= 3
    for page in pages:
        boxes = {
            label.key: box
            for label, box in zip(page.labelled.labels, page.labelled.entities.boxes, strict=True)
            if label
        }
        fits = (
            overlaps(box_array(boxes[key] for key, _ in truth), box_array(box for _, box in truth)).diagonal().min()
            for truth in truths
            if all(key in boxes for key, _ in truth)
        )
        assert max(fits) > 0.5

    monkeypatch.delattr(data, "label_page")
    assert all(len({a.kind for a in page.annotations}) == 7 for page in data.layout_pages(folder, tmp_path, 1, 0))


def test_accuracy_on_pdfminers_lines_nears_its_ceiling(run):
    figures = run("evaluate", "--task", "pdfminer", "--pages", 12)
    assert 70 < figures["ceiling"] - 5 < figures["accuracy"] <= figures["ceiling"] < 100


def write_funsd(folder):
    """A form whose holder's name a key points at, and whose title none does."""
    entities = miniature.draw_page(0, folder / "images" / "a.png")
    form = [
        {"id": number, "box": [round(side) for side in box], "text": text, "label": "other", "linking": []}
        for number, (box, _, text) in enumerate(entities)
    ]
    name = next(number for number, (_, label, _) in enumerate(entities) if label.key == "holder_name")
    for link, labels in [
        ((1, name), ("question", "answer")),
        ((1, 0), ("question", "answer")),
        ((2, 1), ("header", "question")),
    ]:
        for number, label in zip(link, labels, strict=True):
            form[number]["label"] = label
            form[number]["linking"].append(link)
    (folder / "annotations").mkdir()
    (folder / "annotations" / "a.json").write_text(json.dumps({"form": form}))


def test_a_funsd_pair_is_right_if_any_key_points_at_its_answer(run, tmp_path):
    write_funsd(tmp_path)
    assert run("evaluate", tmp_path, "--task", "funsd") == {"accuracy": 50, "pairs": 2}


def test_a_wrong_funsd_folder_is_named(run, tmp_path):
    with pytest.raises(UsageError, match="holds annotations/ and images/"):
        run("evaluate", tmp_path, "--task", "funsd")
    write_funsd(tmp_path)
    (tmp_path / "annotations" / "b.json").write_text("[]")
    with pytest.raises(UsageError, match=r"b\.json is not a FUNSD annotation"):
        run("evaluate", tmp_path, "--task", "funsd")


def test_without_detectron2_the_way_to_it_is_named(run, form_nlu, tmp_path, monkeypatch):
    for module in ("flows.cli.experiments", "formnlu_core.models.devices"):
        monkeypatch.setattr(f"{module}.find_spec", lambda name: name != "detectron2")
    with pytest.raises(UsageError, match=r"infra/detectron2\.yml"):
        run("train-layout", form_nlu, "--out", tmp_path)
    (tmp_path / "paper-layout.pt").touch()
    with pytest.raises(UsageError, match="needs detectron2"):
        run("evaluate", form_nlu, "--task", "a", weights=tmp_path)
    with pytest.raises(UsageError, match="needs detectron2"):  # at once, and not as a failure of each file
        run("extract", form_nlu / "val_images", weights=tmp_path)
