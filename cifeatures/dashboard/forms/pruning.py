"""The controls that set how hard both trees are pruned."""

import streamlit as st

from cifeatures.dashboard.result import Result
from cifeatures.dashboard.state import session
from cifeatures.trees.classifier import C45Classifier

STRENGTHS = {"none": None, "light": 0.5, "usual": 0.25, "firm": 0.05, "hard": 0.001}  # confidence
MAX_MIN_LEAF = 100_000


def pruning_control(result: Result, disabled: bool = False) -> None:
    settings, key = result.tree().get_params(), f"pruning {id(result.snapshot)}"
    confidence = settings["confidence"] if settings["prune"] else None
    st.session_state[f"{key} strength"] = next(k for k, v in STRENGTHS.items() if v == confidence)
    st.session_state[f"{key} leaf"] = settings["min_leaf"]
    with st.popover("Pruning", icon=":material/content_cut:", disabled=disabled, key="pruning"):
        st.segmented_control(
            "Strength",
            list(STRENGTHS),
            required=True,
            help="C4.5's confidence: 0.5 for light, 0.25 as usual, 0.05 for firm, 0.001 for hard.",
            key=f"{key} strength",
            on_change=_prune,
            args=(key,),
        )
        st.number_input(
            "Fewest rows in a branch",
            1,
            MAX_MIN_LEAF,
            help="A test must send at least this many rows down two of its branches.",
            key=f"{key} leaf",
            on_change=_prune,
            args=(key,),
        )
        st.caption("For both trees, and for cross-validation and the exports.")


def _prune(key: str) -> None:
    confidence, defaults = STRENGTHS[st.session_state[f"{key} strength"]], C45Classifier()
    settings = {"confidence": confidence} if confidence else {"prune": False}
    settings["min_leaf"] = st.session_state[f"{key} leaf"]
    changed = {name: value for name, value in settings.items() if value != getattr(defaults, name)}
    session.change_result(lambda result: result.pruned(changed))
