"""Options that several commands share. Each can also come from a `FORMNLU_*` variable."""

from typing import Annotated

from typer import Argument, Option

from formnlu_core.domain.options import Device, Reader

SourceArgument = Annotated[str, Argument(envvar="FORMNLU_SOURCE", help="A folder or an s3:// URI of notices.")]
LakeOption = Annotated[str, Option("--lake", help="The lake: a folder or an s3:// URI.")]
ManifestOption = Annotated[str | None, Option(help="A CSV of file, ticker, headline and release time.")]
DryRunOption = Annotated[bool, Option("--dry-run", help="Say what would be read, and write nothing.")]
WorkersOption = Annotated[int | None, Option(min=1, help="Worker processes.", show_default="the usable cores")]
DeviceOption = Annotated[Device, Option(case_sensitive=False, help="Where the models run.")]
ReaderOption = Annotated[Reader, Option(case_sensitive=False, help="The library that reads PDFs.")]
SummaryOnlyOption = Annotated[bool, Option("--summary-only", help="Header and voting power, with no row tables.")]
TimeLimitOption = Annotated[
    float | None, Option(min=1, help="Seconds for one document in one stage.", show_default="120, and 120 for each MB")
]
MemoryLimitOption = Annotated[int, Option(min=256, help="Megabytes for one worker.")]
RayOption = Annotated[str | None, Option(metavar="ADDRESS", help="Read on this Ray cluster.")]
