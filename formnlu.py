"""Starts the command line, as `formnlu` or `python -m formnlu`, even beside a project's own flows.py or tasks.py."""

import os
import sys
from importlib.machinery import PathFinder
from pathlib import Path


def _shadows_ours(folder: str) -> bool:
    found = (PathFinder.find_spec(name, [folder or "."]) for name in ("flows", "tasks"))
    return any(spec and spec.origin for spec in found) and Path(folder).resolve() != Path(__file__).resolve().parent


def main() -> None:
    sys.path[:] = [folder for folder in sys.path if not _shadows_ours(folder)]
    # The same for the Prefect server and the scheduled runs, which are other processes.
    os.environ["PYTHONSAFEPATH"] = "1"
    if inherited := os.environ.get("PYTHONPATH"):
        os.environ["PYTHONPATH"] = os.pathsep.join(f for f in inherited.split(os.pathsep) if not _shadows_ours(f))

    from flows.cli import main as run

    run()


if __name__ == "__main__":
    main()
