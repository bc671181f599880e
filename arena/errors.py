"""Errors whose message is written for a person."""


class SetupError(Exception):
    """Something that a maintainer must put right. Commands print it and exit with 2."""


class RefusedError(Exception):
    """A volunteer's request that was not carried out. The page shows the message, so it never names a model."""
