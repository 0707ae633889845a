"""The Substantial Holding Notice of section 671BB.

Only the title, the items' numbers, the letters A to G and the headings of items 3, 4 and 6 are known. All other
wording here is a guess at what the template and its users may print.
"""

from dataclasses import dataclass

from formnlu_core.domain.forms.parts import Form, FormColumn, Key, Section, Wordings
from formnlu_core.domain.records import MeasureKind, Regime


@dataclass(frozen=True, slots=True)
class Percentage:
    """One of the lettered rows of items 4 and 6."""

    letter: str
    measure: MeasureKind | None  # None for voting power, which is the notice's own position
    names: Wordings
    cue: str  # a pattern that its name matches, in lower case without spaces


PERCENTAGES = (
    Percentage(
        "A",
        MeasureKind.HOLDING,
        (
            "Holding percentage",
            "Total holding percentage",
            "Holding",
            "Relevant and deemed economic interests",
            "Holding, including deemed interests",
        ),
        r"holdingpercentage|(?:total|aggregate|overall|combined)(?:holding|longposition|percentage$)|^holding$"
        r"|(?:relevant(?:interests?)?|votingpower|holding)(?:and|plus|including)deemed",
    ),
    Percentage(
        "B",
        None,
        ("Voting power", "Voting power percentage", "Voting power (relevant interests)"),
        "voting(?:power|interest)|^(?:votesinwhicha)?relevantinterests?(?:only|percentage|isheld)$",
    ),
    Percentage(
        "C",
        MeasureKind.DERIVATIVE,
        ("Derivative-based holding percentage", "Derivative-based percentage", "Total derivative-based interests"),
        r"derivativebased(?!percentages)|(?:total|aggregate|all)derivative"
        r"|derivatives?(?:holding|percentage|total|interest|exposure)|allinterests[a-z]{2,7}derivative",
    ),
    Percentage(
        "D",
        MeasureKind.RELATABLE_DERIVATIVE,
        (
            "Relatable derivative-based holding percentage",
            "Relatable derivative percentage",
            "Relevant interests arising through derivatives",
        ),
        r"relatable|relevantinterests?(?:that|which)?(?:aris[a-z]{1,3}|held)?(?:through|under|from|via|in)?derivative"
        r"|(?:derivative|physical)(?:(?!deemed|not).)*relevantinterest|(?:counted|already|included)invotingpower",
    ),
    Percentage(
        "E",
        MeasureKind.PHYSICAL_DERIVATIVE,
        (
            "Deemed physically settleable derivative-based holding percentage",
            "Physically settleable derivatives",
            "Deemed economic interests (physical)",
            "Derivatives capable of physical settlement",
        ),
        r"physical(?:lyorincash)?|(?:can|may)besettledin(?:securities|shares)|deliver|671a[a-d]",
    ),
    Percentage(
        "F",
        MeasureKind.NONPHYSICAL_DERIVATIVE,
        (
            "Deemed non-physically settleable derivative-based holding percentage",
            "Non-physically settleable derivatives",
            "Deemed economic interests (non-physical)",
            "Cash-settled derivatives",
            "Derivatives not capable of physical settlement",
        ),
        r"(?:non|not(?:be|capableof|ableto[a-z]*?)?|otherthan|incapableof)(?:settle[a-z]*?)?(?:physical|deliver)"
        r"|(?<!or)cash(?:settle|only)|settled(?:only)?incash|cannotbesettled|deemed.*otherderivative|671a[f-i]",
    ),
    Percentage(
        "G",
        MeasureKind.OFFSETTING_SHORT,
        ("Offsetting short position percentage", "Offsetting short positions", "Short positions"),
        r"of+setting|short(?:position|derivative|exposure|s$)",
    ),
)
VOTING_POWER = "B"
# A longer name holds a shorter one's words, so cues are tried in this order.
CUE_ORDER = "GFDECAB"
TOTAL_VOTES = (
    "Total votes",
    "Total number of votes attached to all voting securities",
    "Total votes in the Chapter 6C body",
    "Votes on issue",
    "Total voting shares on issue",
)

COMPANY_ITEM, HOLDER_ITEM, REASON_ITEM, HOLDING_ITEM = 1, 2, 3, 4
COMPANY_HEADINGS = (
    "Details of Chapter 6C body",
    "Chapter 6C body",
    "Listed entity",
    "The listed entity",
    "Details of the listed entity",
    "Entity to which this notice relates",
    "To",
    "Issuer details",
)
DISCLOSER_HEADINGS = (
    "Details of discloser",
    "Discloser",
    "The discloser and its group",
    "Discloser and discloser group",
    "Person giving this notice",
    "Details of substantial holder",
    "From",
    "Who is giving this notice",
)
REASON_HEADING = "Reason for notice"
# For each event, a pattern that its tick box's label matches, and such labels.
REASONS: dict[str, tuple[str, Wordings]] = {
    "603": (
        r"initi?al|bec[oa]m|beg[aiu]n|commenc|start",
        (
            "Initial",
            "Initial substantial holding",
            "Initial notice",
            "The discloser began to have a substantial holding",
        ),
    ),
    "604": (
        r"chang|movement|moved",
        ("Change", "Change in substantial holding", "Change notice", "There was a disclosable movement in the holding"),
    ),
    "605": (
        r"ceas|cessation|nolonger",
        ("Ceasing", "Ceasing to be a substantial holder", "Ceasing notice", "The discloser ceased to have a holding"),
    ),
}
DERIVATIVES = Section("measures", ("Previous and present derivative-based percentages",), "", (), item=6)
_HOLDING_HEADING = "Previous and present holding percentage in the Chapter 6C body"
KNOWN_HEADINGS = {REASON_ITEM: REASON_HEADING, HOLDING_ITEM: _HOLDING_HEADING, 6: DERIVATIVES.headings[0]}
# What an item's heading is likely to hold, in lower case without spaces.
ITEM_CUES = {
    1: "",
    2: "disclos|holder|person|from|who|group|giv|notif|filer|you|send|report|part",
    3: "reason|why|type|event",
    4: "previous|holding|percentage|votingpower",
    5: "relevantinterest",
    6: "derivative.*percent",
    7: "deemed|economic",
    8: "short|offset",
    9: "transaction|dealing|trades|changes",
    10: "associat",
    11: "exempt|declar",
    12: "other|particular|additional|further|address",
}

_HOLDER = FormColumn("holder", ("Holder", "Holder of interest", "Person"))
_BASIS = FormColumn("nature", ("Statutory basis", "Basis", "Basis of interest"))
_AGREEMENTS = FormColumn("agreements", ("Relevant agreements", "Agreements"))
_CLASS = FormColumn("security_class", ("Class of securities", "Class"))
_NUMBER = FormColumn("number", ("Number of securities", "Number"))
_VOTES, _PCT = ("Votes", "Number of votes", "Number", "No. of votes"), ("Percentage", "%", "Per cent", "Percentage (%)")

NEW_NOTICE = Form(
    "",
    ("Substantial Holding Notice",),
    {
        Key.COMPANY_NAME: (
            "Name of Chapter 6C body",
            "Name",
            "Chapter 6C body",
            "Name of entity",
            "Entity name",
            "Listed entity",
            "Name of listed entity",
            "Company name",
            "Company/scheme name",
            "Full name",
            "Issuer",
        ),
        Key.COMPANY_ID: ("ACN/ARSN/ARBN", "ACN", "ACN/ARSN", "ABN", "ACN / ARSN / ABN", "Identifier", "Entity ACN"),
        Key.HOLDER_NAME: (
            "Name of discloser",
            "Name",
            "Discloser",
            "Discloser name",
            "Full name",
            "Name of substantial holder",
            "Holder",
            "Name of person giving notice",
        ),
        Key.HOLDER_ID: ("ACN/ARSN/ARBN (if applicable)", "ACN", "ACN/ARSN", "ABN", "ACN (if any)", "Discloser ACN"),
        Key.EVENT_DATE: (
            "Date of event",
            "Date of the event giving rise to this notice",
            "Date of change",
            "Date of relevant event",
            "Event date",
            "Effective date",
            "Date on which the situation arose",
            "Date the holding began, changed or ceased",
            "The event occurred on",
            "Relevant date",
            "Date",
        ),
        Key.PREVIOUS_GIVEN_DATE: (
            "Date previous notice was given",
            "The previous notice was given on",
            "Previous notice given",
            "Previous notice given to the Chapter 6C body on",
            "Date last notice was lodged",
        ),
        Key.PREVIOUS_NOTICE_DATE: (
            "Date of previous notice",
            "The previous notice was dated",
            "Previous notice dated",
            "Previous notice date",
            "Date of last notice (if any)",
        ),
    },
    Section(
        "holdings",
        (_HOLDING_HEADING,),
        "The votes attached to the voting securities in which the discloser or an associate has a relevant interest or "
        "a deemed economic interest, when last required and when now required to give a notice, are as follows:",
        (
            _CLASS,
            FormColumn("previous_votes", _VOTES),
            FormColumn("previous_pct", _PCT),
            FormColumn("present_votes", _VOTES),
            FormColumn("present_pct", _PCT),
        ),
        item=HOLDING_ITEM,
    ),
    (
        Section(
            "interests",
            ("Relevant interests", "Details of relevant interests", "Present relevant interests"),
            "Each relevant interest of the discloser and its associates is as follows:",
            (
                _HOLDER,
                FormColumn("registered_holder", ("Registered holder",)),
                FormColumn("person_entitled", ("Person entitled to be registered", "Person entitled")),
                _BASIS,
                _AGREEMENTS,
                _CLASS,
                _NUMBER,
            ),
            item=5,
        ),
        Section(
            "interests",
            ("Deemed economic interests", "Details of deemed economic interests"),
            "Each deemed economic interest of the discloser and its associates is as follows:",
            (_HOLDER, _BASIS, _AGREEMENTS, _CLASS, _NUMBER),
            item=7,
        ),
        Section(
            "interests",
            ("Offsetting short positions", "Details of offsetting short positions"),
            "Each offsetting short position of the discloser and its associates is as follows:",
            (_HOLDER, _BASIS, _AGREEMENTS, _CLASS, _NUMBER),
            item=8,
        ),
        Section(
            "transactions",
            ("Transactions", "Details of transactions", "Transactions giving rise to this notice"),
            "Each transaction that gave rise to this notice is as follows:",
            (
                FormColumn("date", ("Date", "Date of transaction")),
                FormColumn("person", ("Person", "Person affected")),
                FormColumn("nature", ("Category", "Category of transaction")),
                FormColumn("details", ("Details",)),
                FormColumn("consideration", ("Consideration",)),
                _CLASS,
                FormColumn("quantity", _NUMBER.headers),
            ),
            item=9,
        ),
        Section(
            "associates",
            ("Associates", "Details of associates"),
            "The associates of the discloser are as follows:",
            (FormColumn("name", ("Name",)), FormColumn("nature", ("Nature of association",))),
            item=10,
        ),
    ),
    Regime.NEW_NOTICE,
    frozenset({Key.COMPANY_ID, Key.HOLDER_ID, Key.PREVIOUS_GIVEN_DATE, Key.PREVIOUS_NOTICE_DATE, Key.SECURITY_CLASS}),
)
