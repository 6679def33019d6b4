"""What can be read, and where it is, on a laptop and on a phone."""

import pytest
from playwright.sync_api import expect

from tests.browser import button, go_to, wait_until_drawn

# WCAG 2's contrast ratio, of an element's words against all that is painted behind them.
CONTRAST = """element => {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true })
  const luminanceAfter = colour => {
    canvas.fillStyle = colour
    canvas.fillRect(0, 0, 1, 1)
    const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map(v => v / 255)
      .map(v => v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4)
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05
  }
  document.getAnimations().forEach(animation => animation.cancel())
  const layers = []
  for (let node = element; node; node = node.parentElement) layers.unshift(getComputedStyle(node))
  const behind = layers.map(layer => luminanceAfter(layer.backgroundColor)).pop()
  const words = luminanceAfter(layers.pop().color)
  return Math.max(behind / words, words / behind)
}"""


def contrasts(page):
    go_to(page, "Race")
    found = {"pill": page.get_by_text("Scorecard", exact=True).evaluate(CONTRAST)}
    go_to(page, "Multi-task")
    found["tag"] = page.locator("[data-tag] span").first.evaluate(CONTRAST)
    go_to(page, "Evolve")
    found["segment"] = page.get_by_text("Normal", exact=True).evaluate(CONTRAST)
    run = button(page, "Run").get_by_text("Run")
    found["button"] = run.evaluate(CONTRAST)
    run.hover()
    return found | {"hovered": run.evaluate(CONTRAST)}


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_what_is_chosen_or_primary_can_be_read(page, scheme):
    page.emulate_media(color_scheme=scheme)
    expect(page.get_by_test_id("stApp")).to_have_css("color-scheme", scheme)
    assert min(contrasts(page).values()) >= 4.5


def test_on_a_phone_a_run_comes_before_its_settings(page):
    page.set_viewport_size({"width": 390, "height": 760})
    button(page, "Find features").click()
    expect(page.locator(".ci-grid")).to_be_in_viewport(ratio=0.5)
    expect(page.get_by_role("slider", name="Population")).not_to_be_in_viewport()
    page.locator(".ci-grid canvas").click(position={"x": 150, "y": 10})
    expect(button(page, "Back to the charts")).to_be_in_viewport()


def test_dropping_methods_from_a_race_moves_no_learner(page):
    go_to(page, "Race")
    learner = button(page, "Scorecard")
    expect(button(page, "Start")).to_be_visible()
    wait_until_drawn(page)
    for method in ("MFE2/GA", "FLIP"):
        button(page, method).scroll_into_view_if_needed()
        before = learner.bounding_box()
        button(page, method).click()
        wait_until_drawn(page)
        assert learner.bounding_box() == before
    learner.click()
    expect(learner).to_have_attribute("aria-pressed", "false")
