"""Finding and replacing the parts inside a condition."""

from collections.abc import Iterator

from cifeatures.methods.constructor import tuning
from cifeatures.methods.constructor.conditions import Composite, Condition, Gate, Lookup

Path = tuple[int, ...]  # from a condition down to one of its parts


def has_lookup(condition: Condition) -> bool:
    if isinstance(condition, Composite):
        return any(map(has_lookup, condition.parts))
    return isinstance(condition, Lookup)


def paths(condition: Condition, above: Path = ()) -> Iterator[tuple[Path, Condition]]:
    """The condition and every part inside it."""
    yield above, condition
    if isinstance(condition, Composite):
        for position, part in enumerate(condition.parts):
            yield from paths(part, (*above, position))


def pieces(feature: Condition, every_part: bool = False) -> list[tuple[Path, Condition]]:
    """The tables, parities and counts that a feature is made of, if they are few.

    With `every_part`, its "and"s and "or"s too: other targets may be made of the same ones.
    """
    found = [
        (path, part)
        for path, part in paths(feature)
        if path and len(part.attributes) > 1 and (every_part or _is_piece(part))
    ]
    limit = tuning.MAX_SHARED_PIECES if every_part else tuning.MAX_PIECES
    return found if len(found) <= limit else []


def _is_piece(part: Condition) -> bool:
    return isinstance(part, Lookup) or (
        isinstance(part, Gate) and part.shape in ("parity", "count")
    )


def replaced(condition: Condition, path: Path, new: Condition) -> Condition:
    if not path:
        return new
    assert isinstance(condition, Composite)
    part = replaced(condition.parts[path[0]], path[1:], new)
    return condition.with_part(path[0], part).flattened()
