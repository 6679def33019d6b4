"""Scripted visitors on a server that is hosted for a class, but listens on loopback alone."""

import asyncio
import os
import signal
import socket
import sys
from collections import Counter

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from cifeatures.cli import main
from cifeatures.dashboard.server.launch import streamlit_options
from tests.browser import serve
from tests.classroom import hold_lesson, own_table
from tests.dashboard.test_run import wait_until
from tests.visitor import visit

# On a signal, the server lists the names of its threads and the types of its objects.
HOSTING = """
import gc, os, pathlib, signal, sys, threading
from cifeatures.cli import main
from cifeatures.dashboard.server import startup
from cifeatures.dashboard.state import history
from cifeatures.dashboard.state import workspace
history.MAX_RUNS, workspace.MAX_HOURS, startup.SECONDS_BETWEEN_SWEEPS = 2, 0, 1
folder = pathlib.Path(sys.argv[1])
def take_census(*_):
    gc.collect()
    names = [thread.name for thread in threading.enumerate()]
    names += [type(item).__name__ for item in gc.get_objects()]
    (folder / "draft").write_text(" ".join(names))
    (folder / "draft").replace(folder / "census")
signal.signal(signal.SIGUSR1, take_census)
(folder / "pid").write_text(str(os.getpid()))
main(["--no-browser", "--host", "class.test", "--listen", "127.0.0.1"])
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("classroom")


@pytest.fixture(scope="module")
def url(folder):
    settings = {
        "STREAMLIT_RUNNER_FAST_RERUNS": "true",  # as some hosts insist
        "STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL": "1",
    }
    with serve([sys.executable, "-c", HOSTING, str(folder)], **settings) as url:
        yield url


def census(folder):
    listing = folder / "census"
    listing.unlink(missing_ok=True)
    os.kill(int((folder / "pid").read_text()), signal.SIGUSR1)
    wait_until(listing.exists)
    return Counter(listing.read_text().split())


def count_jobs(folder):
    return census(folder)["cifeatures-job"]


def wait_until_all_is_forgotten(url, folder):
    async def call_in():  # Streamlit's main loop holds the last session that it served
        async with visit(url, "apply"):  # a page that holds nothing
            pass

    asyncio.run(call_in())
    wait_until(lambda: census(folder)["Study"] == 0)


def test_a_class_meets_no_error_and_only_its_own_data(url, folder):
    tables = [own_table(student, n_rows=200, n_columns=6) for student in range(8)]
    visitors = asyncio.run(hold_lesson(url, tables, speed="Instant"))
    assert [visitor.errors for visitor in visitors] == [[]] * 8
    assert [visitor.owners_seen for visitor in visitors] == [{student} for student in range(8)]
    wait_until(lambda: count_jobs(folder) == 0)


async def start_an_endless_run(visitor, clicks=1):
    await visitor.set("Speed", string_array_value={"data": ["Slow"]})
    for label in ("Generation limit", "Patience"):
        await visitor.set(label, double_array_value={"data": [200]})
    await visitor.click("Run", times=clicks)
    await visitor.wait_for("Validation accuracy")


def test_a_double_click_starts_one_search_which_ends_when_its_work_is_forgotten(url, folder):
    async def click_and_leave():
        async with visit(url, "evolve") as visitor:
            await start_an_endless_run(visitor, clicks=2)
            return count_jobs(folder)

    assert asyncio.run(click_and_leave()) == 1
    wait_until_all_is_forgotten(url, folder)  # the search itself would take minutes
    assert count_jobs(folder) == 0


def test_clearing_frees_the_upload_while_the_tab_is_still_open(url, folder):
    async def search_and_clear():
        async with visit(url, "data") as visitor:
            await visitor.upload("mine.csv", own_table(1, 200, 6))
            await visitor.click("Find features")
            await visitor.wait_for("Finished at")
            for page in ("features", "compare", "data"):
                await visitor.go_to(page)
            assert census(folder)["SearchRun"] == 1
            await visitor.click("Clear everything")
            await visitor.wait_for("Bring your own data")
            return census(folder)

    wait_until_all_is_forgotten(url, folder)
    left = asyncio.run(search_and_clear())
    assert (left["SearchRun"], left["Result"], left["Study"]) == (0, 0, 1)  # the opening sample's


def test_an_upload_ends_the_search_and_marks_its_result_as_old(url, folder):
    async def upload_in_mid_run():
        async with visit(url, "evolve") as visitor:
            await start_an_endless_run(visitor)
            await visitor.go_to("data")
            await visitor.upload("mine.csv", own_table(1))
            await visitor.wait_for("student1x0")
            released = {"uploaded_file_info": [{"name": "mine.csv", "file_id": "released"}]}
            await visitor.set("Upload a table", file_uploader_state_value=released)
            assert visitor.sees("student1x0") and visitor.errors == []
            await visitor.go_to("evolve")
            assert visitor.sees("Press **Run**") and not visitor.sees("Validation accuracy")
            await visitor.go_to("features")
            assert visitor.sees("Find features in the new data") and visitor.sees("halted by hand")
            wait_until(lambda: count_jobs(folder) == 0)

    asyncio.run(upload_in_mid_run())


def test_old_tables_and_searches_are_let_go(url, folder):
    async def count_after_each_run():
        async with visit(url, "evolve") as visitor:
            await visitor.set("Speed", string_array_value={"data": ["Instant"]})
            for seed in range(7):
                await visitor.go_to("data")
                await visitor.upload("mine.csv", own_table(1, 200, 6, seed))
                await visitor.click("Find features")
                await visitor.wait_for("Finished at")
                for page in ("features", "compare", "follow", "past_runs", "export"):
                    await visitor.go_to(page)
                yield census(folder)

    async def growth():
        counts = [count async for count in count_after_each_run()]
        return counts[2], counts[-1] - counts[2]

    early, grown = asyncio.run(growth())
    for kind in ("RawTable", "Study", "Problem", "Result"):
        assert early[kind] > 0
        assert grown[kind] < 3, kind  # four more runs, so a leak would be four more


def test_only_the_name_given_to_host_is_served(url):
    port = int(url.rpartition(":")[2])

    def knock(name):
        line = socket.create_connection(("127.0.0.1", port))
        with line, connect(f"ws://{name}:{port}/_stcore/stream", sock=line):
            pass

    knock("class.test")
    with pytest.raises(InvalidStatus):
        knock("other.test")


def test_other_machines_are_let_in_only_on_request(capsys):
    assert streamlit_options(None, None, None) == []
    assert "--server.address=0.0.0.0" in streamlit_options(None, "class.test", None)
    assert main(["--listen", "127.0.0.1"]) == main(["--host", "http://class.test:80"]) == 1
    assert "A port goes in --port" in capsys.readouterr().err
