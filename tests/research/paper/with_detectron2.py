"""What needs detectron2. `make test-detectron2` runs this file, in the environment of infra/detectron2.yml."""

from functools import partial

import numpy as np
import pytest
import torch
import torchvision
from safetensors.torch import save_file

from formnlu_core.domain.geometry import Box, box_array
from formnlu_core.domain.layout_classes import LayoutClass
from formnlu_core.domain.options import ReadOptions
from formnlu_core.errors import UsageError
from formnlu_core.reading.layout.blocks import Block
from formnlu_core.reading.layout.maps import Lines
from formnlu_core.reading.pages import Pages
from formnlu_core.research.paper.rcnn import RcnnDetector, configure, load_rcnn, take_classes
from formnlu_core.research.paper.settings import Rcnn
from formnlu_core.samples.files import Medium, make_sample
from tests.research.paper import miniature

SMALL = [
    "INPUT.MIN_SIZE_TRAIN=(160,)",
    "INPUT.MIN_SIZE_TEST=160",
    "MODEL.FPN.OUT_CHANNELS=16",
    "MODEL.ROI_BOX_HEAD.FC_DIM=32",
    "MODEL.ROI_MASK_HEAD.CONV_DIM=8",
    "MODEL.RPN.POST_NMS_TOPK_TEST=20",
]


def random_resnet(depth, file):
    """torchvision names its weights as timm does."""
    torch.manual_seed(0)
    resnet = torchvision.models.get_model(f"resnet{depth}", norm_layer=partial(torch.nn.BatchNorm2d, momentum=1))
    with torch.no_grad():
        resnet(torch.randn(4, 3, 64, 64))  # so that the statistics which detectron2 freezes are sane
    save_file(resnet.state_dict(), file)
    return resnet.eval()


@pytest.fixture(scope="module")
def backbones(tmp_path_factory):
    folder = tmp_path_factory.mktemp("backbones")
    return {depth: (folder / str(depth), random_resnet(depth, folder / str(depth))) for depth in (50, 101)}


@pytest.mark.parametrize("model", Rcnn)
def test_each_model_has_the_papers_settings_and_computes_timms_features(backbones, model):
    file, resnet = backbones[model.depth]
    config = configure(model)
    assert (model.startswith("mask"), 128) == (config.MODEL.MASK_ON, config.MODEL.ROI_HEADS.BATCH_SIZE_PER_IMAGE)
    detector, image = RcnnDetector(config, "cpu"), torch.randn(1, 3, 64, 64)
    detector.load_backbone(str(file))
    with torch.no_grad():
        wanted = torch.nn.Sequential(*list(resnet.children())[:-2])(image)
        found = detector.module.backbone.bottom_up(image)["res5"]
    assert (found - wanted).norm() < 0.01 * wanted.norm()


@pytest.mark.parametrize("model", [Rcnn.FASTER_50, Rcnn.MASK_101])
def test_a_model_is_trained_scored_and_made_the_layout_stage(run, form_nlu, backbones, tmp_path, monkeypatch, model):
    small = [part for setting in SMALL for part in ("--set", setting)]
    choices = ["--model", model, "--backbone", backbones[model.depth][0], "--share", 0.5, *small]
    assert run("train-layout", form_nlu, "--out", tmp_path, *choices, "--steps", 3)["pages"] == 2
    trained = load_rcnn(tmp_path / "paper-layout.pt", "cpu").module
    assert all(weight.isfinite().all() for weight in trained.parameters())
    assert trained.roi_heads.box_predictor.cls_score.bias.any()  # which starts at zero
    assert hasattr(trained.roi_heads, "mask_head") == model.startswith("mask")

    shipped = run("evaluate", form_nlu, "--task", "a")["map"]
    assert run("evaluate", form_nlu, "--task", "a", weights=tmp_path)["map"] < 5 < shipped

    scan = make_sample(0, medium=Medium.SCAN, plain=True).data
    assert not np.isin(Pages(scan, ReadOptions()).scan(1).lines.classes, (0, 1)).all()
    monkeypatch.setenv("FORMNLU_WEIGHTS", str(tmp_path))
    assert np.isin(Pages(scan, ReadOptions()).scan(1).lines.classes, (0, 1)).all()


def test_lines_take_the_class_of_the_surest_entity_around_them():
    boxes = box_array([Box(0, 0, 50, 10), Box(0, 12, 30, 22), Box(100, 0, 150, 10), Box(0, 50, 50, 60)])
    lines = Lines(boxes, *np.zeros((4, 4), np.float32), np.zeros((4, 7), np.float32))
    take_classes(
        lines,
        [Block(Box(0, 0, 160, 25), LayoutClass.FORM_VALUE, 0.6), Block(Box(0, 0, 52, 23), LayoutClass.FORM_KEY, 0.9)],
    )
    assert [LayoutClass(kind).name for kind in lines.classes.argmax(1)] == [
        "FORM_KEY",
        "FORM_KEY",
        "FORM_VALUE",
        "OTHER",
    ]
    assert lines.continues.tolist() == [0, 1, 0, 0]


def test_wrong_choices_are_named(backbones):
    for override in ("MODEL.NOTHING=1", "SOLVER.IMS_PER_BATCH", "SOLVER.IMS_PER_BATCH=many"):
        with pytest.raises(UsageError, match=f"Cannot set {override}"):
            configure(Rcnn.MASK_50, [override])
    with pytest.raises(UsageError, match="is not a ResNet-101"):
        RcnnDetector(configure(Rcnn.MASK_101, SMALL), "cpu").load_backbone(str(backbones[50][0]))


@pytest.mark.parametrize("freeze", [[], ["--freeze"]])
def test_the_papers_preset_of_lxmert_and_layoutlmv2(run, form_nlu, encoders, small_paper_size, tmp_path, freeze):
    backbone = {
        "MODEL.BACKBONE.NAME": "build_resnet_fpn_backbone",
        "MODEL.RESNETS.DEPTH": 18,
        "MODEL.RESNETS.RES2_OUT_CHANNELS": 64,
        "MODEL.RESNETS.OUT_FEATURES": ["res2", "res3", "res4", "res5"],
        "MODEL.FPN.IN_FEATURES": ["res2", "res3", "res4", "res5"],
        "MODEL.FPN.OUT_CHANNELS": 8,
        "MODEL.META_ARCHITECTURE": "ProposalNetwork",
        "MODEL.RPN.IN_FEATURES": ["p2"],
    }
    sizes = {"num_hidden_layers": 1, "coordinate_size": 4, "shape_size": 4, "image_feature_pool_shape": [2, 2, 8]}
    tokens = miniature.save_random(tmp_path, "layoutlmv2", **miniature.SMALL, **sizes, detectron2_config_args=backbone)
    named = ["--entity-encoder", encoders / "lxmert", "--token-encoder", tokens, *freeze]
    run("train-pointer", form_nlu, "--out", tmp_path, *small_paper_size, *named, "--steps", 2)
    state = torch.load(tmp_path / "paper-pointer.pt")["state"]
    assert all(weights.isfinite().all() for weights in state.values())
    assert any(".visual.backbone." in name for name in state) == (not freeze)
    assert run("evaluate", form_nlu, "--task", "b", weights=tmp_path)["pages"] == 4
