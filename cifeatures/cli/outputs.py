"""The files that a command writes. They are checked before the work, so that none is wasted."""

import os
from argparse import Namespace
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from cifeatures.cli.progress import Progress
from cifeatures.cli.terminal import tell
from cifeatures.errors import DataError
from cifeatures.exports.files import write_together
from cifeatures.exports.spreadsheets import csv_bytes, xlsx_bytes

INPUT_OPTIONS = ("file", "model", "test", "names")
OUTPUT_OPTIONS = ("save", "output", "function", "tree", "scorecard", "report")
TABLE_WRITERS = {".csv": csv_bytes, ".xlsx": xlsx_bytes}


def check_outputs(arguments: Namespace) -> None:
    options = vars(arguments)
    paths = [options[name] for name in OUTPUT_OPTIONS if options.get(name)]
    if len({path.resolve() for path in paths}) < len(paths):
        raise DataError("Two of the files to write are the same. Give each its own name.")
    if options.get("output") and arguments.output.suffix.lower() not in TABLE_WRITERS:
        raise DataError(f"The name for --output must end in .csv or .xlsx: {arguments.output}.")
    inputs = [file_identity(options[name]) for name in INPUT_OPTIONS if options.get(name)]
    for path in paths:
        if path.is_dir() or not path.parent.is_dir():
            cause = "it is a folder" if path.is_dir() else f"there is no folder {path.parent}"
            raise DataError(f"Cannot write {path}: {cause}.")
        if path.is_file() and file_identity(path) in inputs:
            raise DataError(f"{path} is an input, so it is never replaced. Choose another name.")
        if path.is_file() and not arguments.force:
            raise DataError(f"{path} already exists. Choose another name, or add --force.")


def write_outputs(contents: Mapping[Path, bytes], arguments: Namespace) -> None:
    check_outputs(arguments)  # again, since a file may have appeared during a long search
    write_together(contents)
    tell(*(f"Wrote {path}." for path in contents))


def table_bytes(table: pd.DataFrame, path: Path) -> bytes:
    with Progress("Writing the table"):
        return TABLE_WRITERS[path.suffix.lower()](table)


def file_identity(file: str | Path) -> tuple[int, int] | None:
    """The same for every name of one file, links and redirected stdin included."""
    try:
        status = os.fstat(0) if file == "-" else Path(file).expanduser().stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino
