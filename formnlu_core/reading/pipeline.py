"""One file's way from bytes to a record. `scheduling` runs many of these side by side, a stage at a time."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from functools import cache, partial

from formnlu_core.domain.options import Device, ReadOptions
from formnlu_core.domain.records import Notice, Record, Regime, Status
from formnlu_core.domain.stages import Stage
from formnlu_core.errors import BadDocumentError
from formnlu_core.models.backend import Backend
from formnlu_core.models.cpu import CpuBackend
from formnlu_core.models.devices import resolve_device
from formnlu_core.reading.documents.page import Page, Raster
from formnlu_core.reading.documents.two_up import TwoUp
from formnlu_core.reading.first_form import NoNotice, find_first_form
from formnlu_core.reading.kie.pointing import point
from formnlu_core.reading.later_forms import later_start, note_unsearched, pages_to_search, starts_form
from formnlu_core.reading.layout.form_start import FormStart
from formnlu_core.reading.pages import WINDOW, Pages, windows
from formnlu_core.reading.scheduling import Scheduler, enter, together, using
from formnlu_core.reading.sheets import place_on_sheets, split_if_two_up, upright_sheet
from formnlu_core.reading.transitional import with_annexed_measures
from formnlu_core.reading.values.form_reading import FormReading, read_form
from formnlu_core.reading.values.notice import notice_of
from formnlu_core.reading.values.text_layer import text_layer_lies

_FEWEST_VALUES = 3  # that make a doubtful page a notice
_SUMMARY_PAGES = 3  # after a new notice's first, within which a summary looks for its item 6
_FAMILIAR = (Regime.ORIGINAL, Regime.TRANSITIONAL)  # forms that a letter may merely name


class FileJob:
    def __init__(self, file: str, data: bytes, options: ReadOptions) -> None:
        self.file, self._data, self._options = file, data, options
        self._pages: Pages | None = None
        self.record: Record | None = None

    @property
    def held_bytes(self) -> int:
        return self._pages.held_bytes if self._pages else 0

    def rest(self) -> None:
        # An open PDF keeps megabytes of fonts. A summary has loaded little, and will want the next pages' text.
        if self._pages and not self._options.summary_only:
            self._pages.close()

    def run(self) -> None:
        record = Record(file=self.file, status=Status.OK)
        try:
            self._pages = Pages(self._data, self._options)
            record.notices = read_notices(self._pages)
            if any(notice.review for notice in record.notices):
                record.status = Status.NEEDS_REVIEW
        except NoNotice as outcome:
            record.status, record.reason = outcome.status, str(outcome)
        except BadDocumentError as error:
            record.status, record.reason = Status.FAILED, str(error)
        finally:
            if self._pages:
                record.pages, record.carrier = self._pages.sheets, self._pages.carrier
                self._pages.close()
            self._pages, self._data = None, b""
        self.record = record


def read_notices(pages: Pages) -> list[Notice]:
    if not pages.options.summary_only:  # while the file is open
        for number in range(1, min(pages.count, WINDOW) + 1):
            if pages.is_scan(number):
                break
    start = _first_form(pages)
    form = read_header(pages, start)
    if not start.firm and start.regime in _FAMILIAR and _values_in(form) < _FEWEST_VALUES + (not start.marks):
        raise NoNotice(Status.NOT_A_NOTICE, f"page {start.page} names Form {start.form.number} but is not that form")
    notices: list[Notice] = []
    for notice in _Notices(pages).read(start, form):
        # A fax can bring the same form twice. The copy with more to say is kept.
        if notices and not notice.review and _gist(notice) == _gist(notices[-1]):
            notice = max(notices.pop(), notice, key=lambda copy: len(copy.transactions))
        notices.append(notice)
    if pages.imposition and isinstance(document := pages.document, TwoUp):
        for notice in notices:
            place_on_sheets(notice, document)
    # A company listed in both countries can get one event's notice under both laws, in one file.
    days = {notice.event_date for notice in notices if notice.regime is not Regime.NEW_ZEALAND}
    return [notice for notice in notices if notice.regime is not Regime.NEW_ZEALAND or notice.event_date not in days]


def _first_form(pages: Pages) -> FormStart:
    try:
        start = find_first_form(pages)
    except NoNotice:
        if obstacle := pages.document.obstacle:
            raise BadDocumentError(obstacle) from None
        width, height = pages.document.size(1)
        if not (width > height and split_if_two_up(pages, 1)):
            raise
        return find_first_form(pages)
    return find_first_form(pages) if split_if_two_up(pages, start.page) else start


def read_header(pages: Pages, start: FormStart) -> FormReading:
    """Points at each key's value, and reads it."""
    entities = pages.form_entities(start.page)
    form = read_form(pages, point([(entities, start.form)], [pages.upright])[0])
    if text_layer_lies(pages, form):
        pages.distrust_text()
        return read_header(pages, start)
    return form


def _words_unless_form(pages: Pages, first: int, number: int) -> Page | None:
    """The page's pixels are let go as soon as it is read, to make room for the next."""
    if number > first and later_start(pages, number):
        return None
    words = pages.words(number)
    if pages.is_scan(number):
        pages.forget(number)
    return words


class _Notices:
    """Goes through a file from one form to the next."""

    def __init__(self, pages: Pages) -> None:
        self.pages = pages
        self.following: tuple[FormStart, FormReading] | None = None
        self._ahead: dict[int, Page | None] = {}  # the window's pages that no notice has taken yet

    def _form_on(self, number: int) -> tuple[FormStart, FormReading] | None:
        if not (start := later_start(self.pages, number)):
            return None
        form = read_header(self.pages, start)
        return (start, form) if _values_in(form) >= _FEWEST_VALUES else None

    def _pages_of(self, start: FormStart) -> Iterator[Page]:
        for number in range(start.page, self.pages.count + 1):
            if number not in self._ahead:
                window = next(windows(number, self.pages.count))
                read = together(partial(_words_unless_form, self.pages, start.page), window)
                self._ahead = dict(zip(window, read, strict=True))
            page = self._ahead[number]
            if page is None and number > start.page and (following := self._form_on(number)):
                self.following = following
                return
            page = page or self.pages.words(number)
            self.pages.forget(number)
            del self._ahead[number]
            enter(Stage.NORMALISE)
            yield page

    def _search_ahead(self, start: FormStart, everywhere: bool) -> None:
        """A summary's search for the next form."""
        for window in pages_to_search(self.pages, start.page, everywhere):
            self.pages.forget(start.page)
            for number, starts in zip(window, together(partial(starts_form, self.pages), window), strict=True):
                if starts and (following := self._form_on(number)):
                    self.following = following
                    return
                self.pages.forget(number)

    def read(self, start: FormStart, form: FormReading) -> Iterator[Notice]:
        self.following, first = (start, form), start.page
        while self.following:
            (start, form), self.following = self.following, None
            if self.pages.options.summary_only:
                enter(Stage.NORMALISE)
            notice = notice_of(start, form)
            if is_newer := start.regime is not Regime.ORIGINAL:
                # An ordinary notice starts sooner without these.
                from formnlu_core.reading.values.new_forms import header, measures, witnesses

                header.prove_header(notice, form, self.pages)
            if self.pages.options.summary_only:
                notice.unread_sections = start.form.row_tables
                last = min(start.page + _SUMMARY_PAGES, self.pages.count)
                if is_newer:
                    measures.read_summary_measures(notice, map(self.pages.words, range(start.page, last + 1)))
                self._search_ahead(start, everywhere=start.page > first)
                if not self.following and start.page == first:
                    note_unsearched(notice, self.pages)
            else:
                from formnlu_core.reading.tables.reading import read_rows  # a summary starts sooner without it

                pages = self._pages_of(start)
                read_rows(notice, (measures.with_measures if is_newer else with_annexed_measures)(notice, pages))
                if is_newer:
                    witnesses.check_interests(notice)
            yield notice


def _values_in(form: FormReading) -> int:
    return sum(reading.value is not None and reading.found > 0.5 for reading in form.header.values())


def _gist(notice: Notice) -> tuple[object, ...]:
    return notice.form, notice.company_name, notice.holder_name, notice.holder_id, notice.event_date, notice.holdings


@cache
def local_backend(device: Device) -> Backend:
    """The networks in this process. A run's workers share a GPU through `models.serving` instead."""
    if resolve_device(device) is Device.CPU:
        return CpuBackend()
    from formnlu_core.models.gpu import TorchBackend

    return TorchBackend("cuda")


def on_device(device: Device) -> AbstractContextManager[None]:
    return using(local_backend(device))


def read_document(file: str, data: bytes, options: ReadOptions) -> Record:
    scheduler, job = Scheduler(local_backend(options.device)), FileJob(file, data, options)
    scheduler.add(job)
    scheduler.finish()
    assert job.record is not None
    return job.record


def upright_page(data: bytes, number: int) -> Raster:
    """The page as the records' boxes see it."""
    pages = Pages(data, ReadOptions())
    try:
        split_if_two_up(pages, number)
        return upright_sheet(pages, number)
    finally:
        pages.close()
