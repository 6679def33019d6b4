"""A finished run that can be applied to new rows."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from cifeatures.data.attributes import Binned, Nominal, Numeric, Value, plain_value
from cifeatures.data.dataset import Dataset, Reading
from cifeatures.data.frames import in_library_of
from cifeatures.data.origin import Origin
from cifeatures.data.validation import as_frame, require_columns
from cifeatures.errors import DataError
from cifeatures.features.feature import Feature
from cifeatures.features.representation import Representation
from cifeatures.methods.base import Method
from cifeatures.trees.classifier import C45Classifier
from cifeatures.trees.tree import Tree

Settings = Mapping[str, Value | None]


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """Constructed features, the tree grown on them, and a record of what made them."""

    representation: Representation
    tree: Tree
    method: str  # its class name, such as "MFE2GA"
    settings: Settings  # the method's parameters; the seed is "random_state"
    tree_settings: Settings = field(default_factory=dict)
    data_name: str = ""
    target: str = ""
    reading: Reading | None = None  # of the training file, if it is known

    @classmethod
    def from_parts(
        cls,
        representation: Representation,
        classifier: C45Classifier,
        method: Method,
        data_name: str = "",
        target: str = "",
    ) -> "Model":
        """`classifier` was fitted on the columns of `representation`. `method` may be unfitted."""
        check_is_fitted(classifier)
        tree, names = classifier.tree_, representation.names
        if len(tree.attributes) == len(names) and not hasattr(classifier, "feature_names_in_"):
            named = zip(tree.attributes, names, strict=True)  # an array had lost the names
            tree = replace(tree, attributes=tuple(replace(one, name=name) for one, name in named))
        if {attribute.name for attribute in tree.attributes} != set(names):
            raise DataError("The tree was not fitted on the columns that these features make.")
        settings = settings_of(method), settings_of(classifier)
        origin = getattr(method, "origin_", Origin())
        data_name, target = data_name or origin.name, target or origin.target
        model = cls(representation, tree, type(method).__name__, *settings, data_name, target)
        return replace(model, reading=origin.reading)

    @classmethod
    def from_pipeline(cls, pipeline: Pipeline, data_name: str = "", target: str = "") -> "Model":
        """From a fitted pipeline of a method and then a `C45Classifier`."""
        match getattr(pipeline, "steps", None):
            case [(_, Method() as method), (_, C45Classifier() as classifier)]:
                check_is_fitted(method)
                return cls.from_parts(method.representation_, classifier, method, data_name, target)
        raise DataError(
            "Only a pipeline of two steps can be saved: one of this package's methods, and then "
            "C45Classifier."
        )

    def trained_on(self, data: Dataset) -> "Model":
        """With a record of `data`, so that new files are read as it was."""
        reading = data.reading
        if reading and self.reading:  # the fit saw which columns are no longer the file's
            unknown = {name: unit for name, unit in self.reading.units.items() if unit is None}
            reading = replace(reading, units={**reading.units, **unknown})
        return replace(self, data_name=data.name, target=data.target, reading=reading)

    @property
    def features(self) -> tuple[Feature, ...]:
        return self.representation.features

    @property
    def kept(self) -> tuple[str, ...]:
        return self.representation.kept

    @property
    def formulas(self) -> dict[str, str]:
        return {feature.name: feature.formula for feature in self.features}

    @property
    def classes(self) -> tuple[Value, ...]:
        """Sorted, as scikit-learn has them."""
        return tuple(sorted(self.tree.classes, key=lambda label: (isinstance(label, str), label)))

    @property
    def attributes(self) -> tuple[Nominal | Numeric | Binned, ...]:
        """The original columns that the features and the tree read, each once."""
        tested = set(self.tree.tested_columns) & set(self.representation.kept)
        read: dict[str, Nominal | Numeric | Binned] = {}
        read |= {one.name: one for feature in self.features for one in feature.inputs}
        read |= {one.name: one for one in self.tree.attributes if one.name in tested}
        return tuple(read.values())

    def transform(self, X: Any) -> Any:
        """The kept columns of `X`, then a column for each feature. Columns match by name."""
        return in_library_of(X, self.representation.apply(X), self.kept)

    def predict(self, X: Any) -> NDArray[Any]:
        """The likeliest class of each row. `X` needs only the columns in `attributes`."""
        return self.tree.predict(self._tree_columns(X))

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """(n_rows, n_classes), in the order of `classes`."""
        order = [self.tree.classes.index(label) for label in self.classes]
        return self.tree.predict_proba(self._tree_columns(X))[:, order]

    def _tree_columns(self, X: Any) -> pd.DataFrame:
        if not self.attributes:  # a lone leaf needs no column
            return pd.DataFrame({"": np.zeros(len(X))})
        X = as_frame(X)
        require_columns(X, [attribute.name for attribute in self.attributes])
        kept = tuple(name for name in self.representation.kept if name in X.columns)
        return Representation(kept, self.features).apply(X)

    def __repr__(self) -> str:
        return f"<Model by {self.method}: {list(self.features)}, {self.tree!r}>"


def settings_of(estimator: Any) -> Settings:
    parameters = estimator.get_params(deep=False)
    return {
        name: value if value is None or type(value) is float else plain_value(value)
        for name, value in parameters.items()
    }
