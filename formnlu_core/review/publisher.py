"""Brings corrections from the journal to the tables, in a process of its own so that the page stays quick."""

import os
import subprocess
import sys
import threading
from collections.abc import Callable

from formnlu_core.errors import FormnluError
from formnlu_core.lake.journal import Journal
from formnlu_core.lake.lake import Lake
from formnlu_core.lake.publishing import publish
from formnlu_core.register.publishing import publish_register

DELAY = 2  # seconds, in which quick corrections gather into one republishing


def publish_all(journal: Journal) -> None:
    journal.compact()
    publish(journal)
    publish_register(journal)


class Publisher:
    """`published` is called with a version of the journal once the tables have all that it holds."""

    def __init__(self, journal: Journal, published: Callable[[int], None]) -> None:
        self._journal, self._published = journal, published
        self._due, self._closing, self._lagging = threading.Event(), threading.Event(), False
        version = journal.version()
        publish_all(journal)  # the last review may have been killed before it could
        published(version)
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def request(self) -> None:
        self._lagging = True
        self._due.set()

    def close(self) -> None:
        """Returns when the tables have every correction."""
        self._closing.set()
        self._due.set()
        self._thread.join()
        if self._lagging:
            publish_all(self._journal)

    def _run(self) -> None:
        while self._due.wait() and not self._closing.wait(DELAY):
            self._due.clear()
            self._lagging = False
            try:
                version = self._journal.version()
                # In a session of its own, Ctrl+C and a closed terminal leave it to finish.
                command = [sys.executable, "-P", "-m", __name__, self._journal.lake.location]
                done = subprocess.run(command, start_new_session=True, capture_output=True, text=True, check=False)
                if done.returncode:
                    raise FormnluError(done.stderr.strip())
                self._published(version)
            except FormnluError as error:  # nobody waits on this thread, so it must speak for itself
                self._lagging = True
                print(f"Corrections are saved, but have yet to reach the tables: {error}", file=sys.stderr)
            if self._closing.is_set():
                return


if __name__ == "__main__":
    os.nice(10)
    try:
        publish_all(Journal(Lake.open(sys.argv[1])))
    except FormnluError as error:
        sys.exit(str(error))
