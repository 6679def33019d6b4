"""Work is kept for a browser, on a server set up as a hosting service would.

It runs `streamlit run app.py` with `fastReruns` on, under another name and a sub-path.
"""

import io
import re
import time
from contextlib import ExitStack

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser import (
    button,
    choose,
    download,
    go_to,
    serve,
    type_into,
    upload,
    wait_until_drawn,
)
from tests.dashboard.tables import ROBOTS
from tests.proxy import proxy

GRACE_SECONDS = 1  # for which Streamlit itself keeps a session, in place of 120
GONE = "runs and edits are gone"


@pytest.fixture(scope="module")
def host():
    with proxy("/class/a") as host, ExitStack() as running:

        def restart():
            running.close()
            settings = {
                "CIFEATURES_URL": host.url,
                "STREAMLIT_RUNNER_FAST_RERUNS": "true",
                "STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": str(GRACE_SECONDS),
            }
            host.target = running.enter_context(serve(**settings))

        host.restart = restart
        restart()
        yield host


@pytest.fixture
def tab(host, window):
    """Opens a page in a new tab of one browser, which starts with no work."""

    def open_tab(path):
        page = window.new_page()
        page.goto(f"{host.url}/{path}")
        return page

    window.clear_cookies()
    yield open_tab
    for page in window.pages:
        assert page.get_by_test_id("stException").count() == 0
        page.close()


def see(page, text):
    expect(page.get_by_text(text).first).to_be_visible()


def load_robots(page):
    upload(page, "robots.csv", ROBOTS.to_csv(index=False).encode())
    expect(page.get_by_role("heading", name="robots.csv")).to_be_visible()
    see(page, "200 rows, 6 attributes")


def search(page):
    go_to(page, "Evolve")
    page.get_by_role("radio", name="Instant").click()
    wait_until_drawn(page)
    button(page, "Run").dblclick()
    see(page, "Finished at")


def test_work_outlives_a_reload_and_a_long_drop_but_not_a_restart(host, tab, browser):
    page = tab("lesson_1")
    page.get_by_text("One of the coin flips").click()
    see(page, "It asks about")
    go_to(page, "Data")
    load_robots(page)
    type_into(page, "spinbutton", "Shuffle", "7")
    wait_until_drawn(page)
    search(page)
    button(page, "Read the features").click()
    button(page, "Edit").click()
    type_into(page, "textbox", "Name", "tie")
    see(page, "Choose another name")
    page.get_by_role("textbox", name="Name").fill("twins")
    button(page, "Save").click()  # once is enough, though the box was never left
    see(page, "twins: ")

    page.reload()
    see(page, "twins: ")
    go_to(page, "Data")
    expect(page.get_by_role("spinbutton", name="Shuffle")).to_have_value("7")
    go_to(page, "Where trees fail")
    expect(page.get_by_role("radio", name="One of the coin flips")).to_be_checked()

    with browser.new_context() as other:
        stranger = other.new_page()
        stranger.goto(f"{host.url}/data")
        expect(stranger.get_by_role("heading", name="Two parities")).to_be_visible()
        wait_until_drawn(stranger)
        assert "robots.csv" not in stranger.content()

    go_to(page, "Export")
    see(page, "Read the script")
    wait_until_drawn(page)
    connected = page.locator("[data-testid=stApp][data-test-connection-state=CONNECTED]")
    with page.expect_websocket() as reconnection, host.cut():
        expect(connected).to_have_count(0)
        time.sleep(GRACE_SECONDS + 0.5)
    reconnection.value.wait_for_event("framereceived", lambda frame: b"Read the script" in frame)
    wait_until_drawn(page)
    assert "twins" in pd.read_csv(io.BytesIO(download(page, "CSV")))
    expect(page.get_by_text(GONE)).to_have_count(0)

    with host.cut():
        host.restart()
    see(page, GONE)
    see(page, "There is nothing to show")
    expect(button(page, "CSV")).to_have_count(0)
    button(page, "Dismiss").click()
    expect(page.get_by_text(GONE)).to_have_count(0)


def test_two_tabs_share_one_piece_of_work_until_it_is_cleared(tab):
    first = tab("data")
    load_robots(first)
    second = tab("data")
    choose(second, "Target", "tie")
    see(second, re.compile(r"yes: \d+ rows"))
    go_to(second, "Evolve")
    type_into(second, "spinbutton", "Seed", "5")
    wait_until_drawn(second)

    type_into(first, "spinbutton", "Shuffle", "3")  # on a page that is out of date
    expect(first.get_by_role("combobox", name="Target")).to_have_value("tie")
    wait_until_drawn(first)
    button(second, "Step").click()
    see(second, re.compile(r"seed 5 · robots.csv.*target tie.*shuffle 3"))

    button(first, "Clear my work").click()
    button(first, "Clear everything").click()
    see(first, "Your work is cleared")
    go_to(second, "Data")
    expect(second.get_by_role("heading", name="Two parities")).to_be_visible()
    expect(second.get_by_text("robots.csv")).to_have_count(0)
    go_to(second, "Evolve")
    expect(second.get_by_role("spinbutton", name="Seed")).to_have_value("0")
    expect(second.get_by_text(GONE)).to_have_count(0)


@pytest.mark.parametrize(("strips", "inner_name"), [(True, b"app.internal:80"), (False, None)])
def test_a_link_opens_and_stays_in_the_address_until_another_run(
    host, tab, window, monkeypatch, strips, inner_name
):
    monkeypatch.setattr(host, "strips", strips)
    monkeypatch.setattr(host, "host", inner_name)
    sender = tab("evolve")
    button(sender, "Step").click()
    see(sender, "Paused at generation 0")
    button(sender, "Link").click()
    link = sender.locator("code", has_text="?link=").inner_text()
    assert link.startswith(f"{host.url}/evolve?link=")

    window.clear_cookies()
    page = tab(link.removeprefix(f"{host.url}/"))
    see(page, "The features are the same as its sender's")
    type_into(page, "spinbutton", "Seed", "9")
    see(page, "The settings have changed")
    page.reload()
    see(page, "The settings have changed")  # so the link was not opened again
    assert page.url == link
    button(page, "Restart").click()
    see(page, "Paused at generation 0")
    expect(page).to_have_url(f"{host.url}/evolve")


@pytest.mark.parametrize("inner_name", [None, b"localhost"])
def test_without_the_setting_the_page_names_it(server, window, inner_name):
    with proxy() as host, window.new_page() as page:
        host.target, host.host = server, inner_name
        page.goto(host.url)
        see(page, f"CIFEATURES_URL={host.url}")
