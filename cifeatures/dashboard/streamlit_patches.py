"""What Streamlit forces on us: all that uses its internals, or relies on what it does not promise.

Run the tests in Chromium before allowing a newer Streamlit.
"""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any
from uuid import uuid4

import streamlit as st
from streamlit import net_util
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.typing import UploadedFile
from streamlit.web.server.starlette import starlette_websocket

# In a narrow window the menu covers the page, and Streamlit closes it only for a phone's browser.
_MENU_CLOSER = """<script>
  window.closeMenu ??= ({ target }) => {
    const closer = "[data-testid=stSidebarCollapseButton] [aria-expanded=true]"
    if (target.closest("[data-testid=stSidebarNavLink]"))
      setTimeout(() => document.querySelector(closer)?.click())
  }
  addEventListener("click", window.closeMenu)
</script>"""


def stay_offline() -> None:
    """When a page of another origin connects, Streamlit looks up this machine's addresses.

    For the public one it asks an outside service, and no setting turns that off.
    """
    net_util.get_external_ip = net_util.get_internal_ip = lambda: None  # type: ignore[assignment]


def would_connect(origin: str, host: str | None) -> bool:
    """Whether Streamlit would accept a WebSocket with these headers."""
    return starlette_websocket._is_origin_allowed(origin, host)


def session_id() -> str:
    """A tab has a new session after a reload, and after a long time with no connection."""
    return _context().session_id


def previous_session_id() -> str | None:
    """The session that an open page had before it lost its connection."""
    protocols = st.context.headers.get("Sec-WebSocket-Protocol", "").split(",")
    return protocols[2].strip() if len(protocols) > 2 else None


def connection_test() -> Callable[[], bool]:
    """A test, for any thread to make, of whether this session is connected."""
    return partial(st.runtime.get_instance().is_active_session, session_id())


def patch_browser() -> DeltaGenerator:
    """Call at the top of every page. The result is a hidden container, for `start_at_the_top`."""
    st.html(Path(__file__).with_name("assets") / "streamlit_patches.css")
    with (hidden := st.container(key="hidden")):
        # A page that reconnects is left as it was, with dead buttons, unless it has a timer.
        st.fragment(lambda: None, run_every=24 * 3600)()
        st.html(_MENU_CLOSER, unsafe_allow_javascript=True)
    return hidden


def start_at_the_top(hidden: DeltaGenerator, page: str) -> None:
    """A page that arrives all at once is left scrolled as far as the one before it was."""
    scroll = 'document.querySelector("[data-testid=stMain]").scrollTo(0, 0)'
    script = f"<script>{scroll} // run again when this changes: {page}</script>"
    hidden.html(script, unsafe_allow_javascript=True)


def fragment(draw: Callable[[], None], run_every: float | None) -> None:
    """`st.fragment`, without losing clicks.

    Streamlit drops a page's unsent output if a late timer of the page before can still find its
    fragment, which it does by name. A click would then seem to do nothing.
    """
    if run_every:
        draw.__qualname__ += uuid4().hex
    st.fragment(draw, run_every=run_every)()


def patient_button(label: str, key: str, **options: Any) -> bool:
    """`st.button`, for one that a busy page reaches late.

    Streamlit forgets a click if the run that it caused is replaced before it gets to the button,
    as happens just after an upload. A callback comes first in that run, so it can note the click.
    """
    noted = f"{key} clicked"
    st.button(label, key, on_click=lambda: st.session_state.update({noted: True}), **options)
    return st.session_state.pop(noted, False)


def release_uploads(files: Iterable[UploadedFile]) -> None:
    """Streamlit would hold every upload until its session ends."""
    for file in files:
        _context().uploaded_file_mgr.remove_file(session_id(), file.file_id)


def drop_expired_sessions() -> None:
    """Streamlit does so only when somebody leaves. Call this on the server's event loop."""
    sessions: Any = st.runtime.get_instance()._session_mgr
    sessions._session_storage._cache.expire()


def clear_session_state() -> None:
    """With the widgets' callbacks, each of which holds all the variables of its page."""
    _state().clear()
    _state()._new_widget_state.widget_metadata.clear()


def lasting_values() -> dict[str, Any]:
    """What outlives a page switch: plain keys, and controls with `persist_state="session"`."""
    state = _state()
    return {
        key: value
        for key, value in state.filtered_state.items()
        if (widget := state.get_widget_id_from_key(key)) is None
        or state._persist_tracker.scope_of(widget) == "session"
    }


def replace_lasting_values(values: Mapping[str, Any]) -> None:
    """All but those that the click behind this run has just changed."""
    state = _state()
    for key in {*lasting_values(), *values}:
        widget = state.get_widget_id_from_key(key)
        was_moved = widget in state._new_widget_state.states and state._widget_changed(widget)
        if was_moved or state.is_new_state_value(key):
            continue
        if key in values:
            state[key] = values[key]
        else:
            del state[key]


def _state() -> Any:
    """Unlike `st.session_state`, it does not raise once the script has been told to end."""
    return _context().session_state._state


def _context() -> Any:
    return get_script_run_ctx()
