"""From an upload to its answer on screen, on a warm server: `python -m benchmarks.answer FILE...`

The clock starts when the file is chosen, and stops when the first picture of the answer is drawn.
"""

import argparse
import time
from pathlib import Path
from statistics import median

import psutil

from tests.browser import button, chromium, open_page, serve, upload, wait_until_drawn

IS_THERE = "text => document.body.textContent.includes(text)"


def upload_to_answer(browser, url: str, server: psutil.Process, file: Path) -> list[float]:
    """Seconds until the table is shown, until the answer is, and of the server's CPU."""
    page = open_page(browser, f"{url}/data")
    button(page, "Get the answer").wait_for()
    wait_until_drawn(page)
    start, cpu = time.perf_counter(), sum(server.cpu_times()[:2])
    upload(page, file.name, file.read_bytes())
    page.get_by_role("heading", name=file.name).wait_for()
    wait_until_drawn(page)
    read = time.perf_counter() - start
    button(page, "Get the answer").click()
    page.wait_for_function(IS_THERE, arg="The answer for", polling=25)
    page.locator(".ci-picture").first.wait_for()
    seconds = [read, time.perf_counter() - start, sum(server.cpu_times()[:2]) - cpu]
    page.close()
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    with serve() as url:
        (server,) = psutil.Process().children()
        with chromium() as browser:
            for file in arguments.files:
                runs = range(arguments.repeats + 1)  # the first warms the server
                times = [upload_to_answer(browser, url, server, file) for _ in runs][1:]
                read, answered, cpu = map(median, zip(*times, strict=True))
                print(f"{file.name}: table {read:.1f} s, answer {answered:.1f} s, CPU {cpu:.1f} s")


if __name__ == "__main__":
    main()
