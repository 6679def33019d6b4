"""Time `read_dataset` beside `pandas.read_csv` on 50 MB files: python -m benchmarks.reader"""

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from cifeatures import read_dataset

TARGET_RATIO = 1.5
WORDS = np.array(["red", "green", "blue", "yellow", "small", "large", "round", "square"])


def make_table(kind: str, n_rows: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    makers = {
        "words": lambda: rng.choice(WORDS, n_rows),
        "codes": lambda: rng.integers(0, 3, n_rows),
        "floats": lambda: rng.normal(50, 20, n_rows).round(4),
        "counts": lambda: rng.integers(0, 5000, n_rows),
        "gaps": lambda: np.where(rng.random(n_rows) < 0.05, np.nan, rng.random(n_rows).round(5)),
        "id": lambda: [f"P{row:07d}" for row in range(n_rows)],
        "date": lambda: np.datetime64("2020-01-01") + rng.integers(0, 2000, n_rows),
    }
    columns = {
        "words": ["words"] * 30,
        "codes": ["codes"] * 50,
        "floats": ["floats"] * 30,
        "integers": ["counts"] * 30,
        "mixed": ["id", "date", *["words", "codes", "floats", "counts", "gaps"] * 5],
        "wide": ["codes"] * 10_000,
    }[kind]
    table = {f"{maker}{i}": makers[maker]() for i, maker in enumerate(columns)}
    return pd.DataFrame(table | {"class": rng.choice(["yes", "no"], n_rows)})


def write_file(kind: str, path: Path, megabytes: float) -> None:
    sample = make_table(kind, 100).to_csv(index=False, header=False)
    make_table(kind, int(megabytes * 1e6 * 100 / len(sample))).to_csv(path, index=False)


def seconds(read: Callable[[Path], object], path: Path) -> tuple[float, float]:
    """Elapsed time, and CPU time over all threads."""
    wall, cpu = time.perf_counter(), time.process_time()
    read(path)
    return time.perf_counter() - wall, time.process_time() - cpu


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=float, default=50)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    print(f"Best of {options.repeats}, in seconds; the target is a ratio of {TARGET_RATIO}.")
    print(f"{'table':10}{'pandas':>8}{'ours':>8}{'ratio':>8}{'CPU ratio':>11}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for kind in ("words", "codes", "floats", "integers", "mixed", "wide"):
            write_file(kind, path, options.megabytes)
            runs = [
                [seconds(read, path) for read in (pd.read_csv, read_dataset)]
                for _ in range(options.repeats)
            ]
            (peer, peer_cpu), (ours, our_cpu) = np.min(runs, axis=0)
            print(f"{kind:10}{peer:8.2f}{ours:8.2f}{ours / peer:8.2f}{our_cpu / peer_cpu:11.2f}")


if __name__ == "__main__":
    main()
