"""The one error that bad input raises."""

NO_MEMORY = "There is not enough memory. Try fewer rows or columns."


class DataError(ValueError):
    """A file, table or setting cannot be used. The message names the cause and a way forward."""
