"""The choices that change how a document is read."""

from dataclasses import dataclass
from enum import StrEnum


class Reader(StrEnum):
    PDFIUM = "pdfium"
    PDFMINER = "pdfminer"


class Device(StrEnum):
    AUTO = "auto"
    CPU = "cpu"
    CUDA = "cuda"


@dataclass(frozen=True, slots=True)
class ReadOptions:
    reader: Reader = Reader.PDFIUM
    device: Device = Device.AUTO
    summary_only: bool = False
