"""What is read from a file. Each annotation's text is that column's entry in the data dictionary."""

import dataclasses
import datetime as dt
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Annotated

from formnlu_core.domain.box import Box
from formnlu_core.domain.rows import Address, Associate, ColumnSpan, Interest, Transaction

# Raise this when a change can alter a record: `reprocess` finds older results by it.
EXTRACTOR_VERSION = 2

Value = str | int | float | dt.date
Plain = str | int | float | None  # a value as JSON holds it: a date is ISO text


class Status(StrEnum):
    OK = "ok"
    NEEDS_REVIEW = "needs_review"
    NOT_A_NOTICE = "not_a_notice"
    UNSUPPORTED_FORMAT = "unsupported_format"
    FAILED = "failed"


class Carrier(StrEnum):
    DIGITAL = "digital"
    SCANNED = "scanned"
    MIXED = "mixed"


class Regime(StrEnum):
    ORIGINAL = "original"  # section 671B
    TRANSITIONAL = "transitional"  # section 671BB, on the familiar forms
    NEW_NOTICE = "new_notice"  # section 671BB, on the Substantial Holding Notice
    NEW_ZEALAND = "new_zealand"


class MeasureKind(StrEnum):
    HOLDING = "holding"
    DERIVATIVE = "derivative"
    RELATABLE_DERIVATIVE = "relatable_derivative"
    PHYSICAL_DERIVATIVE = "physical_derivative"
    NONPHYSICAL_DERIVATIVE = "nonphysical_derivative"
    OFFSETTING_SHORT = "offsetting_short"


@dataclass(slots=True, kw_only=True)
class Position:
    previous_votes: Annotated[int | None, "Votes at the previous notice. Of the three forms, 604 only."] = None
    previous_pct: Annotated[float | None, "Voting power, 0-100, that goes with `previous_votes`."] = None
    present_votes: Annotated[int | None, "Votes after the event. Null on the original Form 605."] = None
    present_pct: Annotated[float | None, "Voting power after the event, 0-100. Null on the original Form 605."] = None


@dataclass(slots=True, kw_only=True)
class Holding(Position):
    """One class of securities in one voting table."""

    table: Annotated[int, "Which of the notice's voting tables, from 1."] = 1
    security_class: Annotated[str | None, "Class of securities, as written."] = None


@dataclass(slots=True, kw_only=True)
class Measure(Position):
    """A percentage other than voting power, with its number of securities in place of votes."""

    measure: Annotated[MeasureKind, f"Which percentage: {', '.join(f'`{kind}`' for kind in MeasureKind)}."]


@dataclass(slots=True, kw_only=True)
class JointHolder:
    """A holder that the holder's name box gives after the first."""

    name: Annotated[str | None, "The holder's name."] = None
    id: Annotated[str | None, "Digits of the holder's ACN, ARSN, ARBN or ABN."] = None


@dataclass(slots=True, kw_only=True)
class ReviewItem:
    """A value that is doubted, and so not published."""

    field: str  # its path in the notice: `event_date`, `holdings.0.present_pct`, `transactions.3.quantity`
    guess: Plain
    reason: str
    alternatives: list[Plain] = dataclasses.field(default_factory=list)  # other readings, the likeliest first
    figure: bool = True  # false for mere words, such as a nature or an address, on which no figure depends


@dataclass(slots=True, kw_only=True)
class Check:
    """Something odd that the filer clearly wrote. The value is published all the same."""

    field: str
    check: str  # a stable code: `bad_check_digit`, `dates_out_of_order`
    detail: str


@dataclass(slots=True, kw_only=True)
class FieldEvidence:
    """Where a header or voting value stands on the page, and how sure its reading is."""

    field: Annotated[str, "Path of the value in the notice, such as `holdings.0.present_pct`."]
    text: Annotated[str | None, "The text as it was read. Null where no box was found."]
    page: Annotated[int, "Page of the file, from 1."]
    box: Annotated[Box | None, "Left, top, right and bottom, in points on the upright page."]
    confidence: Annotated[float, "Estimated probability that the value, or the guess, is right, 0-1."]
    scanned: Annotated[bool | None, "Whether it was read from pixels. Null if extractor 1 read it."] = None
    alternatives: list[Plain] = dataclasses.field(default_factory=list)  # other readings, the likeliest first


@dataclass(slots=True, kw_only=True)
class Notice(Position):
    """One Form 603, 604 or 605. Its own votes and percentages are the holder's overall position."""

    form: Annotated[str | None, "603 (became a substantial holder), 604 (changed) or 605 (ceased). Null if held."]
    regime: Annotated[Regime, "`original` (section 671B), `transitional`, `new_notice` or `new_zealand`."] = (
        Regime.ORIGINAL
    )
    page: Annotated[int, "Page of the file on which the form starts, from 1."] = 1
    company_name: Annotated[str | None, "The listed company or scheme: the first-named entity alone."] = None
    company_text: Annotated[str | None, "All that stands in the company's name box."] = None
    company_id: Annotated[str | None, "Digits of the company's ACN, ARSN, ARBN or ABN, as written."] = None
    company_acn: Annotated[str | None, "The nine-digit number within a valid `company_id`, for joins."] = None
    company_ticker: Annotated[str | None, "The ASX code that the notice itself prints for the company."] = None
    holder_name: Annotated[str | None, "The substantial holder: the first-named entity alone."] = None
    holder_text: Annotated[str | None, "All that stands in the holder's name box."] = None
    holder_id: Annotated[str | None, "Digits of the holder's ACN, ARSN, ARBN or ABN, as written."] = None
    holder_acn: Annotated[str | None, "The nine-digit number within a valid `holder_id`, for joins."] = None
    holder_foreign_id: Annotated[str | None, "The holder's number in another country's register, as written."] = None
    holder_acts_for: Annotated[str | None, "The trust or client for which a trustee or custodian holds."] = None
    event_date: Annotated[dt.date | None, "Day of becoming (603), changing (604) or ceasing (605)."] = None
    previous_given_date: Annotated[dt.date | None, "Day on which the previous notice was given."] = None
    previous_notice_date: Annotated[dt.date | None, "Date that the previous notice bore."] = None
    signatory_name: Annotated[str | None, "Who signed."] = None
    signatory_capacity: Annotated[str | None, "The capacity in which they signed."] = None
    signature_date: Annotated[dt.date | None, "Day of signing."] = None
    total_votes: Annotated[int | None, "The votes on issue after the event, where the filer states them."] = None
    trades_reconcile: Annotated[
        bool | None, "Whether the signed trades add up to the change in votes. Null where that cannot be told."
    ] = None
    unread_sections: Annotated[
        list[str], "Row tables that could not be read, or were not asked for: their emptiness means nothing."
    ] = field(default_factory=list)
    holdings: list[Holding] = field(default_factory=list)
    measures: list[Measure] = field(default_factory=list)
    joint_holders: list[JointHolder] = field(default_factory=list)
    transactions: list[Transaction] = field(default_factory=list)
    interests: list[Interest] = field(default_factory=list)
    associates: list[Associate] = field(default_factory=list)
    addresses: list[Address] = field(default_factory=list)
    columns: list[ColumnSpan] = field(default_factory=list)
    fields: list[FieldEvidence] = field(default_factory=list)
    review: list[ReviewItem] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)


@dataclass(slots=True, kw_only=True)
class Record:
    """All that was read from one file."""

    file: str
    status: Annotated[Status, "How the reading ended."]
    reason: Annotated[str | None, "Why no notice was read."] = None
    carrier: Annotated[Carrier | None, "Whether the pages read had a text layer, needed OCR, or both."] = None
    pages: Annotated[int | None, "Pages in the file."] = None
    notices: list[Notice] = field(default_factory=list)
