"""The one error that bad input raises."""


class InputError(ValueError):
    """A file, table or setting cannot be used. The message says what is wrong, where, and what to do."""
