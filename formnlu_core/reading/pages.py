"""A file's pages, each read from its text layer or its picture as it needs, and only when it is asked for."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from formnlu_core.domain.forms import FORM_604, Form
from formnlu_core.domain.options import ReadOptions
from formnlu_core.domain.records import Carrier, Regime
from formnlu_core.domain.stages import Stage
from formnlu_core.reading.documents.document import Document
from formnlu_core.reading.documents.opening import open_document
from formnlu_core.reading.documents.page import Page, Raster
from formnlu_core.reading.documents.two_up import Imposition, TwoUp
from formnlu_core.reading.layout.boilerplate import is_boilerplate
from formnlu_core.reading.layout.entities import Entities
from formnlu_core.reading.layout.focus import focus, runs_on
from formnlu_core.reading.layout.form_start import (
    FormStart,
    find_form_start,
    may_start_form,
    mentions_substantial_holder,
)
from formnlu_core.reading.layout.phrases import entities_of, without_footnote_marks
from formnlu_core.reading.scheduling import enter

if TYPE_CHECKING:
    from formnlu_core.reading.layout.straightening import Straightened
    from formnlu_core.reading.ocr.scan import Scan

FIRST_PAGES = 3  # which may hold a letter that stands for a form, or name another kind, and so are always read in part
_WORD_BYTES = 640  # eight times its size: a megabyte of words is as much work as eight of pixels, so fewer need wait
_READ_AHEAD = 24  # pages
WINDOW = 64  # pages that go round the stages together, as far as their pixels fit


def windows(first: int, last: int, growing: bool = False) -> Iterator[range]:
    """A search that may end at any page takes `growing` ones, so that it reads little that it does not need."""
    while first <= last:
        end = min(first + (min(max(first // 2, 1), WINDOW) if growing else WINDOW), last + 1)
        yield range(first, end)
        first = end


class Pages:
    def __init__(self, data: bytes, options: ReadOptions) -> None:
        self.data, self.options = data, options
        self._document: Document | None = None
        self._layers: dict[int, Page] = {}
        self._rasters: dict[int, Raster] = {}
        self._level: dict[int, Straightened] = {}
        self._scans: dict[int, Scan] = {}
        self._starts: dict[int, FormStart | None] = {}
        self._carriers: set[Carrier] = set()
        self._bare, self._seen = (0, ""), set[int]()
        self.imposition: Imposition | None = None
        self.count = self.sheets = len(self.document)
        self.trusts_text = True
        self._is_lettered = False  # the form last begun has the percentages A to G

    @property
    def document(self) -> Document:
        if self._document is None:
            self._document = open_document(self.data, self.options.reader)
            if self.imposition:
                self._document = TwoUp(self._document, self.imposition)
        return self._document

    def impose(self, imposition: Imposition) -> None:
        """From now on each half of such a sheet is a page."""
        self.close()
        self._layers, self._rasters, self._level, self._scans, self._starts = {}, {}, {}, {}, {}
        self._bare, self._seen, self.imposition = (0, ""), set(), imposition
        self.count = len(self.document)

    def close(self) -> None:
        if self._document is not None:
            self._document.close()
            self._document = None

    @property
    def carrier(self) -> Carrier | None:
        return Carrier.MIXED if len(self._carriers) > 1 else next(iter(self._carriers), None)

    @property
    def held_bytes(self) -> int:
        pixels = sum(raster.pixels.nbytes for raster in self._rasters.values())
        return pixels + sum(_WORD_BYTES * len(page.words) for page in self._layers.values())

    def forget(self, number: int) -> None:
        for kept in (self._layers, self._rasters, self._level, self._scans):
            kept.pop(number, None)

    def distrust_text(self) -> None:
        """From now on every page is read from its picture."""
        self.trusts_text = False
        self._layers.clear()

    def layer(self, number: int) -> Page:
        if number not in self._layers:
            enter(Stage.RENDER)
        if number not in self._layers:  # or it was read with an earlier page meanwhile
            for page in self._read_from(number):
                self._layers[page.number] = page
                self._seen.add(page.number)
                page.needs_ocr |= not self.trusts_text
                if page.needs_ocr or page.words:
                    self._carriers.add(Carrier.SCANNED if page.needs_ocr else Carrier.DIGITAL)
        return self._layers[number]

    def _read_from(self, first: int) -> list[Page]:
        """This page and, as a full reading will want them all, some that follow it."""
        if self.options.summary_only and first == 1 and not self._seen:
            return [self.document.first_page()]
        end = first + 1
        if self.trusts_text and not self.options.summary_only:
            while end <= min(self.count, first + _READ_AHEAD) and end not in self._seen:
                end += 1
        return self.document.pages(range(first, end), self._is_idle)

    def _is_idle(self, number: int, text: str) -> bool:
        """Whether the page can hold neither a form nor a row, so that its words need not be placed."""
        return number > 1 and self.trusts_text and is_boilerplate(text)

    def bare_text(self, number: int) -> str:
        """The text layer in no promised order, which is far cheaper than its words."""
        if self._bare[0] != number:
            self._bare = number, self.document.text(number)
            self._seen.add(number)
        return self._bare[1]

    def unseen(self, first: int) -> int:
        """How many of the pages from this one on have not been loaded."""
        return len(set(range(first, self.count + 1)) - self._seen)

    def is_scan(self, number: int) -> bool:
        return self.layer(number).needs_ocr

    def raster(self, number: int) -> Raster:
        if number not in self._rasters:
            enter(Stage.RENDER)
            self._rasters[number] = self.document.raster(number)
        return self._rasters[number]

    def is_illegible_form(self, number: int) -> bool:
        """Of a page whose start has been sought."""
        scan = self._scans.get(number)
        return bool(scan and scan.has_filled_prompts() and mentions_substantial_holder(self.text(number)))

    def _levelled(self, number: int) -> "Straightened":
        if number not in self._level:
            from formnlu_core.reading.layout.straightening import straighten

            raster = self.raster(number)
            enter(Stage.LAYOUT)
            self._level[number] = straighten(raster)
        return self._level[number]

    def has_no_form(self, number: int) -> bool:
        """A quick test of a scan's later pages, for a search that would not otherwise read them."""
        if number <= FIRST_PAGES or not self.is_scan(number) or number in self._scans:
            return False
        from formnlu_core.reading.layout.prose import is_prose
        from formnlu_core.reading.ocr.scan import scan_page

        level = self._levelled(number)
        return is_prose(level) or not scan_page(number, level, skims=True, coarse=True).may_have_form()

    def scan(self, number: int) -> "Scan":
        if number not in self._scans:
            from formnlu_core.reading.ocr.scan import scan_page  # a run over digital files never loads OpenCV

            self._scans[number] = scan_page(number, self._levelled(number), self.options.summary_only)
        return self._scans[number]

    def text(self, number: int) -> str:
        """All of a text layer. Of a scan, what has been read."""
        if self.is_scan(number):
            self.scan(number).read_headline()
            return self.scan(number).text()
        return " ".join(self.layer(number).words)

    def form_start(self, number: int) -> FormStart | None:
        if number not in self._starts:
            if self.is_scan(number):
                self._starts[number] = self._scanned_start(number)
            else:
                text = self.text(number)
                self._starts[number] = find_form_start(number, text) if may_start_form(text) else None
        return self._starts[number]

    def _scanned_start(self, number: int) -> FormStart | None:
        scan = self.scan(number)
        if number > FIRST_PAGES and not scan.may_have_form():
            return None
        if scan.looks_like_form() or may_start_form(self.text(number)):
            scan.read_form(wording_only=True)
        if not may_start_form(text := self.text(number)):
            return None
        start = find_form_start(number, text, scan.has_filled_prompts())
        if not (start and start.firm):
            scan.read_top(60)  # the detector may have taken prompts for prose
            start = find_form_start(number, self.text(number), scan.has_filled_prompts())
        return start

    def _entities(self, number: int, form: Form) -> Entities:
        if not self.is_scan(number):
            return without_footnote_marks(entities_of(self.layer(number)))
        if form.regime is Regime.ORIGINAL:
            self.scan(number).read_form()
        else:
            self.scan(number).read_top()  # labelled lines look like prose to the detector
        return self.scan(number).entities()

    def form_entities(self, number: int) -> Entities:
        """The top of the form that starts on this page, with the next page if the form runs on."""
        form = start.form if (start := self.form_start(number)) else FORM_604
        self._is_lettered = start is not None and start.regime in (Regime.NEW_NOTICE, Regime.TRANSITIONAL)
        entities = self._entities(number, form)
        if number < self.count and runs_on(entities, form):
            following = self.form_start(number + 1)
            if not (following and following.firm):
                entities = entities.followed_by(self._entities(number + 1, form))
        return focus(entities, form)

    def upright(self, number: int) -> Raster:
        if not self.is_scan(number):
            return self.document.raster(number)
        page = self.scan(number).page
        return Raster(page.view(page.raster.scale), page.raster.scale)

    def words(self, number: int) -> Page:
        if not self.is_scan(number):
            return self.layer(number)
        from formnlu_core.reading.ocr.lone_characters import add_lone_characters
        from formnlu_core.reading.ocr.words import read_page

        page = read_page(self.scan(number))
        if self._is_lettered:
            add_lone_characters(page, self.scan(number))
        return page
