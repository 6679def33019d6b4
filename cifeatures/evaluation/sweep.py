"""One setting at several values, each over several seeds, and how often each subset recurs."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from time import thread_time
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from cifeatures.data.groups import Rows
from cifeatures.errors import DataError
from cifeatures.evaluation.comparison import compare_trees, search_rows
from cifeatures.evaluation.splitting import split_rows
from cifeatures.methods.base import Method
from cifeatures.methods.settings import Setting
from cifeatures.parallel.mapping import parallel_map

RESAMPLE_SHARE = 0.8  # drawn without replacement, since copies would count only once

LABEL_NOISE = Setting(
    "label_noise",
    "Label noise",
    "The share of training rows that are given a wrong class. Validation rows keep theirs.",
    low=0.0,
    high=0.5,
)
TRAINING_ROWS = Setting(
    "share_of_training_rows",
    "Training rows",
    "The share of the training rows that the search and the trees may use.",
    low=0.01,
    high=1.0,
)


@dataclass(frozen=True)
class SweepRun:
    """One search, and the trees with and without its features on the validation rows."""

    value: float
    seed: int
    resampled: bool
    n_training: int
    accuracy: float
    accuracy_without: float
    nodes: int
    nodes_without: int
    steps: int
    seconds: float  # of processor time, to search
    subsets: tuple[tuple[str, ...], ...]  # each feature's attributes, in the table's order


def sweepable(method: Method) -> dict[str, Setting]:
    """The method's own main settings, and then two that change the data."""
    names = ("population_size", "mutation_rate", method.step_limit)
    own = [setting for setting in method.settings if setting.name in names]
    return {setting.name: setting for setting in (*own, LABEL_NOISE, TRAINING_ROWS)}


@dataclass(frozen=True, eq=False)
class Sweep:
    """Every value gets the same seeds. With `resample`, each trial is run again on fewer rows."""

    method: Method
    setting: str  # a key of `sweepable(method)`
    values: Sequence[float]
    n_seeds: int = 5
    resample: bool = False
    seed: int = 0

    def __post_init__(self) -> None:
        settings = sweepable(self.method)
        if self.setting not in settings:
            raise DataError(
                f"{self.method.title} cannot sweep {self.setting!r}. Use {', '.join(settings)}."
            )
        if not self.values or self.n_seeds < 1:
            raise DataError("A sweep needs at least one value and one seed.")
        for value in self.values:
            settings[self.setting].check(value)

    @property
    def n_trials(self) -> int:
        return self.n_seeds * len(self.values) * (1 + self.resample)

    def run(
        self,
        X: pd.DataFrame,
        y: pd.Series,
        training: Rows,
        validation: Rows,
        groups: Any = None,
        n_jobs: int = 1,
    ) -> Iterator[SweepRun]:
        """Each trial as it is ready, a seed at a time."""
        seeds = np.random.default_rng(self.seed).integers(2**31, size=self.n_seeds).tolist()
        entries = (
            (value, seed, resampled)
            for seed in seeds
            for resampled in (False, True)[: 1 + self.resample]
            for value in self.values
        )
        return parallel_map(
            partial(self._trial, X, y, training, validation, groups), entries, n_jobs
        )

    def _trial(
        self,
        X: pd.DataFrame,
        y: pd.Series,
        training: Rows,
        validation: Rows,
        groups: Any,
        entry: tuple[float, int, bool],
    ) -> SweepRun:
        value, seed, resampled = entry
        method = clone(self.method).set_params(random_state=seed)
        rng = np.random.default_rng([seed, 1])  # a stream apart from the search's
        if self.setting == TRAINING_ROWS.name:
            training = _share_of(training, y, value, rng)
        elif self.setting == LABEL_NOISE.name:
            y = with_wrong_labels(y, training, value, rng)
        else:
            method.set_params(**{self.setting: value})
        if resampled:
            training = _share_of(training, y, RESAMPLE_SHARE, rng)

        start = thread_time()
        last = search_rows(method, X, y, training, groups)
        found = last.representation
        seconds = thread_time() - start
        trees = compare_trees(found, X, y, training, validation)
        read = (set(feature.attributes) for feature in found.features)
        return SweepRun(
            value,
            seed,
            resampled,
            len(training),
            trees.after.accuracy,
            trees.before.accuracy,
            trees.after.classifier.n_nodes_,
            trees.before.classifier.n_nodes_,
            last.step,
            seconds,
            tuple(tuple(filter(names.__contains__, X.columns)) for names in read),
        )


def with_wrong_labels(
    y: pd.Series, rows: Rows, share: float, rng: np.random.Generator
) -> pd.Series:
    """A copy in which `share` of `rows` have another class. With one seed, smaller shares nest."""
    codes, classes = pd.factorize(y.iloc[rows])
    order, shifts = rng.permutation(len(rows)), rng.integers(1, max(len(classes), 2), len(rows))
    wrong = order[: round(share * len(rows))]
    noisy = y.copy()
    noisy.iloc[rows[wrong]] = classes[(codes + shifts)[wrong] % len(classes)].to_numpy()
    return noisy


def _share_of(rows: Rows, y: pd.Series, share: float, rng: np.random.Generator) -> Rows:
    seed = int(rng.integers(2**31))
    if share == 1 or len(rows) < 4:
        return rows
    return rows[split_rows(y.iloc[rows], share, seed).training]


def trial_table(trials: Sequence[SweepRun], setting: str) -> pd.DataFrame:
    """A row a trial, with the values in a column named `setting`."""
    rows = [
        asdict(trial) | {"subsets": "; ".join(", ".join(subset) for subset in trial.subsets)}
        for trial in trials
    ]
    names = {name: f"validation_{name}" for name in ("accuracy", "accuracy_without")}
    return pd.DataFrame(rows).rename(columns={"value": setting, **names})


def recurrence(trials: Sequence[SweepRun]) -> pd.DataFrame:
    """The share of searches that made a feature of exactly each `subset`, commonest first.

    `seeds` counts the trials on all the rows, and `resamples` the others. Either is NaN if there
    are no such trials.
    """

    def counts(some: Sequence[SweepRun]) -> Counter[tuple[str, ...]]:
        return Counter(subset for trial in some for subset in dict.fromkeys(trial.subsets))

    subsets = [subset for subset, _ in counts(trials).most_common()]
    table = pd.DataFrame({"subset": pd.Series(subsets, dtype=object)})
    for column, resampled in (("seeds", False), ("resamples", True)):
        some = [trial for trial in trials if trial.resampled == resampled]
        found = counts(some)
        table[column] = [found[subset] / len(some) if some else np.nan for subset in subsets]
    return table
