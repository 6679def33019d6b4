"""`cifeatures construct`: search every row of a file."""

from argparse import Namespace

from cifeatures.cli.inputs import (
    choose_data,
    choose_method,
    exact_formula,
    exact_lines,
    read_file,
    search,
)
from cifeatures.cli.outputs import check_outputs, table_bytes, write_outputs
from cifeatures.cli.progress import Progress
from cifeatures.cli.results import feature_lines, feature_records, run_record
from cifeatures.cli.terminal import show, show_json, tell
from cifeatures.cli.workers import workers
from cifeatures.exports.columns import with_features
from cifeatures.exports.function import pandas_function
from cifeatures.exports.model import Model
from cifeatures.exports.saved import model_to_json
from cifeatures.features.representation import Representation
from cifeatures.trees.dot import tree_dot
from cifeatures.trees.text import tree_text


def run(arguments: Namespace) -> None:
    check_outputs(arguments)
    with workers(arguments):
        table = read_file(arguments.file, arguments)
        data = choose_data(table, arguments)
        method = choose_method(data, arguments)
        search(method, data)

    exact = exact_formula(data)
    if exact and not method.features_:  # too few rows to be evidence, but they are the definition
        method.representation_ = Representation(tuple(data.X.columns), (exact,))
    features, contents = method.features_, {}
    if arguments.save or arguments.tree or arguments.scorecard:
        with Progress("Fitting the models"):
            model = Model.fitted_on(data, method)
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
        found = {"features": feature_records(features), "exact_formula": exact and exact.formula}
        show_json(run_record(data, method) | found)
    else:
        show(*feature_lines(features))
    tell(*exact_lines(data, exact))
