"""What an invented notice says."""

import datetime as dt
import random

from stdnum.au import abn, acn

from formnlu_core.domain.records import Holding, Notice
from formnlu_core.domain.rows import Address, Interest, TradeKind, Transaction
from formnlu_core.domain.vocabulary import FINANCE_WORDS, GIVEN_NAMES, PLACE_WORDS, TRADE_WORDS
from formnlu_core.normalise.ids import acn_of

_ONSETS = "b bl br c ch cl cr d dr f fl g gl gr h j k l m n p pl qu r s sh st t th tr v w wh y z".split()  # noqa: SIM905
_VOWELS = "a a e e i o o u ai ea ee oo ou y".split()  # noqa: SIM905
_ENDINGS = "n r l x m ck ll nd rt st ton ford field ley man son well ia ex on er is wood".split()  # noqa: SIM905
COMPANY_ENDINGS = ("Limited",) * 6 + ("Ltd",) * 4 + ("NL", "Trust", "Group", "Corporation", "Inc", "PLC", "Fund")
HOLDER_ENDINGS = ("Limited", "Pty Ltd", "Ltd", "Pty Limited") * 3 + ("LLC", "Inc", "LP", "AG", "PLC", "Corporation")
MAIN_CLASSES = (
    *("Ordinary",) * 5,
    *("Ordinary shares", "Ordinary Shares", "Fully paid ordinary shares", "ORD", "Fully Paid Ordinary") * 2,
    *("FPO", "Ord", "Ordinary fully paid", "Ordinary Fully Paid Shares", "Ord shares", "Ords", "Units"),
    *("Stapled securities", "Ordinary units", "Common Stock", "Voting shares", "CDIs", "Ord FP", "Shares"),
    *('Fully Paid Ordinary Shares ("FPO")', "Ordinary shares in the Company (Shares)", "Class A Common Stock"),
)
OTHER_CLASSES = ("Options", "Preference shares", "Convertible notes", "Performance rights", "Unlisted options")
_SUBURBS = ("Sydney NSW 2000", "Melbourne VIC 3000", "Perth WA 6000", "Brisbane QLD 4000", "Adelaide SA 5000")


def invent_word(rng: random.Random) -> str:
    syllables = [rng.choice(_ONSETS) + rng.choice(_VOWELS) for _ in range(rng.choice((1, 1, 2, 2)))]
    word = "".join(syllables) + rng.choice(_ENDINGS)
    return (rng.choice("aeiou") + word if rng.random() < 0.15 else word).capitalize()


def invent_initials(rng: random.Random, count: int = 3) -> str:
    return "".join(rng.choices("ABCDEFGHIJKLMNOPQRSTUVWXYZ", k=count))


def invent_person(rng: random.Random) -> str:
    return " ".join([*rng.sample(GIVEN_NAMES, rng.choice((1, 1, 2))), invent_word(rng)])


def _invent_body(rng: random.Random, trades: tuple[str, ...], endings: tuple[str, ...]) -> str:
    words = [invent_initials(rng) if rng.random() < 0.12 else invent_word(rng)]
    if rng.random() < 0.25:
        words.insert(rng.randrange(2), rng.choice(PLACE_WORDS))
    words += rng.sample(trades, rng.choice((0, 1, 1, 1, 2)))
    return " ".join(dict.fromkeys([*words, rng.choice(endings)]))


def invent_company(rng: random.Random) -> str:
    return _invent_body(rng, TRADE_WORDS, COMPANY_ENDINGS)


def invent_holder(rng: random.Random) -> str:
    return invent_person(rng) if rng.random() < 0.15 else _invent_body(rng, FINANCE_WORDS, HOLDER_ENDINGS)


def invent_id(rng: random.Random) -> str:
    """A valid ACN or, now and then, the ABN that holds it."""
    stem = f"{rng.choice((0, 0, 0, 1, 1, 6))}{rng.choice((0, rng.randrange(10)))}{rng.randrange(10**6):06}"
    number: str = stem + acn.calc_check_digit(stem)
    return abn.calc_check_digits(number) + number if rng.random() < 0.2 else number


def invent_address(rng: random.Random) -> str:
    street = f"{rng.randint(1, 480)} {invent_word(rng)} {rng.choice(('Street', 'Road', 'Terrace', 'St'))}"
    return f"{rng.choice(('', f'Level {rng.randint(1, 40)}, '))}{street}, {rng.choice(_SUBURBS)}"


def invent_holding(rng: random.Random, form: str | None, security_class: str) -> Holding:
    issued = int(10 ** rng.uniform(6.3, 9.6))
    places = rng.choice((1, 2, 2, 2, 2, 2, 3, 4))
    before = min(rng.lognormvariate(2.2, 0.55) + 3, 88)
    previous, present = (int(issued * pct / 100) for pct in (before, before + rng.choice((-1, 1)) * rng.uniform(1, 3)))
    holding = Holding(
        security_class=security_class, present_votes=present, present_pct=round(100 * present / issued, places)
    )
    if form == "604":
        holding.previous_votes, holding.previous_pct = previous, round(100 * previous / issued, places)
    return holding


def invent_trades(rng: random.Random, notice: Notice, day: dt.date, count: int) -> list[Transaction]:
    """Trades in the month up to the day, which add up to the change in votes."""
    change = (notice.present_votes or 0) - (notice.previous_votes or 0) or -rng.randint(10_000, 9_000_000)
    size = max(2, abs(change) // max(count, 1))
    signs = (1,) if notice.form == "603" else (1, -1)
    quantities = [rng.choice(signs) * rng.randint(1, size) for _ in range(count - 1)]
    quantities = [*quantities, change - sum(quantities) or 1][:count]
    price = rng.uniform(0.05, 30)
    days = sorted(day - dt.timedelta(rng.randrange(28)) for _ in quantities)
    trades = []
    for date, quantity in zip(days, quantities, strict=True):
        amount = round(abs(quantity) * price * rng.uniform(0.95, 1.05), 2)
        trades.append(
            Transaction(
                date=date,
                person=notice.holder_name,
                nature="On-market purchase" if quantity > 0 else "On-market sale",
                kind=TradeKind.BUY if quantity > 0 else TradeKind.SELL,
                security_class="Ordinary",
                quantity=float(quantity),
                sign=1 if quantity > 0 else -1,
                votes_affected=float(quantity),
                consideration=f"${amount:,.2f}",
                amount=amount,
            )
        )
    return trades


def invent_notice(rng: random.Random, form: str | None = None, trades: int = 3) -> Notice:
    form = form or rng.choice(("603", "604", "604", "605"))
    day = dt.date(2002, 1, 1) + dt.timedelta(rng.randrange(24 * 365))
    notice = Notice(form=form, company_name=invent_company(rng), holder_name=invent_holder(rng), event_date=day)
    notice.company_id = invent_id(rng) if rng.random() < 0.93 else None
    notice.holder_id = invent_id(rng) if rng.random() < 0.7 else None
    notice.company_acn, notice.holder_acn = (
        acn_of(id_) if id_ else None for id_ in (notice.company_id, notice.holder_id)
    )
    if form != "603":
        notice.previous_given_date = day - dt.timedelta(rng.randint(30, 500))
        notice.previous_notice_date = notice.previous_given_date - dt.timedelta(rng.choice((0, 0, 0, 1, 2, 4)))
    if form != "605":
        main = invent_holding(rng, form, rng.choice(MAIN_CLASSES))
        notice.holdings = [main]
        notice.previous_votes, notice.previous_pct = main.previous_votes, main.previous_pct
        notice.present_votes, notice.present_pct = main.present_votes, main.present_pct
        notice.interests = [
            Interest(
                holder=notice.holder_name,
                registered_holder=f"{invent_word(rng)} Nominees Pty Ltd",
                person_entitled=notice.holder_name,
                nature="Power to control voting and disposal",
                security_class="Ordinary",
                number=main.present_votes,
                votes=main.present_votes,
            )
        ]
    notice.transactions = invent_trades(rng, notice, day, trades)
    notice.addresses = [Address(name=notice.holder_name, address=invent_address(rng))]
    notice.signatory_name = invent_person(rng)
    notice.signatory_capacity = rng.choice(("Director", "Company Secretary", "Authorised signatory"))
    notice.signature_date = day + dt.timedelta(rng.randint(0, 2))
    return notice
