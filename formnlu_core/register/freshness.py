"""Tells, without loading the register's machinery, whether its tables follow today's aliases and rules."""

import hashlib

from formnlu_core.lake.lake import Lake

ALIASES = "aliases.csv"
FOLDER = "_register"
PUBLISHED = f"{FOLDER}/published"  # lines: the tables' stamp, what they were derived from, and any remarks
RULES_VERSION = 2  # raise this when the same notices would give another register


def stamp_of(aliases: bytes) -> str:
    return f"{RULES_VERSION}-{hashlib.sha256(aliases).hexdigest()}"


def published_remarks(lake: Lake) -> list[str] | None:
    """What the last run remarked of the aliases. None if its tables no longer hold."""
    stamp, *rest = (lake.store.read_if_present(PUBLISHED) or b"").decode(errors="replace").split("\n")
    is_fresh = stamp == stamp_of(lake.store.read_if_present(ALIASES) or b"") and lake.has_current_tables()
    return rest[1:] if is_fresh else None
