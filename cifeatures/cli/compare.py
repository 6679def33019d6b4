"""`cifeatures compare`: C4.5 with and without features, on rows that the search never saw."""

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from cifeatures.cli.inputs import choose_data, choose_method, read_file, search
from cifeatures.cli.outputs import check_outputs, write_outputs
from cifeatures.cli.progress import Progress
from cifeatures.cli.results import feature_lines, feature_records, run_record
from cifeatures.cli.second_file import read_test_file
from cifeatures.cli.terminal import show, show_json, tell
from cifeatures.cli.workers import workers
from cifeatures.data.dataset import Dataset
from cifeatures.evaluation.comparison import (
    Comparison,
    CrossValidation,
    Score,
    compare_by_fold,
    compare_trees,
    guessing_accuracy,
)
from cifeatures.evaluation.splitting import split_rows
from cifeatures.exports.model import Model
from cifeatures.exports.report import majority_rate, report_html
from cifeatures.methods.base import Method
from cifeatures.trees.classifier import C45Classifier

DEFAULT_FOLDS = 10


def run(arguments: Namespace) -> None:
    check_outputs(arguments)
    with workers(arguments) as n_jobs:
        _compare(arguments, n_jobs)


def _compare(arguments: Namespace, n_jobs: int) -> None:
    data = choose_data(read_file(arguments.file, arguments), arguments)
    method = choose_method(data, arguments)

    result: Comparison | CrossValidation
    repeats = None
    if arguments.test:
        rows, repeats, notes = read_test_file(data, arguments)
        tell(*notes)
        data = replace(data, notes=(*data.notes, *notes))  # for the report and the JSON
        result = _on_test_rows(method, data, rows)
    elif arguments.training_share is not None:
        split = split_rows(data.y, arguments.training_share, arguments.seed)
        search(method, data.X.iloc[split.training], data.y.iloc[split.training])
        with Progress("Growing the trees"):
            found = method.representation_
            result = compare_trees(found, data.X, data.y, split.training, split.test)
    else:
        n_folds = min(arguments.folds or DEFAULT_FOLDS, len(data.y))
        folds = compare_by_fold(method, data.X, data.y, n_folds, arguments.seed, n_jobs)
        with Progress("Cross-validating", n_folds, at_once=n_jobs) as progress:
            result = CrossValidation(list(progress.counting(folds)))

    if arguments.report:
        write_outputs({arguments.report: _report(method, data, result)}, arguments)
    scores = _scores(result) | {"repeated_rows": repeats}
    features = method.features_ if isinstance(result, Comparison) else None
    if arguments.json:
        listed = None if features is None else feature_records(features)
        show_json(run_record(data, method) | {"features": listed} | scores)
    else:
        show(*([] if features is None else [*feature_lines(features), ""]), *_score_lines(scores))


def _on_test_rows(method: Method, data: Dataset, rows: pd.DataFrame) -> Comparison:
    search(method, data.X, data.y)
    actual, scores = np.asarray(rows[data.target]), []
    with Progress("Growing the trees"):
        for view in (lambda X: X[data.X.columns], method.transform):
            classifier = C45Classifier().fit(view(data.X), data.y)
            scores.append(Score(classifier, actual, classifier.predict(view(rows))))
    return Comparison(scores[0], scores[1], guessing_accuracy(data.y, actual))


def _report(method: Method, data: Dataset, result: Comparison | CrossValidation) -> bytes:
    if isinstance(result, CrossValidation):
        search(method, data.X, data.y)  # each fold had its own features, so show all the rows' too
    with Progress("Writing the report"):
        if isinstance(result, Comparison):
            classifier, comparison, folds = result.after.classifier, result, None
        else:
            classifier = C45Classifier().fit(method.transform(data.X), data.y)
            comparison, folds = None, result
        model = Model.from_parts(method.representation_, classifier, method).trained_on(data)
        return report_html(model, data, comparison, folds).encode(errors="replace")


def _scores(result: Comparison | CrossValidation) -> dict[str, Any]:
    folds = result.folds if isinstance(result, CrossValidation) else [result]
    sizes = [len(fold.before.actual) for fold in folds]

    def summary(scores: Sequence[Score]) -> dict[str, float]:
        return {
            "accuracy": float(np.average([score.accuracy for score in scores], weights=sizes)),
            "nodes": float(np.mean([score.classifier.n_nodes_ for score in scores])),
            "depth": float(np.mean([score.classifier.depth_ for score in scores])),
        }

    return {
        "folds": len(folds) if isinstance(result, CrossValidation) else None,
        "test_rows": sum(sizes),
        "without": summary([fold.before for fold in folds]),
        "with": summary([fold.after for fold in folds]),
        "majority_rate": majority_rate(folds),
        "difference": result.difference._asdict(),
        "verdict": result.verdict,
    }


def _score_lines(scores: dict[str, Any]) -> list[str]:
    held_out = f"{scores['test_rows']:,} {'test' if scores['repeated_rows'] else 'held-out'} rows"
    heading = f"{scores['folds']} folds" if scores["folds"] else held_out
    lines = [f"{heading:<24}{'accuracy':>9}{'nodes':>8}{'depth':>7}"]
    for side in ("without", "with"):
        accuracy, nodes, depth = scores[side].values()
        lines.append(f"{side + ' features':<24}{accuracy:>9.1%}{nodes:>8.0f}{depth:>7.0f}")
    return [
        *lines,
        f"{'commonest class':<24}{scores['majority_rate']:>9.1%}",
        "",
        scores["verdict"],
    ]
