"""New Zealand's three disclosures, under the Financial Markets Conduct Act 2013 and the Act before it."""

from formnlu_core.domain.forms.parts import Form, FormColumn, Key, Section, Wordings
from formnlu_core.domain.records import Regime

ACTS = ("Financial Markets Conduct Act 2013", "Securities Markets Act 1988")
SECTIONS_CITED = {"603": "Section 276", "604": "Sections 277 and 278", "605": "Section 279"}
GIVER_HEADINGS = ("Substantial product holder(s) giving disclosure", "Substantial security holder(s) giving disclosure")
MADE_ON = ("Date this disclosure made", "Date this disclosure is made", "Date of this disclosure")
THIS_DISCLOSURE = ("For this disclosure,\u2014", "For this disclosure:", "This disclosure")
LAST_DISCLOSURE = ("For last disclosure,\u2014", "For the last disclosure:", "Last disclosure")
AFTER_CEASING = ("For current holding after ceasing to have substantial holding,\u2014", *THIS_DISCLOSURE)
IN_CLASS = ("total in class", "Total in class", "total number in class")

_HELD = ("total number held in class", "Total number held in class", "number held in class")
_PCT = ("total percentage held in class", "Total percentage held in class", "percentage held in class")
_CLASS = FormColumn(
    "security_class", ("Class of quoted voting products", "Class of listed voting securities", "Class of products")
)
_PREVIOUS = (FormColumn("previous_votes", _HELD), FormColumn("previous_pct", _PCT))
_PRESENT = (FormColumn("present_votes", _HELD), FormColumn("present_pct", _PCT))
_PARTIES: dict[Key, Wordings] = {
    Key.COMPANY_NAME: ("To",),
    Key.COMPANY_ID: ("ARBN", "ACN"),
    Key.HOLDER_NAME: ("Full name(s)", "Full name", "Name(s)", "Full names"),
    Key.HOLDER_ID: ("ACN", "ABN"),
}
_LAST_MADE: dict[Key, Wordings] = {
    Key.PREVIOUS_NOTICE_DATE: ("Date last disclosure made", "Date of last disclosure", "Date last disclosure was made")
}
_OPTIONAL = frozenset({Key.COMPANY_ID, Key.HOLDER_ID})
_ADDRESSES = Section("addresses", ("Additional information",), "Address(es) of substantial product holder(s):", ())


def _summary(*columns: FormColumn) -> Section:
    headings = (
        "Summary of substantial holding",
        "Summary of previous substantial holding",
        "Summary of substantial holding to which disclosure relates",
    )
    return Section("holdings", headings, "", (_CLASS, *columns))


def _interests(heading: str) -> Section:
    return Section("interests", (heading,), "Nature of relevant interest(s):", ())


def _transactions(outcome: str) -> Section:
    return Section(
        "transactions",
        (f"Details of transactions and events giving rise to {outcome}",),
        "Details of the transactions or other events requiring disclosure:",
        (
            FormColumn("date", ("Date of transaction", "Date")),
            FormColumn("person", ("Holder of relevant interest", "Holder")),
            FormColumn("nature", ("Nature of change", "Nature of transaction")),
            FormColumn("security_class", ("Class",)),
            FormColumn("quantity", ("Number of securities", "Number of financial products")),
            FormColumn("consideration", ("Consideration", "Cash consideration")),
        ),
    )


_BEGINNING = Form(
    "603",
    ("Disclosure of beginning to have substantial holding", "Disclosure of beginning to have a substantial holding"),
    {**_PARTIES, Key.EVENT_DATE: ("Date on which substantial holding began", "Date substantial holding began")},
    _summary(*_PRESENT),
    (_interests("Details of relevant interests"), _transactions("substantial holding"), _ADDRESSES),
    Regime.NEW_ZEALAND,
    _OPTIONAL,
)
_MOVEMENT = Form(
    "604",
    (
        "Disclosure of movement of 1% or more in substantial holding or change in nature of relevant interest, or both",
        "Disclosure of movement of 1% or more in substantial holding",
        "Disclosure of change in nature of relevant interest",
    ),
    {**_PARTIES, Key.EVENT_DATE: ("Date of relevant event", "Date on which relevant event occurred"), **_LAST_MADE},
    _summary(*_PREVIOUS, *_PRESENT),
    (_transactions("relevant event"), _interests("Details after relevant event"), _ADDRESSES),
    Regime.NEW_ZEALAND,
    _OPTIONAL,
)
_CEASING = Form(
    "605",
    ("Disclosure of ceasing to have substantial holding", "Disclosure of ceasing to have a substantial holding"),
    {
        **_PARTIES,
        Key.EVENT_DATE: ("Date on which substantial holding ceased", "Date substantial holding ceased"),
        **_LAST_MADE,
    },
    _summary(*_PREVIOUS, *_PRESENT),
    (_transactions("ceasing of substantial holding"), _ADDRESSES),
    Regime.NEW_ZEALAND,
    _OPTIONAL,
)
DISCLOSURES = {form.number: form for form in (_BEGINNING, _MOVEMENT, _CEASING)}
