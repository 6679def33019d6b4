"""The dashboard's entry point: `streamlit run app.py`."""

from importlib.resources import files
from pathlib import Path

import streamlit as st

from cifeatures.dashboard.navigation import all_pages
from cifeatures.dashboard.startup import lifespan, wait_for_imports
from cifeatures.dashboard.text import markdown_text
from cifeatures.errors import DataError

ASSETS = Path(str(files("cifeatures.dashboard")))


def main() -> None:
    st.set_page_config(page_title="cifeatures", page_icon=str(ASSETS / "icon.svg"), layout="wide")
    st.html(ASSETS / "style.css")
    st.html(ASSETS.parent / "exports/templates/tables.css")  # the report shares it
    wait_for_imports()
    if "link" in st.query_params:
        from cifeatures.dashboard.link_view import open_link  # it imports the whole library

        open_link()
    if notice := st.session_state.pop("notice", None):  # a toast would not outlive a page switch
        st.toast(notice, duration="long")
    try:
        st.navigation(all_pages(), position="top").run()
    except DataError as error:
        st.error(markdown_text(error), icon=":material/error:")


app = st.App(main, lifespan=lifespan)
