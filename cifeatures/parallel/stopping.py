"""Cancelling work, and taking turns. Both happen at a task's checkpoints, however deep."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from contextvars import ContextVar
from typing import TypeVar

Step = TypeVar("Step")
Signal = Callable[[], bool]  # whether the task is cancelled; it answers at once


class Cancelled(Exception):
    """Unwinds a task whose result is no longer wanted. Whoever gave the signal catches it."""


def never() -> bool:
    return False


current_signal: ContextVar[Signal] = ContextVar("current_signal", default=never)
_wait_for_turn: ContextVar[Callable[[], None]] = ContextVar("wait_for_turn", default=lambda: None)


@contextmanager
def cancel_scope(is_cancelled: Signal) -> Iterator[None]:
    token = current_signal.set(is_cancelled)
    try:
        checkpoint()
        yield
    finally:
        current_signal.reset(token)


@contextmanager
def taking_turns(wait_for_turn: Callable[[], None]) -> Iterator[None]:
    """Within this, a task that can be cancelled calls `wait_for_turn` at each checkpoint."""
    token = _wait_for_turn.set(wait_for_turn)
    try:
        yield
    finally:
        _wait_for_turn.reset(token)


def checkpoint() -> None:
    """A place where a task may be made to wait for its turn, or may end with `Cancelled`.

    It waits only within `taking_turns`, and then for any length of time, so hold no lock here.
    """
    if (is_cancelled := current_signal.get()) is not never:
        _wait_for_turn.get()()
        if is_cancelled():
            raise Cancelled


def stoppable(steps: Iterable[Step]) -> Iterator[Step]:
    """`steps`, with a `checkpoint` before each."""
    for step in steps:
        checkpoint()
        yield step


def until(is_cancelled: Signal, steps: Iterable[Step]) -> Iterator[Step]:
    """`steps`, which end quietly once `is_cancelled`, even in mid-step."""
    steps, outer_signal = iter(steps), current_signal.get()
    with suppress(Cancelled, StopIteration):
        while True:
            with cancel_scope(lambda: is_cancelled() or outer_signal()):
                step = next(steps)
            yield step
    checkpoint()  # if it was the outer signal, the work around these steps ends too


def last_step(steps: Generator[Step, None, None]) -> Step:
    """Run `steps`, such as a search, to the end, unless the task is cancelled first."""
    with closing(steps):
        return deque(stoppable(steps), maxlen=1).pop()
