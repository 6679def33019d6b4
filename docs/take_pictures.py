"""Retake the README's screenshot and animation from a real run: `python -m docs.take_pictures`"""

import io
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, expect

from tests.browser import button, chromium, go_to, open_page, serve

HERE = Path(__file__).parent


def frame(page: Page) -> Image.Image:
    picture = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    return picture.resize((1024, 576), Image.Resampling.LANCZOS).quantize(96)


def main() -> None:
    with serve() as url, chromium() as browser:
        page = open_page(browser, url, height=670)
        expect(page.get_by_text("Now the tree is tiny")).to_be_visible()
        page.wait_for_timeout(1000)
        page.screenshot(path=HERE / "start.png")

        page.set_viewport_size({"width": 1366, "height": 768})
        go_to(page, "Evolve")
        frames = []
        for generation in range(24):
            button(page, "Step").click()
            expect(
                page.get_by_text(f"Paused at generation {generation}", exact=True)
            ).to_be_visible()
            page.wait_for_timeout(500)
            frames.append(frame(page))
        button(page, "Run").click()
        expect(page.get_by_text("Finished at generation")).to_be_visible()
        for title in ("Evolve", "Features", "Compare"):
            go_to(page, title)
            page.wait_for_timeout(2500)
            frames.append(frame(page))
    durations = [350] * (len(frames) - 3) + [2000, 2500, 3500]
    frames[0].save(
        HERE / "run.gif", save_all=True, append_images=frames[1:], duration=durations, loop=0
    )


if __name__ == "__main__":
    main()
