"""How soon the pages answer with a large table, in Chromium: `python -m benchmarks.pages`

Each table is uploaded and searched, and then the controls of every page are used. The clock runs in
the browser, from the press until the page's script has ended and the answer has been painted. That
answer may be a notice of progress: "ready" is the time until the work itself is on screen, and
"frozen" is the longest that the browser was busy at a stretch. Exits with 1 if an answer is slow.
"""

import argparse
import re
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import NamedTuple

import pandas as pd
from playwright.sync_api import Locator, Page

from benchmarks.large_tables import TABLES
from tests.browser import button, choose, chromium, go_to, open_page, serve, type_into

LIMIT, N_SLOWEST = 1.0, 8
START_CLOCK = """() => {
  const app = document.querySelector("[data-testid=stApp]")
  window.clock?.stop()
  const clock = (window.clock = { frozen: 0 }), listening = new AbortController()
  const pressed = ({ timeStamp }) => { if (!clock.began) clock.pressed = timeStamp }
  for (const kind of ["click", "keydown", "change"])
    addEventListener(kind, pressed, { capture: true, signal: listening.signal })
  const answer = (idle) => requestAnimationFrame(() =>  // a timer set in a frame follows its paint
    setTimeout(() => (clock.answered ??= (performance.now() - idle - clock.pressed) / 1000)))
  const states = new MutationObserver(() => {
    if (app.dataset.testScriptState !== "notRunning") clock.began ||= !!clock.pressed
    else if (clock.began) answer(0)
  })
  // A very short script never shows as running, so its end is when the server falls silent.
  const send = (window.plainSend ??= WebSocket.prototype.send), SILENCE = 300
  const heard = () => {
    clearTimeout(clock.silent)
    clock.silent = setTimeout(() => clock.began || answer(SILENCE), SILENCE)
  }
  WebSocket.prototype.send = function (message) {
    if (clock.pressed) this.addEventListener("message", heard, { signal: listening.signal })
    send.call(this, message)
  }
  states.observe(app, { attributeFilter: ["data-test-script-state"] })
  const tasks = new PerformanceObserver((list) => {
    clock.frozen = Math.max(clock.frozen, ...list.getEntries().map((task) => task.duration / 1000))
  })
  tasks.observe({ type: "longtask" })
  clock.stop = () => { listening.abort(); states.disconnect(); tasks.disconnect() }
}"""
IS_READY = """(text) => document.querySelector("[data-testid=stException]")
  || document.querySelector("[data-test-script-state=notRunning]")
  && !document.querySelector("[data-testid=stSkeleton]")
  && !/… \\d+ s/.test(document.body.innerText)
  && new RegExp(text).test(document.body.textContent)"""


class Timing(NamedTuple):
    control: str
    answered: float
    ready: float
    frozen: float


class Tour:
    """One visitor who uses the controls of each page in turn."""

    def __init__(self, page: Page, name: str, table: pd.DataFrame, folder: Path) -> None:
        self.page, self.name, self.columns = page, name, table.columns.tolist()
        self.file, self.title = folder / f"{name}.csv", "Data"
        table.to_csv(self.file, index=False)
        self.timings: list[Timing] = []
        self.estimates: list[str] = []
        self.after_each: Callable[[str], object] = lambda control: None

    def use(self, control: str, act: Callable[[], object], until: str = "") -> None:
        """`until` is a pattern of the text that shows that the work is done."""
        page = self.page
        page.evaluate(START_CLOCK)
        act()
        page.wait_for_function("clock.answered", polling=50)
        page.wait_for_function(IS_READY, arg=until, polling=100, timeout=60_000)
        clock = page.evaluate("[clock.answered, (performance.now() - clock.pressed) / 1000]")
        page.wait_for_timeout(200)  # charts are drawn last, and people do not click faster
        self.timings.append(
            Timing(f"{self.title}: {control}", *clock, page.evaluate("clock.frozen"))
        )
        if page.get_by_test_id("stException").count():
            raise RuntimeError(f"{self.timings[-1].control} raised an exception.")
        self.after_each(self.timings[-1].control)

    def open(self, title: str, until: str = "") -> None:
        self.title = title
        self.use("open", lambda: go_to(self.page, title), until)

    def press(self, label: str, until: str = "") -> None:
        self.use(label, button(self.page, label).click, until)

    def pick(self, label: str, until: str = "") -> None:
        self.use(label, self.page.get_by_role("radio", name=label, exact=True).click, until)

    def choose(self, label: str, option: str) -> None:
        self.use(label, lambda: choose(self.page, label, option))
        if self.page.get_by_role("option").count():
            self.page.keyboard.press("Escape")

    def type(self, role: str, label: str, text: str) -> None:
        self.use(label, lambda: type_into(self.page, role, label, text))

    def slide(self, label: str, key: str = "ArrowLeft") -> None:
        self.use(label, lambda: self.page.get_by_role("slider", name=label).press(key))

    def upload(self, label: str, until: str) -> None:
        box = self.page.get_by_role("region", name=label).locator("input[type=file]")
        self.use("upload", lambda: box.set_input_files(self.file), until)

    def has(self, locator: Locator) -> bool:
        return locator.count() > 0

    def experiment(self, label: str) -> None:
        """Start it, agree to any estimate, wait for a first result and stop."""
        begun = r"(Running|Finished): [1-9]"
        self.press(label, f"{begun}|would take")
        if self.has(question := self.page.get_by_text("would take")):
            self.estimates.append(f"{self.title}: {question.inner_text()}")
            self.press("Go ahead", "(Running|Finished): ")
        if self.has(self.page.get_by_text("Running: ")):
            self.press("Stop", "Stopped: |Finished: ")

    def data(self) -> None:
        self.upload("Upload a table", rf"{self.name}\.csv.*rows to train")
        last = self.columns[-4]
        if self.has(self.page.get_by_role("textbox", name="Find columns")):
            self.type("textbox", "Find columns", last)
        self.choose("Target", last)
        if self.has(self.page.get_by_role("textbox", name="Find columns")):
            self.type("textbox", "Find columns", "class")
        self.choose("Target", "class")
        if self.has(self.page.get_by_role("textbox", name="Find columns")):
            self.type("textbox", "Find columns", last)
        self.choose("Set aside", last)
        self.slide("Training share")
        self.slide("Training share", "ArrowRight")
        self.type("spinbutton", "Shuffle", "1")
        self.page.get_by_text("How the file was read").click()
        self.choose("Separator", "comma")
        self.type("textbox", "Marks for missing", "n/a")
        self.page.locator(".ci-key b").get_by_text(
            "class", exact=True
        ).wait_for()  # still the target
        if self.has(aside := self.page.get_by_role("button", name=re.compile("^Remove place"))):
            self.use("bring a column back", aside.click)

    def evolve(self) -> None:
        self.open("Evolve")
        self.pick("Instant")
        self.type("spinbutton", "Seed", "1")
        self.press("Step", "Paused (at|while)")
        self.press("Stop", "Stopped ")
        self.press("Run", "Finished at")
        self.slide("Replay any", "Home")
        self.slide("Replay any", "End")

    def features(self) -> None:
        self.open("Features")
        self.use("truth table", self.page.get_by_text("Truth table:").first.click)
        self.use("mixed cells", self.page.get_by_role("button", name="mixed").first.click)
        self.press("Edit", "Edit the feature")
        self.type("textbox", "Name", "renamed")
        for column in (self.columns[n] for n in (4, 5, 6, 7, 9, 10)):  # none is in a feature
            self.choose("Attributes", column)
        self.press("Save", "Validation accuracy")
        self.press("Undo")

    def compare(self) -> None:
        self.open("Compare")
        self.use("fold a node", self.page.locator("[data-node]").first.click)
        button(self.page, "Pruning").click()
        self.pick("firm")
        self.page.keyboard.press("Escape")
        for view in ("Text", "Rules", "Picture"):
            self.pick(view)
        self.type("spinbutton", "Folds", "20")
        self.experiment("Cross-validate")

    def answer(self) -> None:
        self.open("Answer", "The answer for")

    def follow(self) -> None:
        self.open("Follow a row")
        self.type("spinbutton", "Row", "1234")
        self.use("next row", self.page.get_by_role("button", name="Next test row").first.click)
        self.use("fold a node", self.page.locator("[data-node]").first.click)
        box = self.page.locator(".st-key-row-boxes").get_by_role("combobox").first
        self.use("a value", lambda: choose(self.page, box.get_attribute("aria-label"), "missing"))

    def past_runs(self) -> None:
        self.open("Past runs")
        self.use("tick", self.page.get_by_test_id("stCheckbox").get_by_text("Run 1").click)
        self.press("Restore")

    def export(self) -> None:
        self.open("Export")
        for kind in ("CSV", "xlsx"):
            self.press(f"Make {kind}", f"Save {kind}|would take")

    def apply(self) -> None:
        self.open("Apply")
        self.upload("Upload the new rows", rf"{self.name}\.csv: .*The first")
        self.press("Make CSV", "Save CSV|would take")

    def interactions(self) -> None:
        self.open("Interactions", "Top sets|to start")
        if self.has(self.page.get_by_text("Press Scan to start")):
            self.press("Scan", "Top sets")
        self.pick("5")
        self.choose("p-values", "99 redraws")
        self.press("Make a feature")

    def sweep(self) -> None:
        self.open("Sweep")
        self.choose("Setting", "Label noise")
        self.slide("Seeds")
        self.experiment("Start")

    def race(self) -> None:
        self.open("Race")
        self.page.get_by_text("Advanced").click()
        self.choose("Most rows", "100,000")
        self.experiment("Start")

    def multitask(self) -> None:
        self.open("Multi-task")
        self.use("own table", self.page.get_by_text("The table on the Data page").click)
        if self.has(self.page.get_by_role("textbox", name="Find columns")):
            self.type("textbox", "Find columns", self.columns[-5])
        self.choose("Targets", self.columns[-5])
        self.experiment("Start")

    def papers(self) -> None:
        self.open("Papers")
        self.type("spinbutton", "Repeats", "100")
        self.experiment("Start")


FIRST = ("data", "evolve")
THEN = ("answer", "features", "compare", "follow", "past_runs", "export", "apply")
THEN += ("interactions", "sweep", "race", "multitask", "papers")


def report(tour: Tour, n_slowest: int) -> None:
    answers = [timing.answered for timing in tour.timings]
    print(
        f"{tour.name}: {len(answers)} controls, median {median(answers):.2f} s, "
        f"{sum(seconds > LIMIT for seconds in answers)} over {LIMIT:g} s, "
        f"frozen at worst {max(timing.frozen for timing in tour.timings):.2f} s"
    )
    print(f"  {'slowest':36} answered  ready frozen")
    for control, *seconds in sorted(tour.timings, key=lambda one: -one.answered)[:n_slowest]:
        print(f"  {control:38}" + "".join(f"{one:7.2f}" for one in seconds))
    for estimate in tour.estimates:
        print(f"  {re.sub('hourglass_top |, judging.*', '', estimate)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", nargs="+", choices=list(TABLES), default=list(TABLES))
    parser.add_argument("--pages", nargs="*", choices=THEN, default=THEN, help="after Evolve")
    parser.add_argument("--slowest", type=int, default=N_SLOWEST, help="how many to list")
    parser.add_argument("--pictures", type=Path, help="a folder for a screenshot of each step")
    options, slowest = parser.parse_args(), 0.0
    with chromium() as browser, serve() as url, tempfile.TemporaryDirectory() as folder:
        for name in options.tables:
            page = open_page(browser, f"{url}/data")
            page.get_by_text("rows to train").wait_for()
            tour, start = Tour(page, name, TABLES[name](), Path(folder)), time.perf_counter()
            if options.pictures:
                tour.after_each = lambda control, tour=tour: tour.page.screenshot(
                    path=options.pictures / f"{tour.name} {len(tour.timings):02} {control}.png"
                )
            try:
                for part in (*FIRST, *options.pages):
                    getattr(tour, part)()
            finally:
                report(tour, options.slowest)
            print(f"  in all, {time.perf_counter() - start:.0f} s", flush=True)
            slowest = max(slowest, *(timing.answered for timing in tour.timings))
            page.close()
    sys.exit(slowest > LIMIT)


if __name__ == "__main__":
    main()
