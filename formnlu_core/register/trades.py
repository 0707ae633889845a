"""The table of trades: each purchase or sale once, under its company and holder.

A large lake has tens of millions, so the table is built a part at a time, and only where something has changed. A
part's trades depend on its own rows, on its notices' parties, and on the earlier notices that cover the same days.
"""

import zlib
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from formnlu_core.domain.rows import AmountBasis
from formnlu_core.lake.ledger import PART, digest
from formnlu_core.register import particulars
from formnlu_core.register.chains import Doubt, Links, follows
from formnlu_core.register.days import EARLY
from formnlu_core.register.events import Events, Flags, Hashes, Ints, Reals, mixed
from formnlu_core.register.particulars import as_reals, bits
from formnlu_core.register.parties import Parties
from formnlu_core.register.parts import Part
from formnlu_core.register.schemas import TRADES

_COPIED = ("notice_id", "row", "date", "date_from", "date_to", "quantity", "currency", "security_class", "person")
_READ = tuple(dict.fromkeys((*_COPIED, *particulars.TELLING, "page", "lodged_year", "price", "total", "amount_basis")))


class Trades:
    def __init__(
        self, parts: dict[str, Part], events: Events, links: Links, companies: Parties, holders: Parties
    ) -> None:
        self._events, self._parties = events, {"company": companies, "holder": holders}
        has_trades = (links.particulars >= 0) & (events["trades_hash"][links.particulars] != 0)
        rows = np.flatnonzero(has_trades & (links.doubt != Doubt.NO_NAME))
        # The notices whose trades count, by chain and day. The other arrays follow these, or give places among them.
        self._event, self._chain = links.particulars[rows], links.chain[rows]
        codes, names = events.coded("part")
        self._part, self._parts = codes[self._event], [parts.get(name) for name in names.to_pylist()]
        self._latest = np.nan_to_num(links.day[rows]) + EARLY  # a trade after that has a mistyped date
        last = np.minimum(events["last_trade"][self._event], self._latest)
        self._earlier, self._later = _overlaps(self._chain, events["first_trade"][self._event], last)
        self._stated_in = lru_cache(8)(self._read_stated)

    def fingerprints(self) -> dict[str, str]:
        """By the number of each part that has trades."""
        events = self._events
        own = mixed(events["serial"][self._event], events["trades_hash"][self._event], bits(self._latest))
        sums: Hashes = np.zeros(len(self._parts), np.uint64)
        parties = (_hashes(parties, self._event) for parties in self._parties.values())
        np.add.at(sums, self._part, mixed(own, *parties))
        np.add.at(sums, self._part[self._later], mixed(own[self._later], own[self._earlier]))
        return {
            part.name.removeprefix(PART): digest(part.stamp, int(total))
            for part, total in zip(self._parts, sums, strict=True)
            if part and total
        }

    def build(self, number: str) -> pa.Table:
        code = next(code for code, part in enumerate(self._parts) if part and part.name == PART + number)
        rows, places = self._read(code, _READ)
        kept = np.flatnonzero(~self._restated(code, rows, places))
        kept = kept[np.argsort(rows["lodged_year"].to_numpy()[kept], kind="stable")]
        rows, event = rows.take(kept), self._event[places[kept]]
        size, amount = abs(as_reals(rows["quantity"])), as_reals(rows["amount"])
        # Extractor 1 gave only the amount, and what it is.
        price, total = (
            np.where(pc.equal(rows["amount_basis"], basis.value).fill_null(False), amount, np.nan)
            for basis in (AmountBasis.PRICE, AmountBasis.TOTAL)
        )
        price, total = (
            abs(np.where(rows[name].is_valid(), as_reals(rows[name]), other))
            for name, other in (("price", price), ("total", total))
        )
        price, value = np.where(price > 0, price, total / size), np.where(total > 0, total, price * size)
        columns = {name: rows[name] for name in (*_COPIED, "lodged_year")} | {
            "side": pc.if_else(pc.greater(rows["quantity"], 0), "buy", "sell"),
            "price": pa.array(price.round(8), mask=~(price > 0)),
            "value": pa.array(value.round(2), mask=~(price > 0)),
            "main_class": particulars.is_main_class(rows["security_class"]),
            "source_uri": self._events.column("source_uri").take(event),
            "page": pc.coalesce(rows["page"], pa.array(self._events["page"][event], pa.int64())),
        }
        for role, parties in self._parties.items():
            entity = parties.of_event[event]
            columns |= {f"{role}_key": parties.keys.take(entity), role: parties.names.take(entity)}
        return pa.table([columns[name] for name in TRADES.schema.names], TRADES.schema)

    def _read(self, code: int, columns: tuple[str, ...]) -> tuple[pa.Table, Ints]:
        """A part's purchases and sales, and the place of each one's notice."""
        part, places = self._parts[code], np.flatnonzero(self._part == code)
        assert part is not None
        rows = part.read("transactions", columns)
        ids = self._events.column("notice_id").take(self._event[places])
        owners = pc.index_in(rows["notice_id"], ids).fill_null(-1).to_numpy()
        wanted = particulars.is_trade(rows) & (owners >= 0)
        return rows.filter(wanted), places[owners[wanted]]

    def _read_stated(self, code: int) -> tuple[Hashes, Ints]:
        rows, places = self._read(code, ("notice_id", *particulars.TELLING))
        return self._identities(rows, places), places

    def _identities(self, rows: pa.Table, places: Ints) -> Hashes:
        """A hash of each trade's chain, days and quantity. Equal trades within one notice are told apart by number."""
        days = particulars.trade_days(rows)
        trade = mixed(self._chain[places], *map(bits, (*days, as_reals(rows["quantity"]))))
        has_day = (days[0] <= days[1]) & (days[1] <= self._latest[places])
        trade = np.where(has_day, trade, mixed(trade, places + 1))  # else it can match no other notice's
        order = np.argsort(mixed(trade, places), kind="stable")
        within = mixed(trade, places)[order]
        number = np.empty(len(order), np.int64)
        number[order] = np.arange(len(order)) - np.searchsorted(within, within)
        return mixed(trade, number)

    def _restated(self, code: int, rows: pa.Table, places: Ints) -> Flags:
        """Whether an earlier notice of the same company and holder states each trade."""
        pairs = self._part[self._later] == code
        earlier, restated = np.unique(self._earlier[pairs]), np.zeros(len(rows), bool)
        involved = np.flatnonzero(np.isin(places, np.concatenate([earlier, self._later[pairs]])))
        found = [(self._identities(rows.take(involved), places[involved]), places[involved])]
        for other in set(self._part[earlier].tolist()) - {code}:
            trades, owners = self._stated_in(other)
            wanted = np.isin(owners, earlier)
            found.append((trades[wanted], owners[wanted]))
        trades, owners = map(np.concatenate, zip(*found, strict=True))
        distinct, which = np.unique(trades, return_inverse=True)
        first = np.full(len(distinct), len(self._event))
        np.minimum.at(first, which, owners)
        restated[involved] = (first[which] < owners)[: len(involved)]
        return restated


def _overlaps(chain: Ints, first: Reals, last: Reals) -> tuple[Ints, Ints]:
    """The pairs of notices in one chain of which the earlier has a trade on or after the later's first."""
    offset = chain * 2.0**20
    reach = np.maximum.accumulate(np.nan_to_num(last) + offset) - offset
    later = earlier = np.arange(len(chain))
    pairs = [(earlier[:0], later[:0])]
    continues = follows(chain)
    while len(later):
        going = continues[earlier] & (reach[earlier - 1] >= first[later])
        earlier, later = earlier[going] - 1, later[going]
        overlap = last[earlier] >= first[later]
        pairs.append((earlier[overlap], later[overlap]))
    earlier, later = map(np.concatenate, zip(*pairs, strict=True))
    return earlier, later


def _hashes(parties: Parties, events: Ints) -> Hashes:
    """Of the key and the name of each event's party."""
    entities, which = np.unique(parties.of_event[events], return_inverse=True)
    labels = pc.binary_join_element_wise(
        parties.keys.take(entities), parties.names.take(entities), "\t", null_handling="skip"
    )
    return np.fromiter(map(zlib.crc32, labels.cast(pa.binary()).to_pylist()), np.uint64, len(entities))[which]
