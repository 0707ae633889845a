"""The lake: a Delta journal of everything read, and plain Parquet tables derived from it."""
