"""From what a user types, or a table holds, to a store."""

import os
import re
from pathlib import Path
from urllib.parse import unquote_to_bytes

from formnlu_core.errors import UsageError
from formnlu_core.storage.base import Store
from formnlu_core.storage.folder import FolderStore, printable_path

SCHEME = re.compile(r"([A-Za-z][A-Za-z0-9+]*)://(.*)", re.DOTALL)


def check_location(location: str) -> str:
    """The location in its plain form: a path, or `s3://bucket/prefix`."""
    if not location:
        raise UsageError("A folder or an s3:// URI is needed, but the value is empty")
    if not (match := SCHEME.fullmatch(location)):
        return location
    scheme, rest = match[1].lower(), match[2]
    if scheme == "file":
        return os.fsdecode(unquote_to_bytes(rest))
    if scheme != "s3":
        raise UsageError(f"{scheme}:// is not supported: give a folder or an s3:// URI")
    if set(rest.partition("/")[0]) & {":", "@"}:  # the message must not repeat it
        raise UsageError(
            "An s3:// URI holds only a bucket and a prefix: set AWS_ENDPOINT_URL and the credentials apart from it"
        )
    return f"s3://{rest}"


def plain_location(location: str) -> str:
    """The same from any working folder."""
    location = check_location(location)
    return location if location.startswith("s3://") else FolderStore(location).location


def spellings_of(location: str) -> list[str]:
    """What a `source_uri` may call the place: a source's own path is resolved, but links within it are not."""
    location = check_location(location)
    if location.startswith("s3://"):
        return [location]
    written = os.path.normpath(Path(location).expanduser().absolute())
    paths = [plain_location(location), written]
    return [*map(printable_path, paths), *(Path(path).as_uri() for path in paths)]


def open_store(location: str) -> Store:
    location = check_location(location)
    if not location.startswith("s3://"):
        return FolderStore(location)
    from formnlu_core.storage.s3 import S3Store  # boto3 is slow to import

    return S3Store(location)


def read_uri(uri: str) -> bytes:
    """The bytes of a document, by its `source_uri`."""
    location = check_location(uri)
    if location.startswith("s3://"):
        bucket, _, key = location.removeprefix("s3://").partition("/")
        return open_store(f"s3://{bucket}").read(key)
    folder, name = os.path.split(location)
    return FolderStore(folder).read(name)
