"""Ties a child process to its parent, so that not even a SIGKILL leaves an orphan."""

import os
import threading
import time
from collections.abc import Callable


def end_with_parent(wind_up: Callable[[], None] | None = None, seconds: float = 0) -> None:
    """The parent holds the other end of standard input, and writes nothing: it closes only when the parent is done."""

    def wait() -> None:
        os.read(0, 1)
        if wind_up:
            wind_up()
            time.sleep(seconds)
        os._exit(0)

    threading.Thread(target=wait, daemon=True).start()
