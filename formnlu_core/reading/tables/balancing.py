"""Sets a notice's trades against its change in votes: that finds repeats and signs, and proves or doubts counts."""

from collections.abc import Iterable, Sequence

from formnlu_core.domain.records import Notice, Regime
from formnlu_core.domain.rows import TradeKind, Transaction
from formnlu_core.reading.tables.signs import DEALS, Trade, infer_signs, securities_in

_MANY = 500  # trades, among which no filer restates each for several parties
_FEW = 30  # trades. In a longer list, two parties' like trades are a coincidence unless the arithmetic says otherwise


def change_in_votes(notice: Notice) -> int | None:
    """A Form 604 states it. A Form 603 does so only if it began from nothing."""
    previous = notice.previous_votes if notice.form != "603" else 0
    return None if notice.present_votes is None or previous is None else notice.present_votes - previous


def must_add_up(notice: Notice) -> bool:
    """A Form 603 lists only four months' trades, and the newer notices mix derivatives in."""
    return notice.form == "604" and notice.regime in (Regime.ORIGINAL, Regime.NEW_ZEALAND)


def moves_votes(row: Transaction) -> bool:
    """A repeat does not, nor a dilution, nor a transfer within the group."""
    return row.repeat_of is None and (
        bool(row.sign) or (row.kind is not TradeKind.DILUTION and row.votes_affected != 0)
    )


def _gaps(rows: Iterable[Transaction], change: int) -> list[float]:
    """What the signed rows leave of the change, counted in securities and in votes."""
    securities = votes = 0.0
    for row in rows:
        if row.sign and row.repeat_of is None:
            size = abs(row.quantity or 0)
            securities += row.sign * size
            votes += row.sign * (size if row.votes_affected is None else abs(row.votes_affected))
    return [change - securities, change - votes]


def adds_up(rows: Sequence[Transaction], change: int | None) -> bool | None:
    """None if a sign or the change is not known."""
    if change is None or any(row.quantity and moves_votes(row) for row in rows if not row.sign):
        return None
    return any(abs(gap) < 1 for gap in _gaps(rows, change))


def balance(trades: list[Trade], notice: Notice, change: int | None) -> bool | None:
    """Chooses the repeats and the unknown signs with which the trades add up, if any do. Says whether they add up."""
    rows = [trade.row for trade in trades]
    added, doubted = adds_up(rows, change), any(trade.doubts for trade in trades)
    if added and not doubted:
        return True
    if len(trades) > _MANY and added is not None and not doubted and not any(trade.entry.choices for trade in trades):
        return added
    repeats = _possible_repeats(trades) if change is not None or len(trades) <= _FEW else {}
    likely = {
        place: first
        for place, first in repeats.items()
        if len(trades) <= _FEW and _restates(trades[place], trades[first])
    }
    fits = False
    for chosen in (likely, repeats, {}) if repeats else ({},):
        _mark(rows, repeats, chosen)
        if change is not None and (fits := _fits(trades, change, notice.regime is not Regime.NEW_NOTICE)):
            break
    else:
        _mark(rows, repeats, likely)
    if not fits:
        _sign_only_trade(trades, notice)
    for row in rows if repeats else ():
        if row.repeat_of is not None and not row.sign:
            row.sign, row.sign_inferred = rows[row.repeat_of].sign, rows[row.repeat_of].sign is not None
    return fits or adds_up(rows, change)


def doubt_contrary_signs(trades: list[Trade], notice: Notice) -> None:
    """Where a few trades move the holding the wrong way, words that can go either way do not give a sign."""
    way = {"603": 1, "605": -1}.get(notice.form or "") or change_in_votes(notice) or 0
    if len(trades) > _FEW or way * _gaps((trade.row for trade in trades), 0)[0] <= 0:
        return
    for trade in trades:
        if trade.is_arguable and trade.row.quantity and way * (trade.row.sign or 0) < 0:
            trade.doubt("sign", "its nature may be read either way, and the holding moved the other way")
            if trade.row.kind in DEALS:
                trade.row.kind = TradeKind.OTHER


def _sign_only_trade(trades: list[Trade], notice: Notice) -> None:
    """The one trade on the day that a holder became substantial, or ceased to be, is what made it so."""
    moving = [trade for trade in trades if trade.row.quantity and trade.row.repeat_of is None]
    way = {"603": 1, "605": -1}.get(notice.form or "") if notice.regime is Regime.ORIGINAL else None
    if way and len(moving) == 1 and all(trade.row.kind is not TradeKind.DILUTION for trade in trades):
        row = moving[0].row
        if not row.sign and moves_votes(row) and row.date and row.date == notice.event_date:
            row.sign, row.sign_inferred = way, True


def _mark(rows: list[Transaction], possible: dict[int, int], chosen: dict[int, int]) -> None:
    for place in possible:
        rows[place].repeat_of = chosen.get(place)


def _fits(trades: list[Trade], change: int, may_infer: bool) -> bool:
    moving = [trade for trade in trades if trade.row.quantity and moves_votes(trade.row)]
    unknown = [trade for trade in moving if trade.is_open]
    if not unknown:
        gaps = _gaps((trade.row for trade in trades), change)
        if any(abs(gap) < 1 for gap in gaps) or _mend_count(trades, gaps):
            return True
    arguable = [trade for trade in moving if trade.is_open or trade.is_arguable]
    # An issue of shares to the holder can read like one to others.
    diluted = [one for one in trades if one.row.kind is TradeKind.DILUTION and one.row.amount and not one.row.sign]
    # In a scanned table that writes minus signs, OCR may have lost some.
    writes_minus = any(trade.written < 0 and trade.entry.choices for trade in moving)
    faint = [one for one in moving if writes_minus and (one.is_open or not (one.written or one.is_plain))]
    for free in (unknown, arguable, unknown + diluted if diluted else [], faint) if may_infer else ():
        apart = set(map(id, free))
        if free and infer_signs(free, _gaps((trade.row for trade in trades if id(trade) not in apart), change)):
            return True
    return False


def _mend_count(trades: list[Trade], gaps: list[float]) -> bool:
    """Takes another of OCR's readings of one count, if just one closes the gap."""
    mendings = [
        (trade, abs(rival))
        for trade in trades
        if "quantity" in trade.entry.choices and trade.row.sign and moves_votes(trade.row)
        for rival in trade.entry.choices["quantity"].rivals
        if abs((abs(rival) - securities_in(trade.row)) * trade.row.sign - gaps[0]) < 1
    ]
    if len({(id(trade), count) for trade, count in mendings}) != 1:
        return False
    row, count = mendings[0][0].row, mendings[0][1]
    row.votes_affected, row.quantity = count if row.votes_affected == row.quantity else row.votes_affected, count
    return True


def _possible_repeats(trades: list[Trade]) -> dict[int, int]:
    """The place of each trade that has the day and the count of an earlier one by another party, and that one's."""
    firsts: dict[object, int] = {}
    parties: set[object] = set()
    repeats = {}
    for place, trade in enumerate(trades):
        row = trade.row
        if row.quantity and row.person and row.kind is not TradeKind.DILUTION:
            first = firsts.setdefault((row.date, row.date_from, row.date_to, row.quantity), place)
            if first != place and (first, row.person) not in parties and row.sign in (None, trades[first].row.sign):
                repeats[place] = first
            parties.add((first, row.person))
    return repeats


def _restates(trade: Trade, first: Trade) -> bool:
    """Whether it reads as a repeat: the party paid nothing of its own, or the row says "as above"."""
    row, paid = trade.row, first.row.amount
    told_otherwise = row.kind in (None, TradeKind.OTHER) and row.nature != first.row.nature
    return (bool(paid) and not row.amount) or (row.amount == paid and told_otherwise)
