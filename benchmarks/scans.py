"""Scanned inputs for the benchmarks, made from digital PDFs."""

import io
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import pypdfium2
from PIL import Image

from formnlu_core.samples import painting

DPI = 200


def scanned_pages(file: Path, seed: int) -> Iterator[Image.Image]:
    """One bit deep, and skewed by up to a degree."""
    rng = np.random.default_rng(seed)
    with pypdfium2.PdfDocument(file.read_bytes()) as pdf:
        pdf.init_forms()
        for page in pdf:
            ink = 255 - page.render(DPI / 72, grayscale=True).to_numpy().squeeze()
            yield Image.fromarray(painting.skew(ink, rng.uniform(-1, 1)) < 128)


def as_pdf(pages: Iterable[Image.Image], most: int | None = None) -> bytes:
    """Compressed as a scanner would, by CCITT Group 4."""
    first, *others = islice(pages, most)
    file = io.BytesIO()
    first.save(file, "PDF", save_all=True, append_images=others, resolution=DPI)
    return file.getvalue()
