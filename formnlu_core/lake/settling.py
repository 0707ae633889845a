"""Setting one value on a person's word, and what follows from it."""

from dataclasses import replace

from formnlu_core.domain.forms import FIGURE_KEYS
from formnlu_core.domain.holds import to_plain
from formnlu_core.domain.records import Check, Plain
from formnlu_core.lake.entries import SETTLED, Correction
from formnlu_core.lake.slots import Slot, slots_of
from formnlu_core.normalise.ids import acn_of, is_valid
from formnlu_core.reading.tables.revising import revised

SIGNED = ("quantity", "votes_affected")


def settle(slot: Slot, correction: Correction) -> None:
    if slot.table == "transactions":
        _settle_trade(slot, correction)
        return
    for same in (slot, *_repeats_of(slot)):
        _publish(same, correction.value, correction)


def _repeats_of(slot: Slot) -> list[Slot]:
    """The overall position repeats a row of the voting tables, so a figure that is put right in one is so in both."""
    if slot.name not in FIGURE_KEYS or slot.table not in (None, "holdings"):
        return []
    notice = slot.notice

    def figures(table: str | None, row: int) -> list[Plain]:
        return [Slot(notice, table, row, key).value_or_guess for key in FIGURE_KEYS]

    overall = figures(None, 0)
    rows = [row for row in range(len(notice.holdings)) if figures("holdings", row) == overall]
    if not rows or (slot.table and slot.row != rows[-1]):
        return []
    twin = replace(slot, table=None, row=0) if slot.table else replace(slot, table="holdings", row=rows[-1])
    # Where there are several rows, to change the overall figure alone may be to say that it is their sum.
    is_misreading = slot.table or len(notice.holdings) == 1 or twin.held
    return [twin] if is_misreading and bool(twin.held) == bool(slot.held) else []


def _settle_trade(slot: Slot, correction: Correction) -> None:
    """The row is derived again with its held cells at their guesses, but a guessed direction signs nothing."""
    cells = slots_of(slot.notice, slot.table, slot.row)
    guesses = {cell.name: cell.typed(cell.value_or_guess) for cell in cells if cell.name not in ("sign", "kind")}
    before = replace(slot.owner, **guesses)
    is_news = correction.value != to_plain(getattr(before, slot.name)) or slot.name == "quantity"
    after = revised(before, slot.name, slot.typed(correction.value)) if is_news else before
    for cell in cells:
        old, new = to_plain(getattr(before, cell.name)), to_plain(getattr(after, cell.name))
        # Votes that repeat the quantity are settled with it. Any other count gains its sign, but stays in doubt.
        is_repeat = (slot.name, cell.name) == SIGNED and new is not None and new == after.quantity
        if cell.name == slot.name or (is_repeat and cell.held):
            _publish(cell, new, correction)
        elif new != old and cell.name in SIGNED and (item := cell.held):
            item.guess = new
        elif new != old and not (is_repeat and old is None):  # a page with no column of votes gains none
            _publish(cell, new, correction)
    slot.owner.sign_inferred = after.sign_inferred


def _publish(slot: Slot, value: Plain, correction: Correction) -> None:
    notice, path = slot.notice, slot.path
    changed = value != slot.value_or_guess
    setattr(slot.owner, slot.name, slot.typed(value))
    notice.review = [item for item in notice.review if item.field != path]
    # What was odd about the old reading says nothing of the new value.
    notice.checks = [c for c in notice.checks if c.field != path or not (changed or c.check == SETTLED)]
    detail = f"{'Corrected' if changed else 'Confirmed'} {by_whom(correction)}"
    notice.checks.append(Check(field=path, check=SETTLED, detail=detail))
    for evidence in notice.fields:
        if evidence.field == path:
            evidence.confidence = 1.0

    if slot.name in {"company_id", "holder_id"}:
        setattr(notice, slot.name.replace("_id", "_acn"), acn_of(str(value)))
        if changed and value and not is_valid(str(value)):
            notice.checks.append(Check(field=path, check="bad_check_digit", detail=f"{value} fails its check"))


def by_whom(correction: Correction) -> str:
    return f"by {correction.author} on {correction.made_at:%Y-%m-%d}"
