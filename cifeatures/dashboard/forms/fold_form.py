"""The controls that cross-validation and the race share."""

from typing import Any

import numpy as np
import streamlit as st

from cifeatures.dashboard.study import Study
from cifeatures.dashboard.widgets.basics import kept
from cifeatures.data.groups import Rows

TRAINING_ROWS, ALL_ROWS = "the training rows", "all rows"


def rows_to_fold(study: Study, scope: str, **options: Any) -> tuple[str, Rows]:
    """The choice in words, and the positions of those rows."""
    share = study.choices.training_share
    about = "With a small training share, folds of all rows pose a much easier problem."
    options |= kept(f"{scope} rows {share}", about)
    rows = st.selectbox("Rows to fold", [TRAINING_ROWS, ALL_ROWS], int(share >= 0.5), **options)
    return rows, np.arange(len(study.dataset.y)) if rows == ALL_ROWS else study.split.training


def fold_count(default: int, scope: str, **options: Any) -> int:
    about = "Each fold is tested once, by models that learn from all the others."
    return st.number_input("Folds", 2, 20, default, **kept(f"{scope} folds", about), **options)
