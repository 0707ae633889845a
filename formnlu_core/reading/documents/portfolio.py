"""A PDF with other files in it, as a portfolio has. Their pages follow its own."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from formnlu_core.errors import BadDocumentError
from formnlu_core.reading.documents.document import Document
from formnlu_core.reading.documents.limits import check_pages, check_size
from formnlu_core.reading.documents.page import Page, Raster


class Portfolio(Document):
    def __init__(
        self, cover: Document, files: Iterable[tuple[str, bytes]], open_file: Callable[[bytes], Document]
    ) -> None:
        self._parts, self.obstacle, size = [cover], cover.obstacle, 0
        try:
            for name, data in files:
                check_size(size := size + len(data))
                try:
                    self._parts.append(open_file(data))
                    self.obstacle = self.obstacle or self._parts[-1].obstacle
                except BadDocumentError as error:
                    # Programs embed their own settings and data too, which hide no notice.
                    if not name.lower().endswith((".xml", ".joboptions", ".json", ".xlsx", ".csv")):
                        self.obstacle = self.obstacle or f"the embedded file {name!r} cannot be read: {error}"
                check_pages(sum(map(len, self._parts)))
        except BadDocumentError:
            self.close()
            raise
        self._places = [(part, number) for part in self._parts for number in range(1, len(part) + 1)]

    def __len__(self) -> int:
        return len(self._places)

    def size(self, number: int) -> tuple[float, float]:
        part, own = self._places[number - 1]
        return part.size(own)

    def page(self, number: int, rules: bool = True) -> Page:
        part, own = self._places[number - 1]
        return replace(part.page(own, rules), number=number)

    def pages(self, numbers: range, is_idle: Callable[[int, str], bool]) -> list[Page]:
        part, own = self._places[numbers[0] - 1]
        shift = numbers[0] - own
        within = range(own, min(numbers.stop - shift, len(part) + 1))
        pages = part.pages(within, lambda number, text: is_idle(number + shift, text))
        return [replace(page, number=page.number + shift) for page in pages]

    def text(self, number: int) -> str:
        part, own = self._places[number - 1]
        return part.text(own)

    def raster(self, number: int) -> Raster:
        part, own = self._places[number - 1]
        return part.raster(own)

    def seems_joined(self) -> bool:
        return len(self._parts) > 1 or self._parts[0].seems_joined()

    def close(self) -> None:
        for part in self._parts:
            part.close()
