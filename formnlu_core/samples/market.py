"""An invented market's notices, in the order of their lodgement: holders come, trade, are diluted and go."""

import datetime as dt
import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate

from formnlu_core.domain.records import Holding, Notice
from formnlu_core.normalise.ids import acn_of
from formnlu_core.samples.facts import MAIN_CLASSES, invent_company, invent_holder, invent_id, invent_person

FIRST_DAY, YEARS = dt.date(2002, 1, 7), 24
NOTICES_TO_A_COMPANY, NOTICES_TO_A_HOLDER = 50, 6
MOST_HOLDERS = 6  # of one company at one time


@dataclass(frozen=True, slots=True)
class Filing:
    notice: Notice
    released: dt.date


@dataclass(slots=True)
class _Company:
    name: str
    id: str
    votes_on_issue: int


@dataclass(frozen=True, slots=True)
class _Holder:
    name: str
    id: str | None
    signatory: str
    security_class: str  # what it calls ordinary shares
    cites_event: bool  # as the date of its previous notice, and not the day of signing


def market(count: int, seed: int = 0) -> Iterator[Filing]:
    """Each notice follows from its holder's last in that company. A few institutions file most of them."""
    rng = random.Random(seed)
    companies = [
        _Company(invent_company(rng), invent_id(rng), int(10 ** rng.uniform(7, 9.5)))
        for _ in range(count // NOTICES_TO_A_COMPANY + 1)
    ]
    holders = [_invent_holder(rng) for _ in range(count // NOTICES_TO_A_HOLDER + MOST_HOLDERS)]
    weights = list(accumulate(1 / rank**0.8 for rank in range(1, len(holders) + 1)))
    registers: list[dict[_Holder, Filing]] = [{} for _ in companies]
    for number in range(count):
        day = _weekday(FIRST_DAY + dt.timedelta(number * YEARS * 365 // count))
        company = rng.randrange(len(companies))
        register = registers[company]
        newcomer = rng.random() > len(register) / MOST_HOLDERS or not register
        holder = rng.choices(holders, cum_weights=weights)[0] if newcomer else rng.choice([*register])
        notice = _next_notice(rng, companies[company], holder, register.pop(holder, None), day)
        notice.signature_date = _weekday(day + dt.timedelta(rng.choice((0, 1, 1, 2, 2))))
        filing = Filing(notice, _weekday(notice.signature_date + dt.timedelta(rng.random() < 0.2)))
        if notice.form != "605":
            register[holder] = filing
        yield filing


def _invent_holder(rng: random.Random) -> _Holder:
    number = invent_id(rng) if rng.random() < 0.6 else None
    return _Holder(invent_holder(rng), number, invent_person(rng), rng.choice(MAIN_CLASSES), rng.random() < 0.3)


def _weekday(day: dt.date) -> dt.date:
    return day + dt.timedelta((7 - day.weekday()) * (day.weekday() > 4))


def _next_notice(rng: random.Random, company: _Company, holder: _Holder, filed: Filing | None, day: dt.date) -> Notice:
    if rng.random() < 0.3:  # options are exercised often, and now and then there is a placement
        company.votes_on_issue = int(company.votes_on_issue * rng.uniform(1, 1.4 if rng.random() < 0.15 else 1.01))
    last = filed.notice if filed else None
    if last and last.present_votes:
        votes = last.present_votes + int(company.votes_on_issue * rng.choice((-1, 1)) * rng.uniform(0.01, 0.02))
    else:
        votes = int(company.votes_on_issue * rng.uniform(0.051, 0.09))
    pct = round(100 * votes / company.votes_on_issue, 2)
    notice = Notice(form="603" if last is None else "604" if pct >= 5 else "605", event_date=day)
    notice.company_name, notice.company_id, notice.company_acn = company.name, company.id, acn_of(company.id)
    notice.holder_name, notice.holder_id, notice.holder_acn = holder.name, holder.id, acn_of(holder.id or "")
    notice.signatory_name, notice.signatory_capacity = holder.signatory, "Director"
    if filed and last:
        notice.previous_given_date = filed.released
        notice.previous_notice_date = last.event_date if holder.cites_event else last.signature_date
    if notice.form == "605":
        return notice
    holding = Holding(security_class=holder.security_class, present_votes=votes, present_pct=pct)
    if last:
        holding.previous_votes, holding.previous_pct = last.present_votes, last.present_pct
    return replace(
        notice,
        previous_votes=holding.previous_votes,
        previous_pct=holding.previous_pct,
        present_votes=votes,
        present_pct=pct,
        holdings=[holding],
    )
