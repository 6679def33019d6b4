"""How soon every control of every lesson answers, in Chromium: `python -m benchmarks.lessons`

Each option is clicked and each slider is walked through its values, once, on a fresh server, so
no answer comes from an earlier click. The clock runs in the browser, from the press until the
new picture has been painted and the page's script has ended. Exits with 1 if any is too slow.
"""

import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from statistics import median

from playwright.sync_api import Locator, Page

from cifeatures.dashboard.navigation import LESSONS
from tests.browser import chromium, go_to, open_page, serve

LIMIT = 0.3  # seconds
IDLE = "[data-test-script-state=notRunning]"
START_CLOCK = """(idle) => {
  const shown = () => [...document.querySelectorAll(".ls, .ls-map, [data-testid=stAlert]")]
    .map((one) => one.innerHTML).join()
  const before = shown()
  window.answered = new Promise((done, fail) => {
    const pressed = ({ timeStamp }) => {
      const look = () => {
        if (shown() !== before && document.querySelector(idle))
          setTimeout(() => done((performance.now() - timeStamp) / 1000))  // after the paint
        else if (performance.now() - timeStamp > 20000) fail("The picture did not change.")
        else requestAnimationFrame(look)
      }
      requestAnimationFrame(look)
    }
    for (const kind of ["click", "keydown"])
      addEventListener(kind, pressed, { capture: true, once: true })
  })
}"""


def timed(page: Page, press: Callable[[], None]) -> float:
    page.wait_for_timeout(150)  # people do not click faster
    page.evaluate(START_CLOCK, IDLE)
    press()
    return page.evaluate("window.answered")


def clicks(page: Page, options: Locator) -> Iterator[float]:
    for option in options.all():
        yield timed(page, partial(option.click, force=True))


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
        seconds["button"] += clicks(page, picture.locator("button[aria-pressed]"))
        seconds["slider"] += slides(page)
        guesses = page.locator(".st-key-predict").get_by_role("radio")
        if not any(guess.is_checked() for guess in guesses.all()):
            seconds["guess"] += clicks(page, guesses)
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
