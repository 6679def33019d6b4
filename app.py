"""The dashboard's entry point: `streamlit run app.py`."""

import streamlit as st

from cifeatures.dashboard.navigation import all_pages
from cifeatures.dashboard.startup import STYLE, lifespan, report_error


def main() -> None:
    st.set_page_config(
        page_title="cifeatures", page_icon=str(STYLE.with_name("icon.svg")), layout="wide"
    )
    st.html(STYLE)
    st.navigation(all_pages(), position="top").run()


app = st.App(main, lifespan=lifespan, on_script_error=report_error)
