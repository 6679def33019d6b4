"""`cifeatures compare`: a tree and a scorecard, without and with features, on held-out rows."""

from argparse import Namespace
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from cifeatures.cli.inputs import (
    choose_data,
    choose_method,
    exact_lines,
    exact_model,
    read_file,
    search,
)
from cifeatures.cli.outputs import check_outputs, write_outputs
from cifeatures.cli.progress import Progress
from cifeatures.cli.results import feature_lines, feature_records, run_record
from cifeatures.cli.second_file import read_test_file
from cifeatures.cli.terminal import show, show_json, tell
from cifeatures.cli.workers import workers
from cifeatures.data.dataset import Dataset
from cifeatures.data.groups import row_groups
from cifeatures.evaluation.answer import (
    Answer,
    answer,
    describe_recurrence,
    describe_verdict,
    describe_worth,
)
from cifeatures.evaluation.comparison import (
    CARD,
    CARD_WITH_FEATURES,
    TREE,
    TREE_WITH_FEATURES,
    Comparison,
    Evaluation,
    Fold,
    Score,
    compare_by_fold,
    compare_learners,
    guessing_accuracy,
)
from cifeatures.evaluation.findings import describe_gaps
from cifeatures.evaluation.measures import ACCURACY, AUC, BALANCED_ACCURACY, Predictions
from cifeatures.evaluation.rates import Rates
from cifeatures.evaluation.splitting import n_groups, split_rows
from cifeatures.exports.model import Model
from cifeatures.exports.report import report_html
from cifeatures.exports.tables import score_lines
from cifeatures.methods.base import Method
from cifeatures.scorecard.classifier import ScorecardClassifier
from cifeatures.trees.classifier import C45Classifier

DEFAULT_FOLDS = 10


def run(arguments: Namespace) -> None:
    check_outputs(arguments)
    with workers(arguments) as n_jobs:
        _compare(arguments, n_jobs)


def _compare(arguments: Namespace, n_jobs: int) -> None:
    data = choose_data(read_file(arguments.file, arguments), arguments)
    method, repeats = choose_method(data, arguments), None
    training = data
    if arguments.test:
        rows, repeats, notes = read_test_file(data, arguments)
        tell(*notes)
        data = replace(data, notes=(*data.notes, *notes))  # for the report and the JSON
        folds = [_on_test_rows(method, data, rows)]
    elif arguments.training_share is not None:
        split = split_rows(data.y, arguments.training_share, arguments.seed, data.groups)
        training = data.only(split.training)
        search(method, training)
        with Progress("Fitting the models"):
            found, rows_used = method.representation_, (split.training, split.test)
            folds = [compare_learners(found, data.X, data.y, *rows_used, data.groups)]
    else:
        n_folds = min(arguments.folds or DEFAULT_FOLDS, n_groups(data.y, data.groups))
        each = compare_by_fold(method, data.X, data.y, n_folds, arguments.seed, n_jobs, data.groups)
        with Progress("Cross-validating", n_folds, at_once=n_jobs) as progress:
            folds = list(progress.counting(each))
        search(method, data)  # each fold had its own features, so show those of all the rows

    evaluation, features = Evaluation(folds), method.features_
    card = folds[0].cards.before.classifier
    if len(folds) > 1:
        card = ScorecardClassifier().fit(data.X, data.y)
    found_out = answer(evaluation, features, Rates(training, card.card_))
    if arguments.report:
        with Progress("Writing the report"):
            report = _report(method, data, training, evaluation)
        write_outputs({arguments.report: report.encode(errors="replace")}, arguments)
    if arguments.json:
        scores = _scores(evaluation) | {"repeated_rows": repeats, "answer": _answer(found_out)}
        show_json(run_record(data, method) | _features(method, evaluation) | scores)
        return
    show(*feature_lines(features), "", *_score_lines(evaluation, bool(repeats)), "")
    if len(folds) > 1:
        show(
            *(f"{feature.name}: {describe_recurrence(evaluation, feature)}" for feature in features)
        )
    show(found_out.sentence, *(f"  {line}" for line in _details(found_out)), "")
    worth = filter(None, [describe_worth(evaluation)])
    show(found_out.evidence, describe_verdict(evaluation), *worth)
    if data.is_exhaustive:
        tell("These scores only show how well some rows can be guessed from the others.")
        tell(*exact_lines(data, exact_model(data)))


def _on_test_rows(method: Method, data: Dataset, rows: pd.DataFrame) -> Fold:
    search(method, data)
    actual = np.asarray(rows[data.target])
    groups = row_groups(rows[data.X.columns], actual)

    def compare(learner: type) -> Comparison:
        scores = []
        for view in (lambda X: X[data.X.columns], method.transform):
            fitted = learner().fit(view(data.X), data.y)
            scores.append(Score(fitted, Predictions.of(fitted, view(rows), actual, groups)))
        return Comparison(scores[0], scores[1], guessing_accuracy(data.y, actual))

    with Progress("Fitting the models"):
        return Fold(tuple(method.features_), compare(C45Classifier), compare(ScorecardClassifier))


def _report(method: Method, data: Dataset, training: Dataset, evaluation: Evaluation) -> str:
    if len(evaluation.folds) > 1:
        return report_html(Model.fitted_on(data, method), data, cross_validation=evaluation)
    learners = [comparison.after.classifier for comparison in evaluation.folds[0][1:]]
    model = Model.from_parts(method.representation_, learners, method).trained_on(data)
    return report_html(model, data, evaluation, training=training)


def _answer(found: Answer) -> dict[str, Any]:
    return {"finding": found.kind, "sentence": found.sentence, "details": _details(found)}


def _details(found: Answer) -> list[str]:
    return [
        f"{finding.sentence} {describe_gaps(finding.rates)}".strip() for finding in found.findings
    ]


def _features(method: Method, evaluation: Evaluation) -> dict[str, Any]:
    records = feature_records(method.features_)
    if len(evaluation.folds) == 1:
        return {"features": records, "features_of_all_rows": None}
    for record, feature in zip(records, method.features_, strict=True):
        record["folds"] = evaluation.recurrence(feature)
    return {"features": None, "features_of_all_rows": records}


def _scores(evaluation: Evaluation) -> dict[str, Any]:
    folds, models, sizes = evaluation.folds, evaluation.predictions, evaluation.sizes()

    def measured(model: str, size_unit: str) -> dict[str, Any]:
        predictions = models[model]
        return {
            "accuracy": predictions.score(ACCURACY),
            "balanced_accuracy": predictions.score(BALANCED_ACCURACY),
            "auc": None if np.isnan(predictions.score(AUC)) else predictions.score(AUC),
            "recall": {str(label): recall for label, recall in predictions.recalls.items()},
            size_unit: sizes[model],
        }

    depths = np.mean([[tree.classifier.depth_ for tree in fold.trees[:2]] for fold in folds], 0)
    verdict = evaluation.verdict
    return {
        "folds": len(folds) if len(folds) > 1 else None,
        "test_rows": evaluation.n_test_rows,
        "without": measured(TREE, "nodes") | {"depth": float(depths[0])},
        "with": measured(TREE_WITH_FEATURES, "nodes") | {"depth": float(depths[1])},
        "scorecard": {
            "without": measured(CARD, "terms"),
            "with": measured(CARD_WITH_FEATURES, "terms"),
        },
        "majority_rate": evaluation.majority_rate,
        "difference": models[TREE_WITH_FEATURES].gain_over(models[TREE], ACCURACY)._asdict(),
        "verdict": str(verdict),
        "outcome": verdict.outcome,
        "judged_by": {"measure": verdict.measure, **verdict.gain._asdict()},
    }


def _score_lines(evaluation: Evaluation, has_repeats: bool) -> list[str]:
    heading = f"{evaluation.n_test_rows:,} {'test' if has_repeats else 'held-out'} rows"
    if len(evaluation.folds) > 1:
        heading = f"{len(evaluation.folds)} folds"
    table = score_lines(evaluation)
    width = max(map(len, [heading, *table.index]))
    rows = [
        ("", ["tree", "with", "scorecard", "with", ""]),
        (heading, ["alone", "features", "alone", "features", "guessing"]),
        *((name, list(line)) for name, line in table.iterrows()),
    ]
    return [
        (f"{name:<{width}}" + "".join(f"{cell:>11}" for cell in line)).rstrip()
        for name, line in rows
    ]
