"""Truth tables, as text books, Logisim and Espresso write them.

A line with don't-care inputs stands for several rows. A don't-care output is a missing class.
"""

import re
from bisect import bisect_left
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain, count, islice
from string import hexdigits

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from cifeatures.data.reading import limits
from cifeatures.data.reading.cells import Cells, Declared, texts_of, to_columns
from cifeatures.data.reading.guess import TARGET_NAMES
from cifeatures.data.reading.source import lines_of
from cifeatures.errors import DataError
from cifeatures.wording import quoted

MAX_ROWS = 2**21  # before the rows that several lines cover are merged
FREE = 2  # a don't-care cell, beside 0 and 1
_CODES = dict.fromkeys(("0", "F", "f", "false", "False", "FALSE", "L", "⊥", "N", "no", "No"), 0)
_CODES |= dict.fromkeys(
    ("1", "T", "t", "true", "True", "TRUE", "H", "\u22a4", "Y", "yes", "Yes"), 1
)
_CODES |= dict.fromkeys(("x", "X", "-", "–", "*", "d", "D", "×"), FREE)
_CODES |= {"0.0": 0, "1.0": 1}
_BUS = re.compile(r"(.+)\[(\d{1,2})\.\.0\]")  # Logisim's name for several bits
_BAR = re.compile(r"[|│┃║‖]+")
_RULE = re.compile(r"[\W_]*")
_BITS = re.compile(r"(?:(?i:true|false|yes|no)|[-0-9a-fA-FxXTtLHVwYN*–×\u22a4⊥\s])++")
_PLA = re.compile(rb"(?:\s*+(?:#|\.(?!(?:i|o|mv)\s)[a-z])[^\n]*+)*+\s*+\.(?:i|o|mv)[ \t]+\d")


def read_barred(text: bytes) -> Cells | None:
    """Lines such as `0 1 x | 1`, in which spaces part the columns and a bar the outputs."""
    if not _BAR.search(text[:10_000].decode(errors="ignore")):
        return None
    lines = (line.partition("#")[0] for line in lines_of(text))
    barred = (line for line in lines if _BAR.search(line) and not _RULE.fullmatch(line))
    rows = ([part for part in map(str.strip, _BAR.split(line)) if part] for line in barred)
    top = list(islice(rows, 3))
    if top and re.fullmatch(r"[-01xX\s]+", "".join(top[0])):  # there is no header
        numbers = count(1)
        top.insert(0, [" ".join(f"col{next(numbers)}" for _ in part.split()) for part in top[0]])
    while top and not (bar := _find_bar(*top[:2], has_plain_bars=b"|" in text)):
        del top[0]  # a line such as Inputs | Output may stand above the names
    if not top:
        return None
    groups = list(map(_names_over, *top[:2]))

    def flat(parts: list[list[str]]) -> list[str]:
        return [cell for part in (*parts[:bar], ["|"], *parts[bar:]) for cell in part]

    def cells(row: list[str]) -> list[str]:
        found = flat(list(map(_cells_under, groups, row)))
        if len(row) != len(groups) or len(found) != len(names):
            raise DataError(f"The line {' | '.join(row)[:80]!r} does not fit the header.")
        return found

    names = flat(list(map(_bit_names, groups)))
    columns = to_columns(map(cells, chain(top[1:], rows)))
    return Cells("csv", names, columns, header=True, separator=" ")


def _find_bar(header: list[str], first: Sequence[str] = (), *, has_plain_bars: bool) -> int:
    """How many parts of the `header` stand before the outputs; 0 if it heads no truth table."""
    if not 1 < len(header) == len(first):
        return 0
    groups = list(map(_names_over, header, first))
    wide = [place for place, group in enumerate(groups[:-1]) if len(_bit_names(group)) > 1]
    if not wide and not _BUS.search(header[-1]) and has_plain_bars:
        return 0  # a bar after every column is just a separator
    bar = wide[0] + 1 if wide else len(groups) - 1
    return bar if all(map(_BITS.fullmatch, first[bar - bool(wide) : bar + 1])) else 0


def _names_over(header: str, part: str) -> list[str]:
    """The names of the columns between two bars, whose first row is `part`."""
    is_joined = re.fullmatch("[-01xX]{2,}", part) and not _BUS.search(header)  # ABC over 011
    n_cells = len(part) if is_joined else len(part.split())
    splits = header.split(), re.split(r"\s{2,}|\t|, *", header), list(header)
    return next((names for names in splits if len(names) == n_cells), [header])


def _bit_names(names: list[str]) -> list[str]:
    buses = ((name, _BUS.fullmatch(name)) for name in names)
    return [
        f"{bus[1]}{bit}" if bus else name
        for name, bus in buses
        for bit in range(int(bus[2]) if bus else 0, -1, -1)
    ]


def _cells_under(names: list[str], part: str) -> list[str]:
    cells = [part] if len(names) == 1 else part.split()
    if len(cells) != len(names):
        return list("".join(cells))
    bits: list[str] = []
    for name, cell in zip(names, cells, strict=True):
        if (width := len(_bit_names([name]))) > len(cell):  # then it is in hexadecimal
            cell = "".join(f"{int(c, 16):04b}" if c in hexdigits else c * 4 for c in cell)[-width:]
        bits += [cell] if width == 1 else cell
    return bits


def declare_outputs(cells: Cells, is_new: bool) -> None:
    """If the cells are a truth table, give it a row for each combination, and mark its outputs."""
    if n_inputs := cells.names.index("|") if "|" in cells.names[1:-1] else 0:
        bits = _bit_names([name for name in cells.names if name])  # Logisim's CSV names a bus once
        cells.names = bits if len(bits) == len(cells.names) else cells.names
        del cells.names[n_inputs], cells.columns[n_inputs]
    elif is_new or len(cells.names) > 64:
        return
    # A column that numbers the lines, or names their minterms, is neither input nor output.
    places = []
    for place, column in enumerate(cells.columns):
        if all(texts_of(part) <= _CODES.keys() for part in (column[:9], column)):
            places.append(place)
        elif not ((n_inputs or not place) and _numbers_the_lines(column)):
            return
    if not places:
        return
    names = [cells.names[place] for place in places]
    texts = [pc.utf8_trim_whitespace(cells.columns[place]) for place in places]
    found = [pc.index_in(one, pa.array(_CODES)).fill_null(-1).to_numpy() for one in texts]
    lines = np.column_stack([np.array([*_CODES.values(), -1], np.int8)[one] for one in found])
    if not len(lines) or lines.min() < 0:
        return
    n_inputs = bisect_left(places, n_inputs) if n_inputs else _count_inputs(lines, names)
    if not 0 < n_inputs < len(places):
        return
    if (lines == FREE).any():
        inputs, outputs = lines[:, :n_inputs], lines[:, n_inputs:]
        rows, (off, on) = _covered(inputs, [outputs == 0, outputs == 1], names)
        words = set().union(*map(texts_of, texts))
        spelled = [min((w for w in words if _CODES[w] == bit), default=str(bit)) for bit in (0, 1)]
        if others := [name for name in cells.names if name not in names]:
            cells.notes.append(f"Left out the labels of the table's lines, in {quoted(others)}.")
        cells.names, cells.columns = names, _as_text(rows, on, off, spelled)
        cells.notes.append(f"Read {len(lines):,} lines with don't cares as {len(rows):,} rows.")
        places = list(range(len(names)))
    _mark_outputs(cells, places[n_inputs:])


def _numbers_the_lines(column: pa.ChunkedArray) -> bool:
    digits = [text.strip().lstrip("mM_") for text in column[:4].to_pylist()]
    return digits in (["0", "1", "2", "3"], ["1", "2", "3", "4"])


def _count_inputs(lines: NDArray[np.int8], names: list[str]) -> int:
    """With no bar to tell: the fewest first columns that settle each combination. 0 if none do."""
    last = len(names) - 1
    for n in range(max(2, last * (names[-1].lower() in TARGET_NAMES)), min(last, 20) + 1):
        inputs, outputs = lines[:, :n], lines[:, n:]
        n_rows = (2 ** (inputs == FREE).sum(axis=1)).sum()
        if n_rows == 2**n or (n == last and len(lines) <= 2**n < n_rows):  # lines may overlap
            with suppress(DataError):
                if len(_covered(inputs, [outputs == 0, outputs == 1], names)[0]) == 2**n:
                    return n
    return 0


def read_pla(text: bytes) -> Cells | None:
    """Espresso's format. Its .type says which of the on, don't-care and off sets are listed."""
    if not _PLA.match(text):
        return None
    lines = [line.partition("#")[0].split() for line in lines_of(re.sub(rb"\\\r?\n", b" ", text))]
    keys = {words[0]: words[1:] for words in lines if words and words[0].startswith(".")}
    sizes = [" ".join(keys.get(key, [])) for key in (".i", ".o")]
    if ".mv" in keys or not all(re.fullmatch("[1-9][0-9]{0,3}", size) for size in sizes):
        raise DataError("A PLA file needs .i and .o, with inputs of two values (not .mv).")
    n_inputs, n_outputs = map(int, sizes)
    names = keys.get(".ilb") or [f"x{i}" for i in range(n_inputs)]
    names = names + (keys.get(".ob") or [f"f{i}" for i in range(n_outputs)])
    body = "".join("".join(words) for words in lines if words and not words[0].startswith("."))
    body = body.translate(str.maketrans("xX243", "---1~", "|"))
    width, kind = n_inputs + n_outputs, "".join(keys.get(".type", ["fd"]))
    if len(names) != width or not re.fullmatch(
        f"(?:[-01]{{{n_inputs}}}[-01~]{{{n_outputs}}})*+", body
    ):
        raise DataError(
            f"Each line of this PLA file should have {n_inputs} inputs and {n_outputs} outputs of "
            "0, 1 or -, and .ilb and .ob a name for each."
        )
    if "f" not in kind or "r" not in kind:  # the set that is not listed is all the rest
        body += "-" * n_inputs + "~" * n_outputs
    marks = np.frombuffer(body.encode(), "S1").reshape(-1, width)
    inputs = np.where(marks[:, :n_inputs] == b"-", FREE, marks[:, :n_inputs] == b"1")
    sets = [
        (marks[:, n_inputs:] == mark) & (s in kind)
        for s, mark in zip("rfd", (b"0", b"1", b"-"), strict=True)
    ]
    rows, (off, on, free) = _covered(inputs.astype(np.int8), sets, names)
    on, off = on if "f" in kind else ~off, off if "r" in kind else ~on
    cells = Cells("pla", names, _as_text(rows, on & ~free, off & ~free, ["0", "1"]))
    _mark_outputs(cells, range(n_inputs, width))
    return cells


def _covered(
    inputs: NDArray[np.int8], sets: list[NDArray[np.bool_]], names: list[str]
) -> tuple[NDArray[np.int8], list[NDArray[np.bool_]]]:
    """The combinations that the lines cover, in order, and which of `sets` each output is in.

    The first two sets are where an output is 0 and where it is 1.
    """
    n_rows = np.exp2((inputs == FREE).sum(axis=1).clip(max=60)).sum()
    if n_rows > MAX_ROWS:
        raise DataError(
            f"This truth table's lines stand for more than {MAX_ROWS:,} rows, the limit."
        )
    limits.check_shape(int(n_rows), len(names))
    origins = np.arange(len(inputs))
    for column in np.flatnonzero((inputs == FREE).any(axis=0)):
        is_free = inputs[:, column] == FREE
        inputs, origins = np.r_[inputs, inputs[is_free]], np.r_[origins, origins[is_free]]
        inputs[np.flatnonzero(is_free), column], inputs[len(is_free) :, column] = 0, 1
    packed = np.ascontiguousarray(np.packbits(inputs, axis=1))
    keys = packed.view(f"V{packed.shape[1]}").ravel()
    _, firsts, rows = np.unique(keys, return_index=True, return_inverse=True)
    merged = [pd.DataFrame(one[origins]).groupby(rows).any().to_numpy() for one in sets]
    if (clashes := np.argwhere(merged[0] & merged[1])).size:
        row, output = clashes[0]
        raise DataError(
            f"The truth table makes {names[inputs.shape[1] + output]!r} both 0 and 1 for the "
            f"inputs {' '.join(map(str, inputs[firsts[row]]))}. Correct one of those lines."
        )
    return inputs[firsts], merged


def _as_text(
    rows: NDArray[np.int8], on: NDArray[np.bool_], off: NDArray[np.bool_], spelled: list[str]
) -> list[pa.ChunkedArray]:
    codes = np.c_[rows, np.where(on | off, on, np.int8(FREE))]
    return [pa.chunked_array([pa.array([*spelled, ""]).take(column)]) for column in codes.T]


def _mark_outputs(cells: Cells, outputs: Sequence[int]) -> None:
    cells.target, cells.target_reason = outputs[-1], "it is the truth table's output"
    if len(outputs) > 1:  # whichever is chosen, the others are no attributes
        cells.declared = dict.fromkeys(outputs, Declared(reason="another output"))
        cells.target_reason = "it is the truth table's last output"
