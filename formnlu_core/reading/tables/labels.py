"""What column headers say, and the part that each gives its column."""

import re
from enum import Enum, auto
from functools import lru_cache

from rapidfuzz import fuzz, process
from rapidfuzz.distance import OSA

from formnlu_core.domain.forms import FORMS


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
    a abn account acct acn acquired acquisition acquisitions action activity address addresses affected after amount
    amt and applicable arbn arsn as associate associates association aud average avg b balance be before beneficial
    bought broker brokerage buy buyer buys by cash ccy change changed changes class client code commission company
    consideration contract cost counterparty cumulative cur curr currency current custodian date dates day deal dealing
    decrease description details direction disposal disposals disposed effective entitled entity event exchange
    execution for from fund given gross held holder holders holding holdings id if in increase instrument interest
    interests isin issuer legal local manager market movement name names nature net no nominal nominee non note notice
    number numbers of on or ordinary owner paid party per percentage period person persons portfolio position power
    present previous price principal proceeds product purchase purchased purchases qty quantity rate reason received
    ref reference registered relation relationship relevant running s sale sales securities security sell seller sells
    settle settled settlement share shareholder shares side sold stock the ticker to total trade traded trades tran
    trans transaction transactions transfer txn type unit units usd value volume votes voting vwap who whose
    """.split()  # noqa: SIM905
)
_LONG_WORDS = sorted(word for word in _VOCABULARY if len(word) > 4)
_RUN_TOGETHER = re.compile(f"(?:{'|'.join(sorted((w for w in _VOCABULARY if len(w) > 1), key=len))}){{2,6}}")
_LETTERS = re.compile(r"[a-z]+")
_SUBHEADER = re.compile(
    r"(?:cash|non|persons?|votes|voting|power|class|number|price|total|amount|value|ccy|currency|aud|a|s|of|securities"
    r"|shares|units|from|to|buys?|sells?|bought|sold|purchases|sales|per|share|affected)+"
)

_COUNT_WORD = r"(?:number|^no|quantity|qty|units|shares|securities|volume)"
_IN, _OUT = r"(?:bought|purchase[sd]?|buys?|acquired|acquisitions?|increase)", r"(?:sold|sales?|sells?|dispos|decrease)"
_MONEY = r"consideration|cash|value|proceeds|cost|\$|aud|usd"
# In the order in which they are tried, on the label's letters alone.
_ROLES = tuple(
    (role, re.compile(pattern))
    for role, pattern in (
        (Role.POWER, r"votingpower|percent|%"),
        (Role.ASSOCIATION, r"natureof(?:the)?associat|^association|relationship|reason.*associat"),
        (Role.ADDRESS, r"address|registeredoffice"),
        (
            Role.IGNORED,
            r"expir|vesting|maturity|grantdate|dateofgrant|returndate|termination|incorporat|brokerage|commission|^gst",
        ),
        (
            Role.IGNORED,
            r"(?:account|acct|trade|deal|ref|reference|transaction|order|item|contract)(?:no|number|id|note)$",
        ),
        (Role.IGNORED, r"^(?:ref|reference|no|#|item|isin|sedol|ticker|broker|market|exchange|counterparty|issuer)$"),
        (Role.IGNORED, r"code$|rate$|(?:security|stock|issuer)(?:name|description)|onissue|issued(?:cap|shares)"),
        (Role.SETTLED, r"settle\w*date|dateofsettle|valuedate|datesettled"),
        (Role.DATE_TO, r"^(?:dates?\w*to|todate|to|enddate|periodto)$"),
        (Role.DATE, r"(?<!consoli)(?<!man)date|^(?:period|day|when|from)"),
        (Role.NON_CASH, r"^(?!.*cash.*cash).*noncash"),
        (Role.CURRENCY, r"ccy$|^(?:\w{0,12}currency|curr?)$"),
        (Role.ENTITLED, r"entitled"),
        (Role.PERSON, r"whose|whos|holderofrelevant"),
        (Role.REGISTERED, r"registered|custodian|nominee"),
        (Role.NATURE, r"nature"),
        (Role.VOTES, r"^(?!classandnumber|numberofsecurities).*votes"),
        (Role.PRICE, r"price|per(?:share|unit|security)|vwap"),
        (Role.CONSIDERATION, _MONEY),
        (
            Role.BALANCE,
            r"balance|cumulative|running|holdings?(?:after|before)?$|position$|(?:held|shares|securities)(?:after|before|prior)",
        ),
        (Role.QUANTITY, rf"{_COUNT_WORD}.*{_IN}.*{_OUT}|{_IN}.*{_OUT}.*{_COUNT_WORD}"),
        (Role.NATURE, rf"{_IN}(?:or)?{_OUT}|{_OUT}(?:or)?{_IN}|^[bp]s$"),
        (Role.BOUGHT, rf"^{_IN}$|{_COUNT_WORD}.*{_IN}|{_IN}.*{_COUNT_WORD}"),
        (Role.SOLD, rf"^{_OUT}\w*$|{_COUNT_WORD}.*{_OUT}|{_OUT}.*{_COUNT_WORD}"),
        (Role.QUANTITY, r"number|quantity|qty|volume|nominal|noof"),
        (Role.CLASS, r"class|(?:security|product|share|stock|asset)type|typeof(?:secur|share)|instrument|^security$"),
        (Role.QUANTITY, r"units|shares|securities|^movement$"),
        (Role.AMOUNT, r"amount|amt|total$|^(?:net|gross|change)$|principal$"),
        (Role.NATURE, r"type|action$|^side|descri|activity|details|direction|event|reason|^trade$|^trans?$"),
        (Role.ID, r"^(?:acn|abn|arsn|arbn)"),
        (Role.PERSON, r"person|holder|name|entity|company|fund|account|portfolio|client|manager|party|owner|associate"),
    )
)


@lru_cache(maxsize=20_000)
def _spelled(word: str) -> str | None:
    """The header word that this is, through a slip of the filer's or of OCR."""
    if word in _VOCABULARY or (len(word) < 40 and _RUN_TOGETHER.fullmatch(word)):
        return word
    if len(word) < 5:
        return None
    found = process.extractOne(word, _LONG_WORDS, scorer=OSA.distance, score_cutoff=1 + (len(word) > 9))
    return found[0] if found else None


def label_share(text: str) -> float:
    """How much of the text is the words of column headers."""
    words = _LETTERS.findall(text.lower())
    return sum(_spelled(word) is not None for word in words) / len(words) if words else 1.0


def is_subheader(text: str) -> bool:
    """Whether this could be a header's lower tier, such as "Cash" and "Non-cash"."""
    letters = squash(text)
    return len(letters) < 100 and _SUBHEADER.fullmatch(letters) is not None


def squash(text: str) -> str:
    return "".join(_LETTERS.findall(text.lower()))


@lru_cache(maxsize=2_000)
def role_of(label: str) -> Role:
    parts = re.findall(r"[a-z]+|[$%#]", label.lower())
    letters = "".join(parts)
    if not _VOCABULARY.issuperset(_LETTERS.findall(label.lower())):  # perhaps the form's own wording, misread
        found = process.extractOne(letters, _FORM_HEADERS.keys(), scorer=fuzz.ratio, score_cutoff=82)
        if found and abs(len(found[0]) - len(letters)) <= 3:
            return _FORM_HEADERS[found[0]]
    for spelling in ("".join(_spelled(part) or part for part in parts), letters):
        for role, pattern in _ROLES:
            if pattern.search(spelling):
                return role
    return Role.UNKNOWN


_FIELD_ROLES = {
    "date": Role.DATE,
    "person": Role.PERSON,
    "holder": Role.PERSON,
    "name": Role.PERSON,
    "registered_holder": Role.REGISTERED,
    "person_entitled": Role.ENTITLED,
    "nature": Role.NATURE,
    "consideration": Role.CONSIDERATION,
    "quantity": Role.QUANTITY,
    "number": Role.QUANTITY,
    "votes_affected": Role.VOTES,
    "votes": Role.VOTES,
    "address": Role.ADDRESS,
}
_FORM_HEADERS = {
    squash(column.headers[0]): (
        Role.ASSOCIATION if (section.table, column.field) == ("associates", "nature") else _FIELD_ROLES[column.field]
    )
    for form in FORMS.values()
    for section in form.sections
    for column in section.columns
    if len(column.headers[0]) > 10
}
