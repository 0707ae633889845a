"""Our own Prefect server, on a socket from its parent. It prints a line when it is ready, and ends with its parent."""

import fcntl
import os
import socket
import sys

import uvicorn

from flows.server import imports_frozen
from formnlu_core.models.lifeline import end_with_parent

BRIEF = {
    "PREFECT_SERVER_REGISTER_BLOCKS_ON_START": "false",
    # One write for many events, where the default is one for each. What is left is written on the way out.
    "PREFECT_SERVER_SERVICES_TASK_RUN_RECORDER_BATCH_SIZE": "500",
    "PREFECT_SERVER_SERVICES_EVENT_PERSISTER_BATCH_SIZE": "500",
}
SECONDS_TO_END = 10


class Server(uvicorn.Server):
    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        from prefect.settings import get_current_settings

        home = get_current_settings().home
        home.mkdir(parents=True, exist_ok=True)
        with (home / "formnlu.lock").open("a") as lock:  # two first runs must not both make the database
            fcntl.flock(lock, fcntl.LOCK_EX)
            await super().startup(sockets)
        # Not sooner, since a migration that is cut short can leave the database of no use.
        end_with_parent(lambda: setattr(self, "should_exit", True), SECONDS_TO_END)
        if self.started:
            print(flush=True)


def main(descriptor: int, full: bool) -> None:
    if not full:
        os.environ.update(BRIEF | os.environ)
    with imports_frozen():
        from prefect.settings import get_current_settings

        if get_current_settings().api.url:
            return
        from prefect.server.api.server import create_app

        application = create_app(ephemeral=not full)
    Server(uvicorn.Config(application, log_level="error", lifespan="on")).run([socket.socket(fileno=descriptor)])
    os._exit(0)  # all is written, and taking Prefect's objects apart would keep the user waiting


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2] == "full")
