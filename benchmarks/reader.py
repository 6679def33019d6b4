"""Time `read_dataset` beside `pandas.read_csv`: python -m benchmarks.reader [FILTER]

Peak memory is that of a fresh process, on Linux.
"""

import argparse
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv as arrow_csv

from cifeatures import read_dataset

WORDS = pa.array(["red", "green", "blue", "yellow", "small", "large", "round", "square"])
REMARKS = pa.array(["fine", 'said "no"', "late, again", "two\nlines"])
MIXED = ["words", "codes", "floats", "counts", "gaps"]
TABLES = {  # the kind of each column, and the number of rows; the first eight come to about 50 MB
    "words": (["words"] * 30, 280_000),
    "codes": (["codes"] * 50, 480_000),
    "floats": (["floats"] * 30, 200_000),
    "integers": (["counts"] * 30, 340_000),
    "mixed": (["id", "date", *MIXED * 5], 300_000),
    "unequal rows": (["id", "date", *MIXED * 5], 300_000),
    "quoted lines": (["id", "remarks", *MIXED * 5], 280_000),
    "2,000 x 10,000": (["codes"] * 10_000, 2000),
    "100,000 x 50 mixed": (MIXED * 10, 100_000),
    "1,000,000 x 50 mixed": (MIXED * 10, 1_000_000),
    "1,000,000 x 50 doubles": (["doubles"] * 50, 1_000_000),
}
PEAK = (
    "import sys, cifeatures; cifeatures.read_dataset(sys.argv[1]);"
    "print(open('/proc/self/status').read())"
)


def write_file(name: str, path: Path) -> None:
    rng, (kinds, n_rows) = np.random.default_rng(0), TABLES[name]
    makers = {
        "words": lambda: WORDS.take(rng.integers(len(WORDS), size=n_rows)),
        "remarks": lambda: REMARKS.take(rng.integers(len(REMARKS), size=n_rows)),
        "codes": lambda: rng.integers(0, 3, n_rows),
        "floats": lambda: rng.normal(50, 20, n_rows).round(4),
        "doubles": lambda: rng.normal(50, 20, n_rows),
        "counts": lambda: rng.integers(0, 5000, n_rows),
        "gaps": lambda: pa.array(rng.random(n_rows).round(5), mask=rng.random(n_rows) < 0.05),
        "id": lambda: [f"P{row:07d}" for row in range(n_rows)],
        "date": lambda: np.datetime64("2020-01-01") + rng.integers(0, 2000, n_rows),
    }
    columns = {f"{kind}{i}": makers[kind]() for i, kind in enumerate(kinds)}
    options = arrow_csv.WriteOptions(quoting_style="needed" if "remarks" in kinds else "none")
    arrow_csv.write_csv(pa.table({"class": makers["words"]()} | columns), path, options)
    if name == "unequal rows":  # a title, and no separator before an empty last field
        path.write_bytes(b"Our survey\n" + path.read_bytes().replace(b",\n", b"\n"))


def seconds(read: Callable[[Path], object], path: Path) -> tuple[float, float]:
    """Elapsed time, and CPU time over all threads."""
    wall, cpu = time.perf_counter(), time.process_time()
    read(path)
    return time.perf_counter() - wall, time.process_time() - cpu


def peak_megabytes(path: Path) -> str:
    done = subprocess.run([sys.executable, "-c", PEAK, path], capture_output=True, text=True)
    found = re.search(r"VmHWM:\s*(\d+)", done.stdout)
    return f"{int(found[1]) * 1024 / 1e6:,.0f}" if found else "-"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("filter", nargs="?", default="", help="only tables with this in their name")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    print(f"Best of {options.repeats}, in seconds.")
    titles = "file MB", "pandas", "ours", "ratio", "CPU ratio", "peak MB"
    print(f"{'table':24}", *(f"{title:>9}" for title in titles))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for name in filter(lambda name: options.filter in name, TABLES):
            write_file(name, path)
            readers = partial(pd.read_csv, skiprows=int(name == "unequal rows")), read_dataset
            runs = [[seconds(read, path) for read in readers] for _ in range(options.repeats)]
            (peer, peer_cpu), (ours, our_cpu) = np.min(runs, axis=0)
            figures = (f"{one:9.2f}" for one in (peer, ours, ours / peer, our_cpu / peer_cpu))
            size = f"{path.stat().st_size / 1e6:9.0f}"
            print(f"{name:24}", size, *figures, f"{peak_megabytes(path):>9}", flush=True)


if __name__ == "__main__":
    main()
