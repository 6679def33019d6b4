"""A saved model's size, and `cifeatures apply` beside reading the file: python -m benchmarks.apply

Each model comes from the default search on 50,000 rows by 30 columns, and is applied to a million
new rows. Times are CPU seconds, in a process that has loaded its libraries.
"""

import io
import tempfile
import time
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv as arrow_csv

from cifeatures import read_dataset
from cifeatures.cli import main as command

KINDS = ("numbers", "numbers with gaps", "codes")


def write_file(kind: str, n_rows: int, path: Path) -> None:
    """The columns' effects add up, which gives the widest features and the largest trees."""
    rng = np.random.default_rng(n_rows)
    X = rng.integers(0, 5, (n_rows, 30)) if kind == "codes" else rng.normal(2, 1, (n_rows, 30))
    y = (X - 2) @ np.linspace(-1, 1, 30) + rng.logistic(size=n_rows) > 0
    is_gap = rng.random(X.shape) < 0.05 * ("gaps" in kind)
    columns = {f"x{i}": pa.array(X[:, i].round(3), mask=is_gap[:, i]) for i in range(30)}
    arrow_csv.write_csv(pa.table(columns | {"class": y.astype(int)}), path)


def seconds(work: Callable[..., object], *arguments: Any) -> float:
    start = time.process_time()
    with redirect_stdout(io.StringIO()), redirect_stderr(told := io.StringIO()):
        result = work(*arguments)
    if work is command and result:
        raise RuntimeError(told.getvalue())
    return time.process_time() - start


def main() -> None:
    print("| Columns | Saved model, MB | `apply` | `read_dataset` | `pandas.read_csv` |")
    for kind in KINDS:
        with tempfile.TemporaryDirectory() as folder:
            old, new, model, out = (Path(folder, n) for n in ("a.csv", "b.csv", "m.json", "c.csv"))
            write_file(kind, 50_000, old)
            write_file(kind, 1_000_000, new)
            seconds(command, ["construct", str(old), "--save", str(model)])
            times = (
                seconds(command, ["apply", str(model), str(new), "--output", str(out)]),
                seconds(read_dataset, new),
                seconds(pd.read_csv, new),
            )
            cells = [kind, f"{model.stat().st_size / 1e6:.2f}", *(f"{one:.1f}" for one in times)]
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
