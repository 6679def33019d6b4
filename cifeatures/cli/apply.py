"""`cifeatures apply`: a saved model's features and predictions for the rows of a file."""

import json
import sys
from argparse import Namespace
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from cifeatures.cli.inputs import read_file
from cifeatures.cli.outputs import check_outputs, table_bytes, write_outputs
from cifeatures.cli.progress import Progress
from cifeatures.cli.terminal import show, strict, tell
from cifeatures.data.attributes import plain_value
from cifeatures.exports.blocks import row_blocks
from cifeatures.exports.columns import new_value_notes, with_predictions
from cifeatures.exports.saved import load_model
from cifeatures.exports.spreadsheets import csv_parts

CELLS_A_BLOCK = 1_000_000


def run(arguments: Namespace) -> None:
    check_outputs(arguments)
    with Progress("Reading the model"):
        model = load_model(arguments.model)
        model = model.using(arguments.learner) if arguments.learner else model
    table = read_file(arguments.file, arguments, like=model)
    with Progress("Predicting"):
        for_csv = not (arguments.json or str(arguments.output).lower().endswith(".xlsx"))
        result = with_predictions(table, model, arguments.probabilities, for_csv=for_csv)
        notes = new_value_notes(table, model.attributes)
    tell(*table.layout_notes, *notes)
    del table  # the file's text takes as much memory as the output will
    pa.default_memory_pool().release_unused()

    if arguments.output:
        write_outputs({arguments.output: table_bytes(result, arguments.output)}, arguments)
    if arguments.json:
        _show_records(result)
    elif not arguments.output:
        _show_csv(result)


def _show_csv(table: pd.DataFrame) -> None:
    if sys.stdout.isatty():
        for part in csv_parts(table):
            show(*part.decode().removesuffix("\r\n").split("\r\n"))
        return
    with Progress("Writing the table"):
        for part in csv_parts(table):
            rest = memoryview(part)
            while rest:  # an unbuffered stdout may take only a part
                rest = rest[sys.stdout.buffer.write(rest) :]


def _show_records(table: pd.DataFrame) -> None:
    """The encoder asks for each record as it comes to it, so they are never all in memory."""
    records = _records(table)
    encoder = json.JSONEncoder(indent=2, default=lambda _: next(records))
    pieces = encoder.iterencode([object()] * len(table))
    while text := "".join(islice(pieces, CELLS_A_BLOCK)):
        print(text, end="")
    print()


def _records(table: pd.DataFrame) -> Iterator[dict[str, Any]]:
    names = table.columns.tolist()
    for block in row_blocks(table, CELLS_A_BLOCK, min_rows=200):
        columns = (_plain(column) for _, column in block.items())
        yield from (dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True))


def _plain(column: pd.Series) -> list[Any]:
    codes, values = column.factorize()  # each value is converted once, and a gap's code is -1
    plain = strict([plain_value(value) for value in values.tolist()])
    return np.array([*plain, None], dtype=object)[codes].tolist()
