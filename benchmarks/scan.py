"""An order-3 scan of 2,000 rows by 300 three-valued columns. `python -m benchmarks.scan`

BitEpi, from the `benchmarks` extra, scores the same triples and is asked to record none.
"""

import argparse
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from math import comb

import numpy as np
import pandas as pd

from cifeatures import scan_interactions


def least_seconds(run: Callable[[], object], n_repeats: int) -> tuple[float, float]:
    """By the wall clock and in CPU time; on a busy machine only the second means anything."""
    times = []
    for _ in range(n_repeats):
        wall, cpu = time.perf_counter(), time.process_time()
        run()
        times.append((time.perf_counter() - wall, time.process_time() - cpu))
    return min(wall for wall, _ in times), min(cpu for _, cpu in times)


@contextmanager
def stdout_to_stderr() -> Iterator[None]:
    """BitEpi is a program of its own, whose log would otherwise be recorded as the result."""
    stdout = os.dup(1)
    os.dup2(2, 1)
    yield
    os.dup2(stdout, 1)


def bitepi_seconds(X: pd.DataFrame, y: np.ndarray, n_repeats: int) -> tuple[float, float]:
    from bitepi import Epistasis

    samples = [f"s{row}" for row in range(len(X))]
    genotypes = [["snp", *samples], *([name, *X[name].tolist()] for name in X.columns)]
    cases = [[sample, int(case)] for sample, case in zip(samples, y, strict=True)]
    with tempfile.TemporaryDirectory() as folder, stdout_to_stderr():
        peer = Epistasis(genotypes, cases, working_directory=folder)
        return least_seconds(partial(peer.compute_epistasis, p3=-1, threads=1), n_repeats)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--columns", type=int, default=300)
    parser.add_argument("--values", type=int, default=3, help="of each column")
    parser.add_argument("--classes", type=int, default=2)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--no-peers", action="store_true")
    options = parser.parse_args()
    rng = np.random.default_rng(2027)
    X = pd.DataFrame(rng.integers(options.values, size=(2000, options.columns))).add_prefix("g")
    y = ((X["g1"] + X["g5"] + X["g9"]) % 3 == 0).to_numpy() ^ (rng.random(len(X)) < 0.3)
    if options.classes > 2:
        y = 2 * rng.integers(options.classes // 2, size=len(X)) + y
    X = X.astype("category") if options.values > 3 else X
    print("best triple:", scan_interactions(X, y)["attributes"][0], flush=True)  # and compiles

    seconds = {
        f"ours, {n} thread(s)": least_seconds(
            partial(scan_interactions, X, y, n_jobs=n), options.repeats
        )
        for n in sorted({1, 2, os.cpu_count() or 1})
    }
    if not options.no_peers and (options.values, options.classes) == (3, 2):
        seconds["BitEpi, 1 thread"] = bitepi_seconds(X, y, options.repeats)
    rates = comb(options.columns, 3) / 1e6 / pd.DataFrame(seconds, index=["wall", "CPU"]).T
    print(f"million triples a second\n{rates.round(2).to_string()}")


if __name__ == "__main__":
    main()
