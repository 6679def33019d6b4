import pytest
from playwright.sync_api import expect

from tests.browser import button, type_into, wait_until_drawn

IPHONE = "Mozilla/5.0 (iPhone; CPU iPhone OS 17_0 like Mac OS X) Mobile/15E148 Safari/604.1"


@pytest.fixture
def phone(browser, server, request):
    agent = getattr(request, "param", None)
    with browser.new_page(viewport={"width": 390, "height": 800}, user_agent=agent) as page:
        page.set_default_timeout(60_000)
        page.goto(f"{server}/concept")
        page.locator(".ci-map").wait_for()
        yield page


@pytest.mark.parametrize("phone", [None, IPHONE], ids=["narrow window", "phone"], indirect=True)
def test_the_menu_closes_and_the_tree_is_legible_above_the_way_onward(phone):
    phone.get_by_test_id("stExpandSidebarButton").click()
    phone.get_by_role("link", name="Where trees fail").click()
    phone.locator(".pile").first.wait_for()
    expect(phone.get_by_test_id("stSidebarNav")).not_to_be_in_viewport()

    button(phone, "Next").click()
    phone.get_by_text("More than five times").click()
    expect(phone.locator(".sketch:visible .copy")).to_have_count(9)
    wait_until_drawn(phone)
    tree = phone.locator(".sketch:visible")
    assert 12 * tree.evaluate("svg => svg.getScreenCTM().a") > 11  # its labels, in pixels
    box = tree.bounding_box()
    assert box["x"] + box["width"] <= 390
    assert button(phone, "Next lesson").bounding_box()["y"] > box["y"] + box["height"]


def test_a_map_of_five_attributes_shows_every_cell(phone):
    type_into(phone, "textbox", "Formula", "exactly 2 of (a, b, c, d, e)")
    expect(phone.locator(".ci-map td")).to_have_count(32)
    pane = phone.locator(".ci-scroll:has(.ci-map)")
    assert pane.evaluate("e => e.scrollWidth <= e.clientWidth && e.scrollHeight <= e.clientHeight")
