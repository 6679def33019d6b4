"""A run as one HTML page that loads nothing and runs nothing."""

from collections.abc import Mapping
from functools import partial
from importlib.resources import files
from typing import Any

import jinja2

from cifeatures.data.attributes import Value
from cifeatures.data.dataset import Dataset
from cifeatures.evaluation.answer import answer, describe_recurrence, describe_worth
from cifeatures.evaluation.comparison import Evaluation
from cifeatures.exports.model import Model
from cifeatures.exports.tables import TABLES_CSS, card_html, scores_html
from cifeatures.features.feature import MAX_PIECES_SHOWN, Feature
from cifeatures.features.numeric import NumericFeature
from cifeatures.methods.no_search import NoSearch
from cifeatures.methods.registry import METHODS
from cifeatures.palette import FEATURE, class_colours
from cifeatures.scorecard.classifier import ScorecardClassifier
from cifeatures.trees.classifier import C45Classifier
from cifeatures.trees.drawing import tree_svg

MAX_CELLS, MAX_CLASSES, MAX_NAMES = 512, 30, 60  # longer tables and lists are cut short


def report_html(
    model: Model,
    data: Dataset,
    split: Evaluation | None = None,
    cross_validation: Evaluation | None = None,
    colours: Mapping[Value, str] | None = None,
    edited_after_test: bool = False,
) -> str:
    """`split` scores `model` on held-out rows. Without one, it was fitted on all of `data`."""
    evaluation = cross_validation or split
    assert model.tree
    if split:
        plain, plain_card = (one.before.classifier for one in split.folds[0][1:])
    else:
        plain, plain_card = (
            one().fit(data.X, data.y) for one in (C45Classifier, ScorecardClassifier)
        )
    colours = {**class_colours(model.tree.classes), **(colours or {})}
    titles = {method.__name__: method.title for method in METHODS.values()}
    titles[NoSearch.__name__] = NoSearch.title
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"percent": "{:.1%}".format, "grouped": "{:,.0f}".format}
    template = files(__package__).joinpath("templates/report.html").read_text("utf-8")
    return environment.from_string(template).render(
        model=model,
        method=titles.get(model.method, model.method),
        searched=model.method != NoSearch.__name__,
        edits=model.representation.edits,
        edited_after_test=edited_after_test,
        data=data,
        class_sizes=[(label, n) for label, n in data.y.value_counts(sort=False).items() if n],
        n_training=model.tree.root.counts.sum(),
        answer=evaluation and answer(evaluation, model.features, plain_card.card_),
        evaluation=evaluation,
        worth=evaluation and describe_worth(evaluation),
        split=split,
        cross_validation=cross_validation,
        cards=[("Without the features", plain_card.card_), ("With the features", model.card)],
        features=[(feature, _shown_cells(feature), _bands(feature)) for feature in model.features],
        trees=[
            ("Without the features", plain.tree_, tree_svg(plain.tree_, None, colours)),
            ("With the features", model.tree, tree_svg(model.tree, model.formulas, colours)),
        ],
        scores_html=scores_html,
        card_html=partial(card_html, features=tuple(model.formulas)),
        describe_recurrence=describe_recurrence,
        tables_css=TABLES_CSS.read_text("utf-8"),
        colours=colours,
        accent=FEATURE,
        max_classes=MAX_CLASSES,
        max_pieces=MAX_PIECES_SHOWN,
        max_names=MAX_NAMES,
    )


def _bands(feature: Feature) -> Any:
    return feature.band_table() if isinstance(feature, NumericFeature) else None


def _shown_cells(feature: Feature) -> Any:
    """The truth table or, of a long one, the cells with most training rows."""
    table = feature.truth_table()
    n_rows = table.iloc[:, len(feature.inputs) + 1 : -1].sum(axis="columns")
    return table.loc[n_rows.nlargest(MAX_CELLS).index.sort_values()]
