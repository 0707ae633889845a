"""What a form's definition is made of."""

from dataclasses import dataclass
from enum import StrEnum

from formnlu_core.domain.records import Regime


class Key(StrEnum):
    """The paper's twelve keys, under the record's names."""

    COMPANY_NAME = "company_name"
    COMPANY_ID = "company_id"
    HOLDER_NAME = "holder_name"
    HOLDER_ID = "holder_id"
    EVENT_DATE = "event_date"
    PREVIOUS_GIVEN_DATE = "previous_given_date"
    PREVIOUS_NOTICE_DATE = "previous_notice_date"
    SECURITY_CLASS = "security_class"
    PREVIOUS_VOTES = "previous_votes"
    PREVIOUS_PCT = "previous_pct"
    PRESENT_VOTES = "present_votes"
    PRESENT_PCT = "present_pct"


KEYS = tuple(Key)
HEADER_KEYS = KEYS[:7]
DATE_KEYS = KEYS[4:7]
VOTING_KEYS = KEYS[7:]
FIGURE_KEYS = KEYS[8:]

Wordings = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class FormColumn:
    field: str  # of the row that it fills
    headers: Wordings


@dataclass(frozen=True, slots=True)
class Section:
    table: str  # the notice's list that its rows join
    headings: Wordings
    preamble: str
    columns: tuple[FormColumn, ...]
    item: int | None = None  # its number, on a form whose numbers are surer than its wording


@dataclass(frozen=True, slots=True)
class Form:
    number: str  # of its event. Empty where a tick box tells the event
    titles: Wordings
    prompts: dict[Key, Wordings]
    voting: Section | None
    sections: tuple[Section, ...]  # those after the voting power, in order
    regime: Regime = Regime.ORIGINAL
    optional: frozenset[Key] = frozenset()  # keys for which the page may have no prompt at all

    @property
    def row_tables(self) -> list[str]:
        """The notice's lists that its later sections fill, each once."""
        return list(dict.fromkeys(section.table for section in self.sections))

    @property
    def keys(self) -> tuple[Key, ...]:
        columns = self.voting.columns if self.voting else ()
        return (*self.prompts, *(Key(column.field) for column in columns if column.field in KEYS))
