"""Weka's J48 as an oracle for tests and benchmarks. It needs Debian's weka and a JDK."""

import json
import re
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest

JAR = Path("/usr/share/java/weka.jar")
EXAMPLES = Path("/usr/share/doc/weka/examples")

needs_weka = pytest.mark.skipif(
    not (JAR.exists() and shutil.which("javac")), reason="needs Debian's weka and a JDK"
)


class Job(NamedTuple):
    train: Path | tuple[pd.DataFrame, pd.Series]  # an ARFF file, or X and y
    test: pd.DataFrame | None = None  # default: the training rows
    options: tuple[str, ...] = ()


class Result(NamedTuple):
    n_nodes: int
    n_leaves: int
    training_errors: int
    probabilities: np.ndarray  # of the test rows; classes in declared order, or else sorted


def run_j48(jobs):
    """A Result for each job, or None if J48 refuses its data. One JVM runs them all."""
    with tempfile.TemporaryDirectory() as folder:
        lines = []
        for number, (train, test, options) in enumerate(jobs):
            train_path = test_path = train
            if not isinstance(train, Path):
                train_path = test_path = write_arff(Path(folder, f"{number}.arff"), *train)
                if test is not None:
                    test_path = write_arff(Path(folder, f"{number}-test.arff"), *train, rows=test)
            lines.append("\t".join([str(train_path), str(test_path), *options]))
        output = _java(Path(__file__).with_name("J48Oracle.java"), stdin="\n".join(lines))
    answers = map(json.loads, output.splitlines())
    return [answer and Result(*answer[:3], np.array(answer[3])) for answer in answers]


def time_j48(X, y):
    """The build time in seconds that J48's command line reports, and the size of its tree."""
    with tempfile.TemporaryDirectory() as folder:
        path = write_arff(Path(folder, "table.arff"), X, y)
        output = _java("weka.classifiers.trees.J48", "-t", path, "-no-cv")
    seconds = re.search(r"Time taken to build model: ([\d.]+)", output)[1]
    return float(seconds), int(re.search(r"Size of the tree :\s+(\d+)", output)[1])


def write_arff(path, X, y, rows=None):
    """Write X and y, or else `rows` under their header. Values become codes, needing no quotes."""
    header, cells = ["@relation table"], {}
    for position, column in enumerate([*(X[name] for name in X), pd.Series(y)]):
        is_class = position == X.shape[1]
        values = column if rows is None else [None] * len(rows) if is_class else rows[column.name]
        if column.dtype.kind in "iuf" and not is_class:
            header.append(f"@attribute a{position} numeric")
            cells[position] = np.asarray(values, dtype=float)
        else:
            declared = pd.Categorical(column).categories
            names = [f"v{code}" for code in range(len(declared))]
            header.append(f"@attribute a{position} {{{','.join(names)}}}")
            cells[position] = pd.Categorical.from_codes(declared.get_indexer(values), names)
    body = pd.DataFrame(cells).to_csv(header=False, index=False, na_rep="?")
    path.write_text("\n".join([*header, "@data", body]))
    return path


def _java(*arguments, stdin=None):
    command = ["java", "-Xss512m", "-XX:+UseSerialGC", "-Duser.language=en", "-cp", JAR, *arguments]
    return subprocess.run(
        command, input=stdin, stdout=subprocess.PIPE, text=True, check=True
    ).stdout
