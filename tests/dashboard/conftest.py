import pytest

from tests.browser import open_page, serve


@pytest.fixture(scope="session")
def server(browser):
    with serve() as url:
        yield url


@pytest.fixture
def page(browser, server):
    """A new visitor on the Data page. The browser must talk to nobody but the server."""
    page = open_page(browser, "about:blank")
    outside = []
    page.route(
        lambda url: not url.startswith(server),
        lambda route: (outside.append(route.request.url), route.abort()),
    )
    page.goto(f"{server}/data")
    yield page
    assert page.get_by_test_id("stException").count() == 0
    page.close()
    assert outside == []
