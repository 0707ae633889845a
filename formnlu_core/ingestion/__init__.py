"""Choosing what to read, and keeping account of a run."""
