"""How the shipped weights are made. A run that is stopped goes on from its checkpoints."""

import json
import logging
import os
import pickle
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import ceil
from pathlib import Path
from typing import cast

import torch

from formnlu_core.domain.options import Device
from formnlu_core.models.inference import WEIGHTS_VARIABLE, Model, network
from formnlu_core.models.pointer import DualLevelPointer, PointerConfig
from formnlu_core.models.recogniser import Recogniser
from formnlu_core.reading.kie.features import ASPECT_SIZES
from formnlu_core.reading.layout.blocks import MARGINS_FILE
from formnlu_core.reading.values import confidence
from formnlu_core.research.training.calibration import fit_calibration
from formnlu_core.research.training.detector import detector_pictures, train_detector
from formnlu_core.research.training.evaluation import fit_margins
from formnlu_core.research.training.export import export
from formnlu_core.research.training.form_nlu import FormNluPage, load_split
from formnlu_core.research.training.loop import Schedule
from formnlu_core.research.training.materials import load_typecase
from formnlu_core.research.training.pointer import invented_examples, real_examples, train_pointer
from formnlu_core.research.training.pretrained import pretrained_close_reader, with_what_it_knew
from formnlu_core.research.training.real_pages import RealData, label_page
from formnlu_core.research.training.recogniser import LineMix, LineSource, train_recogniser

logger = logging.getLogger(__name__)

# The networks that see pixels learn from painted pages first. Then they label the real pages, and go on with both.
_PAINTED = {
    Model.RECOGNISER: Schedule(22_000, cooling=0.001),
    Model.CLOSE_READER: Schedule(400, 2e-4, cooling=0.001),  # a faster rate makes it forget what it came with
    Model.DETECTOR: Schedule(5_000, 3e-3, cooling=0.3),
}
_MIXED = {
    Model.RECOGNISER: Schedule(71_400, cooling=0.5),
    Model.CLOSE_READER: Schedule(10_500, 2e-4, cooling=0.9),
    Model.DETECTOR: Schedule(38_000, cooling=0.55),
}
_RECOGNISERS: dict[Model, tuple[Callable[[], torch.nn.Module], LineMix]] = {
    Model.RECOGNISER: (Recogniser, LineMix(6, 1024, painted_hand=0.48, real=0.09)),
    Model.CLOSE_READER: (pretrained_close_reader, LineMix(8, 640, painted_hand=0.66, real=0.08)),
}
_POINTER = Schedule(17_500, cooling=0.5)
_INVENTED_FORMS, _REAL_COPIES, _CALIBRATION_PAGES = 40_000, 13, 800


@dataclass(frozen=True, slots=True)
class Recipe:
    form_nlu: Path
    fonts: Path
    out: Path
    seed: int = 0
    effort: float = 1.0  # scales every number of steps and pages
    device: Device = Device.CPU

    def _scaled(self, count: int) -> int:
        return ceil(count * self.effort)

    def _plan(self, model: Model, schedule: Schedule) -> tuple[Schedule, Path, str]:
        scaled = replace(schedule, steps=self._scaled(schedule.steps), seed=self.seed)
        return scaled, self.out / "checkpoints" / f"{model}.pt", self.device

    def _train_readers(self, schedules: dict[Model, Schedule], real: RealData) -> None:
        source, detector = LineSource(load_typecase(self.fonts)), Model.DETECTOR
        for model, (start, mix) in _RECOGNISERS.items():
            torch.manual_seed(self.seed)
            plan = self._plan(model, schedules[model])
            trained = train_recogniser(start(), source, mix, *plan)
            export(
                model,
                with_what_it_knew(trained) if model is Model.CLOSE_READER else trained,
                self.out,
                source.pictures(mix),
            )
        trained = train_detector(source.case, real.pages, *self._plan(detector, schedules[detector]))
        export(detector, trained, self.out, detector_pictures(source.case))
        network.cache_clear()

    def _real_data(self, pages: Sequence[FormNluPage]) -> RealData:
        cache, real = self.out / "checkpoints" / "real_pages.pickle", RealData()
        if not cache.exists():
            self._train_readers(_PAINTED, real)
            logger.info("labelling the real pages")
            for page in pages[: self._scaled(len(pages))]:
                label_page(page, real)
            cache.write_bytes(pickle.dumps(real))
        return cast(RealData, pickle.loads(cache.read_bytes()))

    def run(self) -> None:
        pages = [page for page in load_split(self.form_nlu, "train") if page.values]
        case = load_typecase(self.fonts)
        (self.out / "checkpoints").mkdir(parents=True, exist_ok=True)
        os.environ[WEIGHTS_VARIABLE] = str(self.out)  # each step reads pages with what the steps before it made
        real = self._real_data(pages)
        self._train_readers(_MIXED, real)

        examples = invented_examples(self._scaled(_INVENTED_FORMS), self.seed)
        examples += real_examples(real.entities, _REAL_COPIES, self.seed)
        pointer = train_pointer(
            lambda: DualLevelPointer(PointerConfig(ASPECT_SIZES)), examples, *self._plan(Model.POINTER, _POINTER)
        )
        export(Model.POINTER, pointer, self.out)
        network.cache_clear()

        logger.info("fitting the confidence and the box margins")
        coefficients = fit_calibration(case, self._scaled(_CALIBRATION_PAGES), self.seed)
        (self.out / confidence.CALIBRATION_FILE).write_text(f"{json.dumps(coefficients)}\n")
        margins = fit_margins(self.form_nlu).astype(float).round(2).tolist()
        (self.out / MARGINS_FILE).write_text(f"{json.dumps(margins)}\n")
