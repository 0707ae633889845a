"""`formnlu extract`: files to the terminal, with no Prefect and no lake."""

import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from flows.cli import options
from formnlu_core.domain.options import Device, Reader
from formnlu_core.errors import UsageError
from formnlu_core.ingestion.workers.limits import MEMORY_LIMIT

if TYPE_CHECKING:
    from formnlu_core.domain.records import Record
    from formnlu_core.lake.entries import Source
    from formnlu_core.storage.base import StorageError

BATCH_SIZE = 32  # few enough for records to appear steadily
GPU_BATCH_SIZE = 128


def register(app: typer.Typer) -> None:
    app.command()(extract)


def extract(
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="Files, folders or s3:// URIs.")],
    json: Annotated[bool, typer.Option("--json", help="Print one line of JSON for each file.")] = False,
    workers: options.WorkersOption = None,
    device: options.DeviceOption = Device.AUTO,
    reader: options.ReaderOption = Reader.PDFIUM,
    summary_only: options.SummaryOnlyOption = False,
    time_limit: options.TimeLimitOption = None,
    memory_limit: options.MemoryLimitOption = MEMORY_LIMIT,
) -> None:
    """Read files or folders, and print their records."""
    from flows.readers import Readers
    from flows.settings import Settings
    from formnlu_core.domain.encoding import decode_record
    from formnlu_core.domain.records import Status
    from formnlu_core.ingestion.workers.batch import Batch, in_batches
    from formnlu_core.ingestion.workers.pool import Pool, own_worker, usable_cores
    from formnlu_core.models.serving import serve_gpus

    settings = Settings(workers, device, reader, summary_only, time_limit, memory_limit)
    settings.check_device()
    unlisted: list[StorageError] = []
    sources = [source for path in paths for source in _sources(path, unlisted.append)]
    for error in unlisted:
        print(f"Passed over {error.place}: {error.cause}", file=sys.stderr)
    if not sources:
        raise UsageError(f"There are no files in {', '.join(paths)}")

    lanes, failed = workers or usable_cores(), 0

    def read(batch: Batch) -> None:
        batch.identifies = False
        own_worker().advance(batch)

    with serve_gpus(device) as gpus, Pool(lanes) as pool:
        readers = Readers(settings, gpus, read)
        for batch in pool.map(readers.read, in_batches(sources, lanes, GPU_BATCH_SIZE if gpus.served else BATCH_SIZE)):
            for _, reading in batch.results():
                failed += reading.status is Status.FAILED
                if json:
                    sys.stdout.buffer.write(reading.record + b"\n")
                else:
                    _show(decode_record(reading.record))
            sys.stdout.flush()
    if readers.warning:
        print(readers.warning, file=sys.stderr)
    if failed:
        print(f"{failed} of {len(sources)} files failed", file=sys.stderr)
    if failed or unlisted:
        raise typer.Exit(1)


def _sources(path: str, on_error: "Callable[[StorageError], None]") -> "Iterator[Source]":
    from formnlu_core.lake.entries import Source
    from formnlu_core.storage.folder import printable_path
    from formnlu_core.storage.opening import check_location, open_store

    path = check_location(path)
    if path.startswith("s3://"):
        store = open_store(path)
        yield from [Source(store.uri(found.key), found.size) for found in store.list()] or [Source(path, 0)]
    elif Path(path).is_dir():
        listed = open_store(path).list(on_error=on_error)
        yield from (Source(printable_path(str(Path(path, found.key))), found.size) for found in listed)
    elif Path(path).is_file():
        yield Source(printable_path(path), Path(path).stat().st_size)
    else:
        raise UsageError(f"There is no file or folder {path}")


def _show(record: "Record") -> None:
    from flows.cli.terminal import print_line

    print_line(f"{record.file}: {record.status}" + (f" ({record.reason})" if record.reason else ""))
    for notice in record.notices:
        lines = [
            ("company", _named(notice.company_name, notice.company_id)),
            ("holder", _named(notice.holder_name, notice.holder_id)),
            ("date", notice.event_date),
            ("previous", _position(notice.previous_votes, notice.previous_pct)),
            ("present", _position(notice.present_votes, notice.present_pct)),
            ("trades", f"{len(notice.transactions):,}" if notice.transactions else None),
            *(("held", f"{item.field}, perhaps {item.guess}: {item.reason}") for item in notice.review),
            *(("odd", f"{check.field}: {check.detail}") for check in notice.checks),
        ]
        print_line(f"  Form {notice.form}, page {notice.page}")
        for label, value in lines:
            if value:
                print_line(f"    {label:<9}{value}")


def _named(name: str | None, digits: str | None) -> str:
    return " ".join(filter(None, [name, digits and f"({digits})"]))


def _position(votes: int | None, percentage: float | None) -> str:
    return ", ".join(
        text for text, value in ((f"{votes or 0:,} votes", votes), (f"{percentage}%", percentage)) if value is not None
    )
