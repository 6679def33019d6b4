"""A class on one server, and its memory over many runs: `python -m benchmarks.classroom`

Scripted students and one in Chromium all arrive within two seconds. Each searches the sample,
uploads a table, searches it and reads the result, thinking for a second or so between clicks. Every
fifth also cross-validates. A scripted click counts as answered when the whole page has been sent.
"""

import argparse
import asyncio
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import psutil

from tests.browser import button, chromium, go_to, open_page, serve, upload
from tests.classroom import MARK, attend, hold_lesson, own_table
from tests.visitor import visit

THINKING_SECONDS = 1.0
TABLES = {"small": (600, 12), "large": (20_000, 30)}


def in_a_browser(page, table: bytes) -> list[float]:
    """The seconds from each click until the text that it should bring is on screen."""
    waits = []

    def timed(act, text):
        time.sleep(THINKING_SECONDS)
        start = time.perf_counter()
        act()
        shown = "pattern => new RegExp(pattern).test(document.body.textContent)"
        page.wait_for_function(shown, arg=text, polling=50)
        waits.append(time.perf_counter() - start)

    timed(button(page, "Run").click, r"Generation \d|Starting|in the queue")
    timed(button(page, "Pause").click, "Paused at|Finished at")
    timed(lambda: go_to(page, "Data"), "Choose a table")
    timed(lambda: upload(page, "mine.csv", table), r"student\d+x")
    timed(
        button(page, "Find features").click,
        r"Generation \d|Finished at|Starting|Seeding|in the queue",
    )
    button(page, "Read the features").wait_for()
    timed(button(page, "Read the features").click, "Compare the trees")
    timed(button(page, "Compare the trees").click, "Test accuracy|in the queue")
    return waits


def lesson(url: str, browser, n_students: int, size: str) -> None:
    *tables, last = (own_table(student, *TABLES[size]) for student in range(n_students))
    page, in_chromium = open_page(browser, "about:blank"), set()

    def overhear(message: bytes) -> None:
        in_chromium.update(map(int, MARK.findall(message)))

    page.on("websocket", lambda socket: socket.on("framereceived", overhear))
    page.goto(f"{url}/evolve")
    page.set_default_timeout(240_000)
    button(page, "Run").wait_for()
    start = time.perf_counter()
    with ThreadPoolExecutor(1) as beside:
        scripted = beside.submit(
            asyncio.run, hold_lesson(url, tables, thinking_seconds=THINKING_SECONDS)
        )
        browser_waits = in_a_browser(page, last)
        visitors = scripted.result()
    seen = [*(visitor.owners_seen for visitor in visitors), in_chromium]
    assert all(seen), "Each student should at least have seen their own table."
    n_errors = sum(len(visitor.errors) for visitor in visitors)
    n_errors += page.get_by_test_id("stException").count()
    page.close()
    waits = [wait for visitor in visitors for wait in visitor.waits]
    seconds = np.array([wait for _, wait in waits] + browser_waits)
    print(
        f"{n_students} students, {size} tables {TABLES[size]}: {time.perf_counter() - start:.0f} s"
        f"\n  {len(seconds)} clicks: median {np.median(seconds):.2f} s, 95% within "
        f"{np.quantile(seconds, 0.95):.2f} s (target 2), worst {seconds.max():.2f} s"
        f"\n  in Chromium: {', '.join(f'{wait:.2f}' for wait in browser_waits)} s"
        f"\n  slowest scripted: {max(waits, key=lambda wait: wait[1])[0]}; errors: {n_errors}; "
        f"saw another's data: {sum(bool(owners - {own}) for own, owners in enumerate(seen))}; "
        f"saw the queue: {sum(visitor.saw_the_queue for visitor in visitors)}"
    )


async def many_runs(url: str, server: psutil.Process, n_runs: int, newcomers: bool) -> None:
    """Each run is on a new upload, in one tab or else in a new browser each time."""
    megabytes = []

    async def run(visitor, number):
        await visitor.go_to("data")
        await visitor.upload("mine.csv", own_table(0, 5000, 20, seed=number))
        await visitor.click("Find features")
        await visitor.set("Speed", string_array_value={"data": ["Instant"]})
        await visitor.wait_for("Finished at")
        await visitor.go_to("compare")
        await visitor.wait_for("Test accuracy")
        await visitor.go_to("past_runs")
        if (number + 1) % (n_runs // 5) == 0:
            megabytes.append(f"{server.memory_info().rss / 1e6:.0f}")

    async with visit(url) as first:
        for number in range(n_runs):
            if newcomers:
                async with visit(url) as visitor:
                    await run(visitor, number)
            else:
                await run(first, number)
    tabs = "a new browser each" if newcomers else "one tab"
    print(f"{n_runs} runs, {tabs}: {', '.join(megabytes)} MB, after each fifth")


def main() -> None:
    parts = [*TABLES, "memory"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--students", type=int, default=30)
    parser.add_argument("--runs", type=int, default=200)
    arguments = parser.parse_args()
    for size in (size for size in TABLES if size in arguments.only):
        with serve() as url, chromium() as browser:
            with ThreadPoolExecutor(1) as teacher:  # tries it out first, which loads the kernels
                teacher.submit(asyncio.run, attend(url, 0, own_table(0))).result()
            lesson(url, browser, arguments.students, size)
    for newcomers in (False, True) if "memory" in arguments.only else ():
        with serve() as url:
            (server,) = psutil.Process().children()
            asyncio.run(many_runs(url, server, arguments.runs, newcomers))


if __name__ == "__main__":
    main()
