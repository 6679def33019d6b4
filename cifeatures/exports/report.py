"""A run as one HTML page that loads nothing and runs nothing."""

from collections.abc import Mapping, Sequence
from importlib.resources import files
from typing import Any

import jinja2
import numpy as np

from cifeatures.data.attributes import Value
from cifeatures.data.dataset import Dataset
from cifeatures.evaluation.comparison import Comparison, CrossValidation
from cifeatures.exports.model import Model
from cifeatures.features.feature import Feature
from cifeatures.features.numeric import NumericFeature
from cifeatures.methods.no_search import NoSearch
from cifeatures.methods.registry import METHODS
from cifeatures.palette import FEATURE, class_colours
from cifeatures.trees.classifier import C45Classifier
from cifeatures.trees.drawing import tree_svg

MAX_CELLS, MAX_CLASSES, MAX_NAMES = 512, 30, 60  # longer tables and lists are cut short


def report_html(
    model: Model,
    data: Dataset,
    comparison: Comparison | None = None,
    cross_validation: CrossValidation | None = None,
    colours: Mapping[Value, str] | None = None,
    edited_after_test: bool = False,
) -> str:
    """`comparison` scores `model` on held-out rows. Without one, it was fitted on all of `data`."""
    plain = comparison.before.classifier if comparison else C45Classifier().fit(data.X, data.y)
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
        comparison=comparison,
        cross_validation=cross_validation,
        features=[(feature, _shown_cells(feature), _bands(feature)) for feature in model.features],
        trees=[
            ("Without the features", plain.tree_, tree_svg(plain.tree_, None, colours)),
            ("With the features", model.tree, tree_svg(model.tree, model.formulas, colours)),
        ],
        majority_rate=majority_rate,
        colours=colours,
        accent=FEATURE,
        max_classes=MAX_CLASSES,
        max_names=MAX_NAMES,
    )


def majority_rate(folds: Sequence[Comparison]) -> float:
    """The accuracy of always guessing the commonest class, over the rows of all the folds."""
    sizes = [len(fold.before.actual) for fold in folds]
    return float(np.average([fold.majority_rate for fold in folds], weights=sizes))


def _bands(feature: Feature) -> Any:
    return feature.band_table() if isinstance(feature, NumericFeature) else None


def _shown_cells(feature: Feature) -> Any:
    """The truth table or, of a long one, the cells with most training rows."""
    table = feature.truth_table()
    n_rows = table.iloc[:, len(feature.inputs) + 1 : -1].sum(axis="columns")
    return table.loc[n_rows.nlargest(MAX_CELLS).index.sort_values()]
