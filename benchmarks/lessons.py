"""How soon every control of every lesson answers, in Chromium: `python -m benchmarks.lessons`

On a fresh server, each button is clicked, each slider is walked through its values and each
question gets a guess. The clock runs in the browser, from the press until the page's script has
ended and the new picture has been painted. Exits with 1 if any answer is too slow.
"""

import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from statistics import median

from playwright.sync_api import Locator, Page, expect

from cifeatures.dashboard.navigation import LESSONS
from tests.browser import chromium, go_to, open_page, serve

LIMIT = 0.3  # seconds
IDLE = "[data-test-script-state=notRunning]"
START_CLOCK = """(idle) => {
  const shown = () => [...document.querySelectorAll(".ls, .ls-map, [data-testid=stAlert]")]
    .map((one) => one.innerHTML).join()
  const before = shown(), listening = new AbortController()
  window.answered = new Promise((done, fail) => {
    const pressed = ({ timeStamp }) => {
      listening.abort()
      const watcher = new MutationObserver(() => {
        if (!document.querySelector(idle) || shown() === before) return
        watcher.disconnect()
        requestAnimationFrame(() =>  // a timer that is set in a frame fires after its paint
          setTimeout(() => done((performance.now() - timeStamp) / 1000)))
      })
      watcher.observe(document.body, { subtree: true, childList: true, attributes: true,
        characterData: true })
      setTimeout(fail, 20000, "The picture did not change.")
    }
    for (const kind of ["click", "keydown"])
      addEventListener(kind, pressed, { capture: true, signal: listening.signal })
  })
}"""


def timed(page: Page, press: Callable[[], None]) -> float:
    page.wait_for_timeout(150)  # people do not click faster
    page.evaluate(START_CLOCK, IDLE)
    press()
    return page.evaluate("window.answered")


def clicks(page: Page, options: Locator) -> Iterator[float]:
    for option in options.all():
        yield timed(page, option.click)


def slides(page: Page) -> Iterator[float]:
    for slider in page.locator(".st-key-picture").get_by_role("slider").all():
        least, most = (int(slider.get_attribute(name)) for name in ("min", "max"))
        key = "ArrowLeft" if int(slider.input_value()) == most else "ArrowRight"
        while int(slider.input_value()) != (least if key == "ArrowLeft" else most):
            yield timed(page, partial(slider.press, key))


def try_everything(page: Page) -> dict[str, list[float]]:
    """Seconds, by kind of control."""
    picture, seconds = page.locator(".st-key-picture"), {"button": [], "slider": [], "guess": []}
    views = picture.get_by_role("radio")
    for view in views.all() or [None]:
        if view and not view.is_checked():
            seconds["button"] += clicks(page, view)
            expect(page.get_by_test_id("stSkeleton")).to_have_count(0)
        seconds["button"] += clicks(page, picture.locator("button[aria-pressed]"))
        seconds["slider"] += slides(page)
        guesses = page.locator(".st-key-predict [role=radiogroup] label")
        if not guesses.locator("input:checked").count():
            seconds["guess"] += clicks(page, guesses.first)
    if not seconds["guess"] or not seconds["button"] + seconds["slider"]:
        raise RuntimeError("The lesson's controls were not found.")
    return {kind: times for kind, times in seconds.items() if times}


def summary(seconds: list[float]) -> str:
    return f"{len(seconds)} uses: median {median(seconds):.2f} s, at worst {max(seconds):.2f} s"


def main() -> None:
    every: list[float] = []
    with chromium() as browser, serve() as url:
        page = open_page(browser, url)
        page.locator(".story").wait_for()
        for number, title in enumerate(LESSONS, 1):
            start = time.perf_counter()
            go_to(page, title)
            page.get_by_role("heading", name=title).wait_for()
            page.locator(f"{IDLE} .st-key-picture :is(.ls, .ls-map)").wait_for()
            page.locator(".st-key-predict").get_by_role("radio").first.wait_for(state="attached")
            expect(page.get_by_test_id("stSkeleton")).to_have_count(0)  # controls load lazily
            print(f"lesson {number}: first opened in {time.perf_counter() - start:.1f} s")
            for kind, times in try_everything(page).items():
                print(f"  {kind}, {summary(times)}")
                every += times
    n_slow = sum(seconds > LIMIT for seconds in every)
    print(f"in all, {summary(every)}")
    print(f"slower than {LIMIT} s: {n_slow}")
    sys.exit(n_slow > 0)


if __name__ == "__main__":
    main()
