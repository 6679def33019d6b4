"""The dashboard's entry point: `streamlit run app.py`."""

from importlib.resources import files
from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware

from cifeatures.dashboard.hosting import FrontDoor
from cifeatures.dashboard.navigation import all_pages
from cifeatures.dashboard.startup import lifespan, wait_for_imports
from cifeatures.dashboard.streamlit_patches import rerun_on_reconnecting, start_at_the_top
from cifeatures.dashboard.text import markdown_text
from cifeatures.errors import DataError

ASSETS = Path(str(files("cifeatures.dashboard")))


def main() -> None:
    st.set_page_config(page_title="cifeatures", page_icon=str(ASSETS / "icon.svg"), layout="wide")
    st.html(ASSETS / "style.css")
    st.html(ASSETS.parent / "exports/templates/tables.css")  # the report shares it
    st.html(ASSETS / "theme.css")
    with (unseen := st.container(key="unseen")):
        rerun_on_reconnecting()
    wait_for_imports()
    # These import the whole library, which the server must not wait for before it listens.
    from cifeatures.dashboard.link_view import follow_address
    from cifeatures.dashboard.state import notices, session

    with session.resumed():
        follow_address()
        notices.show_notices()
        page = st.navigation(all_pages(), position="top")
        with unseen:
            start_at_the_top(page.url_path)
        try:
            page.run()
        except DataError as error:
            st.error(markdown_text(error), icon=":material/error:")


app = st.App(main, lifespan=lifespan, middleware=[Middleware(FrontDoor)])
