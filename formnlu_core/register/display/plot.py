"""A company's register over time, as a picture."""

import datetime as dt
import io
import math
from collections import defaultdict
from pathlib import Path

from duckdb import DuckDBPyRelation
from matplotlib import rc_context
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter, date2num
from matplotlib.figure import Figure

from formnlu_core.errors import FormnluError, UsageError
from formnlu_core.register.output import printable

MOST_HOLDERS = 10  # as many as there are colours
THRESHOLD = 5  # per cent: below it nobody has to file
LONGEST_LABEL = 40
_SURE_PCT = "if(doubt = 'odd_pct', NULL, pct)"


def plot_history(history: DuckDBPyRelation, company: str, file: Path) -> None:
    if (kind := file.suffix.lower()[1:]) not in {"png", "svg", "pdf", "jpg", "jpeg"}:
        raise UsageError(f"Cannot tell the kind of picture from {file.name!r}: end it in .png, .svg, .pdf or .jpg")
    try:
        file.write_bytes(draw_history(history, f"Substantial holders of {company}", kind))
    except OSError as error:
        raise FormnluError(f"Cannot write {file}: {error.strerror}") from None


def draw_history(history: DuckDBPyRelation, title: str, kind: str, inches: tuple[float, float] = (10, 5)) -> bytes:
    """A stepped line for each holder. It breaks where the holding ceased, or its figure is in doubt."""
    steps: dict[tuple[str, str], list[tuple[float, float, str]]] = defaultdict(list)
    rows = history.select(f"holder_key, coalesce(holder, holder_key), valid_from, {_SURE_PCT}, move").fetchall()
    for key, holder, day, pct, move in rows:
        if day:
            steps[key, printable(holder)].append((_number(day), math.nan if pct is None else pct, move))
    days = [day for line in steps.values() for day, _, _ in line] or [_number(dt.date.today())]
    end = max(days) + max((max(days) - min(days)) * 0.05, 7)
    peaks = {holder: max((pct for _, pct, _ in line if pct >= 0), default=0) for holder, line in steps.items()}
    largest = sorted(steps, key=lambda holder: -peaks[holder])[:MOST_HOLDERS]

    with rc_context({"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False}):
        figure = Figure(figsize=inches, dpi=120, layout="constrained")
        axes = figure.subplots()
        lines = []
        for holder in largest:
            starts, pcts, moves = zip(*steps[holder], strict=True)
            marked = list(range(len(starts)))
            (line,) = axes.step([*starts, end], [*pcts, pcts[-1]], "o-", where="post", ms=4, markevery=marked)
            closings = [i for i, move in enumerate(moves) if move == "closed"]
            heights = [pcts[i - 1] if i and pcts[i - 1] >= 0 else THRESHOLD for i in closings]
            axes.plot([starts[i] for i in closings], heights, "x", color=line.get_color())
            lines.append(line)
        axes.axhline(THRESHOLD, color="0.7", linestyle=":", zorder=0)
        axes.set(ylim=(0, None))
        axes.yaxis.set_major_formatter("{x:g}%")
        locator = AutoDateLocator()  # type: ignore[no-untyped-call]
        axes.xaxis.set(major_locator=locator, major_formatter=ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
        shown = f" (the {MOST_HOLDERS} largest of {len(steps)})" if len(steps) > MOST_HOLDERS else ""
        axes.set_title(title + shown, loc="left")
        labels = [name if len(name) <= LONGEST_LABEL else f"{name[: LONGEST_LABEL - 1]}\u2026" for _, name in largest]
        if lines:
            figure.legend(lines, labels, loc="outside right upper", frameon=False, title="\u00d7 ceased to hold")
        figure.savefig(file := io.BytesIO(), format=kind)
    return file.getvalue()


def _number(day: dt.date) -> float:
    return float(date2num(day))  # type: ignore[no-untyped-call]
