"""Keeps the register's tables, and its verdicts on the notices, in step with the notices and the aliases."""

from pathlib import Path

from formnlu_core.lake.derived import publish_in_parts, publish_whole
from formnlu_core.lake.journal import Journal
from formnlu_core.lake.lake import Lake
from formnlu_core.lake.ledger import PART, Ledger, digest, files_present, read_ledger
from formnlu_core.lake.publishing import publish
from formnlu_core.register.aliases import parse_aliases
from formnlu_core.register.corroboration.publishing import publish_findings
from formnlu_core.register.deriving import derive
from formnlu_core.register.freshness import ALIASES, PUBLISHED, published_remarks, stamp_of
from formnlu_core.register.schemas import REGISTER_TABLES, TRADES
from formnlu_core.storage.base import Store

MOST_ROUNDS = 3  # beside a run that keeps publishing, which will derive the register itself when it ends


def publish_register(journal: Journal) -> None:
    """Call this after `publish`. It does next to nothing unless the notices, the aliases or its files have changed."""
    store = journal.lake.store
    for _ in range(MOST_ROUNDS):  # round again, in case another run has published meanwhile
        aliases, ledger = store.read_if_present(ALIASES) or b"", read_ledger(store)
        if (store.read_if_present(PUBLISHED) or b"").startswith(_state(store, ledger, aliases).encode()):
            return
        version = journal.version()
        register = derive(store, ledger, aliases, keep_cache=True)
        publish_findings(store, ledger, register.events, register.findings)
        trades = register.trades
        publish_in_parts(store, version, trades.fingerprints(), TRADES.name, TRADES.schema, trades.build)
        fingerprint = digest(stamp_of(aliases), [(name, ledger[name].fingerprint) for name in _parts(ledger)])
        for name, table in register.tables.items():
            publish_whole(store, version, fingerprint, name, table)
        store.write(PUBLISHED, "\n".join([_state(store, ledger, aliases), *register.remarks]).encode())


def adopt_aliases(lake: Lake, file: Path) -> list[str]:
    """Put a file of aliases in force, and give the remarks on it."""
    written = file.read_bytes()
    parse_aliases(written, str(file))  # a file with a fault must not replace a sound one
    lake.store.check_writable()
    lake.store.write(ALIASES, written)
    publish(journal := Journal(lake))
    publish_register(journal)
    return published_remarks(lake) or []


def _state(store: Store, ledger: Ledger, aliases: bytes) -> str:
    builds = [(name, ledger[name].fingerprint, ledger[name].version, ledger[name].turn) for name in _parts(ledger)]
    return f"{stamp_of(aliases)}\n{digest(builds, dict(files_present(store, REGISTER_TABLES)))}"


def _parts(ledger: Ledger) -> list[str]:
    return sorted(name for name in ledger if name.startswith(PART))
