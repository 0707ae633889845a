"""Notices with their gold, and the folds that keep a filer on one side of training."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from formnlu_core.domain.forms import Key
from formnlu_core.domain.wording import squash
from formnlu_core.errors import UsageError
from formnlu_core.reading.first_form import NoNotice, find_first_form
from formnlu_core.reading.pages import Pages
from formnlu_core.reading.pipeline import read_header
from formnlu_core.reading.values.form_reading import FormReading
from formnlu_core.reading.values.readings import Reading
from formnlu_core.research.scoring import Gold, load_gold

FOLDS = 5
TEST_FOLD, CALIBRATION_FOLD = 0, 3
UNKNOWN = "?"


@dataclass(frozen=True, slots=True)
class LabelledFile:
    path: Path
    gold: Gold

    @property
    def filer(self) -> str:
        """Gold's own name for it, or else the holder's, or else the file's."""
        holder = self.gold.get("holder_name")
        return self.gold.get("filer") or (squash(holder[0]) if holder and isinstance(holder, list) else self.path.name)

    @property
    def fold(self) -> int:
        return int(hashlib.sha256(self.filer.encode()).hexdigest(), 16) % FOLDS


def labelled_files(folders: Sequence[Path], gold_file: Path) -> list[LabelledFile]:
    golds, paths = load_gold(gold_file), {path.name: path for folder in folders for path in folder.rglob("*")}
    if missing := [gold["file"] for gold in golds if gold["file"] not in paths]:
        places = " or ".join(map(str, folders))
        raise UsageError(f"{len(missing)} of the files in {gold_file} are not in {places}, such as {missing[0]}")
    return [LabelledFile(paths[gold["file"]], gold) for gold in golds]


def first_form(pages: Pages) -> FormReading | None:
    try:
        return read_header(pages, find_first_form(pages))
    except NoNotice:
        return None


def readings_with_gold(form: FormReading, gold: Gold) -> Iterator[tuple[Key, Reading, object]]:
    """Each value of the header and the first voting table that was read from pixels, with what gold says that it is."""
    rows = [row for layout, row in form.rows if layout.table == 1]
    holdings = gold.get("holdings")
    for readings, wanted in (
        (form.header, gold),
        *zip(rows, holdings if isinstance(holdings, list) else (), strict=False),
    ):
        for key, reading in readings.items():
            if reading.scanned and wanted.get(key, UNKNOWN) not in (UNKNOWN, None):
                yield key, reading, wanted[key]
