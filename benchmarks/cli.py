"""How long the command line takes from start to exit: `python -m benchmarks.cli`."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from cifeatures.locations import APP_ROOT

HELP_TARGET = 0.3  # seconds


def seconds(arguments: list[str], repeats: int) -> float:
    """The median wall time, after one run that fills the caches."""
    times = []
    for _ in range(repeats + 1):
        start = time.perf_counter()
        command = [sys.executable, "-m", "cifeatures", *arguments]
        subprocess.run(command, check=True, capture_output=True)
        times.append(time.perf_counter() - start)
    return median(times[1:])


def main() -> int:
    slowest_help = 0.0
    for command in ([], ["construct"], ["apply"], ["compare"]):
        taken = seconds([*command, "--help"], repeats=9)
        slowest_help = max(slowest_help, taken)
        print(f"{' '.join(['cifeatures', *command, '--help']):<32}{taken:.3f} s")
    data = str(APP_ROOT / "sample_data" / "monks_1.csv")
    with tempfile.TemporaryDirectory() as folder:
        model = str(Path(folder) / "model.json")
        for command in (
            ["construct", data, "--save", model, "--force"],
            ["apply", model, data],
            ["compare", data],
        ):
            print(f"{command[0] + ' on MONK’s 1':<32}{seconds(command, repeats=3):.3f} s")
    met = slowest_help <= HELP_TARGET
    print(f"Help within {HELP_TARGET} s: {'yes' if met else 'NO'}")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
