"""Reading speed beside its peers, on one core: `python -m benchmarks.reading DATA_FOLDER`. See docs/speed.md."""

import argparse
import logging
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

import cv2
import pypdfium2

from formnlu_core.domain.geometry import Pixels
from formnlu_core.domain.options import ReadOptions
from formnlu_core.reading.pages import Pages
from formnlu_core.research.scoring import load_gold
from formnlu_core.samples.faxing import faxed_copy

A4_AT_216_DPI = 2526  # pixels
Work = Callable[[Path], object]


def processor_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def peer(work: Work, files: Sequence[Path]) -> float:
    """Milliseconds a file, once it is warm."""
    work(min(files, key=lambda file: file.stat().st_size))
    start = processor_seconds()
    for file in files:
        work(file)
    return 1000 * (processor_seconds() - start) / len(files)


def product(files: Sequence[Path], *options: str, passes: int, checkout: Path | None = None) -> float:
    """Milliseconds a file through the command line, less the start-up, which a run on a few of the files shows."""
    environment = os.environ | {"ORT_DISABLE_TELEMETRY": "1"} | ({"PYTHONPATH": str(checkout)} if checkout else {})

    def run(chosen: Sequence[Path]) -> float:
        start = processor_seconds()
        command = [sys.executable, "-P", "-m", "flows.cli", "extract", "--json", "--workers", "1", *options]
        subprocess.run([*command, *chosen], stdout=subprocess.DEVNULL, env=environment, check=True)
        return processor_seconds() - start

    few = sorted(files, key=lambda file: file.stat().st_size)[: min(len(files) // 2, 2)]
    return 1000 * (run([*few, *list(files) * passes]) - (run(few) if few else 0)) / passes / len(files)


def pdfium_first_page(file: Path) -> None:
    """What no reader built on PDFium can avoid: it opens the file, and parses the first page and its text."""
    with pypdfium2.PdfDocument(file.read_bytes()) as pdf:
        pdf[0].get_textpage().get_text_range()


def pdfium_all_pages(file: Path) -> None:
    with pypdfium2.PdfDocument(file.read_bytes()) as pdf:
        for page in pdf:
            page.get_textpage().get_text_range()
            page.close()


def pdfminer_first_page(file: Path) -> None:
    from pdfminer.high_level import extract_pages

    list(extract_pages(file, maxpages=1))


def pdfplumber_all_pages(file: Path) -> None:
    import pdfplumber

    with pdfplumber.open(file) as pdf:
        for page in pdf.pages:
            page.extract_text()
            page.close()


def tesseract(file: Path) -> None:
    _tesseract(cv2.imread(str(file), cv2.IMREAD_GRAYSCALE))


def tesseract_pages(file: Path) -> None:
    with pypdfium2.PdfDocument(file.read_bytes()) as pdf:
        for page in pdf:
            _tesseract(page.render(200 / 72, grayscale=True).to_numpy().squeeze())


def _tesseract(page: Pixels) -> None:
    zoom = max(round(A4_AT_216_DPI / len(page)), 1)
    enlarged = cv2.imencode(".pgm", cv2.resize(page, None, None, zoom, zoom, cv2.INTER_CUBIC))[1].tobytes()
    environment = os.environ | {"OMP_THREAD_LIMIT": "1"}
    subprocess.run(["tesseract", "-", "-"], input=enlarged, env=environment, capture_output=True, check=True)


def rapidocr() -> Work:
    from rapidocr import RapidOCR

    # Its threads would spin while they wait for the one core, and that would be counted against it.
    engine = RapidOCR(params={"Global.log_level": "error", "EngineConfig.onnxruntime.intra_op_num_threads": 1})
    return lambda file: engine(str(file))


def has_text_layer(file: Path, form_page: int) -> bool:
    return not Pages(file.read_bytes(), ReadOptions()).is_scan(form_page)


def report(work: str, ours: float, name: str, theirs: float) -> None:
    print(f"{work:<30}{ours:8.1f} ms   {name:<32}{theirs:8.1f} ms {theirs / ours:7.2f}x", flush=True)


def digital(data: Path, _pages: int) -> None:
    golds = load_gold(data / "gold" / "pdf.jsonl")
    notices = {data / "pdf" / gold["file"]: gold["form_page"] for gold in golds if gold["form"] != "other"}
    files = [file for file, page in notices.items() if has_text_layer(file, page)]
    print(f"{len(files)} digital notices")
    summary = product(files, "--summary-only", passes=5)
    report("digital, summary", summary, "pdfminer.six, first page", peer(pdfminer_first_page, files))
    report("digital, summary", summary, "PDFium's floor", peer(pdfium_first_page, files))
    whole = product(files, passes=1)
    report("digital, whole record", whole, "PDFium's floor, every page", peer(pdfium_all_pages, files))
    report("digital, whole record", whole, "pdfplumber, every page", peer(pdfplumber_all_pages, files))


def faxed_first_pages(data: Path, folder: Path) -> Path:
    """As square pixels at 200 dpi, which the peers need."""
    for seed, gold in enumerate(load_gold(data / "gold" / "pdf.jsonl")):
        if gold["form"] != "other" and gold["form_page"] == 1:
            fax = faxed_copy((data / "pdf" / gold["file"]).read_bytes(), seed, pages=1)
            cv2.imwrite(str(folder / f"{seed}.png"), Pages(fax, ReadOptions()).document.raster(1).pixels)
    return folder


def scanned(data: Path, pages: int) -> None:
    with tempfile.TemporaryDirectory() as spare:
        faxed = faxed_first_pages(data, Path(spare))
        folders = {"typed": data / "form-nlu" / "val_images", "faxed": faxed, "handwritten": data / "handwritten"}
        for name, folder in folders.items():
            every = sorted(folder.iterdir())
            files = every[:: max(len(every) // pages, 1)][:pages]
            print(f"{len(files)} {name} pages")
            summary, whole = product(files, "--summary-only", passes=3), product(files, passes=1)
            report(f"{name}, summary", summary, "Tesseract at 216 dpi", peer(tesseract, files))
            slowest = peer(rapidocr(), files)
            report(f"{name}, summary", summary, "RapidOCR", slowest)
            report(f"{name}, whole", whole, "RapidOCR", slowest)


def main() -> None:
    parts = {"digital": digital, "scanned": scanned}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds pdf/, gold/, form-nlu/ and handwritten/")
    parser.add_argument("--only", choices=parts)
    parser.add_argument("--pages", type=int, default=25, help="the most scanned pages of each kind")
    arguments = parser.parse_args()
    logging.getLogger("pdfminer").setLevel(logging.ERROR)
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    cv2.setNumThreads(1)
    for name in [arguments.only] if arguments.only else parts:
        parts[name](arguments.data, arguments.pages)


if __name__ == "__main__":
    main()
