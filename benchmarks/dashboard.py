"""How soon and how smoothly the dashboard answers, in Chromium: `python -m benchmarks.dashboard`

A launch is timed from starting the server, through opening the Start page (for an upload, the
Data page) and pressing "Find features", until the best individual and its validation accuracy
are on screen. The Start page's own picture is timed in launches of its own. Live updates are
counted with MFE2/GA's largest population, on 12,000 rows and at full speed.
"""

import argparse
import re
import tempfile
import time
from statistics import median

from playwright.sync_api import Page, expect

from cifeatures.data.concepts import MONKS_1
from tests.browser import button, chromium, go_to, open_page, serve, upload, wait_until_drawn
from tests.classroom import own_table

AS_INSTALLED = {"PYTHONDONTWRITEBYTECODE": ""}  # Python keeps compiled modules, as by default
WATCH = """(seconds) => new Promise((done) => {
  const seen = new Set(), start = performance.now()
  let frames = 0, blank = 0
  const look = () => {
    seen.add(document.querySelector(".st-key-headline strong")?.textContent)
    frames += 1
    blank += !document.querySelector(".ci-grid canvas")?.height
      || !document.querySelector(".ci-story button")
      || document.querySelectorAll("[data-testid=stVegaLiteChart] svg.marks").length < 2
    if (performance.now() - start < 1000 * seconds) requestAnimationFrame(look)
    else done({ updates: (seen.size - 1) / seconds, frames, blank })
  }
  look()
})"""
PRESS_STOP = """() => new Promise((done) => {
  const start = performance.now()
  ;[...document.querySelectorAll("button")].find((b) => b.innerText.endsWith("Stop")).click()
  const look = () => document.body.innerText.includes("The best so far is kept")
    ? done((performance.now() - start) / 1000) : requestAnimationFrame(look)
  look()
})"""


def wait_for_text(page: Page, text: str) -> None:
    page.wait_for_function("text => document.body.textContent.includes(text)", arg=text, polling=25)


def launch(browser, kernels: str, own_file: bool = False) -> float:
    start = time.perf_counter()
    with serve(**AS_INSTALLED, NUMBA_CACHE_DIR=kernels) as url:
        page = open_page(browser, f"{url}/data" if own_file else url)
        if own_file:  # uploads open on the default search, which has its own kernels
            upload(page, "robots.csv", MONKS_1.all_rows().to_csv(index=False).encode())
            wait_for_text(page, "432 rows")
        wait_for_text(page, "Find features")
        button(page, "Find features").click()
        wait_for_text(page, "Validation accuracy")
        seconds = time.perf_counter() - start
        wait_for_text(page, "Finished at")
        page.close()
    return seconds


def front_page(browser, kernels: str) -> float:
    start = time.perf_counter()
    with serve(**AS_INSTALLED, NUMBA_CACHE_DIR=kernels) as url:
        page = open_page(browser, url)
        wait_for_text(page, "Now the tree is tiny")
        seconds = time.perf_counter() - start
        page.close()
    return seconds


def watch_and_stop(browser, kernels: str, repeats: int) -> None:
    with serve(**AS_INSTALLED, NUMBA_CACHE_DIR=kernels) as url:
        page = open_page(browser, f"{url}/data")
        upload(page, "bits.csv", own_table(0, n_rows=12_000, n_columns=20))
        wait_for_text(page, "12,000 rows")
        go_to(page, "Evolve")
        for choice in ("MFE2/GA", "Instant"):
            page.get_by_role("radio", name=choice).click()
            wait_until_drawn(page)
        for label in ("Population", "Generation limit", "Patience"):  # the most, and long enough
            page.get_by_role("slider", name=label).press("End")
            page.wait_for_timeout(1000)
        watched, stops = [], []
        for _ in range(repeats):
            button(page, "Run").click()
            expect(page.get_by_text(re.compile(r"^Generation \d\d"))).to_be_visible()
            expect(page.get_by_text("among 500")).to_be_visible()
            expect(page.locator("svg.marks")).to_have_count(2)
            watched.append(page.evaluate(WATCH, 3))
            stops.append(page.evaluate(PRESS_STOP))
        page.close()
    blank, frames = (sum(one[key] for one in watched) for key in ("blank", "frames"))
    print(f"live updates a second: {median(one['updates'] for one in watched):.1f}")
    print(f"frames with a picture missing: {blank} of {frames}")
    print(f"Stop: {median(stops):.2f} s, at worst {max(stops):.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5)
    repeats = parser.parse_args().repeats
    with chromium() as browser:
        for own_file, name in ((True, "an upload"), (False, "the sample")):
            with tempfile.TemporaryDirectory() as kernels:
                print(f"first launch, {name}: {launch(browser, kernels, own_file):.1f} s")
                later = [launch(browser, kernels, own_file) for _ in range(repeats)]
                print(f"later launches, {name}: {median(later):.1f} s")
                if not own_file:
                    fronts = [front_page(browser, kernels) for _ in range(repeats)]
                    print(f"later launches, the Start page's picture: {median(fronts):.1f} s")
                    watch_and_stop(browser, kernels, repeats)


if __name__ == "__main__":
    main()
