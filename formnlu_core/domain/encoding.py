"""Records as JSON: what `extract --json` prints, and what the journal keeps."""

from typing import Any

import msgspec

from formnlu_core.domain.records import Record


def _plain_number(value: Any) -> Any:
    return value.item()  # numpy's scalars


_encoder = msgspec.json.Encoder(enc_hook=_plain_number)
_decoder = msgspec.json.Decoder(Record, strict=False)


def encode_record(record: Record) -> bytes:
    return _encoder.encode(record)


def decode_record(data: bytes | str) -> Record:
    """Fields that an older release did not write take their defaults, and unknown ones are ignored."""
    return _decoder.decode(data)
