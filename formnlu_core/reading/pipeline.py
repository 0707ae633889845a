"""One file's way from bytes to a record, in four stages that a flow can run as tasks."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from formnlu_core.domain.options import ReadOptions
from formnlu_core.domain.records import Notice, Record, Status
from formnlu_core.errors import BadDocumentError
from formnlu_core.models.inference import resolve_device
from formnlu_core.reading.documents.page import Page, Raster
from formnlu_core.reading.kie.pointing import Pointing, point
from formnlu_core.reading.layout.entities import Entities
from formnlu_core.reading.layout.form_start import (
    FormStart,
    find_form_start,
    may_start_form,
    mentions_substantial_holder,
    unsupported_kind,
)
from formnlu_core.reading.pages import Pages, detect_drawn
from formnlu_core.reading.values.form_reading import FormReading, read_form
from formnlu_core.reading.values.notice import notice_of

# Later pages are read as the stages come to them and then let go, so that memory does not grow with a file's length.
_PAGES_AHEAD, _SCANS_AHEAD = 24, 4
_PAGES_FOR_KIND = 4  # within which a notice of another kind names itself
SUMMARY_PAGES = 3  # after a form's first, on which a summary looks for the next form
_ANNEXED = re.compile(r"(?:Annexure|ANNEXURE|annexure|Appendix|APPENDIX)\W{1,3}[A1]\b")
_FEWEST_VALUES = 3  # that make a doubtful page a notice


@dataclass(slots=True)
class Job:
    file: str
    data: bytes
    options: ReadOptions
    record: Record | None = None  # once it is finished, by whichever stage
    pages: Pages | None = None
    start: FormStart | None = None
    entities: Entities | None = None
    form: FormReading | None = None

    @property
    def held_bytes(self) -> int:
        return len(self.data) + (self.pages.held_bytes if self.pages else 0)

    def finish(self, status: Status, reason: str | None = None, notices: Sequence[Notice] = ()) -> None:
        self.record = Record(file=self.file, status=status, reason=reason, notices=list(notices))
        if self.pages:
            self.record.pages, self.record.carrier = self.pages.count, self.pages.carrier
            self.pages.close()
        self.pages = self.entities = self.form = None


@contextmanager
def _failing(job: Job) -> Iterator[None]:
    try:
        yield
    except BadDocumentError as error:
        job.finish(Status.FAILED, str(error))


def render(job: Job) -> None:
    """Opens the file, and takes the words or the picture of its first pages."""
    if job.record:
        return
    with _failing(job):
        pages = job.pages = Pages(job.data, job.options)
        ahead, scans = (1, 1) if job.options.summary_only else (_PAGES_AHEAD, _SCANS_AHEAD)
        for number in range(1, min(pages.count, ahead) + 1):
            if pages.is_scan(number) and scans:
                pages.draw(number)
                scans -= 1


def _find_first_form(job: Job, pages: Pages) -> None:
    doubtful: FormStart | None = None
    illegible: int | None = None
    for number in range(1, pages.count + 1):
        start = pages.form_start(number)
        if number <= _PAGES_FOR_KIND and (kind := unsupported_kind(pages.text(number))):
            # A New Zealand notice can come in one file with the Australian form for the same event.
            if start or not any(
                (later := pages.form_start(n)) and later.firm and later.titled
                for n in range(number + 1, pages.count + 1)
            ):
                job.finish(Status.UNSUPPORTED_FORMAT, f"{kind}, which is not read")
                return
        elif start and start.firm:
            job.start = start
            return
        if start and (not doubtful or start.marks > doubtful.marks):
            doubtful = start
        if not illegible and pages.is_scan(number) and pages.scan(number).has_filled_prompts():
            illegible = number if mentions_substantial_holder(pages.text(number)) else None
        pages.forget(number)
    job.start = doubtful
    if illegible and not doubtful:
        job.finish(
            Status.FAILED, f"page {illegible} looks like a substantial holder's form, but its title cannot be read"
        )
    elif not doubtful:
        job.finish(Status.NOT_A_NOTICE, "no page starts a Form 603, 604 or 605")


def layout_batch(jobs: Sequence[Job]) -> None:
    """Finds each file's first form, and the entities on it."""
    detect_drawn(job.pages for job in jobs if job.pages)
    for job in jobs:
        with _failing(job):
            if job.pages:
                _find_first_form(job, job.pages)
            if job.pages and job.start:
                job.entities = job.pages.form_entities(job.start.page)


def layout(job: Job) -> None:
    layout_batch([job])


def _point(jobs: Sequence[tuple[Job, Entities, FormStart]]) -> list[Pointing]:
    forms = [(entities, start.form) for _, entities, start in jobs]
    pictures = [job.pages.upright for job, _, _ in jobs if job.pages]
    return point(forms, resolve_device(jobs[0][0].options.device), pictures) if jobs else []


def extract_batch(jobs: Sequence[Job]) -> None:
    """Points at each key's value, and reads it."""
    ready = [(job, job.entities, job.start) for job in jobs if job.entities and job.start]
    for (job, _, _), pointing in zip(ready, _point(ready), strict=True):
        assert job.pages is not None
        with _failing(job):
            job.form = read_form(job.pages, pointing)


def extract(job: Job) -> None:
    extract_batch([job])


class _Notices:
    """Goes through a file from one form to the next."""

    def __init__(self, job: Job, pages: Pages) -> None:
        self.job, self.pages = job, pages
        self.following: tuple[FormStart, FormReading] | None = None

    def _form_on(self, number: int) -> tuple[FormStart, FormReading] | None:
        start = self.pages.form_start(number)
        if not (start and start.firm and start.titled):
            return None
        form = read_form(self.pages, _point([(self.job, self.pages.form_entities(number), start)])[0])
        return (start, form) if _values_in(form) >= _FEWEST_VALUES else None

    def _pages_of(self, start: FormStart) -> Iterator[Page]:
        for number in range(start.page, self.pages.count + 1):
            if number > start.page and (following := self._form_on(number)):
                self.following = following
                return
            yield self.pages.words(number)
            self.pages.forget(number)

    def _glance_ahead(self, start: FormStart) -> None:
        """A summary looks for the next form only as far as the end of this one, and not beyond an annexure."""
        text, scanned = self.pages.text(start.page), self.pages.is_scan(start.page)
        # A form that is not signed on its first page runs on to the next, where no other can start.
        runs_on = not scanned and "sign" not in text[-1500:].lower()
        for number in range(start.page + 1 + runs_on, min(start.page + SUMMARY_PAGES, self.pages.count) + 1):
            if _ANNEXED.search(text):
                return
            text = self.pages.document.text(number)
            if scanned or (may_start_form(text) and find_form_start(number, text)):
                self.following = self._form_on(number)
            if self.following:
                return

    def read(self, start: FormStart, form: FormReading) -> Iterator[Notice]:
        self.following = start, form
        while self.following:
            (start, form), self.following = self.following, None
            notice = notice_of(start, form)
            if self.job.options.summary_only:
                notice.unread_sections = start.form.row_tables
                self._glance_ahead(start)
            else:
                from formnlu_core.reading.tables.reading import read_rows  # a summary starts sooner without it

                read_rows(notice, self._pages_of(start))
            yield notice


def _values_in(form: FormReading) -> int:
    return sum(reading.value is not None and reading.found > 0.5 for reading in form.header.values())


def _gist(notice: Notice) -> tuple[object, ...]:
    return notice.form, notice.company_name, notice.holder_name, notice.holder_id, notice.event_date, notice.holdings


def normalise(job: Job) -> None:
    """Types the values, holds the doubtful ones, reads the row tables, and goes on to any further notices."""
    if job.record:
        return
    assert job.pages and job.start and job.form
    if not job.start.firm and _values_in(job.form) < _FEWEST_VALUES + (not job.start.marks):
        job.finish(
            Status.NOT_A_NOTICE, f"page {job.start.page} names Form {job.start.form.number} but is not that form"
        )
        return
    with _failing(job):
        notices: list[Notice] = []
        for notice in _Notices(job, job.pages).read(job.start, job.form):
            # A fax can bring the same form twice. The copy with more to say is kept.
            if notices and not notice.review and _gist(notice) == _gist(notices[-1]):
                notice = max(notices.pop(), notice, key=lambda copy: len(copy.transactions))
            notices.append(notice)
        job.finish(Status.NEEDS_REVIEW if any(notice.review for notice in notices) else Status.OK, notices=notices)


STAGES: tuple[Callable[[Job], None], ...] = (render, layout, extract, normalise)


def read_document(file: str, data: bytes, options: ReadOptions) -> Record:
    job = Job(file, data, options)
    for stage in STAGES:
        stage(job)
    assert job.record is not None
    return job.record


def upright_page(data: bytes, number: int) -> Raster:
    """The page as the records' boxes see it."""
    pages = Pages(data, ReadOptions())
    try:
        return pages.upright(number)
    finally:
        pages.close()
