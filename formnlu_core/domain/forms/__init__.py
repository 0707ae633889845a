"""What the forms print: titles, prompts, sections and columns.

The extractor matches against these and the sample generator prints them.
"""

from formnlu_core.domain.forms.new_notice import NEW_NOTICE
from formnlu_core.domain.forms.new_zealand import DISCLOSURES
from formnlu_core.domain.forms.original import (
    FORM_603,
    FORM_604,
    FORM_605,
    FORMS,
    HOLDER_HEADINGS,
    LAWS,
    PRESENT_HEADERS,
    PREVIOUS_HEADERS,
)
from formnlu_core.domain.forms.parts import (
    DATE_KEYS,
    FIGURE_KEYS,
    HEADER_KEYS,
    KEYS,
    VOTING_KEYS,
    Form,
    FormColumn,
    Key,
    Section,
    Wordings,
)
from formnlu_core.domain.records import Notice, Regime

__all__ = [
    "ALL_FORMS",
    "DATE_KEYS",
    "DISCLOSURES",
    "FIGURE_KEYS",
    "FORMS",
    "FORM_603",
    "FORM_604",
    "FORM_605",
    "HEADER_KEYS",
    "HOLDER_HEADINGS",
    "KEYS",
    "LAWS",
    "NEW_NOTICE",
    "PRESENT_HEADERS",
    "PREVIOUS_HEADERS",
    "VOTING_KEYS",
    "Form",
    "FormColumn",
    "Key",
    "Section",
    "Wordings",
    "form_of",
]

# The pointer knows a form by its place here, so a new one goes last.
ALL_FORMS = (*FORMS.values(), NEW_NOTICE, *DISCLOSURES.values())


def form_of(notice: Notice) -> Form:
    if notice.regime is Regime.NEW_NOTICE or notice.form is None:
        return NEW_NOTICE
    return (DISCLOSURES if notice.regime is Regime.NEW_ZEALAND else FORMS)[notice.form]
