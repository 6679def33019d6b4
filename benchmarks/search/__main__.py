"""The default search beside its peers: held-out accuracy, and CPU time of a fit.

python -m benchmarks.search [SUITE ...] [--public FOLDER] [--weka FOLDER]
"""

import argparse
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.random import Generator
from sklearn.pipeline import Pipeline
from threadpoolctl import threadpool_limits

from benchmarks.search import tasks
from benchmarks.search.peers import MODELS
from benchmarks.search.tasks import Task

QUICK_PEERS = ("C4.5", "MFE2/GA", "parity lasso")
SLOW_PEERS = ("MLP", "LightGBM", "gplearn", "scikit-mdr")  # these meet only the first runs

Suite = tuple[Callable[[Generator], Iterator[Task]], int, tuple[str, ...]]  # tasks, runs, peers


def suites(public: Path | None, weka: Path | None) -> dict[str, Suite]:
    found: dict[str, Suite] = {
        "paper": (tasks.paper, 10, QUICK_PEERS + SLOW_PEERS),
        "noisy": (partial(tasks.paper, noise=0.1), 10, QUICK_PEERS + SLOW_PEERS),
        "tables": (tasks.random_tables, 25, (*QUICK_PEERS, "boosting")),
        "three-tables": (partial(tasks.random_tables, hard=True), 10, QUICK_PEERS),
        "random-labels": (tasks.random_labels, 10, ()),
        "wide": (tasks.wide, 5, ("C4.5", "boosting")),
        "record": (tasks.record, 3, ("C4.5",)),
        "varied": (tasks.varied, 3, ("C4.5",)),
        "bundled": (tasks.bundled, 1, ("C4.5",)),
    }
    if public:
        found["public"] = (lambda _: tasks.public(public), 1, ("C4.5", "forest", "boosting"))
    if weka:
        found["ordinary"] = (partial(tasks.ordinary, folder=weka), 2, ("C4.5",))
    return found


def measure(name: str, task: Task, seed: int) -> dict[str, object]:
    start = time.process_time()
    model = MODELS[name](seed).fit(task.X, task.y)
    seconds = time.process_time() - start
    accuracy = 100 * np.mean(model.predict(task.X_test) == task.y_test)
    found = isinstance(model, Pipeline) and bool(getattr(model[0], "features_", False))
    return {"task": task.name, "model": name, "accuracy": accuracy, "s": seconds, "found": found}


def report(results: pd.DataFrame, with_accuracy: bool) -> str:
    by_task = results.groupby(["task", "model"], sort=False).mean()
    table = by_task["accuracy"].unstack(sort=False).round(2)
    ours = by_task.xs("ours", level="model")
    table = table.assign(**{"with features, %": 100 * ours["found"], "our CPU s": ours["s"]})
    table.loc["mean"] = table.mean()
    table.loc["CPU s a fit"] = results.groupby("model")["s"].mean()
    return (table if with_accuracy else table.iloc[:-1, -2:]).round(3).to_string(na_rep="")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help="by default, all of them")
    parser.add_argument("--public", type=Path, help="the 19 public data sets, with peers.csv")
    parser.add_argument("--weka", type=Path, help="Weka's example ARFF files")
    parser.add_argument("--runs", type=int, help="by default, each suite's own number")
    parser.add_argument("--slow-runs", type=int, default=1, help="runs for the slow peers")
    parser.add_argument("--no-peers", action="store_true", help="compare with C4.5 only")
    parser.add_argument("--seed", type=int, default=2027)
    options = parser.parse_args()
    available = suites(options.public, options.weka)
    if unknown := set(options.suites) - set(available):
        parser.error(f"no suite {unknown.pop()!r} with these options; try {', '.join(available)}")
    warnings.simplefilter("ignore")  # the peers' own
    threadpool_limits(1)
    for name in ("ours", "MFE2/GA"):  # compiles the kernels
        measure(name, next(tasks.paper(np.random.default_rng(0), noise=0.2)), 0)

    for title in options.suites or available:
        make_tasks, n_runs, peers = available[title]
        rng, results = np.random.default_rng(options.seed), []
        for run in range(options.runs or n_runs):
            names = [one for one in peers if one not in SLOW_PEERS or run < options.slow_runs]
            for task in make_tasks(rng):
                seed = int(rng.integers(2**31))
                for name in ["ours", *(["C4.5"] if options.no_peers else names)]:
                    results.append(measure(name, task, seed))
        table = report(pd.DataFrame(results), with_accuracy=title != "random-labels")
        print(f"\n{title}\n{table}", flush=True)


if __name__ == "__main__":
    main()
