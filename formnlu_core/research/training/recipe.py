"""How the shipped weights are made. A run that is stopped goes on from its checkpoints."""

import json
import logging
import os
import pickle
import shutil
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import ceil
from pathlib import Path
from typing import TypeVar, cast

import torch

from formnlu_core.domain.options import Device
from formnlu_core.errors import BadDocumentError
from formnlu_core.models import torch_backend
from formnlu_core.models.close_reader import CloseReader
from formnlu_core.models.inference import SHIPPED_WEIGHTS, WEIGHTS_VARIABLE, Model, network, weights_file
from formnlu_core.models.pointer import DualLevelPointer, PointerConfig
from formnlu_core.models.recogniser import Recogniser
from formnlu_core.reading.kie.features import ASPECT_SIZES
from formnlu_core.reading.layout.blocks import MARGINS_FILE
from formnlu_core.reading.values.confidence import CALIBRATION_FILE
from formnlu_core.research.training.calibration import fit_calibration, painted_trials, real_trials
from formnlu_core.research.training.detector import detector_pictures, train_detector
from formnlu_core.research.training.evaluation import fit_margins
from formnlu_core.research.training.export import export
from formnlu_core.research.training.form_nlu import load_split
from formnlu_core.research.training.labelled_files import CALIBRATION_FOLD, TEST_FOLD, LabelledFile
from formnlu_core.research.training.loop import Schedule
from formnlu_core.research.training.materials import load_typecase
from formnlu_core.research.training.name_tagger import train_name_tagger
from formnlu_core.research.training.pointer import fine_tune_pointer, invented_examples, real_examples, train_pointer
from formnlu_core.research.training.pretrained import pretrained_close_reader, with_what_it_knew
from formnlu_core.research.training.real_lines import RealLine, real_lines
from formnlu_core.research.training.real_pages import RealData, label_page
from formnlu_core.research.training.recogniser import LineMix, LineSource, train_recogniser
from formnlu_core.research.training.steps import Step
from formnlu_core.research.training.table_words import train_table_words

logger = logging.getLogger(__name__)

Made = TypeVar("Made")

# The networks that see pixels learn from painted pages first. Then they label the real pages for the detector.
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
    Model.RECOGNISER: (Recogniser, LineMix(6, 1024, painted_hand=0.48)),
    Model.CLOSE_READER: (pretrained_close_reader, LineMix(8, 640, painted_hand=0.66)),
}
_FINE_TUNING = {
    Model.RECOGNISER: (Schedule(5_400, 5e-4, cooling=0.8), LineMix(4, 1024, painted_hand=0.3, real=0.18, skimmed=0.06)),
    Model.CLOSE_READER: (Schedule(1_000, 7e-5, cooling=0.8), LineMix(4, 640, painted_hand=0.38, real=0.2)),
}
_FROZEN = 2  # of the close reader's first blocks while it is fine-tuned, which saves a fifth of the time
_BACK, _BACK_AFTER_TUNING, _BLEND = 0.3, 0.15, 0.35  # how far the close reader is moved back to its pretrained weights
_POINTER = Schedule(17_500, cooling=0.5)
_INVENTED_FORMS, _REAL_COPIES, _CALIBRATION_PAGES = 40_000, 13, 80


@dataclass(frozen=True, slots=True)
class Recipe:
    fonts: Path
    out: Path
    form_nlu: Path | None = None
    files: Sequence[LabelledFile] = ()  # one fold of their filers calibrates, and the rest are trained on
    calibrating: Sequence[LabelledFile] = ()  # never trained on
    hold_out: bool = False  # whether another fold of the filers is left out of every step
    seed: int = 0
    effort: float = 1.0  # scales every number of steps and pages
    device: Device = Device.CPU

    def _scaled(self, count: int) -> int:
        return ceil(count * self.effort)

    def _plan(self, name: str, schedule: Schedule) -> tuple[Schedule, Path, str]:
        scaled = replace(schedule, steps=self._scaled(schedule.steps), seed=self.seed)
        return scaled, self.out / "checkpoints" / f"{name}.pt", self.device

    def _kept(self, name: str, make: Callable[[], Made]) -> Made:
        """Labels are made once, so that a run that is resumed goes on with the same ones."""
        file = self.out / "checkpoints" / f"{name}.pickle"
        if not file.exists():
            logger.info("labelling the %s", name.replace("_", " "))
            file.with_suffix(".partial").write_bytes(pickle.dumps(make()))
            file.with_suffix(".partial").replace(file)
        return cast(Made, pickle.loads(file.read_bytes()))

    def _is_held_out(self, file: LabelledFile) -> bool:
        return self.hold_out and file.fold == TEST_FOLD

    def _label_pages(self) -> RealData:
        left_out, real = {file.path.name for file in self.files if self._is_held_out(file)}, RealData()
        pages = load_split(self.form_nlu, "train") if self.form_nlu else []
        pages = [page for page in pages if page.values and page.image.name not in left_out]
        for page in pages[: self._scaled(len(pages))]:
            label_page(page, real)
        return real

    def _label_lines(self) -> list[RealLine]:
        files = (file for file in self.files if file.fold != CALIBRATION_FOLD and not self._is_held_out(file))
        return _gathered(real_lines, files)

    def _train_readers(self, schedules: dict[Model, Schedule], real: RealData) -> None:
        source, detector = LineSource(load_typecase(self.fonts)), Model.DETECTOR
        for model, (start, mix) in _RECOGNISERS.items():
            torch.manual_seed(self.seed)
            trained = train_recogniser(start(), source, mix, *self._plan(model, schedules[model]))
            trained = with_what_it_knew(trained, _BACK) if model is Model.CLOSE_READER else trained
            export(model, trained, self.out, source.pictures(mix))
        trained = train_detector(source.case, real.pages, *self._plan(detector, schedules[detector]))
        export(detector, trained, self.out, detector_pictures(source.case))
        network.cache_clear()

    def _base(self) -> None:
        def label_with_first_weights() -> RealData:
            self._train_readers(_PAINTED, RealData())
            return self._label_pages()

        real = self._kept("real_pages", label_with_first_weights)
        self._train_readers(_MIXED, real)
        examples = invented_examples(self._scaled(_INVENTED_FORMS), self.seed)
        examples += real_examples(real.entities, _REAL_COPIES, self.seed)
        plan = self._plan(Model.POINTER, _POINTER)
        pointer = train_pointer(lambda: DualLevelPointer(PointerConfig(ASPECT_SIZES)), examples, *plan)
        export(Model.POINTER, pointer, self.out)

    def _detector(self) -> None:
        export(Model.DETECTOR, _in_use(Model.DETECTOR), self.out, detector_pictures(load_typecase(self.fonts)))

    def _recognisers(self) -> None:
        source = LineSource(load_typecase(self.fonts), self._kept("real_lines", self._label_lines))
        logger.info("gold confirms %d real lines", len(source.real))
        for model, (schedule, mix) in _FINE_TUNING.items():
            module = _in_use(model)
            if isinstance(module, CloseReader):
                module.features[:_FROZEN].requires_grad_(False)
            torch.manual_seed(self.seed)
            train_recogniser(module, source, mix, *self._plan(f"{model}.tuned", schedule))
            if isinstance(module, CloseReader):
                module = with_what_it_knew(module, _BACK_AFTER_TUNING * min(self.effort, 1))
            export(model, module, self.out, source.pictures(mix))

    def _blend(self) -> None:
        model, before = Model.CLOSE_READER, self.out / "checkpoints" / "close_reader.unblended.pt"
        if not before.exists():  # or a resumed run would blend it twice
            shutil.copyfile(weights_file(f"{model}.pt"), before)
        export(model, with_what_it_knew(torch_backend.load(model, before), _BLEND), self.out)

    def _pointer(self) -> None:
        real, checkpoint = self._kept("real_pages", self._label_pages), self.out / "checkpoints" / "pointer.tuned.pt"
        start = weights_file(f"{Model.POINTER}.pt")
        pointer = fine_tune_pointer(start, real.entities, checkpoint, self.effort, self.seed, self.device)
        export(Model.POINTER, pointer, self.out)

    def _calibration(self) -> None:
        trials = list(painted_trials(load_typecase(self.fonts), self._scaled(_CALIBRATION_PAGES), self.seed))
        files = [*(file for file in self.files if file.fold == CALIBRATION_FOLD), *self.calibrating]
        real = _gathered(partial(real_trials, seed=self.seed), files)
        logger.info("calibrating on %d real values, %d of them misread", len(real), sum(not t.right for t in real))
        (self.out / CALIBRATION_FILE).write_text(f"{json.dumps(fit_calibration(trials + real))}\n")

    def _margins(self) -> None:
        assert self.form_nlu is not None
        margins = fit_margins(self.form_nlu).astype(float).round(2).tolist()
        (self.out / MARGINS_FILE).write_text(f"{json.dumps(margins)}\n")

    def _take_over_weights(self) -> None:
        """From here on, each step reads pages with what the steps before it made."""
        (self.out / "checkpoints").mkdir(parents=True, exist_ok=True)
        for name in (file.name for file in SHIPPED_WEIGHTS.iterdir()):
            if weights_file(name).parent != SHIPPED_WEIGHTS and not (self.out / name).exists():
                shutil.copyfile(weights_file(name), self.out / name)
        os.environ[WEIGHTS_VARIABLE] = str(self.out)

    def run(self, steps: Collection[Step]) -> None:
        actions: dict[Step, Callable[[], object]] = {
            Step.BASE: self._base,
            Step.DETECTOR: self._detector,
            Step.RECOGNISERS: self._recognisers,
            Step.BLEND: self._blend,
            Step.POINTER: self._pointer,
            Step.NAMES: lambda: train_name_tagger(self.out, self.seed, self.effort),
            Step.TABLES: lambda: train_table_words(self.out, self.effort, self.seed),
            Step.CALIBRATION: self._calibration,
            Step.MARGINS: self._margins,
        }
        self._take_over_weights()
        for step in (step for step in Step if step in steps):
            logger.info("step: %s", step)
            actions[step]()
            network.cache_clear()


def _gathered(take: Callable[[LabelledFile], Iterable[Made]], files: Iterable[LabelledFile]) -> list[Made]:
    """Gold can come from a file that only a person could read, which has nothing to teach."""
    gathered: list[Made] = []
    for file in files:
        try:
            gathered += take(file) if file.gold["form"] != "other" else ()
        except BadDocumentError as error:
            logger.warning("%s is left out: %s", file.path, error)
    return gathered


def _in_use(model: Model) -> torch.nn.Module:
    return torch_backend.load(model, weights_file(f"{model}.pt"))
