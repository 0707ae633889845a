"""Thin Prefect tasks: one for each stage, each over a batch."""
