"""`cifeatures apply`: a saved model's features and predictions for the rows of a file."""

import json
import sys
from argparse import Namespace
from codecs import BOM_UTF8
from pathlib import Path

import numpy as np
import pandas as pd

from cifeatures.cli.inputs import read_file
from cifeatures.cli.outputs import check_outputs, table_bytes, write_outputs
from cifeatures.cli.progress import Progress
from cifeatures.cli.terminal import show, strict, tell
from cifeatures.data.attributes import plain_value
from cifeatures.exports.columns import new_value_notes, with_predictions
from cifeatures.exports.saved import load_model
from cifeatures.exports.spreadsheets import csv_text

CELLS_A_BLOCK = 1_000_000


def run(arguments: Namespace) -> None:
    check_outputs(arguments)
    with Progress("Reading the model"):
        model = load_model(arguments.model)
    table = read_file(arguments.file, arguments, like=model)
    with Progress("Predicting"):
        result = with_predictions(table, model, arguments.probabilities)
        notes = new_value_notes(table, model.attributes)
    tell(*table.layout_notes, *notes)

    if arguments.output:
        write_outputs({arguments.output: table_bytes(result, arguments.output)}, arguments)
    if arguments.json:
        _show_records(result)
    elif not arguments.output and sys.stdout.isatty():
        show(*csv_text(result).removesuffix("\r\n").split("\r\n"))
    elif not arguments.output:
        content = table_bytes(result, Path("stdout.csv"))
        start = len(BOM_UTF8) * content.startswith(BOM_UTF8)
        rest = memoryview(content)[start:]
        while rest:  # an unbuffered stdout may take only a part
            rest = rest[sys.stdout.buffer.write(rest) :]


def _show_records(table: pd.DataFrame) -> None:
    """A JSON list with a row a line, written a block at a time."""
    keys = [json.dumps(name) + ": " for name in table.columns]
    step, before = max(CELLS_A_BLOCK // len(keys), 200), "\n  "
    print("[", end="")
    for first in range(0, len(table), step):
        block = table.iloc[first : first + step]
        columns = (_members(key, one) for key, (_, one) in zip(keys, block.items(), strict=True))
        rows = ("{" + ", ".join(row) + "}" for row in zip(*columns, strict=True))
        print(before + ",\n  ".join(rows), end="")
        before = ",\n  "
    print("\n]")


def _members(key: str, column: pd.Series) -> list[str]:
    codes, values = column.factorize()  # each value is spelt once, and a gap's code is -1
    plain = strict([plain_value(value) for value in values.tolist()])
    spelt = [key + json.dumps(value) for value in plain]
    return np.array([*spelt, key + "null"], dtype=object)[codes].tolist()
