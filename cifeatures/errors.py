"""The one error that bad input raises."""


class DataError(ValueError):
    """A file, table or setting cannot be used. The message names the cause and a way forward."""
