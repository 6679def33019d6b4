"""A Dask cluster on 127.0.0.1, a process a member. Run as a module, this is one member."""

import asyncio
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).parents[2]
LOOPBACK = "127.0.0.1"
_guards = []


def _refuse_other_hosts(event, arguments):
    """Unless told its address, Dask finds it by connecting a socket to a public one."""
    if not _guards:
        return
    if event in ("socket.connect", "socket.bind", "socket.sendto"):
        host = arguments[1][0] if isinstance(arguments[1], tuple) else LOOPBACK
    elif event in ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr"):
        host = arguments[0]
    else:
        return
    if host != LOOPBACK:
        (_guards[-1] / "strayed").write_text(f"{event} {host}")
        raise RuntimeError(f"{event} for {host!r} was refused")


sys.addaudithook(_refuse_other_hosts)


@contextmanager
def only_loopback(folder):
    _guards.append(folder)
    try:
        yield
    finally:
        _guards.pop()
    assert not (folder / "strayed").exists(), (folder / "strayed").read_text()


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


class Cluster:
    """A scheduler, two workers, and a spare that joins once the file `spare` exists."""

    def __init__(self, folder):
        self.folder = folder
        self.members = [
            subprocess.Popen(
                [sys.executable, "-m", "tests.parallel.local_cluster", role, folder],
                cwd=ROOT,
                stdin=subprocess.PIPE,
                env=os.environ | {"DASK_TEMPORARY_DIRECTORY": str(folder)},
            )
            for role in ("scheduler", "worker", "worker", "spare")
        ]

    @property
    def address(self):
        return _address(self.folder)

    def close(self):
        for member in self.members:
            member.kill()
            member.communicate()


def _address(folder):
    wait_until((folder / "address").exists)
    return (folder / "address").read_text()


async def _serve(role, folder):
    from distributed import Scheduler, Worker

    where = {"host": LOOPBACK, "port": 0, "dashboard": False, "dashboard_address": f"{LOOPBACK}:0"}
    if role == "scheduler":
        member = await Scheduler(**where)
        (folder / "draft").write_text(member.address)
        (folder / "draft").rename(folder / "address")
    else:
        member = await Worker(_address(folder), nthreads=1, **where)
    await member.finished()


if __name__ == "__main__":
    import logging
    import threading

    from cifeatures.parallel.fingerprint import fingerprint

    # The pipe closes when the tests end, however they do.
    threading.Thread(target=lambda: (os.read(0, 1), os._exit(0)), daemon=True).start()
    logging.disable(logging.WARNING)
    fingerprint()
    role, folder = sys.argv[1], Path(sys.argv[2])
    while role == "spare" and not (folder / "spare").exists():
        time.sleep(0.05)
    with only_loopback(folder):
        asyncio.run(_serve(role, folder))
