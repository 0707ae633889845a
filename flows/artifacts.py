"""What a run leaves in Prefect's UI."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from prefect.artifacts import create_markdown_artifact

from flows.summary import Listing, first_of, listings, sentences
from formnlu_core.errors import FormnluError
from formnlu_core.ingestion.run import MOST_NAMED, Report


def leave_artifact(report: Report) -> None:
    create_markdown_artifact(as_markdown(report), f"formnlu-{report.run.command}", "Counts and failures")


def as_markdown(report: Report) -> str:
    failure = [f"The run failed. {report.run.error}"] if report.run.error else []
    blocks = [_escaped(sentence) for sentence in (*failure, *sentences(report))]
    for title, headings, rows in (*listings(report), *_moves(report)):
        lines = [_row(headings), "|" + " --- |" * len(headings), *map(_row, rows)]
        blocks += [f"### {title}", "\n".join(lines)]
    return "\n\n".join(blocks)


def _moves(report: Report) -> Iterator[Listing]:
    """What `formnlu changes` says of this run. It is too wide for the terminal's summary."""
    if report.run.notices and not report.run.error:
        from formnlu_core.register.morning import morning_list

        with suppress(FormnluError):  # the run's work is done, and its counts must still be left
            headings, rows, count = morning_list(report.lake, report.run.run_id, most=MOST_NAMED)
            if rows:
                yield Listing(first_of("Changes, largest first", len(rows), count), headings, rows)


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(map(_escaped, cells))} |"


def _escaped(text: str) -> str:
    """Keys and reasons are other people's text. An underscore within a word means nothing to Markdown."""
    return re.sub(r"([\\`*\[\]<>|~&]|\b_|_\b)", r"\\\1", " ".join(text.split()))
