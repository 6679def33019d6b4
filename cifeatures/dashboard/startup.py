"""As the server starts: importing the library and compiling while the browser is still opening."""

import gc
import subprocess
import sys
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import streamlit as st
from streamlit import net_util

import cifeatures

SECONDS_IF_COMPILED = 1.0  # kernels that take longer than this to arrive are being compiled
_IMPORTED = threading.Event()
_IMPORTED.set()


@asynccontextmanager
async def lifespan(_: st.App) -> AsyncIterator[None]:
    # When a page of another origin knocks, Streamlit would ask an outside service for this
    # machine's public address, and no setting turns that off.
    net_util.get_external_ip = lambda: None  # type: ignore[assignment]
    _IMPORTED.clear()
    threading.Thread(target=_warm_up, name="cifeatures-warm-up", daemon=True).start()
    yield


def wait_for_imports() -> None:
    """Two threads that import pandas or scikit-learn at once can each get half a module."""
    _IMPORTED.wait()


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
    gc.freeze()
