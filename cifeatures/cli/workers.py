"""Where a command's work runs: on this machine, or on the cluster that --scheduler names."""

import logging
import os
import signal
import time
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from multiprocessing import resource_tracker
from threading import Thread

from joblib import cpu_count, parallel_config

from cifeatures.cli.progress import Progress
from cifeatures.cli.terminal import tell
from cifeatures.errors import DataError
from cifeatures.wording import counted

SECONDS_FOR_SCHEDULER, SECONDS_FOR_WORKER = 5, 5


@contextmanager
def workers(arguments: Namespace, processes: bool = False) -> Iterator[int]:
    """Set joblib's backend, and give the number of tasks that run at once."""
    n_jobs = vars(arguments).get("jobs") or cpu_count()
    if arguments.scheduler is not None:
        with _cluster(arguments.scheduler) as n_threads:
            yield n_threads
    elif processes and n_jobs > 1:
        with (
            _hidden_from_ctrl_c(),
            parallel_config(backend="loky", initializer=_end_with, initargs=(os.getpid(),)),
        ):
            yield n_jobs
    else:
        yield n_jobs


@contextmanager
def _cluster(address: str) -> Iterator[int]:
    if not find_spec("distributed"):
        raise DataError("--scheduler needs Dask: pip install 'dask[distributed]'.")
    from cifeatures.parallel.cluster import check_cluster, connected

    for name in ("distributed", "distributed.client"):  # they log each fault at length
        logging.getLogger(name).setLevel(logging.CRITICAL)
    with Progress("Connecting"):
        client = connected(address, SECONDS_FOR_SCHEDULER)
    with client:
        try:
            client.wait_for_workers(1, timeout=SECONDS_FOR_WORKER)
        except TimeoutError:
            raise DataError(
                f"The scheduler at {address} has no workers. Start one with: dask worker {address}"
            ) from None
        check_cluster(client)
        threads = client.nthreads()
        tell(f"Using {counted(len(threads), 'worker')} at {address}.")
        with parallel_config(backend="dask", client=client):
            yield sum(threads.values())


@contextmanager
def _hidden_from_ctrl_c() -> Iterator[None]:
    """A terminal sends Ctrl-C to worker processes too, and each would print a traceback.

    They inherit this thread's mask. Our own process still hears, on the thread of `Interrupts`.
    """
    if os.name != "posix":
        yield
        return
    resource_tracker.ensure_running()  # starting it later would lift the mask
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _end_with(parent: int) -> None:
    """In a worker process: do not outlive a command that was killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    if os.name == "posix":
        Thread(target=watch, daemon=True).start()
