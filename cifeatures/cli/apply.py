"""`cifeatures apply`: a saved model's features and predictions for the rows of a file."""

import sys
from argparse import Namespace

from cifeatures.cli.inputs import read_file
from cifeatures.cli.outputs import check_outputs, table_bytes, write_outputs
from cifeatures.cli.progress import Progress
from cifeatures.cli.terminal import show, show_json, tell
from cifeatures.data.attributes import plain_value
from cifeatures.exports.columns import new_value_notes, with_predictions
from cifeatures.exports.saved import load_model
from cifeatures.exports.spreadsheets import csv_text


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
        cells = result.astype(object).where(result.notna(), None).to_numpy().tolist()
        rows = ([cell if cell is None else plain_value(cell) for cell in row] for row in cells)
        show_json([dict(zip(result.columns, row, strict=True)) for row in rows])
    elif not arguments.output and sys.stdout.isatty():
        show(*csv_text(result).removesuffix("\r\n").split("\r\n"))
    elif not arguments.output:
        sys.stdout.buffer.write(csv_text(result).encode())
