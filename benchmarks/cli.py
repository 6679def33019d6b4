"""Each command from start to exit, on small and large files: `python -m benchmarks.cli`."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

HELP_TARGET = 0.3  # seconds

# Each is written by a process of its own, since a child's peak memory starts from its parent's.
FILES = {
    "small": "pd.read_csv(APP_ROOT / 'sample_data' / 'monks_1.csv')",
    "100000x50": "nominal()",
    "mixed": "mixed()",
    "2000x10000": "wide()",
    "million": "nominal(1_000_000)",
}
WRITER = """import sys, pandas as pd
from benchmarks.large_tables import mixed, nominal, wide
from cifeatures.locations import APP_ROOT
{}.to_csv(sys.argv[1], index=False)"""


def measure(*arguments: str) -> tuple[float, float, float]:
    """Seconds by the clock, seconds of processor time, and peak megabytes."""
    start, command = time.perf_counter(), [sys.executable, "-m", "cifeatures", *arguments]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        messages = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(messages.decode())
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, megabytes


def help_is_quick() -> bool:
    slowest = max(
        median(measure(*command, "--help")[0] for _ in range(5))
        for command in ([], ["construct"], ["apply"], ["compare"], ["scan"], ["reproduce"])
    )
    print(f"The slowest --help takes {slowest:.3f} s; the target is {HELP_TARGET} s.")
    return slowest <= HELP_TARGET


def time_commands(name: str, wanted: list[str], folder: Path) -> None:
    data, model = str(folder / "data.csv"), str(folder / "model.json")
    subprocess.run([sys.executable, "-c", WRITER.format(FILES[name]), data], check=True)
    commands = {
        "construct": ["construct", data, "--save", model, "--force"],
        "apply": ["apply", model, data],
        "compare": ["compare", data, *(["--training-share", "0.7"] * (name != "small"))],
        "scan": ["scan", data, "--order", "2"],
    }
    for command, arguments in commands.items():
        if command in wanted or (command == "construct" and "apply" in wanted):
            if name == "small":
                measure(*arguments)  # so that compiling is not timed
            wall, cpu, megabytes = measure(*arguments)
            print(f"{name:<12}{command:<10}{wall:>8.1f}{cpu:>8.1f}{megabytes:>9.0f}", flush=True)


def main() -> int:
    commands = ["construct", "apply", "compare", "scan"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", nargs="*", choices=FILES, default=list(FILES)[:-1])
    parser.add_argument("--commands", nargs="+", choices=commands, default=commands)
    options = parser.parse_args()
    met = help_is_quick()
    print(f"{'file':<12}{'command':<10}{'wall s':>8}{'CPU s':>8}{'peak MB':>9}")
    with tempfile.TemporaryDirectory() as folder:
        for name in options.files:
            time_commands(name, options.commands, Path(folder))
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
