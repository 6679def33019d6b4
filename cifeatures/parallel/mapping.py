"""The one place where work is handed to joblib."""

from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from functools import partial
from threading import Event, Thread, current_thread
from typing import Literal, TypeVar

from joblib import Parallel, delayed, parallel_config
from joblib.parallel import get_active_backend

from cifeatures.parallel.stopping import (
    Cancelled,
    Signal,
    cancel_scope,
    checkpoint,
    current_signal,
    never,
    stoppable,
)

Item = TypeVar("Item")
Result = TypeVar("Result")


def parallel_map(
    work: Callable[[Item], Result],
    items: Iterable[Item],
    n_jobs: int = 1,
    prefer: Literal["threads", "processes"] = "threads",
) -> Generator[Result, None, None]:
    """`map(work, items)` on joblib's active backend. Dask's uses every worker, whatever `n_jobs`.

    What all tasks need belongs in `work`, as a partial: a cluster is sent it only once. Nothing
    starts before the first result is asked for. If the generator is closed or its caller is
    cancelled, the tasks in hand end at their next `checkpoint`.
    """
    closed, outer_signal = Event(), current_signal.get()

    def signal() -> bool:
        return closed.is_set() or outer_signal()

    backend, _ = get_active_backend(prefer=prefer)
    threads: set[Thread] = set()
    in_turn = (work(item) for item in stoppable(items))
    if type(backend).__name__ == "DaskDistributedBackend":
        from cifeatures.parallel.cluster import is_on_a_worker, on_cluster

        task, options = partial(run_task, work), backend.submit_kwargs
        remote = on_cluster(task, items, signal, backend.client, **options)
        results = in_turn if is_on_a_worker() else remote
    elif backend.effective_n_jobs(n_jobs) == 1:
        results = in_turn
    elif getattr(backend, "uses_threads", False):

        def in_thread(item: Item) -> Result:
            threads.add(current_thread())
            return run_task(work, item, signal)

        results = _in_order(n_jobs, prefer)(map(delayed(in_thread), items))
    else:  # another process cannot see the signal, so joblib ends the process instead
        results = _in_order(n_jobs, prefer)(delayed(run_task)(work, item) for item in items)

    try:
        for result in results:
            yield result
            checkpoint()
    finally:
        closed.set()
        with suppress(Cancelled):
            results.throw(Cancelled())  # `close` would make joblib warn of wasted work
        for thread in threads.copy() - {current_thread()}:
            thread.join()


def run_task(work: Callable[[Item], Result], item: Item, signal: Signal = never) -> Result:
    """The cores are already shared out, so parallel work within a task stays where it is."""
    with cancel_scope(signal), parallel_config(backend="sequential"):
        return work(item)


def _in_order(n_jobs: int, prefer: str) -> Parallel:
    return Parallel(n_jobs, prefer=prefer, return_as="generator", batch_size=1)
