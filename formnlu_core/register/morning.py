"""The list of changes that a run's artifact carries."""

from formnlu_core.register import queries
from formnlu_core.register.database import open_database
from formnlu_core.register.display import listings


def morning_list(lake: str, run_id: str, most: int) -> tuple[tuple[str, ...], list[tuple[str, ...]], int]:
    """The headings, the `most` largest of the run's moves as text, and how many there are in all."""
    with open_database(lake) as database:
        listing = listings.changes(queries.changes(database, run_id), "", most)
    return tuple(listing.headings), list(zip(*listing.texts(), strict=True)), listing.total
