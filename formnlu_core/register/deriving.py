"""Derives the register from the published notices and the aliases, in memory."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from formnlu_core.lake.ledger import Ledger
from formnlu_core.register import chains
from formnlu_core.register.aliases import parse_aliases
from formnlu_core.register.chains import Doubt
from formnlu_core.register.corroboration.figures import corroborate_figures
from formnlu_core.register.corroboration.findings import Finding
from formnlu_core.register.corroboration.parties import corroborate_parties
from formnlu_core.register.days import days_of
from formnlu_core.register.event_cache import load_events
from formnlu_core.register.events import DATES, Events
from formnlu_core.register.freshness import ALIASES
from formnlu_core.register.naming import Role
from formnlu_core.register.parties import (
    NOBODY,
    find_parties,
    find_tickers,
    names_table,
    suspect_missing,
    unmatched_lines,
)
from formnlu_core.register.parts import list_parts
from formnlu_core.register.periods import positions_table
from formnlu_core.register.schemas import NAMES, POSITIONS
from formnlu_core.register.trades import Trades
from formnlu_core.storage.base import Store


@dataclass(frozen=True, slots=True)
class Register:
    """It depends on which notices there are, and never on the order of their coming."""

    events: Events
    findings: list[Finding]
    tables: dict[str, pa.Table]  # `positions` and `names`
    trades: Trades
    remarks: list[str]  # on rows of the aliases that do nothing


def derive(store: Store, ledger: Ledger, written_aliases: bytes, *, keep_cache: bool) -> Register:
    aliases = parse_aliases(written_aliases, store.uri(ALIASES))
    parts = list_parts(store, ledger)
    events = load_events(store, list(parts.values()), keep=keep_cache)
    days = days_of(events)
    day = np.nan_to_num(days.day).astype(np.int64)

    # Names and numbers come first, since they say which notices are one holder's in one company.
    findings = corroborate_parties(events, day)
    companies, holders = (find_parties(events, day, role, aliases) for role in Role)
    tickers = find_tickers(events, day, companies, holders)
    company = suspect_missing(events, Role.COMPANY, companies, holders)
    holder = suspect_missing(events, Role.HOLDER, holders, companies)
    suspected = (company != companies.of_event) | (holder != holders.of_event)
    placed = (company != NOBODY) & (holder != NOBODY)
    chain = np.where(placed, np.unique(company * len(holders.keys) + holder, return_inverse=True)[1], NOBODY)
    findings += corroborate_figures(events, days, chain, companies.of_event)

    redated = np.array([finding.event for finding in findings if finding.field in DATES], np.int64)
    for column, changed in zip(days, days_of(events, redated), strict=True):
        column[redated] = changed
    links = chains.links_of(events, days, chain)
    links.doubt[suspected] = Doubt.NO_NAME
    links.keep(np.flatnonzero(placed))
    chains.put_in_order(links, events)

    names = names_table(companies, holders, tickers)
    companies, holders = replace(companies, of_event=company), replace(holders, of_event=holder)
    latest_tickers = pa.array([codes[0] if codes else None for codes in tickers.to_pylist()], pa.string())
    tables = {POSITIONS.name: positions_table(events, links, companies, holders, latest_tickers), NAMES.name: names}
    remarks = [f"{ALIASES}, line {line}: no notice has this name or ACN" for line in unmatched_lines(aliases, names)]
    return Register(events, findings, tables, Trades(parts, events, links, companies, holders), remarks)
