"""`formnlu demo`: the whole job, on notices that it makes up."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from flows.cli import options
from flows.cli.runs import run_flow

FORMS = ("603", "604", "605")
SAMPLES = {"digital": 6, "scan": 2, "fax": 1, "handwritten": 1}  # by medium
SHOWN = ("form", "event_date", "company_name", "holder_name", "present_votes", "present_pct")
QUERY = "select holder_name, company_name, present_pct from notices order by present_pct desc limit 5"


def register(app: typer.Typer) -> None:
    app.command()(demo)


def demo(
    folder: Annotated[Path, typer.Option(help="Where the samples and their lake go.")] = Path("formnlu-demo"),
    workers: options.WorkersOption = None,
) -> None:
    """Make sample notices, ingest them into a local lake, and show the result."""
    from flows.cli.terminal import print_table
    from flows.settings import Settings
    from formnlu_core.lake.lake import Lake
    from formnlu_core.lake.reading import read_table

    inbox, lake = folder / "inbox", folder / "lake"
    _make_samples(inbox)
    print(f"Sample notices, digital, scanned and handwritten, are in {inbox}", flush=True)
    run_flow("ingest", Settings(workers), source=str(inbox), lake=str(lake))
    notices = read_table(Lake.open(lake), "notices", SHOWN).sort_by("event_date")
    print_table("Notices", SHOWN, (list(row.values()) for row in notices.to_pylist()))
    print(f'\nTry:\n  formnlu sql "{QUERY}" --lake {shlex.quote(str(lake))}')


def _make_samples(inbox: Path) -> None:
    from formnlu_core.samples.files import Medium, make_sample
    from formnlu_core.storage.folder import FolderStore

    store = FolderStore(inbox)
    store.check_writable()
    held = {Path(found.key).stem for found in store.list()}
    media = [name for name, count in SAMPLES.items() for _ in range(count)]
    for seed, medium in enumerate(media):
        form = FORMS[(seed + 1) % len(FORMS)]
        if (name := f"{seed:02}-form-{form}-{medium}") not in held:
            sample = make_sample(seed, form=form, medium=Medium[medium.upper()])
            store.write(f"{name}.{sample.suffix.lstrip('.')}", sample.data)
