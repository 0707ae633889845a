"""Prefect flows, and the command line."""

import os

# Each library reads these when it is imported. Prefect and Ray report home unless told not to.
for _name, _value in {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "RAY_USAGE_STATS_ENABLED": "0",
    "RUST_LOG": "off",  # deltalake warns of races that it then settles; its real errors are raised
    # Arrow's and deltalake's own allocators keep what is freed, so that a backfill would grow for hours.
    "ARROW_DEFAULT_MEMORY_POOL": "system",
    "_RJEM_MALLOC_CONF": "narenas:1,dirty_decay_ms:0,muzzy_decay_ms:0",
}.items():
    os.environ.setdefault(_name, _value)
