"""Tells, without loading the register's machinery, whether its tables follow today's aliases and rules."""

import hashlib

from formnlu_core.lake.lake import Lake

ALIASES = "aliases.csv"
FOLDER = "_register"
PUBLISHED = f"{FOLDER}/published"
RULES_VERSION = 1  # raise this when the same notices would give another register


def stamp_of(aliases: bytes) -> str:
    return f"{RULES_VERSION}-{hashlib.sha256(aliases).hexdigest()}"


def refresh(lake: Lake) -> None:
    """Republish the register if the aliases have been edited since, so that an edit shows in the very next answer."""
    stamp = stamp_of(lake.store.read_if_present(ALIASES) or b"")
    if lake.store.read_if_present(PUBLISHED) != stamp.encode():
        from formnlu_core.lake.journal import Journal
        from formnlu_core.register.publishing import publish_register

        publish_register(Journal(lake))
