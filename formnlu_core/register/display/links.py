"""Where a browser or a spreadsheet finds a notice's file."""

import os
from functools import lru_cache
from pathlib import Path
from urllib.parse import quote


@lru_cache(4096)
def link_to(uri: str | None) -> str:
    if not uri or uri.startswith("file:"):
        return uri or ""
    if not uri.startswith("s3://"):
        return Path(uri).absolute().as_uri()
    bucket, _, key = uri.removeprefix("s3://").partition("/")
    endpoint = os.environ.get("AWS_ENDPOINT_URL_S3") or os.environ.get("AWS_ENDPOINT_URL")
    return (
        f"{endpoint.rstrip('/')}/{bucket}/{quote(key)}"
        if endpoint
        else f"https://{bucket}.s3.amazonaws.com/{quote(key)}"
    )
