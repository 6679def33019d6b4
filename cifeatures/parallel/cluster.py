"""Work on a Dask cluster, which survives a lost worker and can be cancelled.

This is the only module that imports Dask, which is an optional extra.
"""

import asyncio
import pickle
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import CancelledError
from contextlib import suppress
from itertools import islice
from typing import Any
from weakref import WeakSet

import cloudpickle
import dask
from distributed import Client, Future, KilledWorker, Security, get_worker
from distributed.comm import connect

from cifeatures.errors import DataError
from cifeatures.parallel.fingerprint import fingerprint
from cifeatures.parallel.stopping import Cancelled, Signal

Task = Callable[[Any, Signal], Any]  # from an item, and the signal that cancels it

TASKS_A_THREAD = 4  # handed out ahead, so that a slow one leaves no worker idle
POLL_SECONDS = 0.1

_checked: WeakSet[Client] = WeakSet()


def on_cluster(
    task: Task, items: Iterable[Any], signal: Signal, client: Client, **options: Any
) -> Generator[Any, None, None]:
    """The results in order. `options` are for `Client.submit`."""
    check_cluster(client)
    # Scattered data dies with its worker. As the result of a call, `task` is sent once, kept by
    # the scheduler, and made again if it is lost.
    with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"}):
        sent = client.submit(pickle.loads, cloudpickle.dumps(task), pure=False)
    futures = (
        client.submit(_run_on_worker, sent, item, pure=False, **options)
        for item in map(cloudpickle.dumps, items)  # so that the scheduler need not unpack them
    )
    try:
        in_hand = deque(islice(futures, TASKS_A_THREAD * max(sum(client.nthreads().values()), 1)))
        while in_hand:
            result = _next_result(in_hand, signal)
            in_hand.extend(islice(futures, 1))
            yield result
    except CancelledError as error:
        raise DataError("The scheduler went away, or dropped the work. Run it again.") from error
    except KilledWorker as error:
        raise DataError(
            "Each worker that tried one of the tasks died, perhaps for lack of memory. "
            "See the workers' logs."
        ) from error
    finally:
        if client.status == "running":
            sent.cancel()  # and with it every task, since they all depend on it


def _next_result(in_hand: deque[Future[Any]], signal: Signal) -> Any:
    """A later task's error comes at once: it may have killed the last worker."""
    while not in_hand[0].done():
        if signal():
            raise Cancelled
        if failed := [future for future in in_hand if future.status == "error"]:
            return failed[0].result()
        with suppress(TimeoutError):
            in_hand[0].exception(timeout=POLL_SECONDS)
    return in_hand.popleft().result()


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
    with suppress(ValueError):
        return get_worker() is not None
    return False


def _run_on_worker(task: Task, item: bytes) -> Any:
    """Dask cannot interrupt a task, but it marks one that its client has cancelled or left."""
    worker = get_worker()
    state = worker.state.tasks[worker.get_current_task()]
    return task(pickle.loads(item), lambda: state.state == "cancelled")
