"""For the few questions that are asked of every word or row."""

from collections.abc import Callable
from typing import TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")

_MOST = 5_000


class _Memo(dict[Key, Value]):
    def __init__(self, function: Callable[[Key], Value]) -> None:
        self._function = function

    def __missing__(self, key: Key) -> Value:
        if len(self) > _MOST:
            self.clear()
        value = self[key] = self._function(key)
        return value


def memoised(function: Callable[[Key], Value]) -> Callable[[Key], Value]:
    """Twice as quick to answer as `lru_cache`."""
    return _Memo(function).__getitem__
