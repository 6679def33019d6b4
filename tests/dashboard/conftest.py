import pytest
import streamlit as st

from cifeatures.dashboard.state.workspace import WORKSPACES, forget
from tests.browser import serve
from tests.dashboard.visit import Visit


@pytest.fixture(scope="session")
def server():
    with serve() as url:
        yield url


@pytest.fixture(scope="module")
def window(browser):
    """Its tabs share a cache of Streamlit's scripts and, until its cookies are cleared, work."""
    window = browser.new_context(viewport={"width": 1366, "height": 768})
    window.set_default_timeout(60_000)
    yield window
    window.close()


@pytest.fixture
def page(window, server):
    """A new visitor on the Data page. The browser must ask nobody but the server."""
    window.clear_cookies()
    page, asked = window.new_page(), []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(f"{server}/data")
    yield page
    assert page.get_by_test_id("stException").count() == 0
    page.close()
    assert [url for url in asked if not url.removeprefix("blob:").startswith(server)] == []


@pytest.fixture
def new_visit(monkeypatch):
    files, download_button = {}, st.download_button

    def keeping_the_file(label, make, *rest, **options):
        files[label] = make
        return download_button(label, make, *rest, **options)

    monkeypatch.setattr(st, "download_button", keeping_the_file)
    yield lambda **query: Visit(files, **query)
    for browser in list(WORKSPACES):
        forget(browser)


@pytest.fixture
def visit(new_visit):
    """A new visitor on the Data page, without a browser."""
    visit = new_visit()
    visit.go_to("Data")
    return visit
