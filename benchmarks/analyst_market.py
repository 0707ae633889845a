"""Records of an invented market, as if they had been read, for lakes too large to make from files."""

import datetime as dt
import random
from collections.abc import Iterator
from dataclasses import replace

from formnlu_core.domain.holds import hold
from formnlu_core.domain.records import Notice, Record, Status
from formnlu_core.domain.rows import TradeKind, Transaction
from formnlu_core.samples import market as invented

_KINDS = (TradeKind.BUY, TradeKind.SELL, TradeKind.BORROW, TradeKind.COLLATERAL)


def market(count: int, seed: int = 0, trades: int = 0) -> Iterator[Record]:
    """Some notices are refiled, spelled otherwise, or have a value held. Each has about `trades` rows."""
    rng, filings, notice = random.Random(seed), invented.market(count, seed), None
    for number in range(count):
        if notice is None or rng.random() > 0.02:
            notice = next(filings).notice
            notice.transactions = _trades(rng, notice, round(rng.expovariate(1) * trades))
        read = _as_read(rng, notice)
        status = Status.NEEDS_REVIEW if read.review else Status.OK
        year = (notice.event_date or invented.FIRST_DAY).year
        yield Record(file=f"/market-{seed}/{year}/{number:07}.pdf", status=status, pages=2, notices=[read])


def _trades(rng: random.Random, notice: Notice, count: int) -> list[Transaction]:
    rows = []
    for _ in range(count):
        kind, day = rng.choice(_KINDS), (notice.event_date or invented.FIRST_DAY) - dt.timedelta(rng.randrange(120))
        sign = -1 if kind is TradeKind.SELL else 1
        price = round(rng.uniform(1, 2), 3) if kind in _KINDS[:2] else None
        quantity = sign * rng.randrange(1, 100_000)
        rows.append(Transaction(date=day, kind=kind, sign=sign, quantity=quantity, price=price, currency="AUD", page=2))
    return rows


def _as_read(rng: random.Random, notice: Notice) -> Notice:
    notice = replace(notice, review=[])
    if rng.random() < 0.2:
        notice.company_name = (notice.company_name or "").upper()
    field = rng.choice(("present_pct", "present_votes", "holder_name", "company_name", "event_date"))
    if rng.random() < 0.04 and getattr(notice, field):
        hold(notice, notice, field, "faint print")
    return notice
