"""Brings the tables up to date with the journal."""

from formnlu_core.errors import FormnluError
from formnlu_core.lake.journal import Journal
from formnlu_core.lake.lake import FORMAT_VERSION
from formnlu_core.lake.ledger import PART, digest, files_present, is_current, read_ledger, replace_part
from formnlu_core.lake.parts import build_part, build_runs
from formnlu_core.lake.schemas import TABLES

EMPTY_PART = "empty"  # gives every table one file, and so a schema, from the start
RUNS_PART = "runs"
# A new column, or a new format, rebuilds every part.
SCHEMAS = digest(FORMAT_VERSION, [(name, str(table.schema)) for name, table in TABLES.items()])


def publish(journal: Journal, *, full_parts_only: bool = False) -> None:
    """Rebuild whatever lags. In mid-run, the part that is still filling can be left for later."""
    upgrading = not journal.lake.has_current_tables()
    if upgrading:
        journal.lake.upgrade()
    while not _publish_lagging(journal, full_parts_only):
        pass  # another run has published a later version meanwhile, so start again from that
    if upgrading and not full_parts_only:
        publish_runs(journal)
        journal.lake.upgrade(tables=True)


def publish_runs(journal: Journal) -> None:
    version, runs = journal.version(), journal.runs()
    store = journal.lake.store
    replace_part(store, RUNS_PART, version, digest(SCHEMAS, runs), build_runs(runs), files_present(store, [RUNS_PART]))


def _publish_lagging(journal: Journal, full_parts_only: bool) -> bool:
    store = journal.lake.store
    ledger = read_ledger(store)
    snapshot, present = journal.snapshot(), files_present(store, TABLES)
    version = snapshot.version
    if any(claim.version > version for claim in ledger.values()):
        raise FormnluError(f"The journal of {store.location} is older than its tables: restore its `_journal` folder")

    if not is_current(EMPTY_PART, ledger, SCHEMAS, present):
        empty = {(name, 0): table.schema.empty_table() for name, table in TABLES.items()}
        if not replace_part(store, EMPTY_PART, version, SCHEMAS, empty, present):
            return False

    published = {int(name.removeprefix(PART)) for name in ledger if name.startswith(PART)}
    parts = sorted(published | snapshot.fingerprints.keys())
    for part in parts[:-1] if full_parts_only else parts:
        name, fingerprint = f"{PART}{part:05}", digest(SCHEMAS, snapshot.fingerprints.get(part))
        if is_current(name, ledger, fingerprint, present):
            continue
        if not replace_part(store, name, version, fingerprint, build_part(journal, snapshot, part), present):
            return False
    return True
