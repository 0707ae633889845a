"""PNG, JPEG and TIFF files: pages with nothing but pixels."""

import io
import math
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageFile, ImageOps, JpegImagePlugin, PngImagePlugin, TiffImagePlugin

from formnlu_core.domain.geometry import Pixels
from formnlu_core.errors import BadDocumentError
from formnlu_core.reading.documents.document import MAX_SCALE, POINTS_PER_INCH, Document
from formnlu_core.reading.documents.limits import MAX_PIXELS, OVER_MAX_PIXELS, check_pages, check_pixels
from formnlu_core.reading.documents.page import Page, Raster

Image.MAX_IMAGE_PIXELS = MAX_PIXELS  # Pillow's own guard is lower than our stated limit

_DECODERS: dict[str, type[ImageFile.ImageFile]] = {
    "PNG": PngImagePlugin.PngImageFile,
    "JPEG": JpegImagePlugin.JpegImageFile,
    "TIFF": TiffImagePlugin.TiffImageFile,
}
_A4_AREA = 595.3 * 841.9
_BELIEVABLE_SHORT_SIDE = (520, 680)  # points: A4, Letter, Legal and fax paper, cropped a little or not
_QUARTER_TURNS = (5, 6, 7, 8)  # EXIF orientations that swap the sides


class ImageDocument(Document):
    def __init__(self, data: bytes, kind: str) -> None:
        self._data, self._kind = data, kind
        self._sizes: dict[int, tuple[float, float]] = {}
        with self._decoding():
            self._image = self._open()
            self._frames = self._page_frames() if kind == "TIFF" else [0]

    def __len__(self) -> int:
        return len(self._frames)

    def size(self, number: int) -> tuple[float, float]:
        with self._decoding():
            # Once: Pillow drops a TIFF's orientation as it decodes the frame, and leaves its resolution unturned.
            if number not in self._sizes:
                self._sizes[number] = _paper_size(self._frame(number))
        return self._sizes[number]

    def page(self, number: int, rules: bool = True) -> Page:
        return Page(number, *self.size(number), needs_ocr=True)

    def text(self, number: int) -> str:
        return ""

    def raster(self, number: int) -> Raster:
        width, height = self.size(number)
        with self._decoding():
            frame = self._frame(number)
            frame.load()
            picture = _grey(ImageOps.exif_transpose(frame) if _orientation(frame) > 1 else frame)
        scale = min(MAX_SCALE, max(picture.width / width, picture.height / height))
        size = max(1, round(width * scale)), max(1, round(height * scale))
        return Raster(_resized(picture, size), scale)

    def close(self) -> None:
        self._image.close()

    def _open(self) -> ImageFile.ImageFile:
        return _DECODERS[self._kind](io.BytesIO(self._data))

    def _frame(self, number: int) -> Image.Image:
        self._image.seek(self._frames[number - 1])
        check_pixels(self._image.width * self._image.height, number)
        return self._image

    def _page_frames(self) -> list[int]:
        """The frames that are pages: scanners also store thumbnails."""
        frames = []
        while True:
            frame = self._image.tell()
            check_pages(frame + 1)
            if not self._image.getexif().get(ExifTags.Base.NewSubfileType, 0) & 1:
                frames.append(frame)
            try:
                self._image.seek(frame + 1)
            except EOFError:
                return frames or [0]

    @contextmanager
    def _decoding(self) -> Iterator[None]:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # of odd tags, which do not touch the picture
                yield
        except Image.DecompressionBombError as error:  # Pillow checks a TIFF's pages and tiles before we can
            raise BadDocumentError(f"the {self._kind} image is {OVER_MAX_PIXELS}") from error
        except (OSError, SyntaxError, ValueError, TypeError, LookupError, EOFError, struct.error) as error:
            raise BadDocumentError(f"the {self._kind} image is truncated or damaged ({error})") from error


def _orientation(image: Image.Image) -> int:
    return int(image.getexif().get(ExifTags.Base.Orientation) or 1)


def _resized(picture: Image.Image, size: tuple[int, int]) -> Pixels:
    if picture.width > 1.2 * size[0]:  # Pillow averages as it shrinks. OpenCV only samples, ten times as fast
        return np.array(picture.resize(size, Image.Resampling.BILINEAR))
    return np.asarray(cv2.resize(np.asarray(picture), size), np.uint8)


def _paper_size(image: Image.Image) -> tuple[float, float]:
    """Width and height in points, once the picture is turned as its tags ask."""
    across, down = (float(dots) for dots in image.info.get("dpi") or image.info.get("resolution") or (1, 1))
    if not (across > 0 and down > 0 and 1 / 5 < across / down < 5):
        across = down = 1
    columns, rows = image.size
    if _orientation(image) in _QUARTER_TURNS:
        across, down = down, across
        if image.format != "TIFF":  # whose size Pillow has turned already
            columns, rows = rows, columns
    # A program that turns a fax often leaves its two resolutions as they were.
    if _oddness(columns / down, rows / across) < _oddness(columns / across, rows / down) - 0.5:
        across, down = down, across
    width, height = columns / across * POINTS_PER_INCH, rows / down * POINTS_PER_INCH
    if _BELIEVABLE_SHORT_SIDE[0] <= min(width, height) <= _BELIEVABLE_SHORT_SIDE[1]:
        return width, height
    to_a4 = (_A4_AREA / (width * height)) ** 0.5
    return width * to_a4, height * to_a4


def _oddness(width: float, height: float) -> float:
    """How far a shape is from that of paper."""
    return abs(abs(math.log(width / height)) - math.log(2) / 2)


def _grey(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):  # Pillow's conversion would clip these, not scale them
        levels = np.asarray(image, np.float32)
        return Image.fromarray((levels.clip(min=0) * (255 / max(float(levels.max()), 1))).astype(np.uint8))
    if image.has_transparency_data:
        shades, opacity = image.convert("RGBA").convert("LA").split()
        return Image.composite(shades, Image.new("L", image.size, 255), opacity)
    return image if image.mode == "L" else image.convert("L")
