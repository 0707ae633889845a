"""What a run leaves in Prefect's UI."""

import re
from collections.abc import Iterable

from prefect.artifacts import create_markdown_artifact

from flows.summary import listings, sentences
from formnlu_core.ingestion.run import Report


def leave_artifact(report: Report) -> None:
    create_markdown_artifact(as_markdown(report), f"formnlu-{report.run.command}", "Counts and failures")


def as_markdown(report: Report) -> str:
    failure = [f"The run failed. {report.run.error}"] if report.run.error else []
    blocks = [_escaped(sentence) for sentence in (*failure, *sentences(report))]
    for title, headings, rows in listings(report):
        lines = [_row(headings), "|" + " --- |" * len(headings), *map(_row, rows)]
        blocks += [f"### {title}", "\n".join(lines)]
    return "\n\n".join(blocks)


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(map(_escaped, cells))} |"


def _escaped(text: str) -> str:
    """Keys and reasons are other people's text. An underscore within a word means nothing to Markdown."""
    return re.sub(r"([\\`*\[\]<>|~&]|\b_|_\b)", r"\\\1", " ".join(text.split()))
