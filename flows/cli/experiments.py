"""`formnlu train-layout` and `train-pointer`: the paper's own models. `formnlu evaluate` scores what they save."""

import logging
import os
import time
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from flows.cli import options
from flows.cli.models import require_extra, show_figures
from formnlu_core.domain.options import Device
from formnlu_core.errors import FormnluError, UsageError
from formnlu_core.research.paper.settings import OWN, Architecture, Grain, PointerSettings, Position, Rcnn, Size

_PAPER = PointerSettings()
_PANEL = "At the paper's size"
_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache") / "formnlu"

Folder = Annotated[Path, Argument(metavar="FORM_NLU_FOLDER", exists=True, file_okay=False)]
Out = Annotated[Path, Option(file_okay=False, help="The folder for the model, and for checkpoints to resume from.")]
Cache = Annotated[Path, Option(file_okay=False, help="Where model-labelled training pages are kept.")]
Share = Annotated[float, Option(min=0.001, max=1, help="The share of the training pages to use.")]
Seed = Annotated[int, Option(min=0)]
Json = Annotated[bool, Option("--json", help="Print one line of JSON.")]


def register(app: typer.Typer) -> None:
    for command in (train_layout, train_pointer):
        app.command()(command)


def _begin(seed: int, out: Path, device: Device) -> str:
    """Returns torch's name for the device."""
    import torch

    from formnlu_core.models.devices import resolve_device

    logging.basicConfig(format="%(message)s")
    logging.getLogger("formnlu_core").setLevel(logging.INFO)
    torch.manual_seed(seed)
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise FormnluError(f"Cannot write to {out}: {error.strerror}") from error
    return resolve_device(device).value


def _lasting(name: str) -> str:
    """A checkpoint names its encoders, and must find a folder from wherever it is used."""
    return str(Path(name).resolve()) if name != OWN and Path(name).is_dir() else name


def _report(train: Callable[[], None], pages: int, steps: int, as_json: bool) -> None:
    started = time.process_time()
    train()
    show_figures({"pages": pages, "steps": steps, "processor_seconds": round(time.process_time() - started)}, as_json)


def train_layout(
    folder: Folder,
    out: Out,
    model: Annotated[Rcnn, Option(case_sensitive=False)] = Rcnn.MASK_101,
    backbone: Annotated[
        str | None,
        Option(help="A timm ResNet: its name, or a safetensors file.", show_default="timm/resnet50 or 101.a1_in1k"),
    ] = None,
    steps: Annotated[int, Option(min=1)] = 5000,
    rate: Annotated[float, Option(min=0, help="The learning rate.")] = 0.02,
    share: Share = 1,
    settings: Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="Any of detectron2's.")] = None,
    seed: Seed = 0,
    cache: Cache = _CACHE,
    device: options.DeviceOption = Device.AUTO,
    json: Json = False,
) -> None:
    """Train one of the paper's layout models (Task A) with detectron2. Use it by setting FORMNLU_WEIGHTS."""
    if not find_spec("detectron2"):
        raise UsageError("This needs detectron2, which is not on PyPI: make the environment of infra/detectron2.yml")
    require_extra("paper", "huggingface_hub", "safetensors")
    from formnlu_core.research.paper.data import layout_pages
    from formnlu_core.research.paper.rcnn import RcnnDetector, configure
    from formnlu_core.research.training.loop import Schedule

    detector = RcnnDetector(configure(model, settings or ()), _begin(seed, out, device))
    detector.load_backbone(backbone or f"timm/resnet{model.depth}.a1_in1k")
    pages, schedule = layout_pages(folder, cache.expanduser(), share, seed), Schedule(steps, rate, seed=seed)
    _report(lambda: detector.train(pages, schedule, out, (folder.resolve(), share, backbone)), len(pages), steps, json)


def train_pointer(
    folder: Folder,
    out: Out,
    model: Annotated[Architecture, Option(case_sensitive=False)] = Architecture.DUAL,
    size: Annotated[Size, Option(case_sensitive=False)] = Size.PAPER,
    position: Annotated[Position, Option(case_sensitive=False, help="The dual encoder's encoding.")] = Position.XY,
    aspects: Annotated[str, Option(help="Of visual, textual, position, density and gaps.")] = _PAPER.aspects,
    share: Share = 1,
    entities: Annotated[Grain, Option(case_sensitive=False, help="lines suits use in the pipeline.")] = Grain.WHOLE,
    steps: Annotated[int | None, Option(min=1, show_default="5,000; compact 600")] = None,
    rate: Annotated[float | None, Option(min=0, help="The learning rate.", show_default="5e-5; compact 2e-3")] = None,
    entity_encoder: Annotated[
        str | None, Option(help=f"A name, or {OWN}.", show_default="the model's own", rich_help_panel=_PANEL)
    ] = None,
    token_encoder: Annotated[
        str, Option(help=f"A name, or {OWN}. LayoutLMv2's licence is non-commercial.", rich_help_panel=_PANEL)
    ] = _PAPER.token_encoder,
    text_encoder: Annotated[str, Option(help="Gives T.", rich_help_panel=_PANEL)] = _PAPER.text_encoder,
    visual_encoder: Annotated[str, Option(help="Gives V.", rich_help_panel=_PANEL)] = _PAPER.visual_encoder,
    freeze: Annotated[
        bool, Option("--freeze", help="Run the token encoder once a page, untrained.", rich_help_panel=_PANEL)
    ] = False,
    width: Annotated[int, Option(min=8, rich_help_panel=_PANEL)] = _PAPER.width,
    layers: Annotated[int, Option(min=1, help="Of the dual encoder.", rich_help_panel=_PANEL)] = _PAPER.layers,
    crop: Annotated[int, Option(min=32, help="An entity's picture's side.", rich_help_panel=_PANEL)] = _PAPER.crop,
    entity_tokens: Annotated[
        int, Option(min=1, max=500, help="The most word pieces of an entity.", rich_help_panel=_PANEL)
    ] = _PAPER.entity_tokens,
    seed: Seed = 0,
    cache: Cache = _CACHE,
    device: options.DeviceOption = Device.AUTO,
    json: Json = False,
) -> None:
    """Train the paper's dual-level model or a baseline (Task B). Use it by setting FORMNLU_WEIGHTS."""
    choices = model.value, size.value, position.value, aspects.upper(), entity_encoder and _lasting(entity_encoder)
    encoders = _lasting(token_encoder), _lasting(text_encoder), _lasting(visual_encoder)
    settings = PointerSettings(*choices, *encoders, freeze, width, layers, crop, entity_tokens)
    require_extra("paper", "torch", "transformers")
    from formnlu_core.research.paper.data import pointer_pages
    from formnlu_core.research.paper.pointers import PaperPointer
    from formnlu_core.research.training.loop import Schedule

    usual = Schedule(600, 2e-3) if settings.is_compact else Schedule(5000, 5e-5)
    schedule = Schedule(steps or usual.steps, rate or usual.rate, seed=seed)
    pointer = PaperPointer(settings, _begin(seed, out, device))
    pages = pointer_pages(folder, cache.expanduser(), entities, share, seed)
    data = folder.resolve(), share, entities
    _report(lambda: pointer.train(pointer.examples(pages, seed), schedule, out, data), len(pages), schedule.steps, json)
