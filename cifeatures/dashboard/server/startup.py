"""Background tasks: importing and compiling while the browser opens, then expiring old work."""

import asyncio
import gc
import subprocess
import sys
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import streamlit as st

import cifeatures
from cifeatures.dashboard.streamlit_patches import drop_expired_sessions, stay_offline

SECONDS_IF_COMPILED = 1.0  # kernels that take longer than this to arrive are being compiled
SECONDS_BETWEEN_SWEEPS = 30
_IMPORTED = threading.Event()
_IMPORTED.set()


@asynccontextmanager
async def lifespan(_: st.App) -> AsyncIterator[None]:
    stay_offline()
    _IMPORTED.clear()
    threading.Thread(target=_warm_up, name="cifeatures-warm-up", daemon=True).start()
    sweeping = asyncio.create_task(_keep_sweeping())
    yield
    sweeping.cancel()


def wait_for_imports() -> None:
    """Two threads that import pandas or scikit-learn at once can each get half a module."""
    _IMPORTED.wait()


async def _keep_sweeping() -> None:
    """Free the work of browsers that have been away for too long."""
    while True:
        await asyncio.sleep(SECONDS_BETWEEN_SWEEPS)
        drop_expired_sessions()
        await asyncio.to_thread(_sweep)


def _sweep() -> None:
    wait_for_imports()
    from cifeatures.dashboard.state.workspace import sweep

    sweep()
    gc.collect()  # a page's variables are in a cycle, and an idle server never collects


def _warm_up() -> None:
    gc.disable()  # imports make many objects and no garbage
    try:
        from cifeatures.methods.registry import PAPER, RECOMMENDED
        from cifeatures.methods.warm_up import warm_up
        from cifeatures.trees.classifier import C45Classifier
    finally:
        gc.freeze()  # or each collection would walk them all, and live updates would stutter
        gc.enable()
        _IMPORTED.set()

    # A process compiles one kernel at a time, so on a first launch another takes a share.
    command = [sys.executable, "-m", "cifeatures.methods.warm_up", RECOMMENDED]
    folder = Path(cifeatures.__file__).parent.parent
    elsewhere = threading.Timer(SECONDS_IF_COMPILED, subprocess.run, [command], {"cwd": folder})
    elsewhere.daemon = True
    elsewhere.start()
    C45Classifier().fit([[0], [1]], [0, 1]).predict([[0]])
    warm_up(PAPER)
    elsewhere.cancel()
    elsewhere.join()
    warm_up(RECOMMENDED)
