"""Being served under another address, such as behind a proxy."""

import logging
import os
from functools import lru_cache
from urllib.parse import SplitResult, urlsplit

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from cifeatures.dashboard import streamlit_patches
from cifeatures.dashboard.state.cookie import COOKIE, ORIGIN, is_token, setting_cookie

SETTING = "CIFEATURES_URL"  # the address that visitors type, if a proxy stands in between


class HostingMiddleware:
    """ASGI middleware that admits the public address, and gives each browser its cookie."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return
        public, headers = _public_address(), MutableHeaders(scope=scope)
        folder = public.path.rstrip("/")
        if scope["path"].startswith(f"{folder}/") and not st.get_option("server.baseUrlPath"):
            scope["path"] = scope["path"].removeprefix(folder)  # unless the proxy already has

        if scope["type"] == "websocket":
            origin = headers[ORIGIN] = headers.get("origin", "")
            if _is_public(origin):  # whatever the proxy has made of the Host header
                headers["host"], headers["origin"] = "localhost", "http://localhost"
            elif origin:  # for the log, in case the page did not say where it was
                _refusal(origin, headers.get("host"))
        elif scope["path"].endswith("/_stcore/health"):  # a page asks this before it connects
            page = headers.get("referer", "")
            if page and not _is_public(page) and (why := _refusal(page, headers.get("host"))):
                await JSONResponse(why, 400)(scope, receive, send)
                return
            if not is_token(Request(scope).cookies.get(COOKIE, "")):
                send = setting_cookie(send, is_secure=page.startswith("https:"))
        await self._app(scope, receive, send)


def _public_address() -> SplitResult:
    address = os.environ.get(SETTING, "").strip()
    return urlsplit(address if "//" in address else f"//{address}")


def _is_public(page: str) -> bool:
    name = _public_address().hostname
    return name is not None and urlsplit(page).hostname == name


@lru_cache  # a refused page asks again and again, and the log should say it once
def _refusal(page: str, host: str | None) -> list[str] | None:
    """If Streamlit would refuse this page, how to mend that. Its dialog shows only JSON."""
    origin = "{0.scheme}://{0.netloc}".format(urlsplit(page))
    if streamlit_patches.would_connect(origin, host):
        return None
    why = [
        "cifeatures does not serve this address.",
        "If you run the server, restart it with",
        f"{SETTING}={origin}",
        "and add any sub-path to that.",
    ]
    logging.getLogger(__name__).warning(" ".join(why))
    return why
