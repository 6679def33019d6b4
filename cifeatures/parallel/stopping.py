"""Calling work off. A task looks for the signal between its steps, however deep it has gone."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from contextvars import ContextVar
from typing import TypeVar

Step = TypeVar("Step")
Signal = Callable[[], bool]


class CalledOff(Exception):
    """Unwinds a task whose result is no longer wanted. Whoever gave the signal catches it."""


def never() -> bool:
    return False


current_signal: ContextVar[Signal] = ContextVar("current_signal", default=never)


@contextmanager
def heeding(called_off: Signal) -> Iterator[None]:
    token = current_signal.set(called_off)
    try:
        stop_if_called_off()
        yield
    finally:
        current_signal.reset(token)


def stop_if_called_off() -> None:
    if current_signal.get()():
        raise CalledOff


def stoppable(steps: Iterable[Step]) -> Iterator[Step]:
    """For a loop that should end early if its task is called off."""
    for step in steps:
        stop_if_called_off()
        yield step


def until(called_off: Signal, steps: Iterable[Step]) -> Iterator[Step]:
    """`steps`, which end quietly once `called_off`, even in mid-step."""
    steps, outer_signal = iter(steps), current_signal.get()
    with suppress(CalledOff, StopIteration):
        while True:
            with heeding(lambda: called_off() or outer_signal()):
                step = next(steps)
            yield step
    stop_if_called_off()  # if it was the outer signal, the work around these steps ends too


def last_step(steps: Generator[Step, None, None]) -> Step:
    """Run `steps`, such as a search, to the end, unless the task is called off first."""
    with closing(steps):
        return deque(stoppable(steps), maxlen=1).pop()
