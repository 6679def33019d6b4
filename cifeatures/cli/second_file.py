"""The file of `compare --test`: read as the training file was, and checked against it."""

from argparse import Namespace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cifeatures.cli.inputs import read_file
from cifeatures.cli.outputs import file_identity
from cifeatures.data.attributes import Nominal, Numeric, is_numeric
from cifeatures.data.dataset import Dataset
from cifeatures.data.reading.schema import Schema
from cifeatures.errors import DataError
from cifeatures.exports.columns import new_value_notes
from cifeatures.wording import counted, quoted


def read_test_file(data: Dataset, arguments: Namespace) -> tuple[pd.DataFrame, int, list[str]]:
    """The rows that have a class, how many of them repeat a training row, and what to tell."""
    if arguments.cut or arguments.cut_at or arguments.positive is not None:
        raise DataError(
            "--test needs the target as it stands in both files, without --cut or --positive. "
            "Use --folds or --training-share instead."
        )
    same = DataError(
        "The test file holds just the training rows, so a score on it would mean nothing. Give "
        "another file, or use --folds or --training-share."
    )
    if file_identity(arguments.test) == file_identity(arguments.file):
        raise same
    training = pd.concat([data.X, data.y], axis="columns")
    like = [
        Numeric(str(n)) if is_numeric(column) else Nominal.of(column)
        for n, column in training.items()
    ]
    table = read_file(arguments.test, arguments, like=Schema(like, data.target, data.reading))
    rows = table.to_frame(like).dropna(subset=data.target)
    if rows.empty:
        raise DataError(f"No row of {table.name} has a value of {data.target!r} to score against.")
    classes = rows[data.target]
    strange = classes[~classes.isin(data.y.unique().tolist())]
    if len(strange) == len(rows):
        raise DataError(
            f"{table.name} has the classes {quoted(strange.unique())}, but training has "
            f"{quoted(data.y.unique())}. Spell them the same in both files."
        )
    seen, tested = _row_hashes(training, like), _row_hashes(rows, like)
    if np.array_equal(np.sort(seen), np.sort(tested)):
        raise same

    notes = [*table.layout_notes, *new_value_notes(table, like[:-1])]
    if unlabelled := table.n_rows - len(rows):
        notes.append(
            f"Left out {counted(unlabelled, 'test row')} with no value of {data.target!r}."
        )
    if len(strange):
        notes.append(
            f"Training never saw class {quoted(strange.unique())}, so both trees are wrong on "
            f"{counted(len(strange), 'row')}."
        )
    if repeats := int(np.isin(tested, seen).sum()):
        notes.append(
            f"{repeats:,} of {counted(len(rows), 'test row')} repeat a training row, which may "
            "flatter the scores."
        )
    return rows, repeats, [f"{table.name}: {note}" for note in notes]


def _row_hashes(rows: pd.DataFrame, like: list[Nominal | Numeric]) -> NDArray[np.integer]:
    codes = pd.DataFrame(
        {attribute.name: attribute.encode(rows[attribute.name]) for attribute in like}
    )
    return pd.util.hash_pandas_object(codes, index=False).to_numpy()
