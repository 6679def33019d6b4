"""C4.5 as a scikit-learn classifier."""

import math
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from cifeatures.data.attributes import plain_value
from cifeatures.data.frames import to_pandas
from cifeatures.data.validation import check_examples, check_rows
from cifeatures.errors import DataError
from cifeatures.trees.induce import encode_columns, induce_tree


class C45Classifier(ClassifierMixin, BaseEstimator):
    """Quinlan's C4.5 decision tree, in the version that Weka calls J48.

    Text, Boolean and category columns get a branch for each value; numeric columns are cut at
    a threshold. Missing values, and values first seen at prediction, go down every branch.

    Parameters
    ----------
    confidence : float in (0, 0.5], default 0.25
        Of the error estimate used in pruning. Smaller values prune more.
    min_leaf : number >= 1, default 2
        A test must send at least this many rows down two of its branches.
    prune : bool, default True
    subtree_raising : bool, default True
        Whether pruning may replace a subtree by its largest branch, as well as by a leaf.

    Attributes
    ----------
    tree_ : Tree
    classes_ : ndarray of shape (n_classes,), sorted
    n_nodes_, n_leaves_, depth_ : int

    References
    ----------
    J. R. Quinlan, "C4.5: Programs for Machine Learning", Morgan Kaufmann, 1993.

    Examples
    --------
    >>> model = C45Classifier().fit([[1], [2], [3], [7], [8], [9]], list("nnnyyy"))
    >>> model.n_leaves_, model.predict([[8.5]]).tolist()
    (2, ['y'])
    """

    def __init__(
        self,
        confidence: float = 0.25,
        min_leaf: int = 2,
        prune: bool = True,
        subtree_raising: bool = True,
    ) -> None:
        self.confidence = confidence
        self.min_leaf = min_leaf
        self.prune = prune
        self.subtree_raising = subtree_raising

    def fit(self, X: Any, y: Any) -> Self:
        """Grow and prune a tree for `X` (n_rows, n_attributes) and its classes `y` (n_rows,)."""
        self._check_parameters()
        frame, codes, classes = check_examples(self, X, y)
        declared = _declared_classes(y, classes)
        tie_order = np.argsort(declared.get_indexer(pd.Index(classes)))
        self.tree_ = induce_tree(
            *encode_columns(frame),
            np.argsort(tie_order).astype(np.int32)[codes],
            [plain_value(label) for label in classes[tie_order]],
            n_declared_classes=len(declared),
            min_leaf=self.min_leaf,
            confidence=self.confidence if self.prune else None,
            subtree_raising=self.subtree_raising,
        )
        self.classes_, self._tie_order = classes, tie_order
        self.n_nodes_, self.n_leaves_ = self.tree_.n_nodes, self.tree_.n_leaves
        self.depth_ = self.tree_.depth
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """The likeliest class of each row, shape (n_rows,)."""
        rows = self._checked(X)
        return self.classes_[self._tie_order][self.tree_.predict_codes(rows)]

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Class probabilities, shape (n_rows, n_classes), in the order of `classes_`."""
        rows = self._checked(X)
        return self.tree_.predict_proba(rows)[:, np.argsort(self._tie_order)]

    def _checked(self, X: Any) -> pd.DataFrame:
        check_is_fitted(self, "tree_")
        return check_rows(self, X, [attribute.name for attribute in self.tree_.attributes])

    def _check_parameters(self) -> None:
        confidence: Any = self.confidence
        min_leaf: Any = self.min_leaf
        if not (isinstance(confidence, Real) and 0 < float(confidence) <= 0.5):
            raise DataError(f"confidence must be above 0 and at most 0.5, not {confidence!r}.")
        if not (isinstance(min_leaf, Real) and 1 <= float(min_leaf) < math.inf):
            raise DataError(f"min_leaf must be a number from 1 up, not {min_leaf!r}.")
        for name in ("prune", "subtree_raising"):
            if not isinstance(getattr(self, name), bool | np.bool_):
                raise DataError(f"{name} must be True or False, not {getattr(self, name)!r}.")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.categorical = tags.input_tags.allow_nan = True
        return tags


def _declared_classes(y: Any, classes: NDArray[Any]) -> pd.Index:
    """A categorical target's categories, used or not, in their order; otherwise `classes`."""
    dtype = getattr(to_pandas(y), "dtype", None)
    return dtype.categories if isinstance(dtype, pd.CategoricalDtype) else pd.Index(classes)
