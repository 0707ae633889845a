"""Where a worker notes what it has in hand, so that its parent knows whom to blame if it dies or hangs.

It changes at every document's turn in every stage. So it is shared memory, and the parent looks only now and then.
"""

import mmap
import os
import struct
import time
from typing import NamedTuple

_FORMAT = struct.Struct("di64s")
SEVERAL = -1


class Working(NamedTuple):
    since: float  # by the monotonic clock, which all processes share
    place: int  # in the batch, or `SEVERAL`
    document_id: str | None  # once it is fetched


class Board:
    def __init__(self, descriptor: int) -> None:
        os.pwrite(descriptor, bytes(_FORMAT.size), 0)
        self._memory = mmap.mmap(descriptor, _FORMAT.size)

    def note(self, place: int, document_id: str = "") -> None:
        _FORMAT.pack_into(self._memory, 0, time.monotonic(), place, document_id.encode())

    def clear(self) -> None:
        self._memory[:] = bytes(_FORMAT.size)

    def read(self) -> Working | None:
        since, place, document_id = _FORMAT.unpack_from(self._memory)
        return Working(since, place, document_id.rstrip(b"\0").decode() or None) if since else None
