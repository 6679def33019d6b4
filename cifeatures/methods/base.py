"""The interface that every method shares: a transformer whose search can be watched."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Generator, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from sklearn import get_config
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import ClassifierTags, Tags
from sklearn.utils.validation import check_is_fitted

from cifeatures.caching import cached
from cifeatures.data.attributes import Value
from cifeatures.data.frames import has_column_names, in_library_of
from cifeatures.data.groups import independent_rows
from cifeatures.data.validation import check_rows, check_tasks, n_targets, where_labelled
from cifeatures.errors import DataError
from cifeatures.features.feature import Feature
from cifeatures.features.representation import Representation
from cifeatures.interactions.additive import with_interactions_marked
from cifeatures.methods.population import Improvement, PopulationRecord
from cifeatures.methods.problem import Problem
from cifeatures.methods.settings import Setting
from cifeatures.parallel.stopping import Cancelled, cancel_scope, last_step, never


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A search after one step."""

    step: int
    subsets: tuple[tuple[int, ...], ...]  # the best individual, as column positions
    best_fitness: float
    mean_fitness: float
    terms: Mapping[str, float]  # named parts that add up to `best_fitness`
    attribute_shares: NDArray[np.floating]  # by column: the share of individuals that use it
    build: Callable[[], Representation]  # deferred, since most steps are never looked at
    stop_reason: str | None = None  # on the last step, why it is the last
    beam: tuple[tuple[str, float], ...] = ()  # formulas and scores, if the search ranks features
    population: PopulationRecord | None = None  # every individual, if the search has a population
    # All since the last snapshot, if a step can bring several. See `story.improvements`.
    improvements: tuple[Improvement, ...] | None = None
    is_partial: bool = False  # taken before step 0 was complete, so no step limit reproduces it

    @cached
    def representation(self) -> Representation:
        return self.build()


class Method(TransformerMixin, BaseEstimator, ABC):
    """A way to construct features. A subclass lists its `settings` and writes `_search`."""

    title: ClassVar[str]
    summary: ClassVar[str]  # one sentence for someone choosing a method
    fitness_label: ClassVar[str]
    settings: ClassVar[tuple[Setting, ...]]
    two_classes_only: ClassVar[bool] = False
    several_targets: ClassVar[bool] = False  # whether `y` may have a column a task
    higher_is_better: ClassVar[bool] = False
    step_name: ClassVar[str] = "generation"
    step_limit: ClassVar[str] = "max_generations"  # the parameter that ends the search at a step

    random_state: int | None

    @abstractmethod
    def _search(self, problem: Problem, rng: np.random.Generator) -> Iterator[Snapshot]:
        """Yield a snapshot after each step; the last one has a `stop_reason`.

        During a long step, yield the previous snapshot again, so that the search can be stopped.
        """

    def search(self, X: Any, y: Any, groups: Any = None) -> Generator[Snapshot, None, None]:
        """Fit step by step. If the generator is closed early, the best so far is kept."""
        for name in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, name)
        problem = self._problem(X, y, groups)
        latest = None
        try:
            for latest in self._search(problem, np.random.default_rng(self.random_state)):
                yield latest
        except Cancelled:
            latest = None
            raise
        finally:
            if latest is not None:
                self.columns_ = problem.names
                self.target_ = y.name if isinstance(getattr(y, "name", None), str) else ""
                with cancel_scope(never):  # the garbage collector may run this in another job
                    models = (task.additive_model for task in problem.by_task)
                    self.representation_ = with_interactions_marked(latest.representation, models)
                self.n_steps_ = latest.step

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Construct features from `X` (n_rows, n_attributes) and its classes `y` (n_rows,).

        A method with `several_targets` also takes `y` (n_rows, n_tasks). Copies of a row count
        once. So do a subject's rows, as far as they are alike, if `groups` (n_rows,) names them.
        """
        deque(self.search(X, y, groups), maxlen=0)
        return self

    def last_snapshot(self, X: Any, y: Any, groups: Any = None) -> Snapshot:
        """For experiments: search to the end, without fitting or testing for interactions."""
        steps = self._search(self._problem(X, y, groups), np.random.default_rng(self.random_state))
        return last_step(step for step in steps)

    @property
    def features_(self) -> list[Feature]:
        """The constructed features, best first. There may be none."""
        check_is_fitted(self)
        return list(self.representation_.features)

    @property
    def left_out_(self) -> dict[str, str]:
        """The columns that the search passed over, wholly or in part, and why."""
        check_is_fitted(self)
        return dict(self.representation_.left_out)

    def transform(self, X: Any) -> Any:
        """The kept columns of `X`, then a column for each feature, in the same kind of table."""
        check_is_fitted(self)
        table = self.representation_.apply(check_rows(self, X, self.columns_))
        # scikit-learn converts to the library that `set_output` chose, and keeps pandas' types.
        chosen = getattr(self, "_sklearn_output_config", {})  # it has no public getter
        library = chosen.get("transform", get_config()["transform_output"])
        if has_column_names(X) and library != "pandas":
            unchanged = self.representation_.kept if hasattr(self, "feature_names_in_") else ()
            return in_library_of(X, table, unchanged)
        if has_column_names(X) or library == "polars":
            return table
        holds_numbers = np.asarray(X).dtype.kind in "biuf"
        holds_numbers &= not any(str in map(type, feature.outputs) for feature in self.features_)
        return table.to_numpy(dtype=float if holds_numbers else object)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        check_is_fitted(self)
        given = self.columns_ if input_features is None else tuple(input_features)
        if len(given) != len(self.columns_):
            raise DataError(f"input_features should have length equal to {len(self.columns_)}.")
        if given != self.columns_ and hasattr(self, "feature_names_in_"):
            raise DataError("input_features is not equal to feature_names_in_.")
        renamed = dict(zip(self.columns_, given, strict=True))
        return np.array([renamed.get(name, name) for name in self.representation_.names], object)

    def _problem(self, X: Any, y: Any, groups: Any) -> Problem:
        for setting in self.settings:
            setting.check(getattr(self, setting.name))
        if n_targets(y) > 1 and not self.several_targets:
            raise DataError(
                f"{self.title} learns from one target, and y has {n_targets(y)} columns. "
                "Choose one of them, or use a method for several targets, such as FLIP."
            )
        tasks = check_tasks(self, X, y)
        groups = None if groups is None else where_labelled(groups, y, "groups")
        rows = independent_rows(*next(iter(tasks.values()))[:2], groups)
        problem = Problem.of_tasks({name: task.only(rows) for name, task in tasks.items()})
        self._check_classes(max((task.classes for task in problem.tasks), key=len))
        return problem

    def _check_classes(self, classes: tuple[Value, ...]) -> None:
        if len(classes) == 1:
            raise DataError(
                f"Every training row has the one class {classes[0]!r}, so there is nothing to "
                "tell apart. Choose another target, or add rows of another class."
            )
        if self.two_classes_only and len(classes) > 2:
            raise DataError(
                f"Only binary classification is supported by {self.title}, and the target has "
                f"{len(classes)} classes. Set one class against the rest, or use another method."
            )

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "representation_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.target_tags.multi_output = self.several_targets
        tags.input_tags.string = tags.input_tags.categorical = tags.input_tags.allow_nan = True
        if self.two_classes_only:
            tags.classifier_tags = ClassifierTags(multi_class=False)
        return tags
