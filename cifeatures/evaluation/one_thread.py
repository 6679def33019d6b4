"""Keeping scikit-learn's learners to one quiet thread each.

joblib shares out the cores, and with one thread ties break alike on every machine. A learner's
budget is fixed on purpose, so it need not warn of running out.
"""

import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock

from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import ThreadpoolController


class _Limits:
    """BLAS's limit and the warnings belong to the whole process, so the first learner in sets them
    and the last one out puts them back. OpenMP's limit belongs to each thread.
    """

    def __init__(self) -> None:
        self._lock, self._n_inside, self._undo = Lock(), 0, ExitStack()

    @contextmanager
    def held(self) -> Iterator[None]:
        with self._lock:
            if not self._n_inside:
                self._undo.enter_context(_thread_pools("blas").limit(limits=1))
                self._undo.enter_context(
                    warnings.catch_warnings(action="ignore", category=ConvergenceWarning)
                )
            self._n_inside += 1
        try:
            with _thread_pools("openmp").limit(limits=1):
                yield
        finally:
            with self._lock:
                self._n_inside -= 1
                if not self._n_inside:
                    self._undo.close()


@cache
def _thread_pools(kind: str) -> ThreadpoolController:
    return ThreadpoolController().select(user_api=kind)


one_quiet_thread = _Limits().held
