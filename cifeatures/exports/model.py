"""A finished run that can be applied to new rows."""

from collections.abc import Mapping, Sequence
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
from cifeatures.data.validation import as_frame, require_columns
from cifeatures.errors import DataError
from cifeatures.features.exact import exact_feature
from cifeatures.features.feature import Feature
from cifeatures.features.representation import Representation
from cifeatures.methods.base import Method
from cifeatures.methods.no_search import NoSearch
from cifeatures.palette import class_colours
from cifeatures.pictures.scorecard import card_svg
from cifeatures.scorecard.card import Scorecard
from cifeatures.scorecard.classifier import ScorecardClassifier
from cifeatures.trees.classifier import C45Classifier
from cifeatures.trees.drawing import SLIDE, tree_svg
from cifeatures.trees.tree import Tree

Settings = Mapping[str, Value | None]
Learner = C45Classifier | ScorecardClassifier


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """Constructed features, a tree or a scorecard or both on them, and a record of what made them.

    It predicts with its tree if it has one. `using("scorecard")` gives one that uses the card.
    Get one from `load_model`, `Model.from_pipeline` or `Model.exact`.

    Attributes
    ----------
    representation : Representation
        The `features`, and the names of the columns that are `kept` beside them.
    tree : Tree or None
    card : Scorecard or None
    method : str
        The search's class name, such as "MFE2GA".
    settings, tree_settings : dict
        The parameters of the search and of C4.5. The seed is "random_state".
    data_name, target : str
    reading : Reading or None
        How the training file was read, if that is known.

    Examples
    --------
    >>> model = Model.exact(read_dataset(b"a,b,y\\n0,0,0\\n0,1,1\\n1,0,1\\n1,1,0"))
    >>> model.formulas
    {'F1': 'odd(a, b)'}
    >>> model.predict(pd.DataFrame({"a": [1, 1], "b": [0, 1]})).tolist()
    [1, 0]
    """

    representation: Representation
    tree: Tree | None
    method: str
    settings: Settings
    tree_settings: Settings = field(default_factory=dict)
    data_name: str = ""
    target: str = ""
    reading: Reading | None = None
    card: Scorecard | None = None

    @classmethod
    def from_parts(
        cls,
        representation: Representation,
        learners: Learner | Sequence[Learner],
        method: Method,
        data_name: str = "",
        target: str = "",
    ) -> "Model":
        """`learners` were fitted on the columns of `representation`. `method` may be unfitted."""
        model = cls(representation, None, type(method).__name__, settings_of(method))
        for learner in learners if isinstance(learners, Sequence) else [learners]:
            check_is_fitted(learner)
            names = _own_names(learner, representation.names)
            if isinstance(learner, ScorecardClassifier):
                model = replace(model, card=learner.card_.renamed(names))
            else:
                named = (
                    replace(attribute, name=names[attribute.name])
                    for attribute in learner.tree_.attributes
                )
                tree = replace(learner.tree_, attributes=tuple(named))
                model = replace(model, tree=tree, tree_settings=settings_of(learner))
        return replace(model, data_name=data_name, target=target or getattr(method, "target_", ""))

    @classmethod
    def from_pipeline(cls, pipeline: Pipeline, data_name: str = "", target: str = "") -> "Model":
        """From a fitted pipeline of a method and then a tree or a scorecard."""
        match getattr(pipeline, "steps", None):
            case [(_, Method() as method), (_, C45Classifier() | ScorecardClassifier() as learner)]:
                check_is_fitted(method)
                return cls.from_parts(method.representation_, learner, method, data_name, target)
        raise DataError(
            "Only a pipeline of two steps can be saved: one of this package's methods, and then "
            "C45Classifier or ScorecardClassifier."
        )

    @classmethod
    def fitted_on(cls, data: Dataset, method: Method) -> "Model":
        """A tree and a scorecard on the features that `method` found in `data`."""
        X = method.transform(data.X)
        learners = [learner().fit(X, data.y) for learner in (C45Classifier, ScorecardClassifier)]
        return cls.from_parts(method.representation_, learners, method).trained_on(data)

    @classmethod
    def exact(cls, data: Dataset) -> "Model":
        """The model that gives every row of a truth table its class. See `exact_feature`."""
        representation = Representation((), (exact_feature(data),))
        X = representation.apply(data.X)
        tree = C45Classifier(prune=False, min_leaf=1)  # a definition has no noise to prune
        learners = [learner.fit(X, data.y) for learner in (tree, ScorecardClassifier())]
        return cls.from_parts(representation, learners, NoSearch()).trained_on(data)

    def using(self, learner: str) -> "Model":
        """The same model with only its "tree" or only its "scorecard"."""
        if learner not in self.learners:
            raise DataError(f"This model has no {learner!r}, only a {self.learners[0]}.")
        return replace(self, card=None) if learner == "tree" else replace(self, tree=None)

    @property
    def learners(self) -> tuple[str, ...]:
        return ("tree",) * (self.tree is not None) + ("scorecard",) * (self.card is not None)

    def trained_on(self, data: Dataset) -> "Model":
        """With a record of `data`, so that new files are read as it was."""
        reading, names = (
            data.reading,
            {*self.kept, *(attribute.name for attribute in self.attributes)},
        )
        if reading and (added := sorted(names.difference(data.X.columns))):
            # The file says nothing of these columns' units, or of where they stand in a new one.
            reading = replace(reading, units={**reading.units, **dict.fromkeys(added)}, columns=())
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
        return tuple(
            sorted(self._learner.classes, key=lambda label: (isinstance(label, str), label))
        )

    @property
    def attributes(self) -> tuple[Nominal | Numeric | Binned, ...]:
        """The original columns that the features and the predictions read, each once."""
        tested = set(self._learner.tested_columns) & set(self.representation.kept)
        read: dict[str, Nominal | Numeric | Binned] = {}
        read |= {
            attribute.name: attribute for feature in self.features for attribute in feature.inputs
        }
        read |= {
            attribute.name: attribute
            for attribute in self._learner.attributes
            if attribute.name in tested
        }
        return tuple(read.values())

    def transform(self, X: Any) -> Any:
        """The kept columns of `X`, then a column for each feature. Columns match by name."""
        return in_library_of(X, self.representation.apply(X), self.kept)

    def predict(self, X: Any) -> NDArray[Any]:
        """The likeliest class of each row. `X` needs only the columns in `attributes`."""
        return self._learner.predict(self._learner_columns(X))

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """(n_rows, n_classes), in the order of `classes`."""
        order = [self._learner.classes.index(label) for label in self.classes]
        return self._learner.predict_proba(self._learner_columns(X))[:, order]

    @property
    def _learner(self) -> Tree | Scorecard:
        learner = self.card if self.tree is None else self.tree
        assert learner is not None
        return learner

    def _learner_columns(self, X: Any) -> pd.DataFrame:
        if not self.attributes:  # a lone leaf needs no column
            return pd.DataFrame({"": np.zeros(len(X))})
        X = as_frame(X)
        require_columns(X, [attribute.name for attribute in self.attributes])
        kept = tuple(name for name in self.representation.kept if name in X.columns)
        return Representation(kept, self.features).apply(X)

    def __repr__(self) -> str:
        return f"<Model by {self.method}: {list(self.features)}, {self._learner!r}>"

    def _repr_svg_(self) -> str:
        """In a notebook: what it predicts with, and the formulas of the features in that."""
        if isinstance(self._learner, Scorecard):
            return card_svg(self._learner, self.target or "class", self.formulas)
        return tree_svg(self._learner, self.formulas, class_colours(self.classes), room=SLIDE)


def _own_names(learner: Learner, names: tuple[str, ...]) -> dict[str, str]:
    """Each of the learner's columns -> its name in the model. An array will have lost them."""
    given = getattr(learner, "feature_names_in_", None)
    if learner.n_features_in_ != len(names) or (given is not None and set(given) != set(names)):
        raise DataError("The classifier was not fitted on the columns that these features make.")
    return {f"x{i}" if given is None else name: name for i, name in enumerate(names)}


def settings_of(estimator: Any) -> Settings:
    parameters = estimator.get_params(deep=False)
    return {
        name: value if value is None or type(value) is float else plain_value(value)
        for name, value in parameters.items()
    }
