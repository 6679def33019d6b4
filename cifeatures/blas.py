"""Keeping matrix products to one thread.

BLAS's threads wait for each other, so on a busy machine a product can take ten times as long.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock

from threadpoolctl import ThreadpoolController


class _Limit:
    """It belongs to the whole process, so the first in sets it and the last out puts it back."""

    def __init__(self) -> None:
        self._lock, self._n_inside, self._undo = Lock(), 0, ExitStack()

    @contextmanager
    def held(self) -> Iterator[None]:
        with self._lock:
            if not self._n_inside:
                self._undo.enter_context(_libraries().limit(limits=1))
            self._n_inside += 1
        try:
            yield
        finally:
            with self._lock:
                self._n_inside -= 1
                if not self._n_inside:
                    self._undo.close()


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


one_blas_thread = _Limit().held
