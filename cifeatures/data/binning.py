"""Making every column discrete, from training rows alone."""

import math
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cifeatures.blas import one_blas_thread
from cifeatures.data.attributes import (
    MAX_CODES,
    Binned,
    Codes,
    Discrete,
    Nominal,
    Numeric,
    by_frequency,
    is_numeric,
    plain_value,
)
from cifeatures.data.cuts.scoring import Cut, CutScorer, Floats
from cifeatures.data.cuts.search import find_groups, move_cut
from cifeatures.parallel.stopping import stoppable

FEW_VALUES = 3  # a column with no more numbers than this keeps them all apart
MAX_CUTS = 4  # a column, unless there are more classes to tell apart
MAX_PARTNER_VALUES, MAX_CLASSES = 12, 64  # during the search, rarer ones are pooled
SEARCH_VALUES, MIN_SEARCH_ROWS = 250_000, 1000  # the search sees a sample of about this size
MAX_SEARCH_ROWS, MAX_POLISH_ROWS = 10_000, 100_000


def discretise(X: pd.DataFrame, y: Codes) -> tuple[Discrete, ...]:
    """A discrete attribute for each column, holding only values that these rows have.

    A numeric column is cut where that pays for itself in describing `y`, alone or together with
    other columns. Failing that it is cut near its median, whatever `y` is.
    """
    columns = [column for _, column in X.items()]
    nominals = [_as_nominal(column) for column in stoppable(columns)]
    if all(nominals):
        return tuple(nominal for nominal in nominals if nominal)
    numbers: list[NDArray[Any]] = [
        by_frequency(nominal.encode(column) + 1, MAX_PARTNER_VALUES)
        if nominal
        else Numeric(str(column.name)).encode(column)
        for nominal, column in stoppable(zip(nominals, columns, strict=True))
    ]
    cuts = _supervised_cuts(numbers, np.array([bool(nominal) for nominal in nominals]), y)
    return tuple(
        nominal or Binned(str(column.name), _thresholds(values, column_cuts))
        for nominal, column, values, column_cuts in stoppable(
            zip(nominals, columns, numbers, cuts, strict=True)
        )
    )


def round_between(low: float, high: float) -> float:
    """The number with fewest digits in [low, high), and nearest the middle among those."""
    if math.isinf(low) or math.isinf(high):
        # The threshold must be finite, and should stay near the finite values.
        if high == math.inf:
            return float(math.ceil(low)) if math.isfinite(low) else 0.0
        return min(float(math.ceil(high) - 1), math.nextafter(high, -math.inf))
    middle = low / 2 + high / 2
    if low < 0 < high:
        return 0.0
    for digits in range(17):
        rounded = float(f"{middle:.{digits}e}")
        # A float32 column holds 0.3 as a little more, and 0.3 must not pass for a number below it.
        if low < rounded < high and float(f"{high:.7g}") != rounded:
            return min(rounded, low, key=_n_digits) + 0.0
    return low + 0.0  # never -0.0


def _n_digits(number: float) -> int:
    return len(np.format_float_scientific(abs(number), trim="-").partition("e")[0])


def _as_nominal(column: pd.Series) -> Nominal | None:
    """The column as named values, or None if it needs bins."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        declared, codes = Nominal.with_codes(column)
        used = np.flatnonzero(np.bincount(codes + 1)[1:])
        return Nominal(declared.name, tuple(declared.values[code] for code in used))
    if not is_numeric(column):
        return Nominal.of(column)
    if len(set(column.to_numpy(dtype=float, na_value=0)[:100].tolist())) > MAX_CODES + 1:
        return None  # settled without hashing a long column
    found = column.unique()
    values = found[~pd.isna(found)]
    if len(values) > MAX_CODES or not all(float(value).is_integer() for value in values):
        return None
    return Nominal(str(column.name), tuple(sorted(map(plain_value, values))))


def _supervised_cuts(
    numbers: list[NDArray[Any]], is_nominal: NDArray[np.bool_], y: Codes
) -> list[set[float]]:
    """For each column, the values just below its cuts."""
    found: list[set[float]] = [set() for _ in numbers]
    y = by_frequency(y, MAX_CLASSES)
    if not y.any():
        return found
    n_rows = min(max(SEARCH_VALUES // len(numbers), MIN_SEARCH_ROWS), MAX_SEARCH_ROWS)
    shuffled = _rows_by_turns(y)
    rows = shuffled[:n_rows]
    sample = np.array([values[rows] for values in numbers], dtype=np.float64)
    max_cuts = min(max(MAX_CUTS, int(y.max())), MAX_CODES - 1)
    with one_blas_thread():
        groups, singles = find_groups(sample, is_nominal, y[rows], max_cuts)

    placed = {cut: cut for cut in singles}
    for group in stoppable(groups):
        if len(y) > n_rows:
            placed |= _polish(group, placed, numbers, y, np.sort(shuffled[:MAX_POLISH_ROWS]))
        else:
            placed |= {cut: cut for cut in group}
    for column, value in placed.values():
        found[column].add(value)
    return found


def _rows_by_turns(y: Codes) -> NDArray[np.intp]:
    """The rows in a fixed random order in which the classes take turns, so rare ones get in."""
    rows = np.random.default_rng(0).permutation(len(y))
    rows = rows[np.argsort(y[rows].astype(np.uint8), kind="stable")]  # bytes are radix sorted
    sizes = np.bincount(y)
    turns = np.arange(len(y)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    return rows[np.argsort(turns, kind="stable")]


def _polish(
    group: list[Cut],
    placed: dict[Cut, Cut],
    numbers: list[NDArray[Any]],
    y: Codes,
    rows: NDArray[np.intp],
) -> dict[Cut, Cut]:
    """Where the cuts that a sample gave lie on more `rows`. Those already `placed` stay."""
    columns = sorted({cut.column for cut in group})
    scorer = CutScorer(np.array([numbers[column][rows] for column in columns], float), y[rows])
    local = [Cut(columns.index(cut.column), placed.get(cut, cut).value) for cut in group]
    for position, cut in enumerate(group):
        if cut not in placed and cut.value < np.inf:
            others = local[:position] + local[position + 1 :]
            local[position], _ = move_cut(scorer, others, local[position].column)
    return {cut: Cut(cut.column, new.value) for cut, new in zip(group, local, strict=True)}


def _thresholds(numbers: Floats, cuts: set[float]) -> tuple[float, ...]:
    """Round numbers that split the rows as `cuts` do, or else the unsupervised ones."""
    known = np.sort(numbers)
    known = known[: known.searchsorted(np.inf, "right")]
    gaps = np.flatnonzero(known[:-1] < known[1:])  # gap i follows known[i]
    chosen = [known.searchsorted(cut, "right") - 1 for cut in sorted(cuts) if cut < known[-1]]
    if len(gaps) < FEW_VALUES:
        chosen = list(gaps)
    elif not chosen:
        # Anywhere within a standard error of the median will do, so take a round number.
        distances = np.abs(gaps + 1 - len(known) / 2)
        near = gaps[distances <= max(distances.min(), math.sqrt(len(known)) / 2)]
        return (round_between(float(known[near[0]]), float(known[near[-1] + 1])),)
    return tuple(round_between(float(known[gap]), float(known[gap + 1])) for gap in chosen)
