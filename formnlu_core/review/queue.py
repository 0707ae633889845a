"""The held values, in order of what matters."""

import json
import threading
from bisect import bisect_left, insort
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property, lru_cache
from itertools import islice
from typing import NamedTuple, Self

from formnlu_core.domain.forms import FIGURE_KEYS, KEYS
from formnlu_core.domain.holds import is_figure
from formnlu_core.errors import UsageError
from formnlu_core.lake.slots import DEFINITIONS, split_path

_OF_A_POSITION = {"form", "company_name", "company_id", "holder_name", "holder_id", "event_date"}
_OF_A_POSITION |= {"present_votes", "present_pct"}
_TABLES = list(DEFINITIONS)
# The order in which a person meets a notice's values: the form's own, and then the rest.
NAMES = {table: list(names) for table, names in DEFINITIONS.items()}
NAMES[None] = list(dict.fromkeys(["form", *(str(key) for key in KEYS if key in DEFINITIONS[None]), *NAMES[None]]))


class Rank(IntEnum):
    POSITION = 0  # a standing position depends on it
    FIGURE = 1
    WORD = 2


class Turn(NamedTuple):
    """A place in the queue. It keeps its meaning when the value has been settled, or the server started again."""

    rank: int
    age: int
    notice_id: str
    within: int
    path: str

    def encode(self) -> str:
        return json.dumps(self)

    @classmethod
    def decode(cls, text: str) -> Self:
        try:
            rank, age, notice_id, within, path = json.loads(text or '[0, -1, "", 0, ""]')
            return cls(int(rank), int(age), str(notice_id), int(within), str(path))
        except (ValueError, TypeError, OverflowError, RecursionError):
            raise UsageError("That is no place in the queue") from None


END = Turn(len(Rank), 0, "", 0, "")


@lru_cache(maxsize=20_000)
def order_within(path: str) -> int:
    """A row's figure comes before the overall one that repeats it, since settling the first settles both."""
    table, row, name = split_path(path)
    if name not in NAMES.get(table, ()):
        return 0
    section = 2 * _TABLES.index(table) if table else 3 if name in FIGURE_KEYS else 0
    return (section << 40) + (row << 8) + NAMES[table].index(name)


@lru_cache(maxsize=20_000)
def _rank(path: str, standing: bool) -> Rank:
    table, _, name = split_path(path)
    if standing and table in (None, "holdings") and name in _OF_A_POSITION:
        return Rank.POSITION
    return Rank.FIGURE if is_figure(path) else Rank.WORD


@dataclass(frozen=True)
class Waiting:
    """A notice, and the paths of its held values."""

    notice_id: str
    age: int  # orders the notices, the newest first
    standing: bool
    paths: Sequence[str]

    @cached_property
    def turns(self) -> list[Turn]:
        """An overall figure waits for the voting row's, which mostly settles both."""
        in_rows = {path.rpartition(".")[2] for path in self.paths if path.startswith("holdings.")}
        return sorted(
            Turn(_rank(path, self.standing), self.age, self.notice_id, order_within(path), path)
            for path in set(self.paths) - in_rows
        )


class Queue:
    """What the tables say is held, put right by each notice that is opened, as the tables may lag. Thread-safe."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._waiting: dict[str, Waiting] = {}
        self._order: list[tuple[int, str]] = []
        self._opened: dict[str, int] = {}  # the journal's version, when each notice was last opened
        self.left = 0

    def load(self, published: Iterable[Waiting], version: int) -> None:
        """`published` is no older than this version of the journal."""
        known = self._waiting  # an entry that has not changed keeps the turns that it has worked out
        entries = (old if (old := known.get(new.notice_id)) == new else new for new in published)
        waiting = {entry.notice_id: entry for entry in entries if entry and entry.turns}
        with self._lock:
            self._opened = {notice_id: at for notice_id, at in self._opened.items() if at > version}
            self._waiting = waiting | {notice_id: self._waiting[notice_id] for notice_id in self._opened}
            self._order = sorted((entry.age, notice_id) for notice_id, entry in self._waiting.items())
            self.left = sum(len(entry.turns) for entry in self._waiting.values())

    def note(self, notice_id: str, paths: Sequence[str], version: int) -> None:
        with self._lock:
            old = self._waiting.get(notice_id)
            if old is None:  # as one that is being entered by hand: nothing is more recent
                old = Waiting(notice_id, 0, True, ())
                insort(self._order, (0, notice_id))
            new = self._waiting[notice_id] = Waiting(notice_id, old.age, old.standing, paths)
            self._opened[notice_id] = version
            self.left += len(new.turns) - len(old.turns)

    def turns(self, start: Turn, most: int) -> list[Turn]:
        """The first few from this one on."""
        with self._lock:
            entry = self._waiting.get(start.notice_id)
            if entry and entry.age != start.age:  # its date has been settled since, but the person has not left it
                self._order.remove((entry.age, entry.notice_id))
                insort(self._order, (start.age, entry.notice_id))
                self._waiting[entry.notice_id] = replace(entry, age=start.age)
            return list(islice(self._from(start), most))

    def _from(self, start: Turn) -> Iterator[Turn]:
        first = bisect_left(self._order, (start.age, start.notice_id))
        for rank in Rank:
            for _, notice_id in () if rank < start.rank else self._order[first if rank == start.rank else 0 :]:
                yield from (turn for turn in self._waiting[notice_id].turns if turn.rank == rank and turn >= start)
