"""An attribute that is worked out when it is first read."""

from functools import cached_property
from typing import Any, TypeVar

Result = TypeVar("Result")


class cached(cached_property[Result]):
    """A `cached_property` without its lock, as from Python 3.12.

    In 3.11 all instances share that lock, so one visitor's slow result would hold up everyone's.
    """

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        if instance is None:
            return self
        return vars(instance).setdefault(self.attrname, self.func(instance))
