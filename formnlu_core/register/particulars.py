"""What a notice's rows come to: its purchases and sales, its lending, and the kinds of its interests."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from formnlu_core.domain.rows import InterestKind, TradeKind
from formnlu_core.register.events import SHARES, Flags, Hashes, Ints, Reals, mixed
from formnlu_core.register.parts import Part

LENDING = (TradeKind.BORROW, TradeKind.LEND, TradeKind.RETURN, TradeKind.COLLATERAL)
TELLING = ("kind", "sign", "quantity", "amount", "repeat_of", "date", "date_from", "date_to")  # of a transaction
_WITHOUT_VOTES = r"(?i)\b(?:options?|rights?|notes?|bonds?|warrants?|swaps?|cfds?|futures?)\b"
_OTHER_CLASS = rf"{_WITHOUT_VOTES}|\b(?:pref\w*|partly|deposit[ao]ry receipts?|[ag]d[rs]s?)\b"
_OF_VOTES = (3, 4, 5)  # the sections that list relevant interests. The new notice's 7 and 8 list derivatives


def as_reals(column: pa.ChunkedArray) -> Reals:
    """Null becomes NaN, and a day counts from 1970."""
    if pa.types.is_date(column.type):
        column = column.cast(pa.int32())
    values: Reals = column.cast(pa.float64(), safe=False).to_numpy()
    return values


def is_trade(rows: pa.Table) -> Flags:
    """Purchases and sales, each once. A row that names no nature is one if securities changed hands for money."""
    paid = rows["kind"].is_null().to_numpy() & (as_reals(rows["amount"]) > 0)
    flags: Flags = (_is_of(rows["kind"], TradeKind.BUY, TradeKind.SELL) | paid) & (abs(signed(rows)) > 0)
    return flags


def signed(rows: pa.Table) -> Reals:
    """Each row's quantity. NaN where its direction is unknown, or it only restates another row."""
    return np.where(
        rows["sign"].is_valid().to_numpy() & rows["repeat_of"].is_null().to_numpy(), as_reals(rows["quantity"]), np.nan
    )


def trade_days(rows: pa.Table) -> tuple[Reals, Reals]:
    """Each row's first and last day, which are the same unless it gives a range."""
    first, last = (as_reals(pc.coalesce(rows["date"], rows[end])) for end in ("date_from", "date_to"))
    return first, last


def is_main_class(classes: pa.ChunkedArray) -> Flags:
    return ~_matches(classes, _OTHER_CLASS)


def summarise(part: Part, notices: pa.Table) -> dict[str, Any]:
    """Columns of the events, in the order of the notices."""
    ids = notices["notice_id"].combine_chunks()
    transactions = part.read("transactions", ("notice_id", "security_class", "votes_affected", *TELLING))
    interests = part.read("interests", ("notice_id", "section", "kind", "security_class", "number", "votes"))
    columns = _moves(*_owned(transactions, ids), len(ids))
    return columns | _shares(*_owned(interests, ids), as_reals(notices["present_votes"]))


def _owned(rows: pa.Table, ids: pa.Array) -> tuple[pa.Table, Ints]:
    """The rows, and each one's notice. While a part is being published, some rows have none yet."""
    owners = pc.index_in(rows["notice_id"], ids)
    if owners.null_count:
        rows, owners = rows.filter(owners.is_valid()), owners.drop_null()
    return rows, owners.to_numpy().astype(np.int64)


def _moves(rows: pa.Table, owners: Ints, count: int) -> dict[str, Any]:
    quantities, traded = signed(rows), is_trade(rows)
    votes = abs(as_reals(rows["votes_affected"])) * np.sign(quantities)
    votes = np.where(np.isnan(votes), np.where(_matches(rows["security_class"], _WITHOUT_VOTES), 0, quantities), votes)
    has_rows = np.bincount(owners, ~np.isnan(quantities), count) > 0

    def net(chosen: Flags) -> Reals:
        return np.where(has_rows, np.bincount(owners, np.nan_to_num(votes) * chosen, count).round(), np.nan)

    first_days, last_days = (days[traded] for days in trade_days(rows))
    first, last = np.full(count, np.nan), np.full(count, np.nan)
    np.fmin.at(first, owners[traded], first_days)
    np.fmax.at(last, owners[traded], last_days)
    hashes: Hashes = np.zeros(count, np.uint64)
    np.add.at(hashes, owners[traded], mixed(*map(bits, (quantities[traded], first_days, last_days))))
    lent = _is_of(rows["kind"], *LENDING)
    return {
        "net_bought": net(traded),
        "net_lending": net(lent),
        "first_trade": first,
        "last_trade": last,
        "trades_hash": hashes,
    }


def bits(values: Reals) -> Hashes:
    return np.nan_to_num(values, nan=-0.5).view(np.uint64)


def _shares(rows: pa.Table, owners: Ints, present_votes: Reals) -> dict[str, Any]:
    """Of each notice's relevant interests, the percentage of each kind."""
    count, kinds = len(present_votes), len(InterestKind) + 1  # the last is for those of no known kind
    number = np.where(_matches(rows["security_class"], _WITHOUT_VOTES), 0, as_reals(rows["number"]))
    votes = as_reals(rows["votes"])
    votes = np.nan_to_num(np.where(np.isnan(votes), number, votes)).clip(min=0)
    kind = pc.index_in(rows["kind"], pa.array(list(InterestKind), pa.string())).fill_null(kinds - 1).to_numpy()
    cells, sections = owners * kinds + kind, rows["section"].fill_null(4).to_numpy()
    is_first = np.zeros(len(rows), bool)
    order = np.argsort(kind, kind="stable")  # a parcel's own kind comes before an associate's, or an unknown one
    is_first[order[np.unique(mixed(owners, sections, bits(votes))[order], return_index=True)[1]]] = True

    best = np.zeros((count, kinds))
    for section in _OF_VOTES:  # a Form 603 lists the same securities twice, and one list says more
        listed = votes * (sections == section)
        # Members of a group each list the same parcel.
        restates = np.bincount(owners, listed, count) > 1.01 * present_votes
        sums = np.bincount(cells, listed * (is_first | ~restates[owners]), count * kinds).reshape(count, kinds)
        best = np.where((sums[:, :-1].sum(1) > best[:, :-1].sum(1))[:, None], sums, best)
    totals = np.where(best[:, :-1].any(1), best.sum(1), np.nan)
    return {name: (100 * best[:, place] / totals).round(1) for place, name in enumerate(SHARES)}


def _is_of(column: pa.ChunkedArray, *kinds: TradeKind) -> Flags:
    flags: Flags = pc.is_in(column, pa.array(kinds, pa.string())).to_numpy()
    return flags


def _matches(texts: pa.ChunkedArray, pattern: str) -> Flags:
    distinct = texts.unique()
    flags: Flags = pc.is_in(texts, distinct.filter(pc.match_substring_regex(distinct, pattern))).to_numpy()
    return flags
