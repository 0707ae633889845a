"""A run's report in words, for the terminal and for Prefect's artifact."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from formnlu_core.domain.records import Status
from formnlu_core.ingestion.run import MOST_NAMED, Report

CONTRADICTED = "For review: headlined as a notice, but none was found"


class Listing(NamedTuple):
    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def first_of(title: str, shown: int, count: int) -> str:
    return title if shown == count else f"{title} (first {shown} of {count:,})"


def sentences(report: Report) -> Iterator[str]:
    run = report.run
    if report.dry_run:
        yield f"Would read {counted(report.to_read.total(), 'document')} ({report.bytes_to_read / 1e6:,.1f} MB)."
    else:
        took = f" in {run.seconds:,.1f} s" if run.seconds is not None else ""
        found = f"{counted(run.documents, 'document')} with {counted(run.notices, 'notice')}"
        yield f"Read {found} into {report.lake}{took}."
    if run.warning:
        yield f"Warning: {run.warning}"
    yield from report.remarks[:MOST_NAMED]
    if run.source and not run.listed:
        yield f"There are no objects in {run.source}."
    if report.changed is not None and not report.dry_run:
        yield f"Changed: {counted(report.changed, 'document')}."
    for count, noun, remark in (
        (run.unchanged, "object", "Already in the lake"),
        (report.relabelled, "object", "With news from the manifest"),
        (report.unmatched_manifest_rows, "row", "In the manifest, but fitting no one object"),
        (run.vanished, "object", "No longer in the source"),
        (run.undated, "object", "Left out, with no year in the key or the manifest (`ingest` reads these)"),
    ):
        if count:
            yield f"{remark}: {counted(count, noun)}."


def listings(report: Report) -> Iterator[Listing]:
    run = report.run
    if report.dry_run and report.to_read:
        years = sorted((year or 0, count) for year, count in report.to_read.items())
        yield Listing("To read", ("year", "documents"), [(str(year or "none"), f"{count:,}") for year, count in years])
    if run.documents:
        counts = [(status.value, f"{count:,}") for status in Status if (count := getattr(run, status))]
        yield Listing("By status", ("status", "documents"), counts)
    named = (
        ("Failed", run.failed, ("document", "reason"), report.failures),
        ("Passed over, as they could not be listed", run.unlisted, ("folder or link", "cause"), report.unlisted),
        (CONTRADICTED, len(report.contradicted), ("document", "headline"), report.contradicted[:MOST_NAMED]),
        ("Corrections that have lapsed", run.lapsed, ("document",), [(lapse,) for lapse in report.lapses[:MOST_NAMED]]),
        ("Changed", report.changed or 0, ("document", "change"), report.changes),
        ("No year", run.undated, ("object",), [(uri,) for uri in report.undated]),
    )
    for title, count, headings, rows in named:
        if rows:
            yield Listing(first_of(title, len(rows), count), headings, rows)
