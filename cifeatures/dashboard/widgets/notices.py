"""Telling people what is kept and what is gone, and letting them clear it."""

import streamlit as st

from cifeatures.dashboard import navigation
from cifeatures.dashboard.state import cookie, session
from cifeatures.dashboard.state.workspace import MAX_HOURS


def show_notices() -> None:
    own = session.tab()
    if own.get("lost work"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.warning(
                "**Your uploads, settings, runs and edits are gone.** The server was restarted, or "
                "this page was cut off from it for too long. Files that you downloaded are safe, "
                "and a saved model opens on the Apply page.",
                icon=":material/history:",
            )
            st.button("Dismiss", on_click=own.pop, args=("lost work", None))
    if notice := own.pop("notice", None):
        st.toast(notice, duration="long")


def offer_clearing() -> None:
    kept = f"This browser's work is kept for up to {MAX_HOURS} hours."
    if cookie.browser_id() is None:
        kept = "No cookie reaches this server, so a reload loses your work."
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
        st.caption(
            kept, help="From your last visit. Closing the browser also puts it out of reach."
        )
        with st.popover("Clear my work", type="tertiary", icon=":material/delete:"):
            st.markdown("Remove your uploads, settings, runs, edits and guesses from the server?")
            if st.button("Clear everything", type="primary", help="It cannot be undone."):
                session.clear()
                session.announce("Your work is cleared.")
                st.switch_page(navigation.page("start"))
