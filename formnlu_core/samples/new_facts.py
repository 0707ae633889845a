"""What an invented notice says under section 671BB, or under New Zealand's law."""

import datetime as dt
import random

from formnlu_core.domain.records import Holding, Measure, MeasureKind, Notice, Position, Regime
from formnlu_core.domain.rows import Interest
from formnlu_core.samples import facts

_COMMENCEMENT = dt.date(2026, 12, 4)
_BASES: dict[object, tuple[str, ...]] = {
    MeasureKind.PHYSICAL_DERIVATIVE: ("671AA", "671AB", "671AC, 671AD"),
    MeasureKind.NONPHYSICAL_DERIVATIVE: ("671AF", "671AG, 671AH"),
    5: ("608(1)(a)", "608(1)(b)", "608(1)(c)", "608(1)(b), 608(1)(c)", "608(3)(b)", "608(8)"),
    8: ("671AS", "671AT", "671AV"),
}


def _invent_votes(rng: random.Random, holding: int, shares: list[float]) -> dict[MeasureKind | None, int]:
    """Splits a holding, so that C = D + E + F and A = B + E + F. Voting power is under None."""
    relatable, physical, nonphysical, short = (int(holding * share * rng.uniform(0.7, 1)) for share in shares)
    voting = holding - physical - nonphysical
    relatable = min(relatable, voting)
    return {
        MeasureKind.HOLDING: holding,
        None: voting,
        MeasureKind.DERIVATIVE: relatable + physical + nonphysical,
        MeasureKind.RELATABLE_DERIVATIVE: relatable,
        MeasureKind.PHYSICAL_DERIVATIVE: physical,
        MeasureKind.NONPHYSICAL_DERIVATIVE: nonphysical,
        MeasureKind.OFFSETTING_SHORT: short,
    }


def _invent_positions(rng: random.Random, notice: Notice) -> None:
    issued, places = int(10 ** rng.uniform(7, 9.6)), rng.choice((2, 2, 2, 2, 3, 4))
    before = min(rng.lognormvariate(1.2, 0.8) + 6.5, 80)
    after = rng.uniform(0, 4.9) if notice.form == "605" else before + rng.choice((-1, 1)) * rng.uniform(1, 1.4)
    has_derivatives = notice.regime is not Regime.NEW_ZEALAND and rng.random() < 0.8
    shares = [rng.uniform(0.02, 0.48) * (has_derivatives and rng.random() < 0.65) for _ in range(4)]
    holding = Holding(security_class=rng.choice(facts.MAIN_CLASSES))
    rows: dict[MeasureKind | None, Position] = {kind: Measure(measure=kind) for kind in MeasureKind}
    rows[None] = holding
    earlier = int(issued * rng.choice((1, 1, rng.uniform(0.8, 1))))
    for period, pct, total in (("previous", before, earlier), ("present", after, issued))[notice.form == "603" :]:
        for kind, votes in _invent_votes(rng, int(total * pct / 100), shares).items():
            for row in (rows[kind], notice) if kind is None else (rows[kind],):
                setattr(row, f"{period}_votes", votes)
                setattr(row, f"{period}_pct", round(100 * votes / total, places))
    notice.holdings, notice.total_votes = [holding], issued
    if notice.regime is not Regime.NEW_ZEALAND:
        notice.measures = [row for row in rows.values() if isinstance(row, Measure)]
        if not has_derivatives and rng.random() < 0.4:  # C is given even when it is zero, but its parts need not be
            del notice.measures[2:]


def _invent_interests(rng: random.Random, notice: Notice) -> list[Interest]:
    votes = {row.measure: row.present_votes or 0 for row in notice.measures}
    deemed = (MeasureKind.PHYSICAL_DERIVATIVE, MeasureKind.NONPHYSICAL_DERIVATIVE)
    parcels = [
        (5, _BASES[5], notice.present_votes),
        *((7, _BASES[kind], votes.get(kind)) for kind in deemed),
        (8, _BASES[8], votes.get(MeasureKind.OFFSETTING_SHORT)),
    ]
    return [
        Interest(
            section=item,
            holder=notice.holder_name,
            registered_holder=f"{facts.invent_word(rng)} Nominees Pty Ltd" if item == 5 else None,
            person_entitled=notice.holder_name if item == 5 else None,
            nature=rng.choice(bases),
            security_class="Ordinary",
            number=number,
        )
        for item, bases, number in parcels
        if number
    ]


def invent_under(regime: Regime, rng: random.Random, form: str | None = None, trades: int = 3) -> Notice:
    notice = facts.invent_notice(rng, form, trades=0)
    notice.regime = regime
    assert notice.event_date is not None
    if regime is not Regime.NEW_ZEALAND:
        shift = _COMMENCEMENT + dt.timedelta(rng.randrange(26)) - notice.event_date
        for name in ("event_date", "previous_given_date", "previous_notice_date", "signature_date"):
            setattr(notice, name, getattr(notice, name) and getattr(notice, name) + shift)
    _invent_positions(rng, notice)
    notice.transactions = facts.invent_trades(rng, notice, notice.event_date, trades)
    if regime is Regime.NEW_ZEALAND:
        notice.company_id = notice.company_acn = notice.holder_id = notice.holder_acn = None
        notice.previous_given_date, notice.interests = None, []
    elif regime is Regime.NEW_NOTICE:
        notice.interests, notice.addresses = _invent_interests(rng, notice), []
        if rng.random() < 0.75:
            notice.holdings[0].security_class = None
        for name in rng.choice(((), ("previous_given_date",), ("previous_given_date",), ("previous_notice_date",))):
            setattr(notice, name, None)
    else:
        for interest in notice.interests:
            interest.number = interest.votes = notice.present_votes
        if rng.random() < 0.4:
            del notice.measures[0]  # an annexure need not give A
        if notice.form == "605":
            notice.holdings = []
            notice.previous_votes = notice.previous_pct = notice.present_votes = notice.present_pct = None
    return notice
