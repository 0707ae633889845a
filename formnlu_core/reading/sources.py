"""What stands behind `formnlu_core.read`."""

import os
import threading

from formnlu_core.domain.options import Device, Reader, ReadOptions
from formnlu_core.domain.records import Record
from formnlu_core.errors import UsageError
from formnlu_core.reading.pipeline import read_document
from formnlu_core.storage.opening import read_uri

_pdfium = threading.Lock()  # it is not thread-safe, even across documents


def read_source(source: str | os.PathLike[str] | bytes, summary_only: bool, reader: str, device: str) -> Record:
    for name, given, choices in (("reader", reader, Reader), ("device", device, Device)):
        if given not in list(choices):
            raise UsageError(f"{given!r} is not a {name}: choose from {', '.join(choices)}")
    if isinstance(source, bytes | bytearray | memoryview):
        file, data = "<bytes>", bytes(source)
    else:
        file = os.fspath(source)
        data = read_uri(file)
    with _pdfium:
        return read_document(file, data, ReadOptions(Reader(reader), Device(device), summary_only))
