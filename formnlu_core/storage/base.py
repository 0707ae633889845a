"""What the pipeline needs of a place that holds files."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import NamedTuple

from formnlu_core.errors import FormnluError

# Given what a key holds (None for nothing), what it should hold (None to leave it be).
Change = Callable[[bytes | None], bytes | None]


class StorageError(FormnluError):
    """Storage could not be read or written. Trying again later may help."""

    def __init__(self, verb: str, place: str, cause: str) -> None:
        super().__init__(verb, place, cause)
        self.place, self.cause = place, cause

    def __str__(self) -> str:
        return "Cannot {} {}: {}".format(*self.args)


class ObjectMissingError(StorageError):
    """There is nothing under this key."""


class UnavailableError(StorageError):
    """The server did not answer, or could not: nothing is wrong with the object."""


OnError = Callable[[StorageError], None]


class StoredObject(NamedTuple):
    key: str  # within the store, with forward slashes
    size: int
    version: str  # changes when the bytes do


class Store(ABC):
    """A folder or an S3 prefix. Its writes are atomic: a reader meets the old bytes or the new."""

    location: str

    def uri(self, key: str) -> str:
        return f"{self.location.rstrip('/')}/{key}"

    @abstractmethod
    def url(self, key: str) -> str:
        """The key as an escaped URL, for libraries that parse it."""

    @abstractmethod
    def check(self) -> None:
        """Raise `StorageError` unless the store can be listed."""

    @abstractmethod
    def list(self, folder: str = "", on_error: OnError | None = None) -> Iterator[StoredObject]:
        """Every file below the folder, in order of key, except hidden ones.

        With `on_error`, an entry that cannot be examined is passed to it, and the listing goes on.
        """

    @abstractmethod
    def read(self, key: str) -> bytes: ...

    @abstractmethod
    def update(self, key: str, change: Change) -> bool:
        """Read, change and write with no other writer in between. `change` may be called more than once."""

    @abstractmethod
    def check_writable(self) -> None:
        """Raise `StorageError` unless `update` can keep its promise here."""

    def check_commits(self) -> None:  # noqa: B027 (most stores need no more than `check_writable`)
        """Raise `StorageError` unless `deltalake` can commit here."""

    def write(self, key: str, data: bytes) -> None:
        self.update(key, lambda _: data)

    def read_if_present(self, key: str) -> bytes | None:
        try:
            return self.read(key)
        except ObjectMissingError:
            return None

    def delta_options(self) -> dict[str, str]:
        """What `deltalake` needs in order to reach this store. Holds secrets."""
        return {}
