"""What the review page asks of a lake, and what it does to one."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from formnlu_core.errors import UsageError
from formnlu_core.lake.entries import Correction
from formnlu_core.lake.journal import Journal
from formnlu_core.lake.lake import Lake
from formnlu_core.lake.slots import Slot, slot_at
from formnlu_core.review.edits import ConflictError, Step, settled_by, stamp_of
from formnlu_core.review.files import File, Files, GoneError
from formnlu_core.review.lookups import Lookups
from formnlu_core.review.neighbours import namesakes, statements
from formnlu_core.review.pictures import Pictures
from formnlu_core.review.publisher import Publisher
from formnlu_core.review.queue import END, Queue, Turn
from formnlu_core.review.typed import written
from formnlu_core.review.views import Json, label_of, view_of

_AHEAD = 8  # values of the queue, whose pages the browser fetches before they are due


class Desk:
    """Safe to call from several threads. A change is in the journal on return, and in the tables a moment later."""

    def __init__(self, lake: Lake, author: str) -> None:
        lake.store.check_writable()
        self.author, self.location, self.lookups = author, lake.location, Lookups(lake)
        self._journal, self._queue, self._pictures = Journal(lake), Queue(), Pictures()
        self._files, self._writing = Files(self._journal), threading.Lock()
        self._publisher = Publisher(self._journal, self._load_queue)

    def close(self) -> None:
        with self._writing:
            self._publisher.close()

    def next(self, start: Turn, skip: bool = False) -> Json:
        """The first held value from this place in the queue or, to skip it, after it."""
        start = start._replace(path=f"{start.path} ") if skip else start
        while turns := self._queue.turns(start, _AHEAD):
            turn = turns[0]
            with suppress(GoneError):
                file = self._open(turn.notice_id)
                if turn.path in file.held(turn.notice_id):
                    ahead = [{"id": later.notice_id, "path": later.path} for later in turns[1:]]
                    return self._view(file, turn.notice_id, turn.path) | {"turn": turn.encode(), "ahead": ahead}
        return {"left": self._queue.left, "author": self.author, "turn": END.encode()}

    def again(self) -> Json:
        """From the top, with whatever has been ingested meanwhile."""
        self._load_queue(-1)
        return self.next(Turn.decode(""))

    def view(self, notice_id: str, path: str) -> Json:
        return self._view(self._open(notice_id), notice_id, path)

    def page(self, notice_id: str, number: int) -> tuple[bytes, float]:
        return self._pictures.page(self._files.open(notice_id), number)

    def context(self, notice_id: str) -> Json:
        """By path: what other notices say of it, and the guesses at the same name elsewhere."""
        notice = self._files.open(notice_id).shown(notice_id)
        said: dict[str, list[Json]] = {}
        with self.lookups.database() as database:
            for name, value, source in statements(database, notice_id, notice):
                for slot in _with_rows(Slot(notice, None, 0, name)):
                    said.setdefault(slot.path, []).append({"text": written(slot, value), "source": source})
            alike = {item.field: namesakes(database, notice_id, notice, item.field) for item in notice.review}
        return {
            "said": said,
            "namesakes": {path: [one.guess for one in found] for path, found in alike.items() if found},
        }

    def save(
        self, notice_id: str, path: str, stamp: str, typed: str, sure: bool = False, everywhere: bool = False
    ) -> Json:
        """`stamp` came with the value. `everywhere` settles its namesakes too."""
        with self._changing(notice_id) as (file, step, made):
            notice = file.notice(notice_id)
            if stamp != stamp_of(notice, path):
                raise ConflictError(f"This changed while you had it open. {settled_by(notice, path)}".strip())
            made += step.set_value(notice, path, typed, sure)
            slot, value = slot_at(notice, path), made[-1].value
            elsewhere = list(self._for_namesakes(file, notice_id, path, typed)) if everywhere and value else []
            made += elsewhere
        saved = f"Saved. {label_of(path)}: {written(slot, value) or 'no value'}" if slot else "Dismissed"
        return {"saved": f"{saved}, here and in {len(elsewhere)} more" if elsewhere else saved}

    def change(self, notice_id: str, revision: str, action: str, subject: str, page: int) -> Json:
        """Adds or takes away a row or a notice, and shows the place. `subject` is a table, a path or a form."""
        with self._changing(notice_id) as (file, step, made):
            if revision != file.revision:
                raise ConflictError("This file changed while you had it open, so nothing was done. Here it is now")
            if not 1 <= page <= file.pages:
                raise UsageError(f"The file has no page {page}")
            match action:
                case "add_row":
                    made += step.add_row(file.notice(notice_id), subject, page)
                    subject = f"{subject}.{len(getattr(file.notice(notice_id), subject))}.first"
                case "delete_row":
                    made += step.delete_row(file.notice(notice_id), subject)
                case "add_notice":
                    notice_id = f"{file.document_id}-{len(file.notices) + 1}"
                    made += Step(notice_id, self.author, step.made_at).add_notice(file.record, subject, page)
                case "no_notice":
                    made += step.no_notice()
                case "undo":
                    made += step.undo(file.corrections)
                case _:
                    raise UsageError(f"There is no action {action!r}")
        return self.view(notice_id, subject)

    def _for_namesakes(self, file: File, notice_id: str, path: str, typed: str) -> Iterator[Correction]:
        with self.lookups.database() as database:
            found = namesakes(database, notice_id, file.shown(notice_id), path)
        for other_id, other_path, _ in found:
            with suppress(GoneError):
                other = self._files.open(other_id)
                if other_path in other.held(other_id):  # the tables may lag
                    step = Step(other_id, self.author, other.next_time())
                    yield from step.set_value(other.notice(other_id), other_path, typed, sure=True)

    @contextmanager
    def _changing(self, notice_id: str) -> Iterator[tuple[File, Step, list[Correction]]]:
        """What is put in the list is journalled in one commit. No other tab writes between its check and that."""
        with self._writing:
            file, made = self._open(notice_id), list[Correction]()
            yield file, Step(notice_id, self.author, file.next_time()), made
            self._journal.add_corrections(made)
            self._publisher.request()
            for changed in {*file.notices, *(correction.notice_id for correction in made)}:
                self._open(changed)

    def _open(self, notice_id: str) -> File:
        """Tells the queue what the notice holds now."""
        try:
            file = self._files.open(notice_id)
        except GoneError:
            self._queue.note(notice_id, (), self._journal.version())
            raise
        self._queue.note(notice_id, file.held(notice_id), file.version)
        return file

    def _view(self, file: File, notice_id: str, path: str) -> Json:
        return view_of(file, notice_id, path) | {"left": self._queue.left, "author": self.author}

    def _load_queue(self, version: int) -> None:
        self._files.checks = self.lookups.verdicts()
        self._queue.load(self.lookups.held(), version)


def _with_rows(slot: Slot) -> list[Slot]:
    """With the voting rows that repeat it."""
    rows = (slot_at(slot.notice, f"holdings.{row}.{slot.name}") for row in range(len(slot.notice.holdings)))
    return [slot, *(row for row in rows if row and row.value_or_guess == slot.value_or_guess)]
