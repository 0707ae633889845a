"""Tables for people. Whatever came from a file is shown as text, never as markup or an escape code."""

import re
import sys
from collections.abc import Iterable, Sequence

CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
NUMBER = re.compile(r"[-\d,.%]*")


def print_line(text: str) -> None:
    print(CONTROL.sub(" ", text))


def print_table(title: str | None, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich import box  # `print_line` starts sooner without these
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    cells = [["" if cell is None else CONTROL.sub(" ", str(cell)) for cell in row] for row in rows]
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for place, heading in enumerate(headings):
        numeric = all(NUMBER.fullmatch(row[place]) for row in cells)
        table.add_column(heading, justify="right" if numeric else "left", no_wrap=numeric, overflow="fold")
    for row in cells:
        table.add_row(*map(Text, row))
    console = Console(width=None if sys.stdout.isatty() else 1000)  # a log keeps each row on one line
    console.print()
    if title:
        console.print(Text(title, "bold"))
    console.print(table)
