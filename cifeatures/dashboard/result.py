"""What a search, and then a person's edits, made of a study."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import pandas as pd
from sklearn.base import clone

from cifeatures.caching import cached
from cifeatures.dashboard.study import PASTED, Study
from cifeatures.evaluation.comparison import (
    Comparison,
    Evaluation,
    Fold,
    Learner,
    Score,
    guessing_accuracy,
    score_tree,
)
from cifeatures.evaluation.measures import Predictions
from cifeatures.exports.model import Model
from cifeatures.exports.script import run_script
from cifeatures.features.editing import Draft
from cifeatures.features.feature import Feature
from cifeatures.features.representation import Representation
from cifeatures.interactions.additive import with_interactions_marked
from cifeatures.methods.base import Method, Snapshot
from cifeatures.methods.no_search import NoSearch, nothing_found
from cifeatures.scorecard.classifier import ScorecardClassifier
from cifeatures.trees.classifier import C45Classifier
from cifeatures.trees.rules import C45RulesClassifier

MAX_UNDO = 50
_WITHOUT_EDITS = (
    "# This repeats the search alone. It cannot redo the edits made by hand afterwards.\n"
)
_GOES_FURTHER = (
    "# The search was halted before its first population was complete. This completes that\n"
    "# population, so its features may differ.\n"
)


@dataclass(frozen=True, eq=False)
class Result:
    study: Study
    method: Method  # unfitted
    snapshot: Snapshot  # the search's own; `representation` has the edits too
    drafts: tuple[Draft, ...] = ()  # after each edit by hand, the latest last
    unedited: "Result | None" = None  # set if there are drafts
    edited_after_test: bool = False  # whether a test score may have guided the edits
    pruning: Mapping[str, Any] = field(default_factory=dict)  # both trees' settings, if not C4.5's

    @classmethod
    def by_hand(cls, study: Study) -> "Result":
        """A result with no search and no features, for a person to add to."""
        return cls(study, NoSearch(), nothing_found(tuple(study.dataset.X.columns)))

    @property
    def is_hand_made(self) -> bool:
        return isinstance(self.method, NoSearch)

    @property
    def original(self) -> "Result":
        return self.unedited or self

    @cached
    def draft(self) -> Draft:
        if self.drafts:
            return self.drafts[-1]
        found, study = self.snapshot.representation, self.study
        return Draft.of(found, *study.training_rows(), reserved=study.table.columns)

    @property
    def representation(self) -> Representation:
        return self.draft.representation if self.drafts else self.snapshot.representation

    @property
    def features(self) -> tuple[Feature, ...]:
        return self.representation.features

    @cached
    def marked(self) -> Representation:
        """With each feature's `is_interaction`, which takes a while to work out."""
        models = (study.additive_model for study in [self.study])
        return with_interactions_marked(self.representation, models)

    @property
    def edits(self) -> tuple[str, ...]:
        return self.representation.edits

    @property
    def scores_as_found(self) -> bool:
        """Whether the features are the search's, under whatever names."""
        return not self.drafts or self.draft.computes_same_as(self.original.draft)

    def edited(self, draft: Draft, test_seen: bool) -> "Result":
        if draft.entries == self.draft.entries:
            return self
        return self._with_drafts((*self.drafts, draft)[-MAX_UNDO:], test_seen)

    def undone(self, test_seen: bool) -> "Result":
        """Without the last edit. Past `MAX_UNDO` of them, the next step back is to the search."""
        if len(self.drafts) < 2:
            return self.original
        return self._with_drafts(self.drafts[:-1], test_seen)

    def _with_drafts(self, drafts: tuple[Draft, ...], test_seen: bool) -> "Result":
        """Choosing between two versions uses the test rows too, even if it is done by undoing."""
        chosen = self.edited_after_test or (
            test_seen and not drafts[-1].computes_same_as(self.draft)
        )
        guided = chosen and not drafts[-1].computes_same_as(self.original.draft)
        return replace(self, drafts=drafts, unedited=self.original, edited_after_test=guided)

    def pruned(self, pruning: Mapping[str, Any]) -> "Result":
        """With other settings for both trees. What does not depend on a tree is not redone."""
        new = replace(
            self, pruning=pruning, unedited=self.unedited and self.unedited.pruned(pruning)
        )
        vars(new).update({k: v for k, v in vars(self).items() if k in ("draft", "marked", "card")})
        return new

    @property
    def tree(self) -> Learner:
        return partial(C45Classifier, **self.pruning)

    @cached
    def plain(self) -> Score:
        """The tree without features, on the validation rows."""
        return self._validated(self.study.dataset.X) if self.pruning else self.study.plain

    @cached
    def validation(self) -> Score:
        """The tree with the features, on the rows that people may choose by."""
        X = self.study.dataset.X
        if self.representation.names == tuple(X.columns):
            return self.plain
        return self._validated(self.representation.apply(X))

    def _validated(self, X: pd.DataFrame) -> Score:
        training, validation, _ = self.study.split
        return score_tree(X, self.study.dataset.y, training, validation, self.tree)

    @cached
    def card(self) -> ScorecardClassifier:
        """The scorecard with the features."""
        X, y = self.study.training_rows()
        if self.representation.names == tuple(X.columns):
            return self.study.plain_card
        return ScorecardClassifier().fit(self.representation.apply(X), y)

    @cached
    def evaluation(self) -> Evaluation:
        """The two trees that were validated, and the two scorecards, on the test rows."""
        study = self.study
        test = study.dataset.only(study.split.test)
        tables = test.X, self.representation.apply(test.X)
        guessing = guessing_accuracy(study.dataset.y.iloc[study.split.training], test.y)

        def compare(*fitted: Any) -> Comparison:
            before, after = (
                Score(learner, Predictions.of(learner, X, test.y, test.groups))
                for learner, X in zip(fitted, tables, strict=True)
            )
            return Comparison(before, after, guessing)

        trees = compare(self.plain.classifier, self.validation.classifier)
        return Evaluation([Fold(self.features, trees, compare(study.plain_card, self.card))])

    @property
    def comparison(self) -> Comparison:
        return self.evaluation.folds[0].trees

    @cached
    def rule_scores(self) -> tuple[Score, ...]:
        """C4.5Rules without the features and with them, on the test rows."""
        data, (training, _, test) = self.study.dataset, self.study.split
        tables = data.X, self.representation.apply(data.X)
        return tuple(score_tree(X, data.y, training, test, C45RulesClassifier) for X in tables)

    @cached
    def model(self) -> Model:
        learners = self.validation.classifier, self.card
        model = Model.from_parts(self.marked, learners, self.reproducing_method)
        return model.trained_on(self.study.dataset)

    def script(self) -> str:
        """Only for a result that a search made."""
        choices, source = self.study.choices, self.study.source
        file = source.content if source.name == PASTED else source.name
        notes = _WITHOUT_EDITS * bool(self.edits) + _GOES_FURTHER * self.snapshot.is_partial
        return notes + run_script(
            self.reproducing_method,
            file=None if source.sample else file,
            sample=source.origin,
            reading={**choices.reading, "names": source.names_file},
            choices=choices.columns,
            training_share=choices.training_share,
            split_seed=choices.split_seed,
            pruning=self.pruning,
        )

    @property
    def reproducing_method(self) -> Method:
        """A method that ends where this search did, even if a person stopped it."""
        if self.snapshot.stop_reason:
            return self.method
        return clone(self.method).set_params(**{self.method.step_limit: self.snapshot.step})

    def describe_search(self) -> str:
        parts = ["Made by hand, with no search"]
        if not self.is_hand_made:
            ending = "ended" if self.snapshot.stop_reason else "halted by hand"
            step = f"{ending} at {self.method.step_name} {self.snapshot.step}"
            if self.snapshot.is_partial:
                step = f"{ending} before its first population was complete"
            parts = [
                describe_method(self.method),
                step,
                *["then edited by hand"] * bool(self.edits),
            ]
        if self.pruning:
            settings = (f"{name} {value}" for name, value in self.pruning.items())
            parts.append(f"trees with {', '.join(settings)}".replace("prune False", "no pruning"))
        return " · ".join(parts)

    def describe(self) -> str:
        return f"{self.describe_search()} · {self.study.describe()}"


def describe_method(method: Method) -> str:
    defaults, used = type(method)().get_params(), method.get_params()
    changed = [
        f"{setting.label.lower()} {used[setting.name]}"
        for setting in method.settings
        if used[setting.name] != defaults[setting.name]
    ]
    return (
        f"{method.title} · {', '.join(changed) or 'default settings'} · seed {method.random_state}"
    )
