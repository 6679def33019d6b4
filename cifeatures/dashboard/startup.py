"""What happens once a server: warming up, and deciding how errors are shown."""

import gc
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import streamlit as st

from cifeatures.dashboard.text import markdown_text
from cifeatures.errors import DataError

STYLE = Path(__file__).with_name("style.css")


@asynccontextmanager
async def lifespan(_: st.App) -> AsyncIterator[None]:
    threading.Thread(target=_warm_up, name="cifeatures-warm-up", daemon=True).start()
    yield


def _warm_up() -> None:
    """Import the library and compile its kernels while the browser is still opening."""
    from cifeatures.data.concepts import MONKS_1
    from cifeatures.methods.registry import METHODS
    from cifeatures.trees.classifier import C45Classifier

    gc.freeze()  # otherwise each collection walks all that was imported, and live updates stutter
    rows = MONKS_1.all_rows()[::3]
    X, y = rows.drop(columns="class"), rows["class"]
    C45Classifier().fit(X, y).predict(X)
    for method in METHODS.values():
        method().set_params(max_generations=1, random_state=0).fit(X, y)
    gc.freeze()


def report_error(error: Exception) -> bool:
    """Show our own errors as a plain message. Streamlit logs the rest and shows no traceback."""
    if isinstance(error, DataError):
        st.error(markdown_text(error), icon=":material/error:")
    return isinstance(error, DataError)
