"""A report as an XLSX workbook, with a sheet for each listing. Text is written as text, never as a formula."""

import io
import re
from collections.abc import Sequence
from typing import Any

import xlsxwriter

from formnlu_core.register.display.links import link_to
from formnlu_core.register.display.listings import Kind, Listing

MOST_LINKS = 2000  # on one sheet: a spreadsheet opens slowly with many more
LONGEST_LINK = 2000
WIDEST = 48  # characters
FIRST_ROW = 4  # below the title, a note, a gap and the headings


def as_workbook(title: str, subtitle: str, listings: Sequence[Listing], chart: bytes | None) -> bytes:
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True, "nan_inf_to_errors": True}) as book:
        book.set_properties({"title": title})
        for listing in listings:
            _add_sheet(book, listing, title, subtitle)
        if chart:
            book.add_worksheet("Chart").insert_image(0, 0, "chart.png", {"image_data": io.BytesIO(chart)})
    return file.getvalue()


def _add_sheet(book: Any, listing: Listing, title: str, subtitle: str) -> None:
    sheet = book.add_worksheet(re.split(r"[:,]", listing.title)[0][:31])
    cut = f"The first {len(listing.rows):,} of {listing.total:,}." * (listing.total > len(listing.rows))
    sheet.write_string(0, 0, f"{title}. {listing.title}", book.add_format({"bold": True, "font_size": 14}))
    sheet.write_string(1, 0, " ".join(filter(None, (subtitle, listing.note, cut))))

    kinds = [*(column.kind for column in listing.columns), Kind.TEXT, Kind.COUNT]
    rows = [(*row, source.uri, source.page) for row, source in zip(listing.rows, listing.sources, strict=True)]

    def write_text(row: int, column: int, text: str, style: object) -> None:
        sheet.write_string(row, column, " " * text.startswith("<r>") + text, style)  # else it is taken for markup

    writers = {Kind.TEXT: write_text, Kind.DATE: sheet.write_datetime}
    for place, (heading, kind) in enumerate(zip([*listing.headings, "page"], kinds, strict=True)):
        align = {"align": "right" if kind.is_number else "left"}
        sheet.write_string(FIRST_ROW - 1, place, heading, book.add_format({"bold": True, "bottom": 1}))
        write, style = writers.get(kind, sheet.write_number), book.add_format({"num_format": kind.value[1], **align})
        for number, row in enumerate(rows, FIRST_ROW):
            if row[place] is not None:
                write(number, place, row[place], style)
        widest = max(map(len, map(kind.writer(), (row[place] for row in rows))), default=0)
        sheet.set_column(place, place, min(max(widest, len(heading) + 2), WIDEST) + 2)  # room for the filter's button
    for number, source in enumerate(listing.sources[:MOST_LINKS], FIRST_ROW):
        if 0 < len(link := link_to(source.uri)) < LONGEST_LINK:
            sheet.write_url(number, len(kinds) - 2, link, string=source.uri)
    sheet.freeze_panes(FIRST_ROW, 0)
    sheet.autofilter(FIRST_ROW - 1, 0, FIRST_ROW - 1 + len(rows), len(kinds) - 1)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
