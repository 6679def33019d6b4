"""A run as one HTML page that loads nothing and runs nothing: the findings, then the detail."""

from collections.abc import Mapping
from importlib.resources import files
from itertools import islice
from typing import Any

import jinja2

from cifeatures.data.attributes import Value
from cifeatures.data.dataset import Dataset
from cifeatures.evaluation.answer import (
    answer,
    describe_recurrence,
    describe_verdict,
    describe_worth,
)
from cifeatures.evaluation.comparison import Evaluation
from cifeatures.evaluation.findings import describe_feature
from cifeatures.evaluation.rates import Rates
from cifeatures.exports.model import Model
from cifeatures.exports.tables import TABLES_CSS, scores_html
from cifeatures.features.feature import MAX_PIECES_SHOWN, Feature
from cifeatures.methods.no_search import NoSearch
from cifeatures.methods.registry import METHODS
from cifeatures.palette import FEATURE, class_colours
from cifeatures.pictures.rates import map_svg
from cifeatures.pictures.scorecard import card_svg
from cifeatures.scorecard.classifier import ScorecardClassifier
from cifeatures.svg import data_url
from cifeatures.trees.classifier import C45Classifier
from cifeatures.trees.drawing import SLIDE, tree_svg
from cifeatures.wording import counted

MAX_CELLS, MAX_CLASSES, MAX_NAMES = 64, 30, 60  # longer tables and lists are cut short


def report_html(
    model: Model,
    data: Dataset,
    split: Evaluation | None = None,
    cross_validation: Evaluation | None = None,
    colours: Mapping[Value, str] | None = None,
    edited_after_test: bool = False,
    training: Dataset | None = None,
    made_by: str = "",
) -> str:
    """Write the report.

    Parameters
    ----------
    model : Model
    data : Dataset
    split, cross_validation : Evaluation, optional
        `split` scores `model` itself on held-out rows.
    colours : mapping, optional
        By class.
    edited_after_test : bool
        Whether a test score may have guided a person's edits.
    training : Dataset, optional
        The rows that `model` was fitted on, if they are not all of `data`.
    made_by : str
        How the table was read and split, in words.
    """
    evaluation, training = cross_validation or split, training or data
    assert model.tree
    if split:
        plain, plain_card = (fold.before.classifier for fold in split.folds[0][1:])
    else:
        learners = C45Classifier(**model.tree_settings), ScorecardClassifier()  # type: ignore[arg-type]
        plain, plain_card = (learner.fit(training.X, training.y) for learner in learners)
    rates = Rates(training, plain_card.card_)
    colours = {
        **class_colours(model.tree.classes),
        **class_colours(rates.classes),
        **(colours or {}),
    }
    titles = {method.__name__: method.title for method in METHODS.values()}
    titles[NoSearch.__name__] = NoSearch.title
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {
        "percent": "{:.1%}".format,
        "grouped": "{:,.0f}".format,
        "counted": counted,
        "data_url": data_url,
        "map_svg": lambda rates: map_svg(rates, colours),
        "tree_svg": lambda tree: tree_svg(tree, model.formulas, colours, room=SLIDE),
        "card_svg": lambda card: card_svg(card, data.target, model.formulas),
        "scores_html": scores_html,
    }
    template = files(__package__).joinpath("templates/report.html").read_text("utf-8")
    return environment.from_string(template).render(
        model=model,
        method=titles.get(model.method, model.method),
        searched=model.method != NoSearch.__name__,
        edits=model.representation.edits,
        edited_after_test=edited_after_test,
        made_by=made_by,
        data=data,
        class_sizes=[(label, n) for label, n in data.y.value_counts(sort=False).items() if n],
        n_training=len(training.y),
        answer=evaluation and answer(evaluation, model.features, rates),
        verdict=evaluation and describe_verdict(evaluation),
        worth=evaluation and describe_worth(evaluation),
        split=split,
        cross_validation=cross_validation,
        features=[
            (
                feature,
                list(islice(rates.of_feature(feature), MAX_PIECES_SHOWN)),
                _shown_cells(feature),
            )
            for feature in model.features
        ],
        sides=[
            ("Without the features", plain.tree_, plain_card.card_),
            ("With the features", model.tree, model.card),
        ][: 1 + bool(model.features)],
        describe_feature=describe_feature,
        describe_recurrence=describe_recurrence,
        tables_css=TABLES_CSS.read_text("utf-8"),
        colours=colours,
        accent=FEATURE,
        max_classes=MAX_CLASSES,
        max_names=MAX_NAMES,
    )


def _shown_cells(feature: Feature) -> Any:
    """The truth table or, of a long one, the cells with most training rows."""
    table = feature.truth_table()
    n_rows = table.iloc[:, len(feature.inputs) + 1 : -1].sum(axis="columns")
    return table.loc[n_rows.nlargest(MAX_CELLS).index.sort_values()]
