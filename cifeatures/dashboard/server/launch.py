"""Starting the dashboard from any folder, with the settings in .streamlit/config.toml."""

import re
import threading
import time
import webbrowser

from cifeatures.errors import DataError
from cifeatures.locations import APP_ROOT


def launch(port: int | None, open_browser: bool, host: str | None, listen: str | None) -> None:
    """Serve until interrupted. With no `port`, the first free one from 8501 is used."""
    from streamlit.web import cli

    options = streamlit_options(port, host, listen)
    if open_browser:
        threading.Thread(target=_open_when_ready, daemon=True).start()
    cli.main(["run", str(APP_ROOT / "app.py"), *options], prog_name="streamlit")


def streamlit_options(port: int | None, host: str | None, listen: str | None) -> list[str]:
    """`host` is what visitors type. Without it, only this machine is served."""
    options = [] if port is None else [f"--server.port={port}"]
    if host is None:
        if listen is not None:
            raise DataError("--listen needs --host, the name that visitors will type.")
        return options
    if not re.fullmatch(r"[\w.-]+", host):
        raise DataError(
            f"--host takes a name or an IPv4 address alone, such as teacher.example, not {host!r}. "
            "A port goes in --port."
        )
    allowed = [f"--server.allowedHosts={name}" for name in (host, "localhost", "127.0.0.1")]
    address = listen or "0.0.0.0"
    return [*options, *allowed, f"--server.address={address}", f"--browser.serverAddress={host}"]


def _open_when_ready() -> None:
    import streamlit as st

    while not st.runtime.exists():  # by then the port is chosen and listening
        time.sleep(0.05)
    if not st.get_option("server.headless"):
        webbrowser.open(
            f"http://{st.get_option('browser.serverAddress')}:{st.get_option('server.port')}"
        )
