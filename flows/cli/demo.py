"""`formnlu demo`: the whole job, on notices that it makes up."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from flows.cli import analyst, options
from flows.cli.runs import run_flow

NOT_DIGITAL = {0: "handwritten", 2: "fax", 3: "scan", 8: "scan"}  # by place in the story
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
    notices = read_table(Lake.open(lake), "notices", [*SHOWN, "held_fields"]).sort_by("event_date").to_pylist()
    rows = (["(held)" if name in row["held_fields"] else row[name] for name in SHOWN] for row in notices)
    print_table("Notices", SHOWN, rows)
    print()
    analyst.changes(str(lake))
    print("\nTry:")
    for command in (f'sql "{QUERY}"', "holders Wattlebird", "trades Wattlebird", "report Wattlebird --out report.html"):
        print(f"  formnlu {command} --lake {shlex.quote(str(lake))}")


def _make_samples(inbox: Path) -> None:
    from formnlu_core.samples.files import Medium, make_sample
    from formnlu_core.samples.story import story
    from formnlu_core.storage.folder import FolderStore

    store = FolderStore(inbox)
    store.check_writable()
    held = {Path(found.key).stem for found in store.list()}
    for seed, notice in enumerate(story()):
        medium = Medium(NOT_DIGITAL.get(seed, Medium.DIGITAL))
        if (name := f"{notice.signature_date}_{seed:02}-form-{notice.form}-{medium}") not in held:
            sample = make_sample(seed, notice=notice, medium=medium)
            store.write(name + sample.suffix, sample.data)
