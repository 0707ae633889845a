"""An invented market's notices, in the order of their lodgement: holders come, trade, are diluted and go."""

import datetime as dt
import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate

from formnlu_core.domain.records import Holding, Notice, Record, ReviewItem, Status
from formnlu_core.normalise.ids import acn_of
from formnlu_core.samples.facts import invent_company, invent_holder, invent_id

FIRST_DAY, YEARS = dt.date(2002, 1, 7), 24
NOTICES_TO_A_COMPANY, NOTICES_TO_A_HOLDER = 50, 6
MOST_HOLDERS = 6  # of one company at one time


@dataclass
class Party:
    name: str
    acn: str | None
    votes_on_issue: int = 0


def market(count: int, seed: int = 0) -> Iterator[Record]:
    """A few institutions file most notices. Some are refiled, spelled otherwise, or have a value held."""
    rng = random.Random(seed)
    companies = [
        Party(invent_company(rng), acn_of(invent_id(rng)), int(10 ** rng.uniform(7, 9.5)))
        for _ in range(count // NOTICES_TO_A_COMPANY + 1)
    ]
    holders = [
        Party(invent_holder(rng), acn_of(invent_id(rng)) if rng.random() < 0.6 else None)
        for _ in range(count // NOTICES_TO_A_HOLDER + MOST_HOLDERS)
    ]
    weights = list(accumulate(1 / rank**0.8 for rank in range(1, len(holders) + 1)))
    registers: list[dict[int, Notice]] = [{} for _ in companies]
    notice = None
    for number in range(count):
        day = FIRST_DAY + dt.timedelta(number * YEARS * 365 // count)
        if notice is None or rng.random() > 0.02:
            company = rng.randrange(len(companies))
            register = registers[company]
            newcomer = rng.random() > len(register) / MOST_HOLDERS or not register
            holder = rng.choices(range(len(holders)), cum_weights=weights)[0] if newcomer else rng.choice([*register])
            notice = _next_notice(rng, companies[company], holders[holder], register.pop(holder, None), day)
            if notice.form != "605":
                register[holder] = notice
        read = _as_read(rng, notice)
        status = Status.NEEDS_REVIEW if read.review else Status.OK
        yield Record(file=f"/market-{seed}/{day.year}/{number:07}.pdf", status=status, pages=2, notices=[read])


def _next_notice(rng: random.Random, company: Party, holder: Party, last: Notice | None, day: dt.date) -> Notice:
    if rng.random() < 0.05:
        company.votes_on_issue = int(company.votes_on_issue * rng.uniform(1.05, 1.4))
    if last and last.present_votes:
        votes = last.present_votes + int(company.votes_on_issue * rng.choice((-1, 1)) * rng.uniform(0.01, 0.02))
    else:
        votes = int(company.votes_on_issue * rng.uniform(0.051, 0.09))
    pct = round(100 * votes / company.votes_on_issue, 2)
    notice = Notice(form="603" if last is None else "604" if pct >= 5 else "605", event_date=day)
    notice.company_name, notice.company_id, notice.company_acn = company.name, company.acn, company.acn
    notice.holder_name, notice.holder_id, notice.holder_acn = holder.name, holder.acn, holder.acn
    notice.signature_date = day + dt.timedelta(2)
    if last:
        notice.previous_notice_date = notice.previous_given_date = last.signature_date
    if notice.form != "605":
        previous = {"previous_votes": last.present_votes, "previous_pct": last.present_pct} if last else {}
        figures = {"present_votes": votes, "present_pct": pct, **previous}
        notice = replace(notice, **figures, holdings=[Holding(security_class="Ordinary", **figures)])
    return notice


def _as_read(rng: random.Random, notice: Notice) -> Notice:
    if rng.random() < 0.2:
        notice = replace(notice, company_name=(notice.company_name or "").upper())
    field = rng.choice(("present_pct", "present_votes", "holder_name", "company_name", "event_date"))
    if rng.random() < 0.04 and (value := getattr(notice, field)):
        item = ReviewItem(field=field, guess=str(value), reason="faint print")
        notice = replace(notice, **{field: None}, review=[item])
    return notice
