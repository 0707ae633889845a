"""Holds a value of a notice that has been published already, or that was left null."""

from formnlu_core.domain.holds import hold
from formnlu_core.domain.records import Notice, Plain, Value

HELD_CONFIDENCE = 0.5


def value_or_guess(notice: Notice, key: str) -> Value | Plain:
    return next((item.guess for item in notice.review if item.field == key), getattr(notice, key))


def doubt(notice: Notice, path: str, reason: str, rival: Value | None = None) -> None:
    """`rival` is the guess for a null, and else an alternative. A value that is held already keeps its reason."""
    if any(item.field == path for item in notice.review):
        return
    *row, name = path.split(".")
    owner = getattr(notice, row[0])[int(row[1])] if row else notice
    if getattr(owner, name) is None:
        setattr(owner, name, rival)
        rival = None
    hold(notice, owner, str(path), reason, [] if rival is None else [rival])
    if name.endswith("_id"):
        setattr(owner, name.replace("_id", "_acn"), None)
    for evidence in notice.fields:
        if evidence.field == path:
            evidence.confidence = min(evidence.confidence, HELD_CONFIDENCE)
