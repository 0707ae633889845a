"""Pages, drawn from the source."""

import hashlib
import io
import threading
from functools import lru_cache

from PIL import Image

from formnlu_core.errors import FormnluError, UsageError
from formnlu_core.review.files import File
from formnlu_core.storage.opening import read_uri

_rendering = threading.Lock()  # PDFium is not thread-safe


class Pictures:
    def __init__(self) -> None:
        self._source, self._drawn = lru_cache(3)(_fetch), lru_cache(16)(self._draw)

    def page(self, file: File, number: int) -> tuple[bytes, float]:
        """The page as a PNG, and its pixels to a point."""
        if not 1 <= number <= file.pages:
            raise UsageError(f"The file has no page {number}")
        return self._drawn(file.document_id, tuple(row["source_uri"] for row in file.documents), number)

    def _draw(self, document_id: str, uris: tuple[str, ...], number: int) -> tuple[bytes, float]:
        from formnlu_core.reading.pipeline import upright_page

        data = self._source(document_id, uris)
        with _rendering:
            raster = upright_page(data, number)
        picture = io.BytesIO()
        Image.fromarray(raster.pixels).save(picture, "PNG", compress_level=1)
        return picture.getvalue(), raster.scale


def _fetch(document_id: str, uris: tuple[str, ...]) -> bytes:
    problems = []
    for uri in uris:
        try:
            data = read_uri(uri)
        except FormnluError as error:
            problems.append(error)
            continue
        if hashlib.sha256(data).hexdigest() == document_id:
            return data
        problems.append(FormnluError(f"{uri} has changed since it was read"))
    raise problems[0]
