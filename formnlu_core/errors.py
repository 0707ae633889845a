"""Errors whose message is meant for the user, as it stands."""


class FormnluError(Exception):
    exit_code = 1


class UsageError(FormnluError):
    """The call itself is wrong."""

    exit_code = 2


class BadDocumentError(FormnluError):
    """This file cannot be read, and trying again will not help."""
