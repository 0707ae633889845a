"""A folder on disk."""

import errno
import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from formnlu_core.storage.base import Change, ObjectMissingError, OnError, StorageError, Store, StoredObject

LOCK = ".lock"
PROBE = ".probe"
NO_HARD_LINKS = {errno.EPERM, errno.ENOTSUP, errno.EOPNOTSUPP, errno.ENOSYS, errno.EMLINK}
STAGING = ".staging"  # one name serves, as every write holds the lock; so a kill leaves no litter to grow


class FolderStore(Store):
    def __init__(self, path: str | Path) -> None:
        self.root = Path(path).expanduser().resolve()
        self.location = str(self.root)
        self._prefix = super().uri("")

    def uri(self, key: str) -> str:
        path = self._prefix + key
        return path if path.isascii() else printable_path(path)

    def url(self, key: str) -> str:
        return (self.root / key).as_uri()

    def check(self) -> None:
        with _explained("read", self.root):
            os.scandir(self.root).close()

    def list(self, folder: str = "", on_error: OnError | None = None) -> Iterator[StoredObject]:
        if (self.root / folder).is_dir():
            yield from _walk(self.root / folder, f"{folder}/" if folder else "", frozenset(), on_error)

    def read(self, key: str) -> bytes:
        with _explained("read", self.root / key):
            return (self.root / key).read_bytes()

    def update(self, key: str, change: Change) -> bool:
        path, staged = self.root / key, self.root / STAGING
        with _explained("write", path), (self.root / LOCK).open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            data = change(self.read_if_present(key))
            if data is None:
                return False
            try:
                with staged.open("wb") as file:
                    file.write(data)
                    file.flush()
                    os.fsync(file.fileno())
                path.parent.mkdir(parents=True, exist_ok=True)
                staged.replace(path)
            finally:
                staged.unlink(missing_ok=True)
            return True

    def check_writable(self) -> None:
        with _explained("write", self.root):
            self.root.mkdir(parents=True, exist_ok=True)
            (self.root / LOCK).open("a").close()
            if not os.access(self.root, os.W_OK):
                raise StorageError("write", self.location, "permission denied")

    def check_commits(self) -> None:
        """deltalake commits by making a hard link, which FAT, exFAT and many mounted buckets and shares lack."""
        probe = self.root / PROBE
        with _explained("write", self.root), (self.root / LOCK).open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            probe.unlink(missing_ok=True)
            try:
                os.link(lock.name, probe)
            except OSError as error:
                if error.errno not in NO_HARD_LINKS:
                    raise
                raise StorageError("keep a lake at", self.location, "its file system has no hard links") from None
            probe.unlink()


def printable_path(path: str) -> str:
    """The path itself or, if its name is not UTF-8 and so fits in no table, its `file:` URI."""
    try:
        path.encode()
    except UnicodeEncodeError:
        return Path(path).absolute().as_uri()
    return path


def _walk(
    folder: str | Path, prefix: str, ancestors: frozenset[tuple[int, int]], on_error: OnError | None
) -> Iterator[StoredObject]:
    with _explained("read", folder), os.scandir(folder) as found:
        own = os.stat(folder)  # noqa: PTH116 (a lake has thousands of folders, and Path is slow)
        if (real := (own.st_dev, own.st_ino)) in ancestors:  # a link back up the tree
            return
        for entry in sorted(found, key=lambda entry: entry.name):
            if entry.name.startswith("."):
                continue
            try:
                if entry.is_file():
                    stat = entry.stat()
                    yield StoredObject(prefix + entry.name, stat.st_size, f"{stat.st_size}-{stat.st_mtime_ns}")
                elif entry.is_dir():
                    yield from _walk(entry.path, f"{prefix}{entry.name}/", ancestors | {real}, on_error)
                elif on_error and not Path(entry).exists():
                    on_error(StorageError("read", printable_path(entry.path), "it is a link to nothing"))
            except (FileNotFoundError, ObjectMissingError):
                continue  # removed while we were listing
            except (OSError, StorageError) as error:
                problem = _explanation("read", entry.path, error) if isinstance(error, OSError) else error
                if not on_error:
                    raise problem from None
                on_error(problem)


@contextmanager
def _explained(verb: str, path: str | Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise _explanation(verb, path, error) from None


def _explanation(verb: str, path: str | Path, error: OSError) -> StorageError:
    kind = ObjectMissingError if isinstance(error, FileNotFoundError) else StorageError
    return kind(verb, printable_path(str(path)), (error.strerror or str(error)).lower())
