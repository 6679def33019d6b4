"""Loops that end early if the work that they are part of is called off."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from cifeatures.parallel.stopping import stop_if_called_off

Item = TypeVar("Item")


def stoppable(items: Iterable[Item]) -> Iterator[Item]:
    for item in items:
        stop_if_called_off()
        yield item
