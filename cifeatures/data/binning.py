"""Making every column discrete, from training rows alone."""

import math
from collections.abc import Sequence
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cifeatures.blas import one_blas_thread
from cifeatures.data.attributes import (
    MAX_CODES,
    MISSING,
    Binned,
    Codes,
    Discrete,
    Nominal,
    Numeric,
    by_frequency,
    is_numeric,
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
    return discretise_and_encode(X, [y])[0]


def discretise_and_encode(
    X: pd.DataFrame, targets: Sequence[Codes], rows: NDArray[np.intp] | slice = slice(None)
) -> tuple[tuple[Discrete, ...], Codes]:
    """`discretise` with the cuts of every target, and the codes (n_columns, n_rows).

    Only the classes of `rows` guide the cuts.
    """
    codes = np.empty(X.shape[::-1], np.int32)
    attributes: dict[int, Discrete] = {}
    numbers: dict[int, Floats] = {}
    for position, (name, column) in stoppable(enumerate(X.items())):
        read = numbers_or_codes(str(name), column)
        if isinstance(read, tuple):
            attributes[position], codes[position] = read
        else:
            numbers[position] = read
    if numbers:
        columns = [numbers[i] if i in numbers else _partner(codes[i]) for i in range(len(codes))]
        is_nominal = np.array([i not in numbers for i in range(len(codes))])
        cuts = [
            _supervised_cuts([column[rows] for column in columns], is_nominal, y[rows])
            for y in targets
        ]
        names = X.columns.tolist()
        for position, values in stoppable(numbers.items()):
            thresholds = {
                threshold for found in cuts for threshold in _thresholds(values, found[position])
            }
            binned = attributes[position] = Binned(str(names[position]), tuple(sorted(thresholds)))
            codes[position] = binned.codes_of(values)
    return tuple(attributes[i] for i in range(len(codes))), codes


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


def numbers_or_codes(name: str, column: pd.Series) -> Floats | tuple[Nominal, Codes]:
    """The column's numbers if it needs bins, or else its named values and their codes."""
    if is_numeric(column):
        numbers = Numeric(name).encode(column)
        if not _holds_codes(column, numbers):
            return numbers
    nominal, codes = Nominal.with_codes(column)
    is_used = np.bincount(codes + 1, minlength=nominal.n_levels + 1)[1:] > 0
    if is_used.all():
        return nominal, codes
    renumbered = np.append(is_used.cumsum() - 1, MISSING).astype(np.int32)
    return Nominal(name, tuple(compress(nominal.values, is_used))), renumbered[codes]


def _holds_codes(column: pd.Series, numbers: Floats) -> bool:
    first = numbers[:100]
    if len(set(first[~np.isnan(first)].tolist())) > MAX_CODES:
        return False  # settled without hashing a long column
    found = column.unique()
    values = found[~pd.isna(found)]
    return len(values) <= MAX_CODES and all(float(value).is_integer() for value in values)


def _partner(codes: Codes) -> NDArray[np.uint8]:
    return by_frequency(codes + 1, MAX_PARTNER_VALUES).astype(np.uint8)


def _supervised_cuts(
    numbers: list[NDArray[Any]], is_nominal: NDArray[np.bool_], y: Codes
) -> list[set[float]]:
    """For each column, the values just below its cuts."""
    found: list[set[float]] = [set() for _ in numbers]
    y = by_frequency(y, MAX_CLASSES)
    if not y.any():
        return found
    n_rows = min(max(SEARCH_VALUES // len(numbers), MIN_SEARCH_ROWS), MAX_SEARCH_ROWS)
    shuffled = rows_by_turns(y)
    rows = shuffled[:n_rows]
    sample = _taken(numbers, rows)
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


def _taken(columns: list[NDArray[Any]], rows: NDArray[np.intp]) -> Floats:
    return np.fromiter((values[rows] for values in columns), (float, len(rows)), len(columns))


def rows_by_turns(y: Codes) -> NDArray[np.intp]:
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
    scorer = CutScorer(_taken([numbers[column] for column in columns], rows), y[rows])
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
