"""The controls of a search, drawn from each method's own description of its settings."""

from typing import Any

import streamlit as st

from cifeatures.dashboard import navigation
from cifeatures.dashboard.forms import data_form
from cifeatures.dashboard.jobs.run import SearchRun
from cifeatures.dashboard.state import session
from cifeatures.dashboard.streamlit_patches import patient_button
from cifeatures.dashboard.study import Study
from cifeatures.dashboard.text import listed
from cifeatures.dashboard.widgets.basics import choice, kept, seed_input
from cifeatures.methods.base import Method
from cifeatures.methods.registry import METHODS, PAPER, RECOMMENDED
from cifeatures.methods.settings import Setting

SPEEDS = {"Slow": 0.2, "Normal": 1.0, "Fast": 4.0, "Instant": float("inf")}
MORE = "more"


def chosen_method(study: Study) -> Method:
    """The method as the controls have it, whether or not they have been drawn yet."""
    name = _chosen_name(study)
    method = study.new_method(name)
    values = {
        key: st.session_state.get(f"{name} {key}", value)
        for key, value in method.get_params().items()
    }
    values["random_state"] = st.session_state.get("seed", 0)
    return method.set_params(**values)


def short_name(method: Method) -> str:
    return next(name for name, kind in METHODS.items() if kind is type(method))


def restore(study: Study, method: Method) -> None:
    """Set the controls so that `chosen_method` gives `method`."""
    name = short_name(method)
    values = {
        f"{name} {setting.name}": getattr(method, setting.name) for setting in method.settings
    }
    values |= {_method_key(study): name, "seed": method.random_state}
    if name in _other_methods():
        values |= {_method_key(study): MORE, "other method": name}
    st.session_state.update(values)


def differences(method: Method, other: Method) -> str:
    """The settings of `method` that are not those of `other`, such as "population 30"."""
    labels = {setting.name: setting.label.lower() for setting in method.settings} | {
        "random_state": "seed"
    }
    own, others = method.get_params(), other.get_params()
    changed = (name for name in labels if own[name] != others[name])
    return listed((f"{labels[name]} {own[name]}" for name in changed), 3)


def offer_run(label: str, method_name: str | None = None, primary: bool = True) -> None:
    """A button that starts a search and goes to watch it."""
    if _start_button(label, primary, "play_arrow"):
        if method_name:
            st.session_state[_method_key(session.study())] = method_name
        start_run(session.study())
        st.switch_page(navigation.page("evolve"))


def offer_answer(label: str = "Get the answer", primary: bool = True) -> None:
    """A button that runs the default search at full speed, and goes to its answer."""
    if _start_button(label, primary, "bolt"):
        study = session.study()
        st.session_state[_method_key(study)] = RECOMMENDED
        # Nobody watches its accuracy curve, which would take a quarter of its time.
        run = SearchRun(study, chosen_method(study), SPEEDS["Instant"], False, is_watched=False)
        session.adopt_run(run)
        st.switch_page(navigation.page("answer"))


def _start_button(label: str, primary: bool, icon: str) -> bool:
    kind = "primary" if primary else "secondary"
    return patient_button(label, f"start {label}", type=kind, icon=f":material/{icon}:")


def start_run(study: Study, paused: bool = False) -> None:
    session.adopt_run(SearchRun(study, chosen_method(study), speed(), paused))


def start_default_run(study: Study, method_name: str, paused: bool = False) -> None:
    """Switch to `study`, and search it with that method's default settings."""
    data_form.restore(study)
    restore(study, METHODS[method_name]().set_params(random_state=0))
    start_run(study, paused)


def speed() -> float:
    return SPEEDS[st.session_state.get("speed", "Normal")]


def speed_control() -> None:
    choice("Speed", list(SPEEDS), "speed", default="Normal", label_visibility="collapsed")


def method_controls(study: Study) -> None:
    titles = {PAPER: METHODS[PAPER].title, RECOMMENDED: METHODS[RECOMMENDED].title, MORE: "More"}
    about = "The paper's method, the one to trust with your own data, or any other."
    chosen = choice("Method", titles, _method_key(study), about, default=_first_method(study))
    if chosen == MORE:
        st.selectbox(
            "Another method",
            _other_methods(),
            format_func=lambda name: METHODS[name].title,
            label_visibility="collapsed",
            **kept("other method"),
        )
    name = _chosen_name(study)
    method = METHODS[name]()
    st.caption(method.summary)
    defaults = method.get_params()
    for setting in method.settings:
        if not setting.advanced:
            _control(setting, defaults[setting.name], f"{name} {setting.name}")
    seed_input("seed")
    with st.expander("Advanced"):
        for setting in method.settings:
            if setting.advanced:
                _control(setting, defaults[setting.name], f"{name} {setting.name}")
    st.button(
        "Reset to the paper's values" if name == PAPER else "Reset to the defaults",
        help="Puts back every setting of this method. The seed stays.",
        icon=":material/restart_alt:",
        on_click=st.session_state.update,
        args=({f"{name} {setting.name}": defaults[setting.name] for setting in method.settings},),
    )


def _control(setting: Setting, default: Any, key: str) -> None:
    shared = kept(key, setting.help)
    if setting.choices:
        st.selectbox(setting.label, setting.choices, setting.choices.index(default), **shared)
    elif setting.slider and not setting.optional:
        least, most, step = setting.slider
        st.slider(setting.label, least, most, default, step, "%g", **shared)
    else:
        high = None if setting.high == float("inf") else setting.high
        st.number_input(setting.label, setting.low, high, default, placeholder="not set", **shared)


def _chosen_name(study: Study) -> str:
    chosen = st.session_state.get(_method_key(study), _first_method(study))
    return st.session_state.get("other method", _other_methods()[0]) if chosen == MORE else chosen


def _other_methods() -> list[str]:
    return [name for name in METHODS if name not in (PAPER, RECOMMENDED)]


def _first_method(study: Study) -> str:
    """Puzzles teach the paper's method. Real data deserves the better one."""
    return PAPER if study.source.is_puzzle and len(study.classes) == 2 else RECOMMENDED


def _method_key(study: Study) -> str:
    return f"method in place of {_first_method(study)}"
