"""`cifeatures construct`: search every row of a file."""

from argparse import Namespace

from cifeatures.cli.arguments import DEFAULT_METHOD
from cifeatures.cli.inputs import (
    choose_data,
    choose_method,
    exact_lines,
    exact_model,
    read_file,
    search,
)
from cifeatures.cli.outputs import check_outputs, table_bytes, write_outputs
from cifeatures.cli.progress import Progress
from cifeatures.cli.results import feature_lines, feature_records, run_record
from cifeatures.cli.terminal import show, show_json, tell
from cifeatures.cli.workers import workers
from cifeatures.data.dataset import Dataset
from cifeatures.exports.columns import with_features
from cifeatures.exports.function import pandas_function
from cifeatures.exports.model import Model
from cifeatures.exports.saved import model_to_json
from cifeatures.features.exact import has_short_formula
from cifeatures.methods.base import Method
from cifeatures.methods.no_search import NoSearch
from cifeatures.trees.classifier import C45Classifier
from cifeatures.trees.dot import tree_dot
from cifeatures.trees.text import tree_text


def run(arguments: Namespace) -> None:
    check_outputs(arguments)
    with workers(arguments):
        table = read_file(arguments.file, arguments)
        data = choose_data(table, arguments)
        exact = Model.exact(data) if arguments.exact else exact_model(data)
        if arguments.exact:
            method: Method = NoSearch().fit(data.X, data.y)
        else:
            search(method := choose_method(data, arguments), data)

    formula = exact.features[0].formula if exact and has_short_formula(exact.features[0]) else None
    # A few rows are no evidence to a search, but in a truth table they are the definition.
    if formula and arguments.method == DEFAULT_METHOD and not _explains_every_row(method, data):
        method = NoSearch().fit(data.X, data.y)
    chosen = exact if isinstance(method, NoSearch) else None
    features, contents = chosen.features if chosen else method.features_, {}
    if arguments.save or arguments.tree or arguments.scorecard:
        with Progress("Fitting the models"):
            model = chosen or Model.fitted_on(data, method)
            if path := arguments.save:
                contents[path] = model_to_json(model)
            if path := arguments.scorecard:
                contents[path] = f"{model.card}\n".encode()
            if (path := arguments.tree) and model.tree:
                draw = tree_dot if path.suffix.lower() in (".dot", ".gv") else tree_text
                contents[path] = (draw(model.tree, model.formulas).rstrip("\n") + "\n").encode()
    if path := arguments.output:
        with Progress("Adding the features"):
            rows = with_features(table, features)
        contents[path] = table_bytes(rows, path)
    if path := arguments.function:
        contents[path] = pandas_function(features, data.reading, data.target).encode()
    write_outputs(contents, arguments)

    if arguments.json:
        found = {"features": feature_records(features), "exact_formula": formula}
        show_json(run_record(data, method) | found)
    else:
        show(*feature_lines(features))
    tell(*exact_lines(data, exact))
    if exact and not chosen:
        tell("--exact gives and saves that, in place of a search.")


def _explains_every_row(method: Method, data: Dataset) -> bool:
    X = method.transform(data.X)
    return bool(method.features_) and C45Classifier().fit(X, data.y).score(X, data.y) == 1
