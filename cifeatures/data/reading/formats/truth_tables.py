"""Truth tables, as text books, Logisim and Espresso write them.

A line with don't-care inputs stands for several rows. A don't-care output is a missing class.
"""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from itertools import chain, islice
from statistics import mode
from string import hexdigits

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from cifeatures.data.reading import limits
from cifeatures.data.reading.cells import (
    Cells,
    Declared,
    Grid,
    is_empty,
    rows_of,
    texts_of,
    to_columns,
)
from cifeatures.data.reading.guess import TARGET_NAMES
from cifeatures.data.reading.source import lines_of
from cifeatures.data.values import is_number
from cifeatures.errors import DataError
from cifeatures.wording import counted, quoted

MAX_ROWS = 2**21  # before the rows that several lines cover are merged
FREE, STRAY = -1, -2  # the codes of a don't care, and of a cell that is no bit
Codes = NDArray[np.signedinteger]  # a row for each line

_CODES = {
    **dict.fromkeys(("0", "0.0", "false", "False", "FALSE", "no", "No", *"FfLNn⊥"), 0),
    **dict.fromkeys(("1", "1.0", "true", "True", "TRUE", "yes", "Yes", *"TtHYy\u22a4"), 1),
    **dict.fromkeys("xX-–*dD×", FREE),
}
_JOINED = re.compile("[-01xX]{2,}")
_BUS = re.compile(r"(.+)\[(\d{1,2})\.\.0\]")  # Logisim's name for several bits
_BAR = re.compile(r"[|│┃║‖]+")
_PLA = re.compile(rb"(?:\s*+(?:#|\.(?!(?:i|o|mv)\s)[a-z])[^\n]*+)*+\s*+\.(?:i|o|mv)[ \t]+\d")


def read_barred(text: bytes) -> Cells | None:
    """Lines such as `0 1 x | 1`, in which spaces part the columns and a bar the outputs."""
    if not _BAR.search(text[:10_000].decode(errors="ignore")):
        return None
    lines = (line.partition("#")[0] for line in lines_of(text))
    barred = (line for line in lines if _BAR.search(line) and re.search(r"[^\W_]|⊥|\u22a4", line))
    rows = ([part for part in map(str.strip, _BAR.split(line)) if part] for line in barred)
    top = list(islice(rows, 3))
    if top and re.fullmatch(r"[-01xX\s]+", "".join(top[0])):  # there is no header
        top.insert(0, [""] * len(top[0]))
    while top and not (bar := _find_bar(*top[:2], has_plain_bars=b"|" in text)):
        del top[0]  # a line such as Inputs | Output may stand above the names
    if not top:
        return None
    groups = list(map(_names_over, *top[:2]))

    def flat(parts: list[list[str]]) -> list[str]:
        return [cell for part in (*parts[:bar], ["|"], *parts[bar:]) for cell in part]

    def cells(row: list[str]) -> list[str]:
        found = list(map(_cells_under, groups, row))
        if len(row) != len(groups) or [*map(len, found)] != [*map(len, groups)]:
            raise DataError(f"The line {' | '.join(row)[:80]!r} does not fit the header.")
        return flat(found)

    columns = to_columns(map(cells, chain(top[1:], rows)))
    return Cells("csv", flat(groups), columns, header=any(top[0]), separator=" ")


def _find_bar(header: list[str], first: Sequence[str] = (), *, has_plain_bars: bool) -> int:
    """How many parts of the `header` stand before the outputs; 0 if it heads no truth table."""
    if not 1 < len(header) == len(first) or '"' in first[0]:
        return 0
    for place, (names, part) in enumerate(zip(header[:-1], first, strict=False)):
        are_bits = len(part.split()) > 1 and set(part.split()) <= _CODES.keys()
        if (are_bits and len(_names_over(names, part)) > 1) or _BUS.search(names):
            return place + 1
    is_joined = len(header) == 2 and _joined_width(header[0], {first[0]}) > 1
    # Otherwise a plain bar after every column is just a separator.
    is_drawn = not has_plain_bars and first[-1].split()[0] in _CODES
    return len(header) - 1 if is_joined or is_drawn or _BUS.search(header[-1]) else 0


def _names_over(header: str, part: str) -> list[str]:
    """The names of the columns between two bars, whose first row is `part`."""
    if not header:
        return [""] * len(part.split())
    splits = header.split(), re.split(r"\s{2,}|\t|, *", header), list(header)
    return next((names for names in splits if len(names) == len(part.split())), [header])


def _cells_under(names: list[str], part: str) -> list[str]:
    cells = [part] if len(names) == 1 else part.split()
    return cells if len(cells) == len(names) else list("".join(cells))


def read_bits(cells: Cells, expected: Collection[str]) -> None:
    """If the cells are a truth table, give it a row for each combination, and mark its outputs.

    `expected` has a model's column names. In its new file, only a bar makes a truth table.
    """
    if has_bar := "|" in cells.names[1:-1]:
        named = [name for name in cells.names if name]  # Logisim's CSV names a bus once
        bits = [bit for name in named for bit in _bit_names(name, _bus_width(name))]
        cells.names = bits if len(bits) == len(cells.names) else cells.names
    elif len(cells.names) > 64 or not cells.columns or not len(cells.columns[0]):
        return
    _split_joined_bits(cells, expected, has_bar)
    if bar := has_bar and cells.names.index("|"):
        del cells.names[bar], cells.columns[bar]
    if has_bar or not expected:
        _find_outputs(cells, bar)


def _split_joined_bits(cells: Cells, expected: Collection[str], has_bar: bool) -> None:
    """Give each bit a column, where a table of bits joins some: 011 under ABC, or under B[2..0]."""
    widths, n_others = [], 0
    for name, column in zip(cells.names, cells.columns, strict=True):
        is_joined = not _BUS.fullmatch(name) and _joined_width(name, texts_of(column[:32])) > 1
        widths.append(_joined_width(name, texts_of(column)) if is_joined else _bus_width(name))
        n_others += widths[-1] == 1 and not (_holds_bits(column) or is_empty(column))
    are_codes = not expected and len(cells.columns[0]) > 2 ** sum(widths)  # whole rows repeat
    if max(widths) < 2 or (not has_bar and (n_others > 1 or are_codes)):
        return
    names = [*chain(*map(_bit_names, cells.names, widths))]
    if expected and set(expected).isdisjoint(set(names) - set(cells.names)):
        return
    columns = [*chain(*map(_bit_columns, cells.names, cells.columns, widths))]
    if all(map(is_empty, columns[len(cells.names) :])):  # A B C F over 011 1
        names, columns = cells.names, columns[: len(cells.names)]
    cells.names, cells.columns = names, columns
    cells.notes.append("Read bits that are written together as a column each.")


def _joined_width(name: str, texts: set[str]) -> int:
    """How many bits each text joins, or else 1. Under a name such as ABC, 110 is not a number."""
    width = mode(map(len, texts or {""}))
    fitting = {text for text in texts if len(text) == width and _JOINED.fullmatch(text)}
    are_bits = len(texts - fitting) <= (len(texts) > 5)  # among many, one may be mistyped
    are_padded = {text.lstrip("0") for text in fitting} <= {"", "1"}
    are_plain = are_padded or all(re.fullmatch(r"-?1\d*|\D*", text) for text in fitting)
    is_spelled_out = name.isupper() and len(name) >= width > 2
    return width if are_bits and (is_spelled_out or not are_plain) else 1


def _bus_width(name: str) -> int:
    return int(bus[2]) + 1 if (bus := _BUS.fullmatch(name)) else 1


def _bit_names(name: str, width: int) -> list[str]:
    """ABC is A, B and C, and a bus B[1..0] is B1 and B0. Any other name is numbered."""
    if bus := _BUS.fullmatch(name):
        return [f"{bus[1]}{bit}" for bit in reversed(range(width))]
    splits = [name], re.split("[ ,]+", name), re.findall(r"[^\W\d_]_?\d*", name)
    numbered = [name and f"{name}{bit}" for bit in range(1, width + 1)]
    return next((names for names in splits if len(set(names)) == len(names) == width), numbered)


def _bit_columns(name: str, column: pa.ChunkedArray, width: int) -> Grid:
    def bits(cell: str) -> str:
        if len(cell) < width and _BUS.fullmatch(name):  # then it is in hexadecimal
            cell = "".join(f"{int(c, 16):04b}" if c in hexdigits else c * 4 for c in cell)[-width:]
        if cell and (len(cell) != width or not _JOINED.fullmatch(cell)):
            raise DataError(f"{cell[:80]!r} in column {name!r} should have {width} bits.")
        return cell or " " * width

    return to_columns(bits(cell.strip()) for cell in column.to_pylist()) if width > 1 else [column]


def _holds_bits(column: pa.ChunkedArray) -> bool:
    top = column[:32].to_pylist()
    return 2 * sum(cell.strip() in _CODES for cell in top) > len(top)


def _find_outputs(cells: Cells, bar: int) -> None:
    """`bar` is the number of columns before the bar, or 0 if there is none."""
    bits = [place for place, column in enumerate(cells.columns) if _holds_bits(column)]
    others = [place for place in range(len(cells.names)) if place not in bits]
    if not bits or len(others) > 2:
        return
    lines = np.column_stack([_codes(cells.columns[place]) for place in bits])
    if (lines == FREE)[:, (lines >= 0).any(axis=0) | bool(bar)].any():
        _spell_out(cells, lines, bits, others, bar)
    elif lines.min() != STRAY and all(_numbers_the_lines(cells.columns[i]) for i in others):
        n_inputs = sum(place < bar for place in bits) if bar else _count_inputs(lines, cells.names)
        if 0 < n_inputs < len(bits):
            _mark_outputs(cells, bits[n_inputs:])


def _spell_out(cells: Cells, lines: Codes, bits: list[int], others: list[int], bar: int) -> None:
    """Replace `lines` that have don't cares by rows. They come from the columns at `bits`."""
    is_stray = (lines == STRAY).any(axis=1)
    words = set().union(*(texts_of(cells.columns[place]) for place in bits)) & _CODES.keys()
    spelled = [min((w for w in words if _CODES[w] == bit), default=str(bit)) for bit in (0, 1)]
    marks = sorted(word for word in words if _CODES[word] == FREE)
    lines, labels = lines[~is_stray], [spelled] * len(bits)
    names = [cells.names[place] for place in bits]
    # A dash is also a mark for missing, so only a table that it completes makes it a don't care.
    may_lack = not {"-", "–"}.issuperset(marks)
    n_inputs = sum(place < bar for place in bits) if bar else _count_inputs(lines, names, may_lack)
    if n_inputs in (0, len(bits)) and (last := len(cells.names) - 1) in others:  # stop, go, ...
        codes, classes = pd.factorize(cells.columns[last].to_pandas().str.strip()[~is_stray])
        lines = np.c_[lines, np.where(classes.isin(["", *marks])[codes], FREE, codes)]
        names, labels = [*names, cells.names[others.pop()]], [*labels, list(classes)]
        n_inputs = n_inputs or _count_inputs(lines, names, may_lack, fewest=len(bits))
    numeric = (cells.columns[i] for i in others if is_number(cells.columns[i][0].as_py()))
    are_observed = not (bar or may_lack or all(map(_numbers_the_lines, numeric)))
    if are_observed or not 0 < n_inputs < len(names):
        if may_lack or len(lines) <= 32:  # in a longer table, a dash is plainly a gap
            cells.notes.append(
                f"Did not read {quoted(marks)} as don't care, as the lines do not plainly make a "
                "truth table. If they do, put a column of | before its outputs."
            )
        return

    rows, outputs = _covered(lines[:, :n_inputs], lines[:, n_inputs:], names)
    if others:
        left_out = (cells.names[place] or f"col{place + 1}" for place in others)
        cells.notes.append(f"Left out the labels of the table's lines, in {quoted(left_out)}.")
    if len(strays := np.flatnonzero(is_stray)):
        first = " ".join(rows_of(cells.columns, strays[0], 1)[0])
        cells.notes.append(f"Left out {counted(len(strays), 'line')} not of bits: {first[:80]!r}.")
    cells.notes.append(f"Read {len(lines):,} lines with don't cares as {len(rows):,} rows.")
    cells.names, cells.columns = names, list(map(_as_text, [*rows.T, *outputs.T], labels))
    _mark_outputs(cells, range(n_inputs, len(names)))


def _codes(column: pa.ChunkedArray) -> Codes:
    found = pc.index_in(pc.utf8_trim_whitespace(column), pa.array(_CODES)).fill_null(-1)
    return np.array([*_CODES.values(), STRAY], np.int8).take(found.to_numpy())


def _numbers_the_lines(column: pa.ChunkedArray) -> bool:
    """Whether it counts the lines or names their minterms, and so is neither input nor output."""
    digits = [text.strip().lstrip("mM_") for text in column[:4].to_pylist()]
    return digits in (["0", "1", "2", "3"], ["1", "2", "3", "4"])


def _count_inputs(lines: Codes, names: list[str], may_lack: bool = False, fewest: int = 0) -> int:
    """With no bar to tell: the fewest first columns that settle each combination. 0 if none do.

    A table of one output that `may_lack` some combinations must still settle most of them.
    """
    last, is_free = lines.shape[1] - 1, lines == FREE
    fewest = last if names[-1].lower() in TARGET_NAMES else fewest
    for n in range(max(2, fewest, (len(lines) - 1).bit_length()), min(last, 20) + 1):
        needed = 2 ** (n - 1) + 1 if may_lack and n == last else 2**n
        has_idle_output = n < last and 2 * is_free[:, n].sum() > len(lines)  # more likely an input
        if np.exp2(is_free[:, :n].sum(axis=1)).sum() >= needed and not has_idle_output:
            with suppress(DataError):
                if len(_covered(lines[:, :n], lines[:, n:], names)[0]) >= needed:
                    return n
    return 0


def read_pla(text: bytes) -> Cells | None:
    """Espresso's format. Its .type says which of the on, don't-care and off sets are listed."""
    if not _PLA.match(text):
        return None
    words = [line.partition("#")[0].split() for line in lines_of(re.sub(rb"\\\r?\n", b" ", text))]
    keys = {line[0]: line[1:] for line in words if line and line[0].startswith(".")}
    sizes = [" ".join(keys.get(key, [])) for key in (".i", ".o")]
    if ".mv" in keys or not all(re.fullmatch("[1-9][0-9]{0,3}", size) for size in sizes):
        raise DataError("A PLA file needs .i and .o, with inputs of two values (not .mv).")
    n_inputs, n_outputs = map(int, sizes)
    names = keys.get(".ilb") or [f"x{i}" for i in range(n_inputs)]
    names = names + (keys.get(".ob") or [f"f{i}" for i in range(n_outputs)])
    body = "".join("".join(line) for line in words if line and not line[0].startswith("."))
    body = body.translate(str.maketrans("xX243", "---1~", "|"))
    width, kind = n_inputs + n_outputs, "".join(keys.get(".type", ["fd"]))
    if len(names) != width or not re.fullmatch(
        f"(?:[-01]{{{n_inputs}}}[-01~]{{{n_outputs}}})*+", body
    ):
        raise DataError(
            f"Each line of this PLA file should have {n_inputs} inputs and {n_outputs} outputs of "
            "0, 1 or -, and .ilb and .ob a name for each."
        )
    rest = 1 if "f" not in kind else 0 if "r" not in kind else FREE  # the set that is not listed
    body += ("-" * n_inputs + "~" * n_outputs) * (rest != FREE)
    marks = np.frombuffer(body.encode(), "S1").reshape(-1, width)
    lines = np.select([marks == b"0", marks == b"1"], [0, 1], FREE).astype(np.int8)
    listed = np.where(lines[:, n_inputs:] == rest, FREE, lines[:, n_inputs:])
    dont_cares = (marks[:, n_inputs:] == b"-") & ("d" in kind)
    rows, merged = _covered(lines[:, :n_inputs], np.c_[listed, dont_cares + np.int8(FREE)], names)
    outputs, is_free = merged[:, :n_outputs], merged[:, n_outputs:] != FREE
    outputs = np.where(is_free, FREE, np.where(outputs == FREE, rest, outputs))
    cells = Cells("pla", names, [_as_text(codes, "01") for codes in (*rows.T, *outputs.T)])
    _mark_outputs(cells, range(n_inputs, width))
    return cells


def _covered(inputs: Codes, outputs: Codes, names: list[str]) -> tuple[Codes, Codes]:
    """The combinations that the lines cover, in order, and the outputs that any line gives each."""
    n_rows = np.exp2((inputs == FREE).sum(axis=1).clip(max=60)).sum()
    if n_rows > MAX_ROWS:
        raise DataError(
            f"This truth table's lines stand for more than {MAX_ROWS:,} rows, the limit."
        )
    limits.check_shape(int(n_rows), len(names))
    inputs, origins = inputs.astype(np.int8), np.arange(len(inputs))
    for column in np.flatnonzero((inputs == FREE).any(axis=0)):
        is_free = inputs[:, column] == FREE
        inputs, origins = np.r_[inputs, inputs[is_free]], np.r_[origins, origins[is_free]]
        inputs[np.flatnonzero(is_free), column], inputs[len(is_free) :, column] = 0, 1
    packed, outputs = np.ascontiguousarray(np.packbits(inputs, axis=1)), outputs[origins]
    keys = packed.view(f"V{packed.shape[1]}").ravel()
    _, firsts, rows = np.unique(keys, return_index=True, return_inverse=True)
    merged = pd.DataFrame(outputs).groupby(rows).max().to_numpy()
    if (clashes := np.argwhere((outputs != merged[rows]) & (outputs != FREE))).size:
        row, output = clashes[0]
        raise DataError(
            f"The truth table gives {names[inputs.shape[1] + output]!r} two values for the "
            f"inputs {' '.join(map(str, inputs[row]))}. Correct one of those lines."
        )
    return inputs[firsts], merged


def _as_text(codes: Codes, labels: Sequence[str]) -> pa.ChunkedArray:
    return pa.chunked_array([pa.array(["", *labels]).take(codes - FREE)])


def _mark_outputs(cells: Cells, outputs: Sequence[int]) -> None:
    cells.target, cells.target_reason = outputs[-1], "it is the truth table's output"
    if len(outputs) > 1:  # whichever is chosen, the others are no attributes
        cells.declared = dict.fromkeys(outputs, Declared(reason="another output"))
        cells.target_reason = "it is the truth table's last output"
