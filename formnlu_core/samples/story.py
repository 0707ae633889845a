"""Two years in the registers of two invented companies: notices that follow from one another, for the demo."""

import datetime as dt
from dataclasses import asdict

from formnlu_core.domain.records import Holding, Notice, Position
from formnlu_core.domain.rows import Address, AmountBasis, Interest, TradeKind, Transaction

WATTLE, BANKSIA = "Wattlebird Resources Limited", "Banksia Freight Limited"
KESTREL, PLOVER = "Kestrel Ridge Capital Pty Ltd", "Plover Bay Super Pty Ltd"
OSPREY, FINCH = "Osprey Lane Advisors LLC", "Alison Finchley"
_ACNS = {WATTLE: "000000019", BANKSIA: "000000028", KESTREL: "000000037", PLOVER: "000000046"}
# The day, the company, the holder, the holder's votes afterwards, all the company's votes, and the price.
_EVENTS = (
    ("2023-02-14", WATTLE, FINCH, 28_400_000, 200_000_000, 0.82),
    ("2023-03-27", WATTLE, KESTREL, 11_260_500, 200_000_000, 0.91),
    ("2023-05-16", BANKSIA, KESTREL, 5_124_800, 84_000_000, 3.40),
    ("2023-07-19", WATTLE, KESTREL, 15_842_310, 200_000_000, 1.04),
    ("2023-09-25", WATTLE, OSPREY, 12_905_274, 200_000_000, 1.18),
    ("2024-01-22", WATTLE, KESTREL, 19_377_846, 200_000_000, 1.26),
    ("2024-04-15", WATTLE, FINCH, 28_650_000, 260_000_000, 1.10),  # a placement dilutes her
    ("2024-04-15", WATTLE, PLOVER, 21_500_000, 260_000_000, 1.10),
    ("2024-06-18", WATTLE, OSPREY, 9_410_000, 260_000_000, 1.31),
    ("2024-08-21", BANKSIA, KESTREL, 4_255_620, 84_000_000, 4.15),
    ("2024-10-17", WATTLE, KESTREL, 31_904_115, 260_000_000, 1.47),
    ("2025-01-23", WATTLE, PLOVER, 17_862_450, 260_000_000, 1.62),
)


def story() -> list[Notice]:
    """Oldest first. Holders open positions, buy, sell, are diluted and cease."""
    notices: list[Notice] = []
    for day, company, holder, votes, total, price in _EVENTS:
        last = next((n for n in reversed(notices) if (n.company_name, n.holder_name) == (company, holder)), None)
        position = Position(present_votes=votes, present_pct=round(100 * votes / total, 2))
        form = "603" if last is None else "604" if votes * 20 >= total else "605"
        notice = _notice(form, dt.date.fromisoformat(day), company, holder)
        if last:
            notice.previous_notice_date = notice.previous_given_date = last.signature_date
            position.previous_votes, position.previous_pct = last.present_votes, last.present_pct
        notice.transactions = [_trade(notice, votes - (position.previous_votes or 0), price)]
        if form != "605":
            _give_position(notice, position)
        notices.append(notice)
    return notices


def _notice(form: str, day: dt.date, company: str, holder: str) -> Notice:
    notice = Notice(form=form, event_date=day, company_name=company, holder_name=holder)
    notice.company_id = notice.company_acn = _ACNS[company]
    notice.holder_id = notice.holder_acn = _ACNS.get(holder)
    notice.addresses = [Address(name=holder, address="12 Example Street, Sydney NSW 2000")]
    notice.signatory_name, notice.signatory_capacity = "Robin Sample", "Authorised signatory"
    notice.signature_date = day + dt.timedelta(1)
    return notice


def _give_position(notice: Notice, position: Position) -> None:
    figures = asdict(position)
    for name, figure in figures.items():
        setattr(notice, name, figure)
    notice.holdings = [Holding(security_class="Ordinary", **figures)]
    notice.interests = [
        Interest(
            holder=notice.holder_name,
            registered_holder="Example Nominees Pty Ltd",
            person_entitled=notice.holder_name,
            nature="Power to control voting and disposal",
            security_class="Ordinary",
            number=position.present_votes,
            votes=position.present_votes,
        )
    ]


def _trade(notice: Notice, quantity: int, price: float) -> Transaction:
    amount = round(abs(quantity) * price, 2)
    return Transaction(
        date=notice.event_date,
        person=notice.holder_name,
        nature="On-market purchase" if quantity > 0 else "On-market sale",
        kind=TradeKind.BUY if quantity > 0 else TradeKind.SELL,
        security_class="Ordinary",
        quantity=quantity,
        sign=1 if quantity > 0 else -1,
        votes_affected=quantity,
        consideration=f"${amount:,.2f}",
        amount=amount,
        amount_basis=AmountBasis.TOTAL,
        currency="AUD",
    )
