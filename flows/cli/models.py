"""`formnlu explain`, `train` and `evaluate`."""

import json as jsonlib
import logging
from collections.abc import Mapping
from enum import StrEnum
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from flows.cli import options
from formnlu_core.domain.options import Device, Reader, ReadOptions
from formnlu_core.errors import BadDocumentError, FormnluError, UsageError
from formnlu_core.research.training.steps import FINE_TUNING, NEED_FORM_NLU, Step

if TYPE_CHECKING:
    from formnlu_core.domain.records import Record


class Task(StrEnum):
    A = "a"
    B = "b"
    PDFMINER = "pdfminer"
    FUNSD = "funsd"


def register(app: typer.Typer) -> None:
    for command in (explain, train, evaluate):
        app.command()(command)


def require_extra(extra: str, *modules: str) -> None:
    if missing := [module for module in modules if not find_spec(module)]:
        raise UsageError(f"This needs {missing[0]}: install formnlu with its {extra} extra")


def explain(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="A notice.")],
    out: Annotated[Path, typer.Option(file_okay=False, help="The folder for the pictures.")] = Path(),
    pages: Annotated[int, typer.Option(min=1, help="The most pages to draw.")] = 20,
    reader: options.ReaderOption = Reader.PDFIUM,
) -> None:
    """Draw each page with its entities, the chosen values and their confidences."""
    from formnlu_core.domain.records import Status
    from formnlu_core.reading import explaining

    record, pictures = explaining.explain(str(file), file.read_bytes(), ReadOptions(reader, Device.CPU))
    if record.status is Status.FAILED:
        raise BadDocumentError(f"{file}: {record.reason}")
    print(f"{file}: {record.status}" + (f" ({record.reason})" if record.reason else ""))
    try:
        out.mkdir(parents=True, exist_ok=True)
        for number, picture in enumerate(islice(pictures, pages), 1):
            picture.save(path := out / f"{file.stem}-explained-{number}.png", compress_level=2)
            print(path)
    except OSError as error:
        raise FormnluError(f"Cannot write to {out}: {error.strerror}") from error
    if (record.pages or 0) > pages:
        print(f"Drew {pages} of {record.pages} pages. --pages draws more.")


def train(
    fonts: Annotated[Path, typer.Option(help="The folder that infra/fetch-fonts.sh filled.")],
    out: Annotated[Path, typer.Option(help="The folder for the weights, and for checkpoints to resume from.")],
    folder: Annotated[Path | None, typer.Argument(metavar="[FORM_NLU_FOLDER]", exists=True, file_okay=False)] = None,
    fine_tune: Annotated[
        bool, typer.Option("--fine-tune", help="Go on from the recognisers in use, with --gold, and calibrate.")
    ] = False,
    gold: Annotated[
        list[Path] | None, typer.Option(help="Right values to learn from, such as exported corrections. Repeats.")
    ] = None,
    calibration_gold: Annotated[
        list[Path] | None, typer.Option(help="The same, to calibrate on but never to train on. Repeats.")
    ] = None,
    notices: Annotated[
        list[Path] | None, typer.Option(exists=True, file_okay=False, help="A folder with gold's files. Repeats.")
    ] = None,
    hold_out: Annotated[
        bool, typer.Option("--hold-out", help="Leave a fifth of --gold's filers out of every step, to measure on.")
    ] = False,
    step: Annotated[list[Step] | None, typer.Option(help="Take only this step. Repeats.")] = None,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    effort: Annotated[
        float, typer.Option(min=0.0001, help="The length of training, against the shipped weights'.")
    ] = 1,
    device: options.DeviceOption = Device.AUTO,
) -> None:
    """Train the networks, or fine-tune them on your corrections. Use the result by setting FORMNLU_WEIGHTS."""
    steps, folders = step or (FINE_TUNING if fine_tune else tuple(Step)), [*(notices or ()), *filter(None, [folder])]
    if not folder and (needing := [step for step in steps if step in NEED_FORM_NLU]):
        raise UsageError(f"The {needing[0]} step needs the Form-NLU folder. To do without it, use --fine-tune")
    if (gold or calibration_gold) and not folders:
        raise UsageError("Give --notices, the folder that holds gold's files")
    if hold_out and not gold:
        raise UsageError("--hold-out needs --gold, which says whose each notice is")
    require_extra("train", "torch", "onnx", "mlxtend", "pycocotools", "rapidocr")
    from formnlu_core.models.devices import resolve_device
    from formnlu_core.research.training.labelled_files import labelled_files
    from formnlu_core.research.training.recipe import Recipe

    logging.basicConfig(format="%(message)s", level=logging.ERROR)  # the quantiser is full of advice
    logging.getLogger("formnlu_core").setLevel(logging.INFO)
    files, calibrating = (
        [file for path in paths or () for file in labelled_files(folders, path)] for paths in (gold, calibration_gold)
    )
    Recipe(fonts, out, folder, files, calibrating, hold_out, seed, effort, resolve_device(device)).run(steps)
    print(f"The weights are in {out}")


def show_figures(figures: Mapping[str, object], as_json: bool) -> None:
    if as_json:
        print(jsonlib.dumps(figures))
        return
    for name, figure in figures.items():
        if isinstance(figure, dict):
            print(*(f"  {part:<22}{value}" for part, value in figure.items()), sep="\n")
        else:
            print(f"{name:<24}{figure}")


def _score_files(folder: Path, gold_file: Path, held_out: bool) -> Mapping[str, object]:
    from formnlu_core.reading.pipeline import read_document
    from formnlu_core.research.scoring import score
    from formnlu_core.research.training.labelled_files import TEST_FOLD, LabelledFile, labelled_files

    def read(file: LabelledFile) -> "Record":
        has_rows = bool(file.gold.keys() & {"transactions", "trades", "interests"})
        return read_document(file.path.name, file.path.read_bytes(), ReadOptions(summary_only=not has_rows))

    files = labelled_files([folder], gold_file)
    return score((file.gold, read(file)) for file in files if file.fold == TEST_FOLD or not held_out)


def evaluate(
    folder: Annotated[
        Path | None, typer.Argument(exists=True, file_okay=False, help="Form-NLU, FUNSD, or the notices of --gold.")
    ] = None,
    task: Annotated[
        Task | None,
        typer.Option(
            case_sensitive=False,
            help="a: layout. b: key information. pdfminer: b on its lines of generated PDFs. funsd: b on FUNSD.",
        ),
    ] = None,
    pages: Annotated[int, typer.Option(min=1, help="How many PDFs --task pdfminer generates.")] = 100,
    device: options.DeviceOption = Device.AUTO,
    gold: Annotated[Path | None, typer.Option(help="Score whole records against this file instead.")] = None,
    held_out: Annotated[
        bool, typer.Option("--held-out", help="With --gold: only the filers that `train --hold-out` leaves out.")
    ] = False,
    json: Annotated[bool, typer.Option("--json", help="Print one line of JSON.")] = False,
) -> None:
    """Score the models on Form-NLU's validation pages, or whole records against gold."""
    if (task is None) == (gold is None):
        raise UsageError("Give either --task or --gold FILE")
    if (folder is None) != (task is Task.PDFMINER):
        raise UsageError("--task pdfminer makes its own pages, so give no folder" if folder else "Give a folder")
    if folder and gold:
        show_figures(_score_files(folder, gold, held_out), json)
        return
    require_extra("train", "pycocotools")
    from formnlu_core.models.devices import resolve_device
    from formnlu_core.research.paper import transfer
    from formnlu_core.research.training import evaluation

    device = resolve_device(device)
    if folder is None:
        show_figures(transfer.evaluate_on_lines(pages, device), json)
    elif task is Task.FUNSD:
        show_figures(transfer.evaluate_on_funsd(folder, device), json)
    else:
        measure = evaluation.evaluate_layout if task is Task.A else evaluation.evaluate_pointer
        show_figures(measure(folder, device), json)
