"""Seeded random models that use every kind of expression, and rows to try them on."""

import numpy as np
import pandas as pd

from cifeatures import MFE2GA, C45Classifier, Model
from cifeatures.data.attributes import Binned
from cifeatures.features.arithmetic import Operation
from cifeatures.features.cells import all_cells
from cifeatures.features.expressions import And, IsMissing, Not, Or, Table, XOfN
from cifeatures.features.feature import DiscreteFeature, tally_cells
from cifeatures.features.numeric import NumericFeature
from cifeatures.features.representation import Representation
from tests.features.random_features import (
    random_arithmetic,
    random_attributes,
    random_expression,
    random_table,
    tangled_expression,
)


def random_rows(rng, attributes, n_rows, with_new_values=False):
    columns = {}
    for attribute in attributes:
        if isinstance(attribute, Binned):
            pool = pd.Series([*attribute.thresholds, -7.0, 0.25, 9.5, None], dtype=float)
        else:
            pool = pd.Series(
                [*attribute.values * 4, None, *["new"] * with_new_values], dtype=object
            )
        columns[attribute.name] = pool.iloc[rng.integers(len(pool), size=n_rows)].array
    return pd.DataFrame(columns)


def random_model(seed):
    """A model, and new rows with missing and unseen values under a shuffled index."""
    rng = np.random.default_rng(seed)
    attributes = random_attributes(rng, 6)
    X, y = random_rows(rng, attributes, 300), rng.integers(3, size=300)
    X = X.astype({one.name: "category" for one in attributes if not isinstance(one, Binned)})
    classes = ("<b>", 'say "no"', "yes")
    cells = all_cells(attributes[:2])
    some = cells[rng.permutation(len(cells))[:3]]
    sparse = Table(attributes[:2], some, np.array([True, False, False]), default=1)
    expressions = [
        (random_expression(rng, attributes[:4]), (0, 1)),
        (random_expression(rng, attributes[2:]), (0, 1)),
        (random_table(rng, attributes[1:]), (0, 1)),
        (And((Not(sparse), random_expression(rng, attributes[4:]))), (0, 1)),
        (Table(attributes[:2], some, np.array([2, 0, 1]), default=2), classes),
        (XOfN(tuple(random_expression(rng, [one]) for one in attributes[:3])), (0, 1, 2, 3)),
        (tangled_expression(rng, attributes[:4], depth=2), (0, 1)),
        (Or((IsMissing(attributes[0]), random_expression(rng, attributes[:2]))), (0, 1)),
    ]
    features = []
    for number, (expression, outputs) in enumerate(expressions, start=1):
        rows = np.column_stack([one.encode(X[one.name]) for one in expression.inputs])
        seen = tally_cells(rows, y, len(classes), gaps=True)
        features.append(
            DiscreteFeature(f"F{number}", expression, classes, *seen, outputs, number / 3)
        )
    while len(features) < 10:
        sides = [random_arithmetic(rng, attributes, depth=3) for _ in range(2)]
        if (total := Operation(sides[0], "+", sides[1])).inputs:
            features.append(NumericFeature.of(f"F{len(features) + 1}", total, X, y, classes))
    representation = Representation(tuple(X.columns[1:]), tuple(features))
    labels = pd.Categorical(np.array(classes)[y], categories=classes[::-1])
    classifier = C45Classifier(min_leaf=10).fit(representation.apply(X), pd.Series(labels))
    model = Model.from_parts(representation, classifier, MFE2GA(random_state=seed), "a.csv", "y")
    rows = random_rows(rng, attributes, 200, with_new_values=True)
    return model, rows.set_axis(rng.permutation(200) // 2)
