"""Reading speed beside another checkout: `python -m benchmarks.release DATA CHECKOUT`. See docs/speed.md."""

import argparse
import os
import shutil
import tempfile
from collections.abc import Iterator
from itertools import chain, cycle, islice
from pathlib import Path
from typing import NamedTuple

import pypdfium2

from benchmarks.reading import faxed_first_pages, has_text_layer, peer, product, report, tesseract_pages
from benchmarks.scans import as_pdf, scanned_pages
from formnlu_core.research.scoring import load_gold

LONGEST_SCAN = 10  # pages


class Work(NamedTuple):
    name: str
    files: list[Path]
    options: tuple[str, ...] = ()
    passes: int = 1


def works(data: Path, folder: Path, leave_out: set[str]) -> Iterator[Work]:
    golds = load_gold(data / "gold" / "pdf.jsonl")
    notices = {data / "pdf" / gold["file"]: gold for gold in golds if gold["form"] != "other"}
    digital = [file for file, gold in notices.items() if has_text_layer(file, gold["form_page"])]
    yield Work("digital, summary", digital, ("--summary-only",), passes=5)
    yield Work("digital, whole", digital)

    (folder / "faxed").mkdir()
    faxed = faxed_first_pages(data, folder / "faxed")
    for name, pages in {
        "typed": data / "form-nlu/val_images",
        "faxed": faxed,
        "handwritten": data / "handwritten",
    }.items():
        files = sorted(file for file in pages.iterdir() if file.name not in leave_out)
        yield Work(f"{name}, summary", files[-25:], ("--summary-only",))

    short = [f for f in notices if f.name not in leave_out and 1 < len(pypdfium2.PdfDocument(f)) <= LONGEST_SCAN]
    by_filer = {notices[file]["filer"]: file for file in short}
    for seed, file in enumerate(by_filer.values()):
        (folder / file.name).write_bytes(as_pdf(scanned_pages(file, seed)))
    yield Work("scanned, whole", [folder / file.name for file in by_filer.values()])

    others = (data / "pdf" / gold["file"] for gold in golds if gold["form"] == "other")
    pages = chain.from_iterable(scanned_pages(file, seed) for seed, file in enumerate(others))
    (folder / "announcement.pdf").write_bytes(as_pdf(islice(cycle(pages), 300)))
    yield Work("300 pages, no notice", [folder / "announcement.pdf"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds pdf/, gold/, form-nlu/ and handwritten/")
    parser.add_argument("checkout", type=Path, help="of the release to compare with")
    parser.add_argument("--only", default="", help="the rows whose names have this")
    parser.add_argument(
        "--leave-out", type=Path, nargs="*", default=[], help="folders of scans that speed was tuned on"
    )
    given = parser.parse_args()
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    leave_out = {file.name for folder in given.leave_out for file in folder.iterdir()}
    with tempfile.TemporaryDirectory() as folder:
        for name, files, options, passes in works(given.data, Path(folder), leave_out):
            if given.only in name:
                ours, theirs = (product(files, *options, passes=passes, checkout=c) for c in (None, given.checkout))
                report(f"{name} ({len(files)})", ours, "the other checkout", theirs)
                if name == "scanned, whole" and shutil.which("tesseract"):
                    report(f"{name} ({len(files)})", ours, "Tesseract", peer(tesseract_pages, files))


if __name__ == "__main__":
    main()
