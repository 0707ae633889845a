"""Draws what was found on a page: its entities by class, and each chosen value with its confidence."""

from collections.abc import Iterator
from importlib.resources import files

from PIL import Image, ImageDraw, ImageFont

from formnlu_core.domain.forms import FIGURE_KEYS
from formnlu_core.domain.geometry import Box
from formnlu_core.domain.layout_classes import LayoutClass
from formnlu_core.domain.options import ReadOptions
from formnlu_core.domain.records import Notice, Record
from formnlu_core.reading import pipeline
from formnlu_core.reading.kie.pointing import point
from formnlu_core.reading.layout.phrases import entities_of
from formnlu_core.reading.pages import Pages
from formnlu_core.reading.sheets import pages_on, split_if_two_up, upright_sheet

_SCALE = 2.0  # pixels to a point
_PANEL = 560  # pixels
_COLOURS = dict(
    zip(LayoutClass, ("#d62728", "#2ca02c", "#b0b0b0", "#1f77b4", "#c71585", "#ff9f1c", "#17a2b8"), strict=True)
)
_PUBLISHED, _HELD, _ROW = "#0a7d33", "#d9480f", "#7048e8"


def _classed_boxes(pages: Pages, number: int) -> list[tuple[Box, LayoutClass]]:
    """On a scan the detector names the classes. On a text layer the pointer does, for the part that it sees."""
    if pages.is_scan(number):
        lines = pages.scan(number).lines
        return [
            (Box(*box), LayoutClass(kind))
            for box, kind in zip(lines.boxes.tolist(), lines.classes.argmax(1), strict=True)
        ]
    entities = entities_of(pages.layer(number))
    kinds = {}
    if start := pages.form_start(number):
        pointing = point([(pages.form_entities(number), start.form)], [pages.upright])[0]
        seen = zip(pointing.entities.origins.tolist(), pointing.classes.argmax(1), strict=True)
        kinds = {place: LayoutClass(kind) for (page, place), kind in seen if page == number}
    return [(entities.box_on_page(place), kinds.get(place, LayoutClass.OTHER)) for place in range(len(entities))]


def _captions(notice: Notice, number: int) -> Iterator[tuple[str, Box | None, str]]:
    held = {item.field: item for item in notice.review}
    for field in notice.fields:
        if field.page == number:
            *place, name = field.field.split(".")
            item = held.get(field.field)
            value = item.guess if item else getattr(notice.holdings[int(place[1])] if place else notice, name)
            caption = f"{field.field} ({field.confidence:.2f}): {'blank' if value is None else value}"
            yield (f"{caption}\nheld: {item.reason}", field.box, _HELD) if item else (caption, field.box, _PUBLISHED)


def _draw(pages: Pages, record: Record, number: int) -> Image.Image:
    raster = upright_sheet(pages, number)
    width, height = (round(side * _SCALE / raster.scale) for side in raster.pixels.shape[::-1])
    picture = Image.new("RGB", (width + _PANEL, height), "#f4f4f4")
    picture.paste(Image.fromarray(raster.pixels).resize((width, height), Image.Resampling.LANCZOS))
    pen, font = ImageDraw.Draw(picture), ImageFont.truetype(str(files("reportlab") / "fonts" / "Vera.ttf"), 14)

    def outline(box: Box, colour: str, weight: int) -> None:
        left, top, right, bottom = (side * _SCALE for side in box)
        pen.rectangle((left - weight, top - weight, right + weight, bottom + weight), outline=colour, width=weight)

    for page, shift in pages_on(pages, number):
        for box, kind in _classed_boxes(pages, page):
            outline(box._replace(left=box.left + shift, right=box.right + shift), _COLOURS[kind], 1)
        pages.forget(page)
    y = 16
    for kind, colour in _COLOURS.items():
        pen.text((width + 16 + 130 * (kind % 4), y + 20 * (kind // 4)), kind.name.lower(), colour, font)
    y += 60
    for notice in record.notices:
        for row in (*notice.transactions, *notice.interests, *notice.associates, *notice.addresses):
            if row.page == number and row.box:
                outline(row.box, _ROW, 1)
        for place, (caption, area, colour) in enumerate(_captions(notice, number), 1):
            pen.multiline_text((width + 16, y), f"{place}. {caption}", colour, font)
            y += 26 + 18 * caption.count("\n")
            if area:
                outline(area, colour, 2)
                if not caption.startswith(FIGURE_KEYS):  # the overall position shares its boxes with a row
                    pen.text((area.right * _SCALE + 4, area.top * _SCALE - 6), str(place), colour, font)
    return picture


def explain(file: str, data: bytes, options: ReadOptions) -> tuple[Record, Iterator[Image.Image]]:
    """The record, and a picture of each page. Each picture is drawn when it is asked for."""
    record = pipeline.read_document(file, data, options)

    def pictures() -> Iterator[Image.Image]:
        pages = Pages(data, options)
        if record.notices:
            split_if_two_up(pages, record.notices[0].page)
        for number in range(1, pages.sheets + 1):
            yield _draw(pages, record, number)
        pages.close()

    return record, pictures()
