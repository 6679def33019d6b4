"""C4.5Rules as a scikit-learn classifier.

Each leaf of the unpruned tree gives a rule, which loses its needless conditions (simplifying.py).
Each class keeps the subset of its rules with the shortest description (selecting.py). The classes
are then ordered, a default is chosen, and harmful rules are dropped (ordering.py). A rule's
`covered` counts every training row that meets it, even if an earlier rule takes that row.
"""

from collections import defaultdict
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from cifeatures.bitsets import pack
from cifeatures.data.attributes import Codes, plain_value
from cifeatures.data.validation import check_examples, check_rows
from cifeatures.trees.classifier import C45Classifier
from cifeatures.trees.prune import Confidence
from cifeatures.trees.rules.ordering import drop_harmful, order_rules
from cifeatures.trees.rules.rule import RowMatcher, RuleList
from cifeatures.trees.rules.selecting import RuleSelector, condition_bits
from cifeatures.trees.rules.simplifying import Classes, candidate_rules, counted_rule

MAX_ROWS = 20_000  # of a longer table, a random sample of this many chooses the rules


class C45RulesClassifier(ClassifierMixin, BaseEstimator):
    """Quinlan's C4.5Rules: the paths of an unpruned C4.5 tree, simplified, selected and ordered.

    Parameters
    ----------
    confidence : float in (0, 0.5], default 0.25
        Of the error estimate used in simplifying. Smaller values give shorter rules.
    min_leaf : number >= 1, default 2
        As for `C45Classifier`.
    random_state : int or None, default 0
        For the starting points of the search among a class's rules.

    Attributes
    ----------
    rules_ : RuleList
    classes_ : ndarray of shape (n_classes,), sorted
    n_rules_, n_conditions_ : int, not counting the default

    References
    ----------
    J. R. Quinlan, "C4.5: Programs for Machine Learning", Morgan Kaufmann, 1993.

    Examples
    --------
    >>> import numpy as np
    >>> X = np.random.default_rng(0).integers(2, size=(200, 6))
    >>> C45RulesClassifier().fit(X, X[:, 0] & X[:, 1]).predict([[1, 1, 0, 0, 0, 0]]).tolist()
    [1]
    """

    def __init__(
        self, confidence: float = 0.25, min_leaf: int = 2, random_state: int | None = 0
    ) -> None:
        self.confidence = confidence
        self.min_leaf = min_leaf
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Learn rules for `X` (n_rows, n_attributes) and its classes `y` (n_rows,)."""
        frame, codes, labels = check_examples(self, X, y)
        names = np.array([plain_value(label) for label in labels], dtype=object)
        rng = np.random.default_rng(self.random_state)
        sample = np.sort(rng.permutation(len(codes))[:MAX_ROWS])
        grower = C45Classifier(self.confidence, self.min_leaf, prune=False)
        tree = grower.fit(frame.iloc[sample], names[codes[sample]]).tree_
        rows = RowMatcher(frame.iloc[sample], tree.attributes)
        classes = _classes(codes[sample], names)
        confidence, bits = Confidence.of(self.confidence), condition_bits(rows)

        candidates = defaultdict(list)
        for rule in candidate_rules(tree, rows, classes, confidence):
            candidates[rule.label].append(rule)
        chosen = {
            label: RuleSelector(candidates[label], rows, classes[label], bits).best(rng)
            for label in classes
            if label in candidates
        }
        rules, default = order_rules(chosen, rows, classes)
        rules = drop_harmful(rules, default, rows, classes)

        if len(sample) < len(codes):
            rows, classes = RowMatcher(frame, tree.attributes), _classes(codes, names)
            rules = [
                counted_rule(rule.conditions, rule.label, rows, classes[rule.label], confidence)
                for rule in rules
            ]
        self.rules_, self.classes_ = RuleList(tree.attributes, tuple(rules), default), labels
        self.n_rules_, self.n_conditions_ = len(rules), self.rules_.n_conditions
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """The class of the first rule that each row meets, shape (n_rows,)."""
        check_is_fitted(self, "rules_")
        frame = check_rows(self, X, [attribute.name for attribute in self.rules_.attributes])
        code_of = {plain_value(label): code for code, label in enumerate(self.classes_)}
        labels = [*(rule.label for rule in self.rules_.rules), self.rules_.default]
        return self.classes_[[code_of[label] for label in labels]][self.rules_.first_met(frame)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = tags.input_tags.categorical = tags.input_tags.allow_nan = True
        return tags


def _classes(y: Codes, names: NDArray[np.object_]) -> Classes:
    return {label: pack(y == code) for code, label in enumerate(names)}
