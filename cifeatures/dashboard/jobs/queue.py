"""The queue in which all visitors' background work takes turns at the processor."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count
from math import log2

POLL_SECONDS = 0.1  # how soon a waiting job notices that it is no longer wanted
SECONDS_UNNOTICED = 0.5  # a shorter wait is not worth a message
FIRST_SECONDS = 0.2  # of work, for which a new job goes ahead of all that have had more
_numbers = count()


@dataclass(eq=False)
class Ticket:
    """One job's claim to the processor."""

    number: int = field(default_factory=lambda: next(_numbers))
    seconds: float = 0.0  # of its finished turns
    since: float = 0.0  # when it last began to work or to wait
    admitted: threading.Event = field(default_factory=threading.Event)

    @property
    def elapsed_seconds(self) -> float:
        """With the turn that is under way."""
        return self.seconds + (time.monotonic() - self.since if self.admitted.is_set() else 0)

    @property
    def rank(self) -> tuple[int, int]:
        """First come, first served, but a job steps back each time that its total doubles.

        So a search of a second never waits for somebody's scan of half an hour.
        """
        return int(log2(1 + self.seconds / FIRST_SECONDS)), self.number


class Queue:
    def __init__(self, places: int) -> None:
        self._places = places
        self._working: set[Ticket] = set()
        self._waiting: set[Ticket] = set()
        self._lock = threading.Lock()

    def wait_for_turn(self, ticket: Ticket, is_wanted: Callable[[], bool]) -> bool:
        """False if it ceased to be wanted first. A holder lets better ranks go ahead."""
        with self._lock:
            self._withdraw(ticket)
            self._waiting.add(ticket)
            self._admit_next()
        while is_wanted():
            if ticket.admitted.wait(POLL_SECONDS):
                return True
        self.leave(ticket)
        return False

    def leave(self, ticket: Ticket) -> None:
        with self._lock:
            self._withdraw(ticket)
            self._admit_next()

    def place_of(self, ticket: Ticket) -> int | None:
        """1 if it goes next, and None if it has not been kept waiting."""
        with self._lock:
            if ticket not in self._waiting or time.monotonic() - ticket.since < SECONDS_UNNOTICED:
                return None
            return sum(other.rank <= ticket.rank for other in self._waiting)

    def _withdraw(self, ticket: Ticket) -> None:
        ticket.seconds = ticket.elapsed_seconds
        ticket.since = time.monotonic()
        ticket.admitted.clear()
        self._working.discard(ticket)
        self._waiting.discard(ticket)

    def _admit_next(self) -> None:
        while self._waiting and len(self._working) < self._places:
            ticket = min(self._waiting, key=lambda waiting: waiting.rank)
            self._waiting.remove(ticket)
            self._working.add(ticket)
            ticket.since = time.monotonic()
            ticket.admitted.set()
