"""Loads the Form-NLU data set's own files (Ding, Long, Huang, Ren, Luo, Chung and Han, SIGIR 2023)."""

import csv
import json
from dataclasses import dataclass, field
from pathlib import Path

from formnlu_core.domain.forms import Key
from formnlu_core.domain.geometry import Box
from formnlu_core.domain.layout_classes import LayoutClass
from formnlu_core.errors import UsageError

_KEYS = {
    "company name": Key.COMPANY_NAME,
    "company ACN/ARSN": Key.COMPANY_ID,
    "substantial holder name": Key.HOLDER_NAME,
    "holder ACN/ARSN": Key.HOLDER_ID,
    "There was a change in the interests of the substantial holder on": Key.EVENT_DATE,
    # In the data set each of these two points at the other's value.
    "The previous notice was dated": Key.PREVIOUS_GIVEN_DATE,
    "The previous notice was given to the company on": Key.PREVIOUS_NOTICE_DATE,
    "class of securities": Key.SECURITY_CLASS,
    "Previous notice Person's notes": Key.PREVIOUS_VOTES,
    "Previous notice Voting power": Key.PREVIOUS_PCT,
    "Present notice Person's votes": Key.PRESENT_VOTES,
    "Present notice Voting power": Key.PRESENT_PCT,
}


@dataclass(frozen=True, slots=True)
class Annotation:
    box: Box
    kind: LayoutClass
    text: str


@dataclass(frozen=True, slots=True)
class FormNluPage:
    """Boxes are in the image's pixels."""

    image: Path
    values: dict[Key, Box] = field(default_factory=dict)
    annotations: list[Annotation] = field(default_factory=list)  # where the split has a COCO file


def _box(left: float, top: float, width: float, height: float) -> Box:
    return Box(left, top, left + width, top + height)


def load_split(folder: Path, split: str) -> list[FormNluPage]:
    table = folder / f"{split}_dataframe.csv"
    if not table.is_file():
        raise UsageError(f"{folder} is not a Form-NLU folder: it has no {table.name}")
    pages: dict[str, FormNluPage] = {}

    def page_of(name: str) -> FormNluPage:
        return pages.setdefault(name, FormNluPage(folder / f"{split}_images" / name))

    with table.open(newline="", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            page, box = page_of(row["file"]), json.loads(row["label(bbox)"])
            if isinstance(box, list):
                page.values[_KEYS[row["key_fix_text"].strip()]] = _box(*box)
    if (folder / f"{split}.json").is_file():
        coco = json.loads((folder / f"{split}.json").read_bytes())
        names = {image["id"]: image["file_name"] for image in coco["images"]}
        for entry in coco["annotations"]:
            annotation = Annotation(
                _box(*entry["bbox"]), LayoutClass(entry["category_id"] - 1), entry.get("text") or ""
            )
            page_of(names[entry["image_id"]]).annotations.append(annotation)
    return [page for _, page in sorted(pages.items())]
