"""Starting the dashboard from any folder, with the settings in .streamlit/config.toml."""

import threading
import time
import webbrowser

from cifeatures.locations import APP_ROOT


def launch(port: int | None = None, open_browser: bool = True) -> None:
    """Serve until interrupted. With no `port`, the first free one from 8501 is used."""
    from streamlit.web import cli

    if open_browser:
        threading.Thread(target=_open_when_ready, daemon=True).start()
    options = [] if port is None else [f"--server.port={port}"]
    cli.main(["run", str(APP_ROOT / "app.py"), *options], prog_name="streamlit")


def _open_when_ready() -> None:
    import streamlit as st

    while not st.runtime.exists():  # by then the port is chosen and listening
        time.sleep(0.05)
    if not st.get_option("server.headless"):
        webbrowser.open(
            f"http://{st.get_option('browser.serverAddress')}:{st.get_option('server.port')}"
        )
