"""Forms 603, 604 and 605, whose body the transitional forms share. The first wording of each part is ASIC's own."""

from formnlu_core.domain.forms.parts import Form, FormColumn, Key, Section, Wordings

LAWS = ("Corporations Act 2001", "Corporations Law", "Corporations Act", "Corporations Act 2001 (Cth)")
HOLDER_HEADINGS = (
    "Details of substantial holder (1)",
    "Details of substantial holder",
    "Details of substantial holders",
    "Details of substantial shareholder",
    "Substantial holder details",
)
PREVIOUS_HEADERS = ("Previous notice", "Previous", "Last notice", "Prior notice")
PRESENT_HEADERS = ("Present notice", "Current notice", "Present", "This notice")

_PARTY_PROMPTS: dict[Key, Wordings] = {
    Key.COMPANY_NAME: (
        "To Company Name/Scheme",
        "To: Company Name/Scheme",
        "Company Name/Scheme",
        "To:",
        "To Company Name",
        "Company name",
        "Name of company",
        "Company/Scheme",
        "To Company/registered scheme/notified foreign passport fund name",
    ),
    Key.COMPANY_ID: (
        "ACN/ARSN",
        "ACN",
        "ABN",
        "ACN/ARSN (if applicable)",
        "ACN/ARBN",
        "ACN/ARSN/ABN",
        "ARSN",
        "ACN/ARSN/APFRN",
    ),
    Key.HOLDER_NAME: ("Name", "Name:", "Names", "Name of holder", "Name of substantial holder", "Holder name"),
    Key.HOLDER_ID: (
        "ACN/ARSN (if applicable)",
        "ACN (if applicable)",
        "ACN",
        "ACN/ARSN",
        "ABN",
        "ABN (if applicable)",
        "ACN/ARSN/ABN (if applicable)",
        "ACN/ARSN/APFRN (if applicable)",
    ),
}
_PREVIOUS_PROMPTS: dict[Key, Wordings] = {
    Key.PREVIOUS_GIVEN_DATE: (
        "The previous notice was given to the company on",
        "The previous notice was given on",
        "Previous notice given to the company on",
        "Date previous notice was given",
        "The previous notice was given to the company, or the responsible entity for a registered scheme, "
        "or the operator of a notified foreign passport fund on",
    ),
    Key.PREVIOUS_NOTICE_DATE: (
        "The previous notice was dated",
        "The previous notice was dated on",
        "Previous notice dated",
        "Date of previous notice",
    ),
}

_CLASS = FormColumn("security_class", ("Class of securities (4)", "Class of securities", "Class", "Security class"))
_VOTES = ("Person's votes", "Person's votes (5)", "Persons' votes", "Votes", "Number of votes")
_POWER = ("Voting power (5)", "Voting power (6)", "Voting power", "Voting power (%)", "% of votes")
_HOLDER = FormColumn("holder", ("Holder of relevant interest", "Holder"))
_REGISTERED = FormColumn("registered_holder", ("Registered holder of securities", "Registered holder"))
_ENTITLED = FormColumn("person_entitled", ("Person entitled to be registered as holder (8)", "Person entitled"))
_NATURE = FormColumn("nature", ("Nature of relevant interest (6)", "Nature of relevant interest (7)"))
_NUMBER = FormColumn("number", ("Class and number of securities", "Number of securities"))
_ASSOCIATE_COLUMNS = (
    FormColumn("name", ("Name and ACN/ARSN (if applicable)", "Name and ACN", "Name")),
    FormColumn("nature", ("Nature of association",)),
)

_CHANGES = Section(
    "transactions",
    ("Changes in relevant interests", "Change in relevant interests"),
    "Particulars of each change in, or change in the nature of, a relevant interest of the substantial holder or an "
    "associate in voting securities of the company or scheme, since the substantial holder was last required to give "
    "a substantial holding notice to the company or scheme are as follows:",
    (
        FormColumn("date", ("Date of change", "Date")),
        FormColumn("person", ("Person whose relevant interest changed", "Person")),
        FormColumn("nature", ("Nature of change (6)", "Nature of change (4)", "Nature")),
        FormColumn("consideration", ("Consideration given in relation to change (7)", "Consideration")),
        FormColumn(
            "quantity", ("Class and number of securities affected", "Class (6) and number of securities affected")
        ),
        FormColumn("votes_affected", ("Person's votes affected", "Votes affected")),
    ),
)
_CHANGED_ASSOCIATES = Section(
    "associates",
    ("Changes in association", "Changes in associations"),
    "The persons who have become associates (2) of, ceased to be associates of, or have changed the nature of their "
    "association (9) with, the substantial holder in relation to voting interests in the company or scheme are as "
    "follows:",
    _ASSOCIATE_COLUMNS,
)
_ADDRESSES = Section(
    "addresses",
    ("Addresses",),
    "The addresses of persons named in this form are as follows:",
    (FormColumn("name", ("Name",)), FormColumn("address", ("Address",))),
)

FORM_603 = Form(
    "603",
    ("Notice of initial substantial holder", "Notice of initial substantial shareholder"),
    {
        **_PARTY_PROMPTS,
        Key.EVENT_DATE: (
            "The holder became a substantial holder on",
            "The holders became substantial holders on",
            "The shareholder became a substantial shareholder on",
            "Date of becoming a substantial holder",
        ),
    },
    Section(
        "holdings",
        ("Details of voting power", "Voting power"),
        "The total number of votes attached to all the voting shares in the company or voting interests in the scheme "
        "that the substantial holder or an associate (2) had a relevant interest (3) in on the date the substantial "
        "holder became a substantial holder are as follows:",
        (
            _CLASS,
            FormColumn("securities", ("Number of securities", "Number of shares", "Number")),
            FormColumn("present_votes", _VOTES),
            FormColumn("present_pct", _POWER),
        ),
    ),
    (
        Section(
            "interests",
            ("Details of relevant interests",),
            "The nature of the relevant interest the substantial holder or an associate had in the following voting "
            "securities on the date the substantial holder became a substantial holder are as follows:",
            (_HOLDER, _NATURE, _NUMBER),
        ),
        Section(
            "interests",
            ("Details of present registered holders",),
            "The persons registered as holders of the securities referred to in paragraph 3 above are as follows:",
            (_HOLDER, _REGISTERED, _ENTITLED, _NUMBER),
        ),
        Section(
            "transactions",
            ("Consideration",),
            "The consideration paid for each relevant interest referred to in paragraph 3 above, and acquired in the "
            "four months prior to the day that the substantial holder became a substantial holder is as follows:",
            (
                FormColumn("person", _HOLDER.headers),
                FormColumn("date", ("Date of acquisition",)),
                FormColumn("consideration", ("Consideration (9)", "Consideration")),
                FormColumn("quantity", _NUMBER.headers),
            ),
        ),
        Section(
            "associates",
            ("Associates",),
            "The reasons the persons named in paragraph 3 above are associates of the substantial holder are as "
            "follows:",
            _ASSOCIATE_COLUMNS,
        ),
        _ADDRESSES,
    ),
)
FORM_604 = Form(
    "604",
    ("Notice of change of interests of substantial holder", "Notice of change of interests of substantial shareholder"),
    {
        **_PARTY_PROMPTS,
        Key.EVENT_DATE: (
            "There was a change in the interests of the substantial holder on",
            "There was a change in the interest of the substantial holder on",
            "There was a change in the interests of the substantial holders on",
            "The interests of the substantial holder changed on",
            "Date of change in interests",
        ),
        **_PREVIOUS_PROMPTS,
    },
    Section(
        "holdings",
        ("Previous and present voting power", "Previous and current voting power"),
        "The total number of votes attached to all the voting shares in the company or voting interests in the scheme "
        "that the substantial holder or an associate (2) had a relevant interest (3) in when last required, and when "
        "now required, to give a substantial holding notice to the company or scheme, are as follows:",
        (
            _CLASS,
            FormColumn("previous_votes", _VOTES),
            FormColumn("previous_pct", _POWER),
            FormColumn("present_votes", _VOTES),
            FormColumn("present_pct", _POWER),
        ),
    ),
    (
        _CHANGES,
        Section(
            "interests",
            ("Present relevant interests", "Current relevant interests"),
            "Particulars of each relevant interest of the substantial holder in voting securities after the change "
            "are as follows:",
            (_HOLDER, _REGISTERED, _ENTITLED, _NATURE, _NUMBER, FormColumn("votes", _VOTES[:1])),
        ),
        _CHANGED_ASSOCIATES,
        _ADDRESSES,
    ),
)
FORM_605 = Form(
    "605",
    ("Notice of ceasing to be a substantial holder", "Notice of ceasing to be a substantial shareholder"),
    {
        **_PARTY_PROMPTS,
        Key.EVENT_DATE: (
            "The holder ceased to be a substantial holder on",
            "The holders ceased to be substantial holders on",
            "The shareholder ceased to be a substantial shareholder on",
            "Date of ceasing to be a substantial holder",
        ),
        **_PREVIOUS_PROMPTS,
    },
    None,
    (_CHANGES, _CHANGED_ASSOCIATES, _ADDRESSES),
)
FORMS = {form.number: form for form in (FORM_603, FORM_604, FORM_605)}
