"""Finding a short formula for a table."""

from cifeatures.features.expressions import Expression, Table


def simplify(table: Table) -> Expression:
    """A short expression equal to the Boolean `table` on every cell, or else the table itself."""
    return table
