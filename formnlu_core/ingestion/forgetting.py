"""Takes documents, and what was read from them, out of a lake's tables."""

from dataclasses import dataclass

import pyarrow.compute as pc

from formnlu_core.errors import UsageError
from formnlu_core.lake import landing
from formnlu_core.lake.journal import Journal
from formnlu_core.lake.lake import Lake
from formnlu_core.lake.publishing import publish
from formnlu_core.lake.reading import read_table
from formnlu_core.lake.snapshot import rows_where
from formnlu_core.register.publishing import publish_register
from formnlu_core.storage.opening import spellings_of


@dataclass(frozen=True, slots=True)
class Forgotten:
    documents: list[str]  # by `source_uri`
    notices: int  # that go with them, as no other key holds their bytes
    shared_notices: int  # that stay


def forget(lake: Lake, prefix: str, *, dry_run: bool = False) -> Forgotten:
    """`prefix` is an object or a folder, which need no longer exist: `inbox` does not take in `inbox-old`."""
    if not dry_run:
        lake.check_writable()
    journal = Journal(lake)
    documents = journal.snapshot().documents.select(["source_uri", "document_id"])
    uri, is_chosen = pc.field("source_uri"), pc.scalar(False)
    for place in spellings_of(prefix):
        is_chosen |= (uri == place) | pc.starts_with(uri, f"{place.rstrip('/')}/")
    chosen = documents.filter(is_chosen)
    uris = sorted(chosen["source_uri"].to_pylist())

    notices = rows_where(read_table(lake, "notices", ["document_id"]), "document_id", chosen["document_id"].to_pylist())
    shared = pc.sum(pc.is_in(notices["document_id"], documents.filter(~is_chosen)["document_id"].combine_chunks()))
    if not dry_run:
        landing.forget(journal, uris)
        publish(journal)  # also with nothing to forget, which finishes a call that was killed
        publish_register(journal)
    if not uris:
        example = f", whose keys are like {pc.min(documents['source_uri'])}" if documents else ""
        raise UsageError(f"Nothing under {spellings_of(prefix)[0]} is in the lake{example}")
    return Forgotten(uris, len(notices) - (shared.as_py() or 0), shared.as_py() or 0)
