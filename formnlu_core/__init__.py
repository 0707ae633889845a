"""Reads ASX substantial-holder notices. Knows nothing of Prefect."""

import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from formnlu_core.domain.records import Record

# onnxruntime reads this as it loads, and otherwise keeps a device ID and reports to its makers.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

__all__ = ["read"]


def read(
    source: str | os.PathLike[str] | bytes, *, summary_only: bool = False, reader: str = "pdfium", device: str = "cpu"
) -> "Record":
    """The record of a file, given its path, its `s3://` URI or its bytes.

    A file that cannot be read as a PDF or a picture gives a record whose status is `failed`. One that cannot be
    fetched raises `formnlu_core.errors.FormnluError`.
    """
    from formnlu_core.reading.sources import read_source  # so that importing any other module stays quick

    return read_source(source, summary_only, reader, device)
