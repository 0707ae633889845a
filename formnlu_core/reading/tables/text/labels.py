"""What column headers say, and the part that each gives its column."""

import math
import re
from enum import Enum, auto
from functools import lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from formnlu_core.domain.forms import ALL_FORMS, Section
from formnlu_core.reading.tables.text.classifier import classifier


class Role(Enum):
    DATE = auto()
    DATE_TO = auto()
    SETTLED = auto()  # the date of settlement, which serves only where there is no other
    PERSON = auto()
    REGISTERED = auto()
    ENTITLED = auto()
    NATURE = auto()
    CLASS = auto()
    QUANTITY = auto()
    BOUGHT = auto()
    SOLD = auto()
    VOTES = auto()
    BALANCE = auto()
    AMOUNT = auto()  # securities or money: only the cells can tell
    CONSIDERATION = auto()
    NON_CASH = auto()
    PRICE = auto()
    CURRENCY = auto()
    POWER = auto()
    ID = auto()
    ASSOCIATION = auto()
    ADDRESS = auto()
    IGNORED = auto()  # known to be none of the above
    UNKNOWN = auto()

    __hash__ = object.__hash__  # several times quicker than Enum's, and roles are looked up for every cell


COUNTS = (Role.QUANTITY, Role.BOUGHT, Role.SOLD, Role.VOTES, Role.AMOUNT)
DATES = (Role.DATE, Role.DATE_TO, Role.SETTLED)
PARTIES = (Role.PERSON, Role.REGISTERED, Role.ENTITLED)

_VOCABULARY = frozenset(
    """
    a abn account acct acn acquired acquisition acquisitions action activity address addresses affected after agreement
    agreements amount amt and any applicable arbn arsn as associate associates association aud average avg b balance
    basis be before beneficial book bought broker brokerage buy buyer buys by cash category ccy cents change changed
    changes class client code comments commission company consid consideration contract cost counterparty credit
    cumulative cur curr currency current custodian custody date dates day deal dealing dealt debit decrease description
    details direction disposal disposals disposed dt effective entitled entity event exchange executed execution fees
    financial for from fund given gross gst held hin holder holders holding holdings holds id if in increase instrument
    interest interests isin issuer item legal loan local manager market mkt movement name names narrative nature net no
    nominal nominee non note notice notional number numbers nzd of on or ordinary out owner paid particulars party pct
    per percentage period person persons port portfolio pos position power present previous price principal proceeds
    product products provision purchase purchased purchases px qty quantity rate reason received ref reference
    registered relation relationship relevant rts running s sale sales section securities security sell seller sells
    settle settled settlement share shareholder shares side size sold srn statutory stock the ticker to total trade
    traded trades tran trans transaction transactions transfer txn type unit units usd val value venue volume votes
    voting vwap who whose
    """.split()  # noqa: SIM905
)
_LONG_WORDS = sorted(word for word in _VOCABULARY if len(word) > 4)
_RUN_TOGETHER = re.compile(f"(?:{'|'.join(sorted((w for w in _VOCABULARY if len(w) > 1), key=len))}){{2,6}}")
_GUESS = 0.1
_LIKELY = math.log(0.5)
_LETTERS = re.compile(r"[a-z]+")
_SUBHEADER = re.compile(
    r"(?:cash|non|persons?|votes|voting|power|class|number|price|total|amount|value|ccy|currency|aud|a|s|of|securities"
    r"|shares|units|from|to|buys?|sells?|bought|sold|purchases|sales|per|share|affected)+"
)


@lru_cache(maxsize=2_000)
def _spelled(word: str) -> str | None:
    """The header word that this is, through a slip of the filer's or of OCR."""
    if word in _VOCABULARY or (len(word) < 40 and _RUN_TOGETHER.fullmatch(word)):
        return word
    if len(word) < 5:
        return None
    found = process.extractOne(word, _LONG_WORDS, scorer=OSA.distance, score_cutoff=1 + (len(word) > 9))
    return found[0] if found else None


@lru_cache(maxsize=1_000)
def label_share(text: str) -> float:
    """How much of the text is the words of column headers."""
    words = _LETTERS.findall(text.lower())
    if not words or is_subheader(text):
        return 1.0
    return sum(_spelled(word) is not None for word in words) / len(words)


def well_spelled(label: str) -> str:
    return _LETTERS.sub(lambda word: _spelled(word[0]) or word[0], label.lower())


def is_subheader(text: str) -> bool:
    """Whether this could be a header's lower tier, such as "Cash" and "Non-cash"."""
    letters = "".join(_LETTERS.findall(text.lower()))
    return len(letters) < 100 and (bool(_SUBHEADER.fullmatch(letters)) or OSA.distance(letters, "cashnoncash") < 3)


@lru_cache(maxsize=1_000)
def role_scores(label: str) -> dict[Role, float]:
    """The log probability of each role that the header may name, the likeliest first."""
    if not label:
        return {Role.UNKNOWN: 0.0}
    probabilities = classifier("headers").probabilities(label)
    if not label_share(label):  # in words that it has never seen, the classifier can only guess
        probabilities = {name: _GUESS * probability for name, probability in probabilities.items()}
        probabilities[Role.UNKNOWN.name] += 1 - _GUESS
    likely = sorted((name for name in probabilities if probabilities[name] > 0.01), key=probabilities.__getitem__)
    return {Role[name]: math.log(probabilities[name]) for name in reversed(likely)}


@lru_cache(maxsize=1_000)
def role_of(label: str) -> Role:
    """By the header alone."""
    role, score = next(iter(role_scores(label).items()))
    return role if score > _LIKELY else Role.UNKNOWN


def form_roles(section: Section) -> list[Role]:
    """Of the columns that the form prints in this section."""
    roles = [_FIELD_ROLES[column.field] for column in section.columns]
    return [Role.ASSOCIATION if (section.table, role) == ("associates", Role.NATURE) else role for role in roles]


_FIELD_ROLES = {
    **dict.fromkeys(("person", "holder", "name"), Role.PERSON),
    **dict.fromkeys(("nature", "details"), Role.NATURE),
    **dict.fromkeys(("quantity", "number"), Role.QUANTITY),
    **dict.fromkeys(("votes_affected", "votes"), Role.VOTES),
    "date": Role.DATE,
    "registered_holder": Role.REGISTERED,
    "person_entitled": Role.ENTITLED,
    "consideration": Role.CONSIDERATION,
    "security_class": Role.CLASS,
    "agreements": Role.IGNORED,
    "address": Role.ADDRESS,
}
FORM_HEADERS = {
    header: role
    for form in ALL_FORMS
    for section in form.sections
    for column, role in zip(section.columns, form_roles(section), strict=True)
    for header in column.headers
}
