"""Keeps the register's tables in step with the notices and the aliases."""

from functools import partial

import pyarrow as pa

from formnlu_core.lake.journal import Journal
from formnlu_core.lake.publishing import publish_derived
from formnlu_core.register.aliases import parse_aliases
from formnlu_core.register.events import load_events
from formnlu_core.register.freshness import ALIASES, PUBLISHED, stamp_of
from formnlu_core.register.periods import build_register
from formnlu_core.register.schemas import REGISTER_TABLES


def publish_register(journal: Journal) -> None:
    """Call this after `publish`. It does next to nothing unless the notices or the aliases have changed."""
    store = journal.lake.store
    written = store.read_if_present(ALIASES) or b""
    aliases, stamp = parse_aliases(written, store.uri(ALIASES)), stamp_of(written)
    spare: dict[str, tuple[object, pa.Table]] = {}

    def build(name: str) -> pa.Table:
        # One pass makes all the tables. It serves for the others, as long as the notices stay as they were.
        notices = list(store.list("notices"))
        made_from, table = spare.pop(name, (None, None))
        if made_from != notices:
            tables = build_register(load_events(store), aliases)
            table = tables.pop(name)
            spare.update({other: (notices, rows) for other, rows in tables.items()})
        return table

    for name in REGISTER_TABLES:
        publish_derived(journal, name, partial(build, name), stamp)
    store.update(PUBLISHED, lambda held: None if held == stamp.encode() else stamp.encode())
