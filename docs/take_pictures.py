"""Retake the pictures in this folder from real runs: `python -m docs.take_pictures`"""

import io
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.sync_api import Browser, Page, expect

from tests.browser import button, chromium, go_to, open_page, serve, wait_until_drawn

HERE = Path(__file__).parent


def screenshot(page: Page, bottom: str | None = None) -> Image.Image:
    """The window or, given a selector, its top down to the end of that element."""
    wait_until_drawn(page)
    page.mouse.move(0, 0)  # or a tooltip would show
    page.wait_for_timeout(700)  # charts and trees are fitted after the page is drawn
    clip = None
    if bottom:
        box = page.locator(bottom).bounding_box()
        clip = {"x": 0, "y": 0, **page.viewport_size, "height": box["y"] + box["height"] + 8}
    return Image.open(io.BytesIO(page.screenshot(clip=clip))).convert("RGB")


def save(picture: Image.Image, name: str) -> None:
    picture.quantize().save(HERE / name, optimize=True)


def take_answer(browser: Browser, url: str) -> None:
    """In a window about as wide as a README, so that its text is not shrunk there."""
    page = browser.new_page(viewport={"width": 1080, "height": 800}, device_scale_factor=1.5)
    page.set_default_timeout(60_000)
    page.goto(f"{url}/data")
    page.get_by_role("radio", name="Real").click()
    button(page, "Titanic").click()
    expect(page.get_by_text("2,201 rows, 3 attributes")).to_be_visible()
    button(page, "Get the answer").click()
    expect(page.locator(".cell").first).to_be_visible()
    save(screenshot(page, bottom=".st-key-findings"), "answer.png")


def take_start(browser: Browser, url: str) -> None:
    page = open_page(browser, url, height=670)
    expect(page.get_by_text("Now the tree is tiny")).to_be_visible()
    save(screenshot(page), "start.png")


def take_run(browser: Browser, url: str) -> None:
    page, frames = open_page(browser, f"{url}/evolve"), []
    for generation in range(40):
        button(page, "Step").click()
        expect(page.get_by_text(f"Paused at generation {generation}")).to_be_visible()
        if generation % 3 == 0:
            frames.append(screenshot(page))
    button(page, "Run").click()
    expect(page.get_by_text("Finished at generation")).to_be_visible()
    for title, part in (("Evolve", ".ci-grid"), ("Features", ".cell"), ("Compare", ".node")):
        go_to(page, title)
        expect(page.locator(part).first).to_be_visible()
        frames.append(screenshot(page))

    # With one palette for all the frames, each stores only the pixels that changed.
    width, height = 1024, 576
    small = [frame.resize((width, height), Image.Resampling.LANCZOS) for frame in frames]
    strip = Image.fromarray(np.vstack(small)).quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=1)
    first, *rest = (strip.crop((0, y, width, y + height)) for y in range(0, strip.height, height))
    durations = [600] * (len(frames) - 3) + [2000, 2500, 3500]
    first.save(HERE / "run.gif", save_all=True, append_images=rest, duration=durations, loop=0)


def main() -> None:
    with serve() as url, chromium() as browser:
        for take in (take_answer, take_start, take_run):
            take(browser, url)


if __name__ == "__main__":
    main()
