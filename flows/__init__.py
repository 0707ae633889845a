"""Prefect flows, and the command line."""

import os

# Each library reads these when it is imported. Prefect and Ray report home unless told not to.
for _name, _value in {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "RAY_USAGE_STATS_ENABLED": "0",
    "RUST_LOG": "off",  # deltalake warns of races that it then settles; its real errors are raised
}.items():
    os.environ.setdefault(_name, _value)
