"""Download buttons. A file is made only when its button is pressed, and nothing is rerun."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from cifeatures.exports.spreadsheets import MAX_XLSX_COLUMNS, MAX_XLSX_ROWS, csv_bytes, xlsx_bytes


def download(label: str, file_name: str, make: Callable[[], str | bytes]) -> None:
    st.download_button(
        label, make, file_name, key=file_name, on_click="ignore", icon=":material/download:"
    )


def table_downloads(stem: str, make: Callable[[], pd.DataFrame], shape: tuple[int, int]) -> None:
    """CSV, and xlsx too if a table of this shape fits on a sheet."""
    download("CSV", f"{stem}.csv", lambda: csv_bytes(make()))
    if shape[0] <= MAX_XLSX_ROWS and shape[1] <= MAX_XLSX_COLUMNS:
        download("xlsx", f"{stem}.xlsx", lambda: xlsx_bytes(make()))
