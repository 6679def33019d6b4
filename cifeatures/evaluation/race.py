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
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import ThreadpoolController

from cifeatures.blas import one_blas_thread
from cifeatures.data.validation import as_frame
from cifeatures.errors import DataError
from cifeatures.evaluation.difference import Hits
from cifeatures.evaluation.learners import LEARNERS, Learner
from cifeatures.evaluation.splitting import Rows, fold_rows, some_rows
from cifeatures.methods.base import Method
from cifeatures.parallel.spreading import spread
from cifeatures.parallel.stopping import last_step, stop_if_called_off

NO_CONSTRUCTION = "No construction"
CURVE_SHARES = (1.0, 0.5, 0.25, 0.125)


class Showing(NamedTuple):
    """How one learner did in one heat."""

    hits: Hits
    size: int
    seconds: float  # of processor time, to fit and to predict


@dataclass(frozen=True, eq=False)
class Heat:
    """One method on one fold, with every learner."""

    method: str
    fold: int
    share: float  # of the fold's training rows
    n_training: int = 0
    n_features: int = 0
    seconds: float = 0.0  # of processor time, to construct
    scores: Mapping[str, Showing] = field(default_factory=dict)  # by key of LEARNERS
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

    def n_heats(self, n_rows: int) -> int:
        return len(self.shares) * min(self.n_folds, n_rows) * len(self.methods)

    def run(self, X: Any, y: Any, n_jobs: int = 1) -> Iterator[Heat]:
        """Each heat as it is ready, a fold at a time."""
        X, y = as_frame(X), pd.Series(y)
        if len(X) != len(y):
            raise DataError(f"X has {len(X)} rows but y has {len(y)}; they must match.")
        X, y = X[y.notna().to_numpy()], y.dropna()
        folds = fold_rows(y, self.n_folds, self.seed)
        seeds = np.random.default_rng(self.seed).integers(2**31, size=len(folds)).tolist()
        entries = (
            (Heat(name, number, share), test, seed)
            for share in self.shares
            for number, (test, seed) in enumerate(zip(folds, seeds, strict=True), start=1)
            for name in self.methods
        )
        return spread(partial(self._run_heat, X, y), entries, n_jobs)

    def _run_heat(self, X: pd.DataFrame, y: pd.Series, entry: tuple[Heat, Rows, int]) -> Heat:
        heat, test, seed = entry
        training = np.delete(np.arange(len(y)), test)
        training = training[some_rows(y.iloc[training], heat.share, seed)]
        heat, method = replace(heat, n_training=len(training)), self.methods[heat.method]
        if method is not None and y.iloc[training].nunique() > 1:
            method, start = clone(method), thread_time()
            if method.random_state is None:
                method.random_state = seed
            try:
                last_step(method.search(X.iloc[training], y.iloc[training]))
                X = method.transform(X)
            except DataError as error:
                return replace(heat, refusal=str(error))
            heat = replace(heat, n_features=len(method.features_), seconds=thread_time() - start)
        classes = pd.factorize(y, sort=True)[0]
        scores = {
            name: _score(LEARNERS[name], seed, X, classes, training, test) for name in self.learners
        }
        return replace(heat, scores=scores)


def _score(
    learner: Learner, seed: int, X: pd.DataFrame, y: np.ndarray, training: Rows, test: Rows
) -> Showing:
    stop_if_called_off()
    sizes = np.bincount(y[training])
    if X.empty or np.count_nonzero(sizes) == 1:
        return Showing(y[test] == sizes.argmax(), 0, 0.0)
    # One thread each: joblib shares out the cores, and ties then break alike on every machine.
    with one_blas_thread(), _openmp().limit(limits=1), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # the budget is fixed on purpose
        start = thread_time()
        model = learner.make(seed).fit(X.iloc[training], y[training])
        hits = model.predict(X.iloc[test]) == y[test]
        return Showing(hits, learner.size(model), thread_time() - start)


@cache
def _openmp() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="openmp")
