"""Fills in a notice's transactions from all its tables of trades, and holds what stays in doubt."""

import datetime as dt
from collections.abc import Iterator

from formnlu_core.domain.holds import hold
from formnlu_core.domain.records import Check, Notice, Value
from formnlu_core.domain.rows import TradeKind
from formnlu_core.reading.tables.balancing import balance, change_in_votes, doubt_contrary_signs, must_add_up
from formnlu_core.reading.tables.entries import trade_entries
from formnlu_core.reading.tables.grid.landmarks import annexures_named
from formnlu_core.reading.tables.grid.table import Table
from formnlu_core.reading.tables.proofreading import proofread_trades
from formnlu_core.reading.tables.row_kinds import change_in_balance
from formnlu_core.reading.tables.signs import Trade, turn
from formnlu_core.reading.tables.text.labels import Role
from formnlu_core.reading.tables.text.readings import CERTAIN, SURE, UNSURE, Choice, read_again
from formnlu_core.reading.tables.trades import TradeReader
from formnlu_core.reading.tables.witnesses import cross_examine, doubt_unsigned

_DESCRIBED = (Role.NATURE, Role.CONSIDERATION, Role.PRICE, Role.BOUGHT, Role.SOLD, Role.VOTES)
_COUNTS = ("quantity", "votes_affected")
_MURKY_FIGURES, _MURKY_SHARE = 8, 0.2


def read_transactions(notice: Notice, tables: list[Table], pointed: bool, month_first: bool) -> bool:
    """`pointed` is whether the form's section refers to an annexure. Says whether an annexure gave trades."""
    # Forms 603 and 605 state no change in votes, but their table may open and close with a balance.
    balances = [] if must_add_up(notice) else [own for own in map(change_in_balance, tables) if own is not None]
    change = sum(balances) if balances else change_in_votes(notice)
    entries = {id(table): trade_entries(table, change) for table in tables}
    scanned = [table for table in tables if table.scanned]

    def read() -> tuple[list[tuple[Table, list[Trade]]], list[Trade], bool | None]:
        for table in scanned:
            proofread_trades(table, entries[id(table)], notice, change)
        read = [(table, TradeReader(table, notice, month_first).read(entries[id(table)])) for table in tables]
        trades = _chosen(read, pointed)
        return read, trades, balance(trades, notice, change)

    by_table, trades, proven = read()
    # Only what the arithmetic leaves in doubt is worth the close reader's time.
    weak = [choice for trade in trades for _, choice in _unproven(trade, proven)] if scanned else []
    if weak:
        read_again(ink for choice in weak for ink in choice.inks)
        by_table, trades, proven = read()
    for table, own in by_table:
        cross_examine(table, own, proven)
    if not proven:
        doubt_contrary_signs(trades, notice)
        doubt_unsigned(trades)
    notice.transactions = [trade.row for trade in trades]
    # Trades that should add up and do not have a fault in them, and it is likeliest in their weakest counts.
    bound = must_add_up(notice) or bool(balances)
    faulty = proven is False and bound and not any("quantity" in dict(one.doubts) for one in trades)
    murky = {id(trade) for _, own in by_table if _is_murky(own) for trade in own} if scanned else set()
    for place, trade in enumerate(trades):
        kind = trade.row.kind
        if trade.row.sign == -1 or kind is TradeKind.SELL:
            turn(trade.row, trade.row.sign)
        if trade.entry.choices:
            _doubt_readings(trade, proven, faulty, id(trade) in murky)
        if trade.doubts or trade.period_assumed or kind is not trade.row.kind:
            _report(notice, f"transactions.{place}", trade, kind)
    chosen = set(map(id, trades))
    return any(table.annexure is not None and own and id(own[0]) in chosen for table, own in by_table)


def _chosen(read: list[tuple[Table, list[Trade]]], pointed: bool) -> list[Trade]:
    """The trades of those tables that are of trades, less the form's own rows where they only sum up an annexure."""
    on_form: list[Trade] = []
    annexed: list[Trade] = []
    labels: set[str | None] = set()  # of the annexures that hold trades
    last: Table | None = None  # that gave trades
    for table, trades in sorted(read, key=lambda pair: not pair[0].headed):
        # Loans, options and agreements have tables of dates and numbers too. Trades say what happened, or its price.
        roles = table.roles | (last.roles if last and table.repeats_header(last) else {})
        described = sum(role in roles for role in _DESCRIBED)
        dated = any(not trade.refers_on and not trade.period_assumed for trade in on_form)
        expected = not (dated or annexed or table.in_agreement)
        if described < (0 if expected and table.headed else 2 if table.in_agreement else 1):
            continue
        complete = not pointed and any(trade.row.date for trade in on_form)
        if complete and table.annexure is not None and (described < 2 or Role.NATURE not in roles):
            continue
        beside_trades = described > 1 and table.annexure in labels
        if table.headed or expected or beside_trades or _say_what_happened(trades):
            (on_form if table.annexure is None else annexed).extend(trades)
            labels.add(table.annexure if trades else None)
            last = table if trades else last
    annexed = _without_summary(annexed, [trades for _, trades in read])
    if annexed and on_form:
        on_form = [trade for trade in on_form if not _stands_for(trade, labels, pointed)]
        summed = _total(on_form) == _total(annexed) and len(on_form) <= len(annexed)
        if summed or (on_form and _keys(on_form) <= _keys(annexed)):
            on_form = []
    return sorted(on_form + annexed, key=lambda trade: trade.row.page or 0)


def _without_summary(annexed: list[Trade], tables: list[list[Trade]]) -> list[Trade]:
    """A short table of periods may sum up the dated trades in the others."""
    for summary in tables:
        if summary and 2 * len(summary) < len(annexed) and not any(trade.row.date for trade in summary):
            apart = set(map(id, summary))
            rest = [trade for trade in annexed if id(trade) not in apart]
            if _total(summary) == _total(rest):
                return rest
    return annexed


def _say_what_happened(trades: list[Trade]) -> bool:
    """One line with a date and a number proves little, unless it has a sum too."""
    known = all(trade.row.kind not in (None, TradeKind.OTHER) for trade in trades)
    return known and (len(trades) > 1 or any(trade.row.amount for trade in trades))


def _stands_for(trade: Trade, labels: set[str | None], pointed: bool) -> bool:
    """Whether a row on the form stands for the trades in these annexures."""
    named = annexures_named(f"{trade.row.nature} {trade.row.consideration}")
    return trade.refers_on or (trade.row.date is None and pointed) or not labels.isdisjoint(named)


def _total(trades: list[Trade]) -> float:
    return abs(sum((trade.row.quantity or 0) * (trade.row.sign or 1) for trade in trades))


def _keys(trades: list[Trade]) -> set[tuple[dt.date | None, float | None]]:
    return {(trade.row.date, trade.row.quantity) for trade in trades}


def _unproven(trade: Trade, proven: bool | None) -> Iterator[tuple[str, Choice]]:
    """Its readings that are less than certain, and that no sum bears out."""
    row, counted = trade.row, proven or trade.entry.in_total
    for name, choice in trade.entry.choices.items():
        if name == "sign":
            settled = counted or trade.is_plain
        elif row.votes_affected in (None, row.quantity):
            settled = counted and (name == "quantity" or (name in _COUNTS and row.votes_affected is not None))
        else:  # the notice may add up by either of the two, so it bears out neither
            settled = trade.entry.in_total and name == "quantity"
        if choice.probability < CERTAIN and not settled:
            yield name, choice


def _is_murky(trades: list[Trade]) -> bool:
    """Where OCR doubts many of a table's figures, it is often wrong about those that it is fairly sure of."""
    figures = [choice for trade in trades for name, choice in trade.entry.choices.items() if name != "sign"]
    return sum(choice.probability < SURE for choice in figures) >= max(_MURKY_FIGURES, _MURKY_SHARE * len(figures))


def _doubt_readings(trade: Trade, proven: bool | None, faulty: bool, murky: bool) -> None:
    for name, choice in _unproven(trade, proven):
        if choice.probability < SURE:
            reason = UNSURE
        elif murky and name != "sign":
            reason = "OCR is unsure of much of its table"
        elif faulty and trade.row.sign and name in _COUNTS:
            reason = "the trades do not add up, and OCR is least sure of it"
        else:
            continue
        for field in _fields(trade, name, reason == UNSURE):
            trade.doubt(field, reason)


def _fields(trade: Trade, name: str, by_itself: bool) -> list[str]:
    """Those that a doubt of this cell touches."""
    row = trade.row
    if name == "sign":
        return [name] if row.sign else []
    if name == "votes_affected":  # the count stands only if it is sure by itself, or is another figure
        alone = by_itself or row.quantity != row.votes_affected
        return [] if row.votes_affected is None else [name if alone else "count"]
    return [{"quantity": "count", "price": "amount" if row.total is None else "price"}.get(name, name)]


def _rivals(trade: Trade, field: str) -> list[Value]:
    """OCR's other readings of a field."""
    row, choices = trade.row, trade.entry.choices
    name = "date" if field.startswith("date") else "price" if field == "amount" and field not in choices else field
    rivals = choices[name].alternatives if name in choices else []
    if name == "date":
        rivals = [span[field == "date_to"] for span in rivals]
    elif name in _COUNTS:
        rivals = [abs(rival) * (row.sign or 1) for rival in rivals]
    return [rival for rival in dict.fromkeys(rivals) if rival != getattr(row, field)]


def _report(notice: Notice, path: str, trade: Trade, kind: TradeKind | None) -> None:
    row, doubts = trade.row, {name: (reason, _rivals(trade, name)) for name, reason in trade.doubts}
    if "sign" in doubts:
        guess = row.sign
        turn(row, None)
        row.kind, row.sign, doubts["sign"] = kind, guess, (doubts["sign"][0], [-guess] if guess else [1, -1])
    elif kind in (TradeKind.BUY, TradeKind.SELL) and row.kind is not kind:
        detail = f"the row says {kind}, but its figure and the change in votes both have the other sign"
        notice.checks.append(Check(field=f"{path}.kind", check="nature_contradicts_sign", detail=detail))
    for name, (reason, rivals) in doubts.items():
        hold(notice, row, f"{path}.{name}", reason, rivals)
        if name == "amount" and row.amount_basis:
            setattr(row, row.amount_basis.value, None)
    if trade.period_assumed:
        detail = "the row gives no dates, so its range is the period that the form asks about"
        notice.checks.append(Check(field=f"{path}.date_from", check="period_assumed", detail=detail))
