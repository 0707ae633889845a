"""A second witness to whether a file is a notice: the headline under which it was released."""

import re

from formnlu_core.domain.records import Status

ANNOUNCES_NOTICE = re.compile(r"substantial[\W_]+(\w+[\W_]+)?\w*hold|\bforms?\W*60[345]\b|\bSPH\b", re.I)
CONTRADICTED = "the manifest's headline says that it is a substantial-holder notice, but no notice was found in it"


def is_contradicted(status: str, headline: str | None) -> bool:
    """Whether the reading found no notice where the headline promises one, so that a person must look."""
    return status == Status.NOT_A_NOTICE and bool(ANNOUNCES_NOTICE.search(headline or ""))


def published_status(status: str, headline: str | None) -> str:
    return Status.NEEDS_REVIEW if is_contradicted(status, headline) else status
