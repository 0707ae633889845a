"""Holding a value for review: it is null in the record, and `review` has its path, the best guess and the reason."""

import datetime as dt
from collections.abc import Iterable

from formnlu_core.domain.records import Notice, Plain, ReviewItem, Value

# No figure depends on these, so their doubts can wait.
_WORDS = {"nature", "person", "holder", "registered_holder", "person_entitled", "name", "address", "consideration"}
_WORDS |= {"security_class", "signatory_name", "signatory_capacity", "signature_date"}


def to_plain(value: Value | None) -> Plain:
    return value.isoformat() if isinstance(value, dt.date) else value


def is_figure(path: str) -> bool:
    return path.rpartition(".")[2] not in _WORDS


def hold(notice: Notice, owner: object, path: str, reason: str, alternatives: Iterable[Value] = ()) -> None:
    """Takes the value at `path` out of its `owner`, which is the notice or one of its rows, and makes it the guess."""
    name = path.rpartition(".")[2]
    guess, others = to_plain(getattr(owner, name)), list(map(to_plain, alternatives))
    setattr(owner, name, None)
    notice.review.append(
        ReviewItem(field=path, guess=guess, reason=reason, alternatives=others, figure=is_figure(path))
    )
