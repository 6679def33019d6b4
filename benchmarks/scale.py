"""Long, wide and awkward tables, beside the targets for them.

python -m benchmarks.scale [rows] [wide] [methods] [trees] [--only WORD ...]

Every measurement runs in a fresh process. Times are CPU seconds. Memory is the peak of the whole
process, the table and the libraries included. `--only` keeps the lines that have every WORD.
"""

import argparse
import pickle
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from itertools import product

import numpy as np
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_limits

from benchmarks.scale_tables import planted_pair, staircase, table
from cifeatures import C45Classifier, C45RulesClassifier, DataError, FeatureConstructor
from cifeatures.methods.registry import METHODS
from cifeatures.parallel.stopping import cancel_scope
from cifeatures.trees.dot import tree_dot
from cifeatures.trees.drawing import tree_svg
from cifeatures.trees.text import tree_text

SIZES = (10_000, 100_000, 1_000_000)
AWKWARD = {  # arguments for `table`
    "long": ("mixed", "additive", 100_000),
    "wide": ("mixed", "additive", 1000, 5000),
    "50 classes": ("mixed", "additive", 20_000, 50, 50),
    "many values": ("many values", "additive", 20_000),
}
Filter = Callable[[str], bool]


def in_fresh_process(measure, *arguments):
    """What `measure` returns, and the process's peak memory in MB."""
    with ProcessPoolExecutor(max_tasks_per_child=1) as pool:
        return pool.submit(_with_peak, measure, *arguments).result()


def _with_peak(measure, *arguments):
    threadpool_limits(1)
    result = measure(*arguments)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return *result, peak / (2**20 if sys.platform == "darwin" else 2**10)


def timed(function, *arguments):
    start = time.process_time()
    result = function(*arguments)
    return time.process_time() - start, result


def warmed(model):
    """`model` after a small fit, so that loading its kernels is not timed."""
    model.fit(*table("bits", "interacting", 100, 6))
    return model


def default_pipeline():
    return warmed(make_pipeline(FeatureConstructor(random_state=0), C45Classifier()))


def fit_long(columns, target, n_rows):
    return timed(default_pipeline().fit, *table(columns, target, n_rows))[:1]


def fit_wide():
    X, y, pair = planted_pair()
    seconds, model = timed(default_pipeline().fit, X, y)
    return seconds, [feature.attributes for feature in model[0].features_[:1]] == [pair]


def watch(key, shape):
    """Seconds in all; the longest wait for a snapshot, and for a call to stop to be heard."""
    method, (X, y) = warmed(METHODS[key](random_state=0)), table(*AWKWARD[shape])
    snapshots, chances = [time.process_time()], []
    try:
        with cancel_scope(lambda: chances.append(time.process_time())):
            snapshots.extend(time.process_time() for _ in method.search(X, y))
    except DataError:
        return time.process_time() - snapshots[0], None, None
    for feature in method.features_:
        chances.append(time.process_time())
        feature.formula, feature.truth_table()
    chances = sorted([*snapshots, *chances, time.process_time()])
    return chances[-1] - chances[0], np.diff(snapshots).max(), np.diff(chances).max()


def fit_and_show(shape):
    X, y = staircase() if shape == "deep" else table(*AWKWARD[shape])
    seconds, model = timed(warmed(C45Classifier()).fit, X, y)
    shown = [timed(show, model.tree_)[0] for show in (tree_text, tree_dot, tree_svg, pickle.dumps)]
    rules_seconds, _ = timed(C45RulesClassifier().fit, X, y)
    return model.n_nodes_, model.depth_, seconds, *shown, rules_seconds


def rows(wanted: Filter) -> None:
    print("Default search and tree, 50 columns. Targets: 10 s at 100,000 rows, 2,048 MB at a")
    print("million, and at most 12 times the seconds and the memory for ten times the rows.")
    print("| Table | 10,000: s | 100,000: s | 1,000,000: s | MB | Most growth: s | MB | Targets |")
    for kind in product(("nominal", "numeric", "mixed"), ("additive", "interacting", "noise")):
        if wanted(name := ", ".join(kind)):
            measured = np.array([in_fresh_process(fit_long, *kind, size) for size in SIZES])
            (seconds, peaks), growth = measured.T, (measured[1:] / measured[:-1]).max(axis=0)
            is_met = seconds[1] <= 10 and peaks[2] <= 2048 and growth.max() <= 12
            figures = [f"{one:.1f}" for one in (*seconds, *growth)]
            _line(name, *figures[:3], f"{peaks[2]:.0f}", *figures[3:], _verdict(is_met))


def wide(_: Filter) -> None:
    seconds, is_found, peak = in_fresh_process(fit_wide)
    print("A planted pair among 10,000 three-valued columns of 2,000 rows. Target: found in 30 s.")
    outcome = "Found" if is_found else "Not found"
    print(f"{outcome} in {seconds:.1f} s and {peak:.0f} MB: {_verdict(is_found and seconds <= 30)}")


def methods(wanted: Filter) -> None:
    print("Seconds in all / longest wait for a snapshot / for a stop / MB. Target: waits of 1 s.")
    _line("Method", *AWKWARD)
    for key in METHODS:
        cells = [_watched(key, shape) if wanted(f"{key} {shape}") else "" for shape in AWKWARD]
        if any(cells):
            _line(key, *cells)


def trees(wanted: Filter) -> None:
    print("| Table | Nodes | Depth | Fit, s | Text | DOT | SVG | Pickle | C4.5Rules | MB |")
    for shape in filter(wanted, [*AWKWARD, "deep"]):
        n_nodes, depth, *seconds, peak = in_fresh_process(fit_and_show, shape)
        _line(shape, f"{n_nodes:,}", depth, *(f"{one:.2f}" for one in seconds), f"{peak:.0f}")


def _watched(key, shape):
    seconds, wait, stop, peak = in_fresh_process(watch, key, shape)
    if wait is None:
        return f"refused in {seconds:.1f}"
    return f"{seconds:.1f} / {wait:.1f} / {stop:.1f} / {peak:.0f}"


def _verdict(is_met):
    return "met" if is_met else "MISSED"


def _line(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def main() -> None:
    parts = {part.__name__: part for part in (rows, wide, methods, trees)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(parts))
    parser.add_argument("--only", nargs="+", default=[], metavar="WORD")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(parts):
        parser.error(f"no part {unknown.pop()!r}; try {', '.join(parts)}")
    for name in options.parts or parts:
        parts[name](lambda line: all(word in line for word in options.only))
        print()


if __name__ == "__main__":
    main()
