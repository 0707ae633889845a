"""Reads ASX substantial-holder notices. Knows nothing of Prefect."""
