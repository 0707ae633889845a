"""Prints a PDF and faxes or scans it, to measure OCR on pages whose answers are known."""

import io

import numpy as np
import pypdfium2
from PIL import Image, TiffImagePlugin

from formnlu_core.reading.documents.opening import open_document
from formnlu_core.samples import painting

_DPI = 200
_TINY_PRINT = 6.5  # points: smaller type is sent in fine mode, as a person would send it


def faxed_copy(pdf: bytes, seed: int, pages: int | None = None) -> bytes:
    """A one-bit TIFF of the first pages, skewed by up to 1.5 degrees, at 200 by 100 dpi or 200 by 200."""
    rng, pictures = np.random.default_rng(seed), []
    with open_document(pdf) as document, pypdfium2.PdfDocument(pdf) as printer:
        printer.init_forms()
        numbers = range(1, min(len(document), pages or len(document)) + 1)
        sizes = [page.boxes[:, 3] - page.boxes[:, 1] for page in map(document.page, numbers) if page.words]
        fine = any(np.median(page) < _TINY_PRINT for page in sizes)
        for number in numbers:
            ink = 255 - printer[number - 1].render(_DPI / 72, grayscale=True).to_numpy().squeeze()
            pictures.append(Image.fromarray(painting.fax(painting.skew(ink, rng.uniform(-1.5, 1.5)), rng, fine) == 0))
    file, dpi = io.BytesIO(), (_DPI, _DPI if fine else _DPI // 2)
    pictures[0].save(file, "TIFF", save_all=True, append_images=pictures[1:], compression="group4", dpi=dpi)
    return file.getvalue()


def scanned_copy(pdf: bytes, threshold: int = 150, pages: int | None = None) -> bytes:
    """A clean one-bit TIFF at 200 dpi. Grey darker than the threshold, from 0 to 255, becomes ink."""
    file = io.BytesIO()
    with pypdfium2.PdfDocument(pdf) as printer, TiffImagePlugin.AppendingTiffWriter(file) as frames:
        printer.init_forms()
        for index in range(min(len(printer), pages or len(printer))):
            paper = printer[index].render(_DPI / 72, grayscale=True).to_numpy().squeeze() >= threshold
            Image.fromarray(paper).save(frames, "TIFF", compression="group4", dpi=(_DPI, _DPI))
            frames.newFrame()
    return file.getvalue()
