"""Notices that say only what a test needs, and lakes of them."""

import datetime as dt
import hashlib
from dataclasses import dataclass, replace

from stdnum.au import acn

from formnlu_core.domain.records import Holding, Notice, Record, ReviewItem, Status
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


def filing(form, day, previous=(None, None), present=(None, None), *, held=None, copy=0, **more):
    """`held` maps a path to its guess. `released`, `headline`, `ticker` and `year` are the manifest's."""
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
    notice = replace(
        notice, **fields, review=[ReviewItem(field=k, guess=v, reason="faint") for k, v in (held or {}).items()]
    )
    return Filing(notice, lodgement, copy)


def add(location, filings):
    """Land and publish, as one night would."""
    journal = Journal(Lake.create(location))
    readings = []
    for filed in filings:
        digest = hashlib.sha256(repr(filed).encode()).hexdigest()
        status = Status.NEEDS_REVIEW if filed.notice.review else Status.OK
        record = Record(file=f"/inbox/{digest[:8]}.pdf", status=status, pages=1, notices=[filed.notice])
        readings.append((Source(record.file, 1, lodgement=filed.lodgement), Extraction.of(record, digest)))
    land(journal, "test", readings)
    publish(journal)
    publish_register(journal)
    return location
