"""A command that is interrupted, killed or out of disk, in a process of its own."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from cifeatures.cli.progress import Progress
from cifeatures.exports import files
from tests.parallel.local_cluster import ROOT, wait_until

# The real entry point and writer around a stand-in command, which starts in a blink.
STAND_IN = """
import hashlib, os, resource, signal, sys, threading, types
from pathlib import Path
from cifeatures.cli import main
from cifeatures.exports.files import write_together

def write():
    write_together({{Path("old.csv"): b"new", Path("large.csv"): b"x" * 9999}})

def signal_in_the_second_file(number):
    signals = [number, 0]
    os.fsync = lambda _: os.kill(os.getpid(), signals.pop())

def run(_):
    {body}

sys.modules["cifeatures.cli.version"] = types.SimpleNamespace(run=run)
sys.modules["cifeatures.trees.text"] = types.SimpleNamespace(printable=str)  # it loads pandas
sys.exit(main())
"""


def start(*argv, **options):
    return subprocess.Popen(
        [sys.executable, *argv],
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        process_group=0,
        **{"stderr": subprocess.PIPE} | options,
    )


def ending_of(body, **options):
    with start("-c", STAND_IN.format(body=body), "--version", **options) as process:
        try:
            return process.communicate(timeout=60)[1], process.returncode
        finally:
            process.kill()


@pytest.fixture(autouse=True)
def an_old_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("old.csv").write_text("old")


def contents():
    return {path.name: path.read_text() for path in Path().iterdir()}


@pytest.mark.parametrize(
    ("fault", "message", "status"),
    [
        ("signal_in_the_second_file(signal.SIGINT)", "Interrupted.\n", 130),
        ("signal_in_the_second_file(signal.SIGTERM)", "Interrupted.\n", 143),
        ("signal_in_the_second_file(signal.SIGKILL)", "", -9),
        (
            "resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))",
            "cifeatures: error: Cannot write large.csv: File too large.\n",
            1,
        ),
    ],
    ids=["Ctrl-C", "SIGTERM", "SIGKILL", "full disk"],
)
def test_a_fault_in_mid_write_changes_no_file(fault, message, status):
    if status == -9 and files._open_nameless(Path()) is None:
        pytest.skip("This file system has no nameless files, so a hidden draft would stay.")
    assert ending_of(f"{fault}; write()") == (message, status)
    assert contents() == {"old.csv": "old"}


@pytest.mark.parametrize("nameless", [True, False])
def test_a_replaced_file_keeps_its_permissions_and_leaves_no_draft(nameless, monkeypatch):
    if not nameless:
        monkeypatch.setattr(files, "_open_nameless", lambda _: None)
    Path("old.csv").chmod(0o600)
    files.write_together({Path("old.csv"): b"new", Path("other.csv"): b"other"})
    assert contents() == {"old.csv": "new", "other.csv": "other"}
    assert Path("old.csv").stat().st_mode & 0o777 == 0o600


def test_ctrl_c_ends_a_long_call_that_python_cannot_interrupt():
    ring = "threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT]).start()"
    hours = "hashlib.pbkdf2_hmac('sha512', b'', b'', 2**31 - 1)"
    assert ending_of(f"{ring}; {hours}") == ("Interrupted.\n", 130)


def test_a_full_disk_under_stdout_is_one_line():
    with Path("/dev/full").open("w") as full:
        message, status = ending_of("print('result')", stdout=full)
    assert (message, status) == ("cifeatures: error: [Errno 28] No space left on device\n", 1)


def test_ctrl_c_ends_worker_processes_quietly():
    with start("-m", "cifeatures", "reproduce", "table2", "--jobs", "2") as process:
        try:
            command = psutil.Process(process.pid)
            wait_until(
                lambda: sum("LokyProcess" in str(one.cmdline()) for one in command.children()) == 2
            )
            os.killpg(process.pid, signal.SIGINT)  # as a terminal does
            # The pipe stays open for as long as any worker lives.
            assert process.communicate(timeout=60)[1] == "Interrupted.\n"
            assert process.returncode == 130
        finally:
            process.kill()


@pytest.mark.parametrize(
    ("options", "steps", "now", "told"),
    [
        ({}, [(20, 1), (24, 41)], 24, None),  # a slow start, and then 10 steps a second
        ({}, [(2, 1), (6, 3)], 6, "takes about 3 minutes in all"),
        ({"at_most": True}, [(2, 1), (6, 3)], 6, "unless it ends early"),
        ({"at_once": 50}, [], 29, None),
        ({"at_once": 50}, [], 31, "more than a minute"),
        ({"at_once": 50}, [(40, 1)], 40, "about 80 seconds"),
    ],
)
def test_work_over_a_minute_is_estimated_once(options, steps, now, told, monkeypatch):
    clock = [0]
    monkeypatch.setattr("cifeatures.cli.progress.monotonic", lambda: clock[0])
    with Progress("Working", 100, **options) as progress:
        pass
    for clock[0], done in steps:
        progress.reach(done)
    estimate = progress.estimate(now)
    assert told in estimate if told else estimate is None
    assert progress.estimate(now) is None
