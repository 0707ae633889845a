"""Annexures of trades, with the totals, lists of entities and loan terms that real ones come among."""

import datetime as dt
import random
from collections.abc import Sequence
from itertools import groupby

from reportlab.pdfgen.canvas import Canvas

from formnlu_core.domain.records import Notice
from formnlu_core.domain.rows import Transaction
from formnlu_core.samples.annexures_columns import LEFT, RIGHT, AnnexureColumn, invent_columns
from formnlu_core.samples.annexures_printer import Printer, TableStyle, invent_table_style
from formnlu_core.samples.facts import invent_holder, invent_id

_COUNTED = ("quantity", "both", "votes")


def draw_annexure(
    canvas: Canvas, notice: Notice, rng: random.Random, style: TableStyle | None = None
) -> list[AnnexureColumn]:
    """Append pages that give the notice's trades in order, and return the columns that they were given in."""
    printer = Printer(canvas, style or invent_table_style(rng))
    day = notice.event_date or dt.date(2020, 1, 1)
    printer.paragraph(rng.choice(("Annexure A", "ANNEXURE 'A'", "Appendix A - Transactions")))
    if rng.random() < 0.7:
        printer.paragraph(f"This is Annexure A referred to in Form {notice.form} dated {day.day} {day:%B %Y}")
    columns = invent_columns(notice.transactions, rng)
    _print_trades(printer, columns, notice.transactions, rng)
    if rng.random() < 0.3:
        printer.paragraph(
            f"* Prices exclude brokerage. Based on {rng.randint(10**7, 10**9):,} shares at {day:%d/%m/%Y}."
        )
    for decoy in (_print_entities, _print_loan):
        if rng.random() < 0.25:
            if rng.random() < 0.7:
                printer.end_page()
            decoy(printer, day, rng)
    printer.end_page()
    return columns


def _print_trades(
    printer: Printer, columns: list[AnnexureColumn], trades: Sequence[Transaction], rng: random.Random
) -> None:
    rows = [[column.spell(trade) for column in columns] for trade in trades]
    names = [column.name for column in columns]
    if rng.random() < 0.08:  # a date is given only when it changes
        date = names.index("date")
        for row, above in zip(rows[:0:-1], rows[-2::-1], strict=True):
            row[date] = "" if row[date] == above[date] else row[date]

    def summary(label: str, count: float) -> list[str]:
        place = names.index(rng.choice([name for name in names if name in ("date", "person", "nature")]))
        figure = f"{count:,.0f}" if count.is_integer() else f"{count:,.2f}"
        return [label if index == place else figure if name in _COUNTED else "" for index, name in enumerate(names)]

    def total(part: Sequence[Transaction]) -> float:
        return float(sum(trade.quantity or 0 for trade in part))

    opening, closing = [], []
    if (ending := rng.choice(("none", "none", "Total", "Net change", "", "balance"))) == "balance":
        held = 2.0 * sum(abs(round(trade.quantity or 0)) for trade in trades)
        opening, closing = [summary("Opening balance", held)], [summary("Closing balance", held + total(trades))]
    elif ending != "none":
        closing = [summary(ending, total(trades))]
    printer.start_table(columns, opening + rows + closing)
    for row in opening:
        printer.row(row)
    by_month = rng.random() < 0.12
    for month, group in groupby(zip(trades, rows, strict=True), lambda pair: by_month and f"{pair[0].date:%B %Y}"):
        pairs = list(group)
        if month:
            printer.caption(f"Dealings in {month}")
        for _, row in pairs:
            printer.row(row)
        if month:
            printer.row(summary("Total", total([trade for trade, _ in pairs])))
    for row in closing:
        printer.row(row)
    printer.end_table()


def _print_plain(printer: Printer, headers: Sequence[str], rows: list[list[str]]) -> None:
    columns = [
        AnnexureColumn("", header, RIGHT if header.startswith("Number") else LEFT, str, wraps=True)
        for header in headers
    ]
    printer.start_table(columns, rows)
    for row in rows:
        printer.row(row)
    printer.end_table()


def _print_entities(printer: Printer, day: dt.date, rng: random.Random) -> None:
    printer.paragraph("Annexure B")
    rows = [
        [invent_holder(rng), invent_id(rng), f"{day - dt.timedelta(rng.randrange(9000)):%d/%m/%Y}"]
        for _ in range(rng.randint(2, 12))
    ]
    _print_plain(printer, ("Name of entity", "ACN", "Date of incorporation"), rows)


def _print_loan(printer: Printer, day: dt.date, rng: random.Random) -> None:
    printer.paragraph("Annexure C - prescribed information on securities lending")
    terms = [
        ["Type of agreement", "Australian Master Securities Lending Agreement"],
        ["Parties to agreement", f"{invent_holder(rng)} and {invent_holder(rng)}"],
        ["Transfer date", f"{day:%d/%m/%Y}; {day - dt.timedelta(9):%d/%m/%Y}"],
        ["Holder of voting rights", "Borrower"],
    ]
    _print_plain(printer, ("Schedule", "Details"), terms)
    printer.paragraph("Loans outstanding")
    loans = [[f"{day - dt.timedelta(rng.randrange(60)):%d/%m/%Y}", f"{rng.randint(1, 10**6):,}"] for _ in range(4)]
    _print_plain(printer, ("Transfer date", "Number of securities"), loans)
