"""Notices that say only what a test needs, and lakes of them."""

import datetime as dt
import hashlib
from dataclasses import dataclass, replace

from stdnum.au import acn

from formnlu_core.domain.records import FieldEvidence, Holding, Notice, Record, ReviewItem, Status
from formnlu_core.domain.rows import TradeKind, Transaction
from formnlu_core.lake.entries import Extraction, Lodgement, Source
from formnlu_core.lake.journal import Journal
from formnlu_core.lake.lake import Lake
from formnlu_core.lake.landing import land
from formnlu_core.lake.publishing import publish
from formnlu_core.register.publishing import publish_register

WATTLE, KESTREL, PLOVER = "Wattle Resources Limited", "Kestrel Capital Pty Ltd", "Plover Funds Limited"
ACNS = [f"{n:08}" + acn.calc_check_digit(f"{n:08}") for n in range(1, 30)]


@dataclass
class Filing:
    notice: Notice
    lodgement: Lodgement
    copy: int = 0  # makes the same notice other bytes


def filing(form, day, previous=(None, None), present=(None, None), *, held=None, scanned=None, copy=0, **more):
    """`held` maps a path to its guess, or to its readings, and `scanned` to the alternatives of a published value.

    `released`, `headline`, `ticker` and `year` are the manifest's.
    """
    released = more.pop("released", None)
    lodgement = Lodgement(
        more.pop("year", None),
        more.pop("ticker", None),
        more.pop("headline", None),
        released and dt.datetime.fromisoformat(released).replace(tzinfo=dt.UTC),
    )
    figures = dict(
        zip(("previous_votes", "previous_pct", "present_votes", "present_pct"), previous + present, strict=True)
    )
    fields = {"company_name": WATTLE, "holder_name": KESTREL, "event_date": day, **figures, **more}
    fields |= {name: dt.date.fromisoformat(value) for name, value in fields.items() if name.endswith("_date") and value}
    notice = Notice(form=form, holdings=[] if form == "605" else [Holding(security_class="Ordinary", **figures)])
    notice = replace(notice, **fields)
    for name, guess in (held or {}).items():
        guess, *others = guess if isinstance(guess, list) else [guess]
        for owner, path in _places(notice, name):
            setattr(owner, name, None)
            notice.review.append(ReviewItem(field=path, guess=guess, reason="faint", alternatives=others))
    for name, others in (scanned or {}).items():
        evidence = {"text": None, "page": 1, "box": None, "confidence": 0.95, "scanned": True, "alternatives": others}
        notice.fields += [FieldEvidence(field=path, **evidence) for _, path in _places(notice, name)]
    return Filing(notice, lodgement, copy)


def _places(notice, name):
    """The overall position repeats the voting table's row."""
    rows = [(row, f"holdings.0.{name}") for row in notice.holdings if hasattr(row, name)]
    return rows + [(notice, name)] * hasattr(notice, name)


def trade(day, quantity, kind=None, **more):
    kind = kind or (TradeKind.BUY if quantity > 0 else TradeKind.SELL)
    date = day and dt.date.fromisoformat(day)
    return Transaction(date=date, kind=kind, quantity=quantity, sign=1 if quantity > 0 else -1, page=3, **more)


def add(location, filings, run_id="test"):
    """Land and publish, as one night would."""
    journal = Journal(Lake.create(location))
    readings = []
    for filed in filings:
        digest = hashlib.sha256(repr(filed).encode()).hexdigest()
        status = Status.NEEDS_REVIEW if filed.notice.review else Status.OK
        record = Record(file=f"/inbox/{digest[:8]}.pdf", status=status, pages=1, notices=[filed.notice])
        readings.append((Source(record.file, 1, lodgement=filed.lodgement), Extraction.of(record, digest)))
    land(journal, run_id, readings)
    publish(journal)
    publish_register(journal)
    return location
