"""Where the table comes from: the gallery of samples, an upload or pasted text."""

from collections.abc import Callable
from html import escape

import streamlit as st
from streamlit.typing import UploadedFile

from cifeatures.dashboard.state import session, switching
from cifeatures.dashboard.streamlit_patches import release_uploads
from cifeatures.dashboard.study import PASTED, Source
from cifeatures.dashboard.text import clipped, markdown_text
from cifeatures.dashboard.widgets import notices
from cifeatures.dashboard.widgets.basics import choice, show_error
from cifeatures.data.samples import SAMPLES, Sample
from cifeatures.errors import DataError
from cifeatures.wording import counted

_FORMATS = (
    "CSV, TSV, xlsx, ARFF, Parquet, a truth table, a survey's export, PLINK .raw, Orange .tab, "
    "or C4.5 .data together with its .names"
)


def pick_own_data() -> None:
    about = f"{_FORMATS}; zipped or not. The server keeps it for this browser alone."
    take_upload("Upload a table", about, switching.choose_source)
    with st.expander("Or paste one", type="compact"), st.form("paste", border=False):
        st.text_area("Rows copied from a spreadsheet or a text file", key="pasted")
        is_sent = st.form_submit_button("Use this text", on_click=_take_pasted)
        if is_sent and not st.session_state["pasted"].strip():
            show_error("There is no text in the box yet.")
    own = switching.own_tables()
    if own and own != [session.source()]:
        st.markdown("Your tables", help="Your latest uploads, each as you last set it up.")
        with st.container(horizontal=True, gap="xsmall"):
            for source in own:
                _source_button(source, f"own {source.token}")
    notices.offer_clearing()


def pick_sample() -> None:
    groups = list(dict.fromkeys(sample.group for sample in SAMPLES.values()))
    group = choice("Or try a sample", groups, "sample group")
    with st.container(height=430, border=False, gap="xsmall"):
        for sample in SAMPLES.values():
            if sample.group == group:
                _sample_card(sample)


def _sample_card(sample: Sample) -> None:
    with st.container(border=True, gap="xxsmall"):
        _source_button(Source.of(sample), f"sample {sample.key}")
        st.html(
            f'{escape(sample.why_hard)}<div class="ci-note">True answer: '
            f"{escape(sample.answer)}</div>"
        )


def _source_button(source: Source, key: str) -> None:
    chosen = session.source().token == source.token
    st.button(
        markdown_text(clipped(source.name, 40)),
        key=key,
        help=None if source.sample else counted(len(source.content), "byte"),
        type="primary" if chosen else "secondary",
        icon=":material/check:" if chosen else None,
        size="small",
        on_click=_choose,
        args=(source.token,),  # Streamlit never lets go of these, so not the upload itself
    )


def _choose(token: str) -> None:
    for source in (*switching.own_tables(), *map(Source.of, SAMPLES.values())):
        if source.token == token:
            switching.choose_source(source)


def take_upload(label: str, about: str, keep: Callable[[Source], None]) -> None:
    """An upload box that hands each file to `keep`, and then empties, ready for the next."""
    n_taken = st.session_state.setdefault(f"{label} taken", 0)
    key = f"{label} {n_taken}"
    st.session_state[f"{label} keep"] = keep  # in `take`, it would hold its page's data for good

    def take() -> None:
        # A busy page's old box may report again, with files that were taken and released.
        files = [file for file in st.session_state[key] if isinstance(file, UploadedFile)]
        if not files:
            return
        st.session_state[f"{label} taken"] += 1
        try:
            st.session_state[f"{label} keep"](_source_of(files))
        except DataError as error:
            st.session_state[f"{label} problem"] = str(error)
        finally:
            release_uploads(files)

    st.file_uploader(label, accept_multiple_files=True, key=key, on_change=take, help=about)
    if problem := st.session_state.pop(f"{label} problem", None):
        show_error(problem)


def _source_of(files: list[UploadedFile]) -> Source:
    tables = [file for file in files if not file.name.lower().endswith(".names")]
    names = [file.getvalue() for file in files if file not in tables]
    if len(tables) != 1:
        raise DataError(
            "Upload one file at a time. A .names file goes together with its .data file."
        )
    return Source(tables[0].name, None, tables[0].getvalue(), names[0] if names else None)


def _take_pasted() -> None:
    if (text := st.session_state["pasted"]).strip():
        switching.choose_source(Source(PASTED, content=text.encode()))
