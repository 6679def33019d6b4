"""A real server on loopback and a real Chromium, for tests and benchmarks."""

import errno
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import Error as BrowserError
from playwright.sync_api import expect, sync_playwright

from cifeatures.dashboard.navigation import GROUPS

ROOT = Path(__file__).parent.parent
CHROMIUM = (
    os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
)
PUBLIC_NAME = "class.test"  # in the browser alone, another name for loopback
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--no-proxy-server",
    # It can reach only our servers.
    f"--host-resolver-rules=MAP {PUBLIC_NAME} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def listens_on_every_interface(url):
    """Such a server holds its port on the other loopback addresses too. Nothing is sent."""
    with socket.socket() as ours:
        try:
            ours.bind(("127.0.0.2", urlsplit(url).port))
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise
            return True
    return False


@contextmanager
def serve(command=(sys.executable, "-m", "streamlit", "run", "app.py"), cwd=ROOT, **environment):
    """Start the dashboard with its own default settings, and yield its address."""
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    environment |= {"STREAMLIT_SERVER_PORT": str(port), "STREAMLIT_SERVER_HEADLESS": "true"}
    with tempfile.TemporaryFile("w+") as log:
        server = subprocess.Popen(
            command, cwd=cwd, env=os.environ | environment, stdout=log, stderr=log
        )
        try:
            _wait_until_up(url, server)
            yield url
        finally:
            server.kill()
            server.wait()
            log.seek(0)
            output = log.read()
            if "Traceback" in output:
                raise RuntimeError(f"The server logged an error:\n{output}")


def _wait_until_up(url, server):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    deadline = time.monotonic() + 60
    while server.poll() is None and time.monotonic() < deadline:
        try:
            direct.open(f"{url}/_stcore/health", timeout=5).close()
            return
        except OSError:
            time.sleep(0.05)
    raise RuntimeError("The server did not start.")


@contextmanager
def chromium():
    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)
        yield browser
        browser.close()


def open_page(browser, url, width=1366, height=768, scheme="light"):
    page = browser.new_page(viewport={"width": width, "height": height}, color_scheme=scheme)
    page.set_default_timeout(60_000)
    page.goto(url)
    return page


def button(page, label):
    return page.get_by_role("button").filter(has=page.get_by_text(label, exact=True)).first


def go_to(page, title):
    """Open a page from the bar at the top, or from the menu that holds it."""
    for menu, group in GROUPS.items():
        if menu and title in (entry[0] for entry in group.values()):
            page.get_by_test_id("stHeader").get_by_text(menu, exact=True).first.click()
    page.locator("a:visible").filter(has_text=title).first.click()


def wait_until_drawn(page):
    page.locator("[data-testid=stApp][data-test-script-state=notRunning]").wait_for()


def choose(page, label, option):
    """A list closes if the page is redrawn or moves under it, so open it until it stays open."""
    box = page.get_by_role("combobox", name=label).first
    for _ in range(20):
        wait_until_drawn(page)
        with suppress(BrowserError):
            box.click(timeout=5000)
            box.fill(option, timeout=5000)
            page.get_by_role("option", name=option, exact=True).click(timeout=2000)
            return
        page.keyboard.press("Escape")
    raise AssertionError(f"{label} does not offer {option}")


def type_into(page, role, label, text):
    box = page.get_by_role(role, name=label, exact=True)
    box.fill(text)
    box.press("Enter")


def download(page, label):
    with page.expect_download() as started:
        button(page, label).click()
    return started.value.path().read_bytes()


def upload(page, name, content, box="Upload a table"):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    wait_until_drawn(page)  # a box is replaced after each upload
    page.get_by_role("region", name=box).locator("input[type=file]").set_input_files(file)
