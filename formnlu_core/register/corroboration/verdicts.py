"""What other notices have decided of one notice's values, as the tables record it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from formnlu_core.domain.holds import hold
from formnlu_core.domain.records import Check, Notice, Plain
from formnlu_core.lake.entries import SETTLED
from formnlu_core.lake.slots import slot_at
from formnlu_core.normalise.ids import acn_of
from formnlu_core.register.corroboration.findings import Outcome

CODES = {Outcome.SETTLED: "corroborated", Outcome.RESPELLED: "respelled", Outcome.CONTRADICTED: "contradicted"}
_DETAIL = re.compile(r"Notice ([0-9a-f]{64}-\d+) gives (.*)", re.S)


class Verdict(NamedTuple):
    notice_id: str
    path: str
    outcome: Outcome
    value: Plain  # as the witness gives it
    witness: str  # a notice

    @property
    def reason(self) -> str:
        return f"another notice gives {self.value}"

    def applies(self, held: Sequence[str], checks: Iterable[Mapping[str, str]]) -> bool:
        """A person's word always wins, and a row's figure may be held where the overall one is not."""
        by_person = any(check["field"] == self.path and check["check"] == SETTLED for check in checks)
        return not by_person and (self.path in held) == (self.outcome is Outcome.SETTLED)

    def check(self, as_read: object) -> dict[str, str]:
        before = f"Read as {as_read}. " if self.outcome is Outcome.RESPELLED else ""
        detail = f"{before}Notice {self.witness} gives {self.value}"
        return {"field": self.path, "check": CODES[self.outcome], "detail": detail}


def apply_verdicts(notice: Notice, verdicts: Iterable[Verdict]) -> None:
    """Give a record what the tables show, in place. Make its corrections first."""
    for verdict in verdicts:
        slot, held = slot_at(notice, verdict.path), [item.field for item in notice.review]
        if not slot or not verdict.applies(held, ({"field": c.field, "check": c.check} for c in notice.checks)):
            continue
        notice.checks.append(Check(**verdict.check(slot.value)))
        if verdict.outcome is Outcome.CONTRADICTED:
            hold(notice, slot.owner, slot.path, verdict.reason, [slot.typed(verdict.value)])
        else:
            setattr(slot.owner, slot.name, slot.typed(verdict.value))
            notice.review = [item for item in notice.review if item.field != verdict.path]
        if verdict.path.endswith("_id"):
            setattr(notice, verdict.path.replace("_id", "_acn"), acn_of(str(slot.value)))


def verdicts_in(notice_id: str, checks: Iterable[Mapping[str, str]]) -> list[Verdict]:
    """Those that a notice's published `checks` record. The values are text."""
    outcomes = {code: outcome for outcome, code in CODES.items()}
    verdicts = []
    for check in checks:
        if check["check"] in outcomes and (found := _DETAIL.search(check["detail"])):
            verdicts.append(Verdict(notice_id, check["field"], outcomes[check["check"]], found[2], found[1]))
    return verdicts
