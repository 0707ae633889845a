"""Cuts the voting figures out of a notice's page, so that a report shows them as they were filed."""

import hashlib
import io
import json
from collections.abc import Iterator, Sequence
from contextlib import suppress

from PIL import Image, ImageOps

from formnlu_core.errors import FormnluError
from formnlu_core.register.database import Database
from formnlu_core.register.display.listings import Source
from formnlu_core.storage.opening import read_uri

ABOVE, BELOW = 50, 10  # points: enough to take in the table's headings
WIDEST = 1100  # pixels


def crops_of(database: Database, sources: Sequence[Source]) -> Iterator[tuple[Source, bytes]]:
    """A PNG for each notice whose file is still at hand, and unchanged."""
    by_notice = {source.notice_id: source for source in sources}
    bands = database.query(
        """SELECT notice_id, page, min(box[2]), max(box[4]) FROM fields
        WHERE field IN ('present_votes', 'present_pct') AND box IS NOT NULL
            AND notice_id IN (SELECT unnest(from_json($ids, '["VARCHAR"]'))) GROUP BY ALL ORDER BY ALL""",
        ids=json.dumps(list(by_notice)),
    ).fetchall()
    for notice_id, page, top, bottom in bands:
        source = by_notice[notice_id]
        with suppress(FormnluError):  # the report still has the link
            data = read_uri(source.uri or "")
            if page == source.page and notice_id.startswith(hashlib.sha256(data).hexdigest()):
                yield source, _band(data, page, top, bottom)


def _band(data: bytes, page: int, top: float, bottom: float) -> bytes:
    from formnlu_core.reading.pipeline import upright_page

    raster = upright_page(data, page)
    rows = slice(max(round((top - ABOVE) * raster.scale), 0), round((bottom + BELOW) * raster.scale))
    picture, file = Image.fromarray(raster.pixels[rows]), io.BytesIO()
    ink = ImageOps.invert(picture.convert("L")).point(lambda level: level > 127).getbbox()  # paler is a watermark
    picture = ImageOps.expand(picture.crop(ink), 8, "white")
    picture.thumbnail((WIDEST, WIDEST))
    picture.save(file, "PNG")
    return file.getvalue()
