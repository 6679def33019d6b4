"""The dashboard's entry point: `streamlit run app.py`."""

from importlib.resources import files
from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware

from cifeatures.dashboard import streamlit_patches
from cifeatures.dashboard.navigation import all_pages
from cifeatures.dashboard.server.hosting import HostingMiddleware
from cifeatures.dashboard.server.startup import lifespan, wait_for_imports
from cifeatures.dashboard.text import markdown_text
from cifeatures.errors import DataError

PACKAGE = Path(str(files("cifeatures")))
ASSETS = PACKAGE / "dashboard/assets"


def main() -> None:
    st.set_page_config(page_title="cifeatures", page_icon=str(ASSETS / "icon.svg"), layout="wide")
    st.html(ASSETS / "style.css")
    st.html(PACKAGE / "exports/templates/tables.css")  # the report shares it
    hidden = streamlit_patches.patch_browser()
    wait_for_imports()
    # These import the whole library, which the server must not wait for before it listens.
    from cifeatures.dashboard.state import session
    from cifeatures.dashboard.views.share_link import follow_address
    from cifeatures.dashboard.widgets import notices

    with session.resumed():
        follow_address()
        notices.show_notices()
        page = st.navigation(all_pages(), position="top")
        streamlit_patches.start_at_the_top(hidden, page.url_path)
        try:
            page.run()
        except DataError as error:
            st.error(markdown_text(error), icon=":material/error:")


app = st.App(main, lifespan=lifespan, middleware=[Middleware(HostingMiddleware)])
