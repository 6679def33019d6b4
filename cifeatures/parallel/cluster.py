"""joblib's Dask backend, with what it needs to survive a lost worker and to be stopped.

This is the only module that imports Dask, which is an optional extra.
"""

import asyncio
import pickle
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import CancelledError, Future
from functools import partial
from threading import Event, Thread
from typing import Any
from uuid import uuid4
from weakref import WeakSet

import cloudpickle
import dask
from distributed import Client, KilledWorker, Security, get_worker
from distributed.comm import connect
from distributed.utils import thread_state
from joblib import Parallel, delayed
from joblib._dask import DaskDistributedBackend

from cifeatures.errors import DataError
from cifeatures.parallel.fingerprint import fingerprint
from cifeatures.parallel.spreading import run_task
from cifeatures.parallel.stopping import Cancelled, Signal

POLL_SECONDS = 0.1

_checked: WeakSet[Client] = WeakSet()


def on_cluster(
    work: Callable[[Any], Any], items: Iterable[Any], signal: Signal, active: DaskDistributedBackend
) -> Generator[Any, None, None]:
    client = active.client
    check_cluster(client)
    # joblib scatters large arguments, and scattered data dies with its worker. As the result of a
    # task, `work` is sent once, kept by the scheduler, and made again if it is lost.
    with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"}):
        sent = client.submit(pickle.loads, cloudpickle.dumps(work), key=f"work-{uuid4().hex}")

    def cancel_when_over() -> None:
        while not over.wait(POLL_SECONDS) and not signal():
            pass
        if client.status == "running":
            sent.cancel()  # and with it every task, since they all depend on it

    over, watcher = Event(), Thread(target=cancel_when_over, daemon=True)
    watcher.start()
    # A backend can serve only one call at a time, so each call has its own.
    backend = _Backend(
        client=client,
        wait_for_workers_timeout=active.wait_for_workers_timeout,
        **active.submit_kwargs,
    )
    try:
        # An item is not scattered either, inside a partial, and the scheduler need not unpack it.
        tasks = (
            delayed(partial(_run_on_worker, one))(sent) for one in map(cloudpickle.dumps, items)
        )
        yield from Parallel(backend=backend, return_as="generator", batch_size=1)(tasks)
    except CancelledError as error:
        if signal():
            raise Cancelled from error
        raise DataError("The scheduler went away, or dropped the work. Run it again.") from error
    except KilledWorker as error:
        raise DataError(
            "Each worker that tried one of the tasks died, perhaps for lack of memory. "
            "See the workers' logs."
        ) from error
    finally:
        over.set()
        watcher.join()


def connected(address: str, patience: float) -> Client:
    """`Client` alone would wait for ever on a port that accepts and never answers."""

    async def knock() -> None:
        comm = await connect(address, **Security().get_connection_args("client"))
        await comm.close()

    try:
        asyncio.run(asyncio.wait_for(knock(), patience))
        return Client(address, timeout=patience, set_as_default=False)
    except Exception as error:  # another kind of server can make Dask fail in any way
        raise DataError(
            f"No Dask scheduler answers at {address!r}. Check that it is running, and give its "
            "address as tcp://HOST:PORT."
        ) from error


def check_cluster(client: Client) -> None:
    """Refuse a cluster that has other code than ours, since its results could differ."""

    def their_fingerprint() -> str | None:  # a local function travels whole, without the package
        try:
            from cifeatures.parallel.fingerprint import fingerprint
        except ImportError:
            return None
        return fingerprint()

    if client in _checked:
        return
    found = {f"The worker at {at}": theirs for at, theirs in client.run(their_fingerprint).items()}
    found["The scheduler"] = client.run_on_scheduler(their_fingerprint)
    for who, theirs in found.items():
        if theirs != fingerprint():
            fault = "has another version of" if theirs else "cannot import"
            raise DataError(
                f"{who} {fault} cifeatures. Install the same version as here, and restart it."
            )
    _checked.add(client)


def is_on_a_worker() -> bool:
    return hasattr(thread_state, "execution_state")


def _run_on_worker(item: bytes, work: Callable[[Any], Any]) -> Any:
    """Dask cannot interrupt a task, but it marks one that its client has cancelled or left."""
    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    return run_task(work, pickle.loads(item), lambda: task.state == "cancelled")


class _Backend(DaskDistributedBackend):
    def effective_n_jobs(self, n_jobs: int) -> int:
        """With a count of 1, joblib would do the work here instead of on the one worker."""
        return max(super().effective_n_jobs(n_jobs), 2)

    def submit(self, func: Any, callback: Any = None) -> Future[Any]:
        """joblib would wait for ever for a task that Dask itself has given up on."""
        future = super().submit(func, callback)
        future.add_done_callback(lambda done: done.exception() and callback(done.exception()))
        return future

    def abort_everything(self, ensure_ready: bool = True) -> None:
        """joblib would only stop listening. `on_cluster` cancels the tasks."""
