"""Task B: each model is trained, saved, scored and used through the commands."""

import pytest
import torch

from formnlu_core.domain.forms import FORM_604
from formnlu_core.domain.options import ReadOptions
from formnlu_core.errors import UsageError
from formnlu_core.models.backend import batch_of
from formnlu_core.models.pointer import DualLevelPointer
from formnlu_core.reading.pages import Pages
from formnlu_core.reading.pipeline import read_document
from formnlu_core.research.paper.pointers import PaperPointer, load_pointer
from formnlu_core.research.paper.settings import PointerSettings
from formnlu_core.samples.files import Medium, make_sample


def saved_state(folder):
    return torch.load(folder / "paper-pointer.pt")["state"]


def small_settings(encoders, **choices):
    named = {"text": "bert", "visual": "resnet", "entity": "lxmert", "token": "layoutlm"}
    folders = {f"{part}_encoder": str(encoders / name) for part, name in named.items()}
    return PointerSettings(**folders | {"width": 32, "layers": 1, "crop": 32} | choices)


def inputs_of_sample(pointer, seed):
    pages = Pages(make_sample(seed, form="604", plain=True).data, ReadOptions())
    return pointer.inputs(pages.form_entities(1), FORM_604, pages.upright)


def picks(pointer, *pages, multiple=1):
    with torch.no_grad():
        return pointer.module.eval()(*map(torch.from_numpy, batch_of(pages, multiple)))[0]


def test_a_pointer_of_the_papers_design_learns_and_is_scored(run, form_nlu, encoders, small_paper_size, tmp_path):
    named = ["--entity-encoder", encoders / "lxmert", "--token-encoder", encoders / "layoutlm", "--freeze"]
    scores = []
    for steps in (1, 120):
        out = tmp_path / str(steps)
        run("train-pointer", form_nlu, "--out", out, *small_paper_size, *named, "--steps", steps, "--rate", 0.02)
        scores.append(run("evaluate", form_nlu, "--task", "b", weights=out))
    assert scores[0]["weighted_f1"] < 30 < 60 < scores[1]["weighted_f1"]
    assert len(scores[1]["by_key"]) == 12


@pytest.mark.parametrize("size", ["compact", "paper"])
@pytest.mark.parametrize(("model", "kind"), [("lxmert", "lxmert"), ("visualbert", "visual_bert"), ("m4c", "bert")])
def test_a_baseline_is_its_own_encoder_under_the_same_pointer(
    run, form_nlu, encoders, small_paper_size, tmp_path, size, model, kind
):
    named = [] if model == "m4c" else ["--entity-encoder", encoders / kind]
    choices = ["--model", model, "--size", size, *small_paper_size, *named]
    run("train-pointer", form_nlu, "--out", tmp_path, *choices, "--steps", 2)
    module = load_pointer(tmp_path / "paper-pointer.pt", "cpu").module
    assert (type(module), module.entity_encoder.kind, len(module.dual)) == (DualLevelPointer, kind, 0)
    assert run("evaluate", form_nlu, "--task", "b", weights=tmp_path)["pages"] == 4


@pytest.mark.parametrize("entity_encoder", ["lxmert", "visual_bert", "bert"])
def test_padding_changes_no_score(encoders, entity_encoder):
    pointer = PaperPointer(small_settings(encoders, entity_encoder=str(encoders / entity_encoder)), "cpu")
    page = inputs_of_sample(pointer, 0)
    alone, padded = picks(pointer, page), picks(pointer, page, inputs_of_sample(pointer, 1), multiple=8)
    torch.testing.assert_close(padded[:1, :, : alone.shape[2]], alone, atol=1e-4, rtol=0)


def test_a_crowded_page_keeps_a_token_of_every_entity(encoders):
    _, aspects, _, tokens, *_ = inputs_of_sample(PaperPointer(small_settings(encoders), "cpu"), 0)
    assert 400 < len(tokens) <= 512  # the small vocabulary spells words out
    assert set(tokens[:, 2]) == {-1, *range(len(aspects))}


@pytest.mark.parametrize(("aspect", "column"), [("V", 0), ("T", 16), ("P", 40), ("D", 44), ("G", 46)])
def test_an_aspect_that_is_left_out_is_not_seen(encoders, aspect, column):
    for aspects in ("VTPDG", "VTPDG".replace(aspect, "")):
        pointer = PaperPointer(small_settings(encoders, aspects=aspects, entity_tokens=2), "cpu")
        page = inputs_of_sample(pointer, 0)
        before = picks(pointer, page)
        page[1][:, column] += 1
        assert torch.equal(picks(pointer, page), before) == (aspect not in aspects)


def test_the_token_encoder_is_trained_unless_it_is_frozen(run, form_nlu, encoders, small_paper_size, tmp_path):
    choices = [*small_paper_size, "--entity-encoder", "own", "--token-encoder", encoders / "layoutlm", "--steps", 2]
    run("train-pointer", form_nlu, "--out", tmp_path, *choices, "--rate", 1)
    name = "embeddings.x_position_embeddings.weight"
    start = PaperPointer(small_settings(encoders), "cpu").module.token_encoder.model.state_dict()[name]
    assert (saved_state(tmp_path)[f"token_encoder.model.{name}"] - start).abs().max() > 1e-3
    run("train-pointer", form_nlu, "--out", tmp_path, *choices, "--freeze")  # and it does not resume from the first
    assert not any(name.startswith("token_encoder.model") for name in saved_state(tmp_path))


def test_a_seed_gives_the_same_model_and_the_options_reach_it(run, form_nlu, tmp_path):
    choices = ["--size", "compact", "--steps", 2, "--position", "linear", "--aspects", "vtp", "--share", 0.5]
    for name in "ab":
        assert run("train-pointer", form_nlu, "--out", tmp_path / name, *choices)["pages"] == 2
    torch.testing.assert_close(saved_state(tmp_path / "a"), saved_state(tmp_path / "b"), atol=0, rtol=0)
    config = load_pointer(tmp_path / "a" / "paper-pointer.pt", "cpu").module.config
    assert (config.position, config.aspects) == ("linear", "VTP")


@pytest.mark.parametrize("medium", [Medium.DIGITAL, Medium.SCAN])
def test_a_checkpoint_becomes_the_extraction_stage(
    run, form_nlu, encoders, small_paper_size, tmp_path, monkeypatch, medium
):
    with monkeypatch.context() as patch:
        patch.chdir(encoders)  # the checkpoint must find these from anywhere
        named = ["--entity-encoder", "lxmert", "--token-encoder", "layoutlm"]
        run("train-pointer", form_nlu, "--out", tmp_path, *small_paper_size, *named, "--steps", 1)
    sample, options = make_sample(0, form="604", medium=medium, plain=True), ReadOptions(summary_only=True)
    assert read_document("a", sample.data, options).notices[0].present_votes == sample.notice.present_votes
    monkeypatch.setenv("FORMNLU_WEIGHTS", str(tmp_path))
    untrained = read_document("a", sample.data, options)
    assert (untrained.status, untrained.notices[0].present_votes) == ("needs_review", None)


def test_wrong_choices_are_named(run, form_nlu, encoders, small_paper_size, tmp_path):
    for choices, message in [
        (["--aspects", "VX"], "letters VTPDG, not 'VX'"),
        (["--width", 30], "8 heads"),
        (["--entity-encoder", tmp_path], "Cannot load"),
        (["--entity-encoder", encoders / "resnet"], "does not share the vocabulary"),
        (["--visual-encoder", encoders / "bert"], "not a convolutional network"),
    ]:
        with pytest.raises(UsageError, match=message):
            run("train-pointer", form_nlu, "--out", tmp_path, *small_paper_size, *choices)
