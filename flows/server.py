"""Finds the user's Prefect server, or runs one on loopback for as long as a command needs it.

Prefect would start a temporary server by itself, but only once it is imported and asked; and that one outlives a
killed run, prints tracebacks as it ends, and cannot be shared with Ray's workers or run a schedule.
"""

import gc
import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from formnlu_core.errors import FormnluError
from formnlu_core.storage.secrets import redact

LOOPBACK = "127.0.0.1"


@contextmanager
def prefect_server(port: int = 0, *, full: bool = False) -> Iterator[str]:
    """The URL of the API that flows will use. Our own `full` server has the UI and the scheduler too."""
    with ExitStack() as stack:
        # It starts first, so as to load while this process does, and ends at once if a profile names another.
        early = not (port or os.environ.get("PREFECT_API_URL"))
        ready = stack.enter_context(own_server(port, full)) if early else None
        with imports_frozen():
            from prefect import get_client
            from prefect.settings import PREFECT_API_URL, get_current_settings, temporary_settings

            import flows.ingestion  # noqa: F401

        url = get_current_settings().api.url
        if not url:
            url = (ready or stack.enter_context(own_server(port, full)))()
            stack.enter_context(temporary_settings({PREFECT_API_URL: url}))
            stack.callback(flush_to_server)
        else:
            with get_client(sync_client=True) as client:
                if error := client.api_healthcheck():
                    raise FormnluError(f"Cannot reach the Prefect server at {redact(f'{url}: {error}')}")
        yield str(url)


def flush_to_server() -> None:
    """Prefect sends task runs and logs in the background, and otherwise waits for them only as the process ends."""
    from prefect.events.worker import EventsWorker
    from prefect.logging.handlers import APILogWorker

    APILogWorker.drain_all()
    EventsWorker.drain_all()


@contextmanager
def imports_frozen() -> Iterator[None]:
    """Prefect makes a million lasting objects. Collecting among them slows its import, and every landing after."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


@contextmanager
def own_server(port: int, full: bool) -> Iterator[Callable[[], str]]:
    """Gives a function that waits until the server answers, and returns its URL."""
    with ExitStack() as stack:
        try:
            listener = stack.enter_context(socket.create_server((LOOPBACK, port)))
        except OSError as error:
            raise FormnluError(
                f"Cannot start a Prefect server on port {port}: {os.strerror(error.errno or 0)}"
            ) from None
        port, log = listener.getsockname()[1], stack.enter_context(tempfile.TemporaryFile())
        guarded = {  # by default, Prefect takes orders from any page that the user's browser has open
            "PREFECT_SERVER_CORS_ALLOWED_ORIGINS": f"http://{LOOPBACK}:{port},http://localhost:{port}",
            "PREFECT_SERVER_CSRF_PROTECTION_ENABLED": "true",
        }
        server = subprocess.Popen(
            [sys.executable, "-P", "-m", "flows.server_process", str(listener.fileno()), "full" if full else "brief"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            pass_fds=[listener.fileno()],
            env=guarded | os.environ | {"PREFECT_SERVER_API_HOST": LOOPBACK, "PREFECT_SERVER_API_PORT": str(port)},
            start_new_session=True,  # it must outlive a Ctrl-C, to hear how the runs ended
        )
        stack.enter_context(server)

        def ready() -> str:
            if not (server.stdout and server.stdout.readline()):
                log.seek(0)
                cause = redact(log.read().decode(errors="replace").strip().rpartition("\n\n")[2])[-300:]
                raise FormnluError(f"A Prefect server could not be started (is PREFECT_HOME writable?): {cause}")
            return f"http://{LOOPBACK}:{port}/api"

        yield ready
