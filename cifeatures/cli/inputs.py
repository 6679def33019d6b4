"""From options to a table, a data set and a fitted method."""

import sys
from argparse import Namespace
from typing import Any

from cifeatures.cli.arguments import SETTING
from cifeatures.cli.progress import Progress
from cifeatures.cli.terminal import tell
from cifeatures.data.dataset import Dataset
from cifeatures.data.reading import RawTable, make_dataset, read_table
from cifeatures.errors import DataError
from cifeatures.exports.model import Model
from cifeatures.features.exact import describe_exact
from cifeatures.interactions.strength import column_strengths, giveaways
from cifeatures.methods.base import Method
from cifeatures.methods.registry import METHODS
from cifeatures.wording import counted

READING_OPTIONS = ("separator", "header", "decimal", "encoding", "missing", "sheet", "names")
MAX_LISTED = 20


def read_file(file: str, arguments: Namespace, **more: Any) -> RawTable:
    options = {name: getattr(arguments, name) for name in READING_OPTIONS}
    with Progress("Reading"):
        return read_table(sys.stdin.buffer if file == "-" else file, **options, **more)


def choose_data(table: RawTable, arguments: Namespace) -> Dataset:
    """The data set that the options describe. Every guess behind it is told."""
    if arguments.cut and arguments.cut_at:
        raise DataError("Give either --cut or --cut-at, not both.")
    if arguments.target in arguments.ignore:
        raise DataError(f"{arguments.target!r} is given to both --target and --ignore. Drop one.")
    kinds = ("nominal", "numeric", "ignore")
    with Progress("Reading"):
        data = make_dataset(
            table,
            arguments.target,
            types={name: kind for kind in kinds for name in getattr(arguments, kind)},
            cut=arguments.cut or arguments.cut_at,
            positive=arguments.positive,
            group=arguments.group,
        )
    tell(f"{data.name}: {counted(len(data.y), 'row')}, {counted(data.X.shape[1], 'attribute')}.")
    if arguments.target is None:
        tell(f"The target is {data.target!r}, because {data.target_reason}. --target changes it.")
    set_aside = [f"Set aside {name!r}: {reason}." for name, reason in data.set_aside.items()]
    tell(*set_aside[:MAX_LISTED])
    if len(set_aside) > MAX_LISTED:
        tell(f"Set aside {counted(len(set_aside) - MAX_LISTED, 'more column')}.")
    tell(*data.notes)
    if arguments.group is None and data.groups is not None and data.groups.name:
        tell("--group or --no-group changes which rows stay together.")
    if data.target_is_numeric:
        raise DataError(
            "Cut the target into classes with --cut N or --cut-at NUMBER, take each number as a "
            "class with --nominal COLUMN, or choose another with --target COLUMN."
        )
    if not data.X.empty:
        with Progress("Weighing the columns"):
            warnings = giveaways(column_strengths(data.X, data.y)).values()
        tell(*(f"{warning} --ignore does that." for warning in warnings))
    return data


def choose_method(data: Dataset, arguments: Namespace) -> Method:
    method = METHODS[arguments.method]().set_params(random_state=arguments.seed)
    for name, value in vars(arguments).items():
        if name.startswith(SETTING) and value is not None:
            method.set_params(**{name.removeprefix(SETTING): value})
    if arguments.positive is not None and "positive_class" in method.get_params():
        method.set_params(positive_class=data.y.cat.categories.tolist()[-1])
    if method.two_classes_only and data.y.nunique() > 2:
        raise DataError(
            f"{method.title} tells two classes apart, and {data.target!r} has {data.y.nunique()}. "
            "Choose one of them with --positive CLASS, or another method with --method."
        )
    return method


def search(method: Method, data: Dataset) -> None:
    """Fit `method`, showing its progress."""
    limit = getattr(method, method.step_limit)
    with Progress("Searching", limit, at_most=True) as progress:
        for snapshot in method.search(data.X, data.y, data.groups):
            progress.reach(snapshot.step)
    tell(*method.representation_.notes())


def exact_model(data: Dataset) -> Model | None:
    """For a table that lists every combination once, the model that restates it."""
    return Model.exact(data) if data.is_exhaustive and not data.target_is_numeric else None


def exact_lines(data: Dataset, exact: Model | None) -> list[str]:
    if exact is None:
        return []
    return [
        "The table lists every combination once. From all of it, with nothing held out:",
        describe_exact(data, exact.features[0]),
    ]
