"""A click whose run is replaced before it reaches the button, as one after an upload can be."""

from streamlit.testing.v1 import AppTest


def page(is_patient):
    import streamlit as st

    from cifeatures.dashboard.streamlit_patches import patient_button

    st.session_state["runs"] = st.session_state.get("runs", 0) + 1
    if st.session_state["runs"] == 2:
        st.rerun()
    if (patient_button if is_patient else st.button)("Go", "go"):
        st.session_state["clicks"] = st.session_state.get("clicks", 0) + 1


def n_clicks_heard(is_patient):
    app = AppTest.from_function(page, args=(is_patient,), default_timeout=60).run()
    app.button("go").click().run().run()
    assert not app.exception
    return app.session_state["clicks"] if "clicks" in app.session_state else 0  # noqa: SIM401


def test_streamlits_button_loses_it_and_ours_hears_it_once():
    assert (n_clicks_heard(is_patient=False), n_clicks_heard(is_patient=True)) == (0, 1)
