"""The cookie that tells one browser from another."""

import secrets

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.types import Message, Send

COOKIE, TOKEN_BYTES = "cifeatures_browser", 32
ORIGIN = "x-cifeatures-origin"  # the page's own, which Streamlit may not be shown


def browser_id() -> tuple[str, str] | None:
    """None if no cookie gets through. Other ports are sent our cookie, so the origin counts too."""
    token = st.context.cookies.get(COOKIE, "")
    return (token, st.context.headers.get(ORIGIN, "")) if is_token(token) else None


def is_token(text: str) -> bool:
    return len(text) == 2 * TOKEN_BYTES


def setting_cookie(send: Send, is_secure: bool) -> Send:
    """With no expiry it ends when the browser closes, which matters on a shared computer.

    With no path it is sent only to our own `_stcore/`, and not to other apps under the same name.
    """
    cookie = f"{COOKIE}={secrets.token_hex(TOKEN_BYTES)}; HttpOnly; SameSite=Lax"

    async def send_with_cookie(message: Message) -> None:
        if message["type"] == "http.response.start" and message["status"] == 200:
            MutableHeaders(scope=message).append("set-cookie", cookie + "; Secure" * is_secure)
        await send(message)

    return send_with_cookie
