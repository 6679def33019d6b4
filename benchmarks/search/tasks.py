"""The learning problems that the default search is measured on."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.random import Generator
from sklearn import datasets

from cifeatures import read_dataset
from cifeatures.data.concepts import PAPER_CONCEPTS, Concept, multiplexer, parities, span

N_TEST_ROWS = 4000
ORDINARY_FILES = (
    "breast-cancer contact-lenses credit-g diabetes glass ionosphere iris labor "
    "segment-challenge soybean unbalanced vote weather.nominal weather.numeric"
)


class Task(NamedTuple):
    name: str
    X: pd.DataFrame
    y: np.ndarray
    X_test: pd.DataFrame
    y_test: np.ndarray


def paper(rng: Generator, noise: float = 0.0) -> Iterator[Task]:
    for name, concept in PAPER_CONCEPTS.items():
        yield _disguised(name, concept.all_rows(), 205, noise, rng)


def random_tables(rng: Generator, hard: bool = False) -> Iterator[Task]:
    """Balanced random tables, each over 3 to 5 of 12 attributes. Their subsets may overlap."""
    X = parities(("a1",)).all_rows().drop(columns="class")

    def table() -> np.ndarray:
        size = rng.integers(3, 6)
        cells = X.to_numpy()[:, rng.choice(12, size, replace=False)] @ 2 ** np.arange(size)
        return rng.permutation(np.arange(2**size) % 2)[cells]

    a, b, c = table(), table(), table()
    labels = {"and": a & b, "or": a | b, "xor": a ^ b, "if-then-else": np.where(a, b, c)}
    if hard:
        labels = {"and of 3": a & b & c, "or of 3": a | b | c, "xor of 3": a ^ b ^ c}
    for name, y in labels.items():
        yield _disguised(name, X.assign(label=y), 205, 0.0, rng)


def wide(rng: Generator) -> Iterator[Task]:
    yield _drawn("parity 5 of 32", parities(span(1, 5), n_attributes=32), 500, 0.1, rng)
    yield _drawn("multiplexer 20", multiplexer(4), 2000, 0.0, rng)
    yield _drawn("multiplexer 37", multiplexer(5), 5000, 0.0, rng)


def record(rng: Generator) -> Iterator[Task]:
    yield _drawn("multiplexer 135", multiplexer(7), 40_000, 0.0, rng)


def random_labels(rng: Generator) -> Iterator[Task]:
    shapes = [(30, 5, 2), (60, 3, 3), (205, 12, 2), (100, 50, 3), (1000, 8, 4), (300, 10, None)]
    for n_rows, n_columns, n_levels in shapes:
        for shares in ([0.5, 0.5], [0.9, 0.1], [0.25] * 4):
            size = (n_rows, n_columns)
            X = pd.DataFrame(rng.integers(n_levels, size=size) if n_levels else rng.random(size))
            y = rng.permutation(
                np.repeat(range(len(shares)), np.ceil(np.multiply(shares, n_rows)).astype(int))
            )[:n_rows]
            yield Task(f"{n_rows} x {n_columns}, {n_levels or 'numeric'}", X, y, X, y)


def varied(rng: Generator) -> Iterator[Task]:
    """Other kinds of column and class. Noise is on the training labels only."""

    def task(
        name: str,
        shape: tuple[int, int],
        n_levels: int | None,
        rule: Callable[[np.ndarray], np.ndarray],
        noise: float = 0.0,
        missing: float = 0.0,
    ) -> Task:
        n_rows, size = shape[0], (shape[0] + N_TEST_ROWS, shape[1])
        x = rng.integers(n_levels, size=size) if n_levels else rng.random(size)
        y = rule(x.T).astype(int)
        X = pd.DataFrame(x).add_prefix("a").mask(rng.random(size) < missing)
        X = X.astype("category") if n_levels else X
        seen = np.where(rng.random(n_rows) < 2 * noise, rng.permutation(y[:n_rows]), y[:n_rows])
        return Task(name, X[:n_rows], seen, X[n_rows:], y[n_rows:])

    table = rng.integers(4, size=(4, 4, 4))
    terms = [rng.choice(30, 4, replace=False) for _ in range(8)]
    yield task("sum mod 3, 3 classes", (600, 15), 3, lambda x: x[:3].sum(0) % 3, 0.05)
    yield task("random table, 4 classes", (1000, 12), 4, lambda x: table[*x[:3]], 0.05)
    yield task(
        "two parities, 4 classes",
        (400, 20),
        2,
        lambda x: x[:3].sum(0) % 2 + x[3:7].sum(0) % 2 * 2,
        0.05,
    )
    yield task(
        "3% positives", (2000, 20), 2, lambda x: x[:3].all(0) & (x[3] ^ x[4]) & (x[5] ^ x[6] ^ x[7])
    )
    yield task("parity, 5% cells missing", (500, 15), 2, lambda x: x[:3].sum(0) % 2, missing=0.05)
    yield task(
        "multiplexer 6, 5% cells missing",
        (600, 12),
        2,
        lambda x: np.choose(2 * x[0] + x[1], x[2:6]),
        missing=0.05,
    )
    yield task(
        "equalities, 8 values", (500, 10), 8, lambda x: (x[0] == x[1]) | (x[2] == x[3]), 0.05
    )
    yield task("majority of 11 among 30", (600, 30), 2, lambda x: x[:11].sum(0) > 5, 0.05)
    yield task(
        "DNF, 8 terms of 4 among 30",
        (1000, 30),
        2,
        lambda x: np.any([x[t].all(0) for t in terms], 0),
        0.05,
    )
    yield task("palindrome of 8", (600, 14), 2, lambda x: (x[:4] == x[7:3:-1]).all(0))
    yield task("parity 9 of 60", (300, 60), 2, lambda x: x[:9].sum(0) % 2)
    yield task(
        "XOR of two thresholds", (500, 10), None, lambda x: (x[0] > 0.3) ^ (x[1] > 0.6), 0.05
    )
    yield task(
        "XOR of three thresholds",
        (1000, 10),
        None,
        lambda x: (x[0] > 0.4) ^ (x[1] > 0.6) ^ (x[2] > 0.5),
    )


def public(folder: Path) -> Iterator[Task]:
    """MONK's has its own test files; the others are cut into three folds."""

    def read(name: str) -> pd.DataFrame:
        return pd.read_csv(next(folder.glob(f"{name}.csv*"))).astype("category")

    for name in pd.read_csv(folder / "peers.csv")["dataset"]:
        if name.startswith("monks"):
            train, test = read(f"{name}_train"), read(f"{name}_test")
            yield Task(name, *_parted(train), *_parted(test))
        else:
            rows = read(name).drop_duplicates() if name.startswith("parity") else read(name)
            yield from _folds(name, *_parted(rows), 3, np.random.default_rng(0))


def ordinary(rng: Generator, folder: Path) -> Iterator[Task]:
    for name in ORDINARY_FILES.split():
        data = read_dataset(folder / f"{name}.arff")
        yield from _folds(name, data.X, data.y.to_numpy(), 5, rng)


def bundled(rng: Generator) -> Iterator[Task]:
    for load in (datasets.load_wine, datasets.load_breast_cancer, datasets.load_digits):
        X, y = load(return_X_y=True, as_frame=True)
        yield from _folds(load.__name__.removeprefix("load_"), X, y.to_numpy(), 5, rng)


def _parted(rows: pd.DataFrame) -> tuple[pd.DataFrame, np.ndarray]:
    return rows.iloc[:, :-1], rows.iloc[:, -1].to_numpy()


def _folds(name: str, X: pd.DataFrame, y: np.ndarray, n: int, rng: Generator) -> Iterator[Task]:
    folds = rng.permutation(len(X)) % n
    for fold in range(n):
        held = folds == fold
        yield Task(name, X[~held], y[~held], X[held], y[held])


def _drawn(name: str, concept: Concept, n_rows: int, noise: float, rng: Generator) -> Task:
    return _disguised(name, concept.draw(n_rows + N_TEST_ROWS, rng), n_rows, noise, rng)


def _disguised(name: str, rows: pd.DataFrame, n_rows: int, noise: float, rng: Generator) -> Task:
    """Shuffle the rows and columns, negate some columns, and flip some training labels."""
    X, y = _parted(rows.iloc[rng.permutation(len(rows))])
    X = X.iloc[:, rng.permutation(X.shape[1])] ^ rng.integers(2, size=X.shape[1])
    flipped = rng.permutation(n_rows) < round(noise * n_rows)
    return Task(name, X[:n_rows], y[:n_rows] ^ flipped, X[n_rows:], y[n_rows:])
