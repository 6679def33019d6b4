"""Several methods and several final learners, all on the same folds."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from time import thread_time
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import ThreadpoolController

from cifeatures.blas import one_blas_thread
from cifeatures.data.frames import to_pandas
from cifeatures.data.groups import Rows, row_groups
from cifeatures.data.validation import as_frame, where_labelled
from cifeatures.errors import DataError
from cifeatures.evaluation.comparison import score_on, search_rows
from cifeatures.evaluation.learners import LEARNERS, Learner
from cifeatures.evaluation.measures import Predictions
from cifeatures.evaluation.splitting import fold_rows, some_rows
from cifeatures.methods.base import Method
from cifeatures.parallel.mapping import parallel_map
from cifeatures.parallel.stopping import checkpoint

NO_CONSTRUCTION = "No construction"
CURVE_SHARES = (1.0, 0.5, 0.25, 0.125)


class LearnerResult(NamedTuple):
    """How one learner did on one fold."""

    predictions: Predictions
    size: int
    seconds: float  # of processor time, to fit and to predict


@dataclass(frozen=True, eq=False)
class FoldResult:
    """One method on one fold, with every learner."""

    method: str
    fold: int
    share: float  # of the fold's training rows
    n_training: int = 0
    n_features: int = 0
    seconds: float = 0.0  # of processor time, to construct
    scores: Mapping[str, LearnerResult] = field(default_factory=dict)  # by key of LEARNERS
    refusal: str = ""  # why there are no scores


@dataclass(frozen=True, eq=False)
class Race:
    """`methods` maps names to methods; None stands for no construction.

    Each of `shares` repeats the race on that share of every fold's training rows.
    """

    methods: Mapping[str, Method | None]
    learners: Sequence[str] = ("c45",)
    n_folds: int = 5
    shares: Sequence[float] = (1.0,)
    seed: int = 0

    def __post_init__(self) -> None:
        if not self.methods or not self.learners:
            raise DataError("A race needs at least one method and one learner.")
        if unknown := [name for name in self.learners if name not in LEARNERS]:
            raise DataError(f"There is no learner {unknown[0]!r}. Use {', '.join(LEARNERS)}.")
        if not self.shares or not all(0 < share <= 1 for share in self.shares):
            raise DataError(f"Each share must be above 0 and at most 1, unlike {self.shares}.")

    def n_results(self, n_groups: int) -> int:
        return len(self.shares) * min(self.n_folds, n_groups) * len(self.methods)

    def run(self, X: Any, y: Any, groups: Any = None, n_jobs: int = 1) -> Iterator[FoldResult]:
        """Each result as it is ready, a fold at a time."""
        X, y = as_frame(X), pd.Series(to_pandas(y))
        if len(X) != len(y):
            raise DataError(f"X has {len(X)} rows but y has {len(y)}; they must match.")
        groups = None if groups is None else where_labelled(groups, y, "groups")
        X, y = X[y.notna().to_numpy()], y.dropna()
        groups = row_groups(X, y, groups)
        folds = fold_rows(y, self.n_folds, self.seed, groups)
        seeds = np.random.default_rng(self.seed).integers(2**31, size=len(folds)).tolist()
        entries = (
            (FoldResult(name, number, share), test, seed)
            for share in self.shares
            for number, (test, seed) in enumerate(zip(folds, seeds, strict=True), start=1)
            for name in self.methods
        )
        return parallel_map(partial(self._run_fold, X, y, groups), entries, n_jobs)

    def _run_fold(
        self, X: pd.DataFrame, y: pd.Series, groups: Any, entry: tuple[FoldResult, Rows, int]
    ) -> FoldResult:
        result, test, seed = entry
        training = np.delete(np.arange(len(y)), test)
        training = training[some_rows(y.iloc[training], result.share, seed)]
        result, method = replace(result, n_training=len(training)), self.methods[result.method]
        if method is not None:
            method, start = clone(method), thread_time()
            if method.random_state is None:
                method.random_state = seed
            try:
                found = search_rows(method, X, y, training, groups).representation
            except DataError as error:
                return replace(result, refusal=str(error))
            X = found.apply(X)
            result = replace(result, n_features=len(found.features), seconds=thread_time() - start)
        labels = y.astype(str)  # which every learner accepts
        scores = {
            name: _score(LEARNERS[name], seed, X, labels, training, test, groups)
            for name in self.learners
        }
        return replace(result, scores=scores)


def _score(
    learner: Learner,
    seed: int,
    X: pd.DataFrame,
    y: pd.Series,
    training: Rows,
    test: Rows,
    groups: Any,
) -> LearnerResult:
    checkpoint()
    can_learn = not X.empty and y.iloc[training].nunique() > 1
    # One thread each: joblib shares out the cores, and ties then break alike on every machine.
    with one_blas_thread(), _openmp().limit(limits=1), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # the budget is fixed on purpose
        start = thread_time()
        model = learner.make(seed) if can_learn else DummyClassifier()
        model.fit(X.iloc[training], y.iloc[training].to_numpy())
        predictions = score_on(model, X, y, test, groups).predictions
        return LearnerResult(
            predictions, learner.size(model) if can_learn else 0, thread_time() - start
        )


@cache
def _openmp() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="openmp")
