"""What a person has chosen to study, and what a search made of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from uuid import uuid4

import pandas as pd
from sklearn.base import clone

from cifeatures.dashboard.text import counted, listed
from cifeatures.data.attributes import Value
from cifeatures.data.dataset import Dataset
from cifeatures.data.reading import RawTable, make_dataset, read_table
from cifeatures.data.samples import Sample
from cifeatures.errors import DataError
from cifeatures.evaluation.comparison import Comparison, Score, compare_trees, score_tree
from cifeatures.evaluation.splitting import Split, split_rows
from cifeatures.exports.model import Model
from cifeatures.exports.script import run_script
from cifeatures.features.feature import Feature
from cifeatures.methods.base import Method, Snapshot
from cifeatures.palette import class_colours
from cifeatures.trees.rules import C45RulesClassifier

MAX_CLASSES = 100
PASTED = "Pasted text"


@dataclass(frozen=True)
class Source:
    """A sample, or the bytes of an upload."""

    name: str
    sample: Sample | None = None
    content: bytes = field(default=b"", repr=False)
    names_file: bytes | None = field(default=None, repr=False)  # goes with a C4.5 .data file
    token: str = field(default_factory=lambda: uuid4().hex)  # keeps each source's widgets apart

    @classmethod
    def of(cls, sample: Sample) -> "Source":
        return cls(sample.title, sample, token=sample.key)

    def read(self, **options: Any) -> RawTable:
        if self.sample:
            return self.sample.read()
        return read_table(self.content, name=self.name, names=self.names_file, **options)


@dataclass(frozen=True)
class Choices:
    """Everything set on the Data page."""

    source: Source
    reading: Mapping[str, Any] = field(default_factory=dict)  # options of `read_table`
    columns: Mapping[str, Any] = field(default_factory=dict)  # options of `make_dataset`
    training_share: float = 0.7
    split_seed: int = 0


@dataclass(frozen=True, eq=False)
class Study:
    choices: Choices
    table: RawTable
    dataset: Dataset
    split: Split

    @classmethod
    def of(cls, choices: Choices, table: RawTable) -> "Study":
        dataset = make_dataset(table, **choices.columns)
        if dataset.X.empty:
            raise DataError("No attribute is left to learn from. Bring back a column to go on.")
        if dataset.y.nunique() > MAX_CLASSES:
            raise DataError(
                f"The target {dataset.target!r} has {dataset.y.nunique():,} classes, and the "
                f"dashboard shows at most {MAX_CLASSES}. Choose a positive class or another target."
            )
        split = split_rows(dataset.y, choices.training_share, choices.split_seed)
        return cls(choices, table, dataset, split)

    @property
    def source(self) -> Source:
        return self.choices.source

    @cached_property
    def classes(self) -> list[Value]:
        """Of two classes, the positive one comes last."""
        return self.dataset.y.drop_duplicates().sort_values().tolist()

    @property
    def colours(self) -> dict[Value, str]:
        return class_colours(self.classes)

    @cached_property
    def plain_validation(self) -> float:
        data, split = self.dataset, self.split
        return score_tree(data.X, data.y, split.training, split.validation).accuracy

    def training_rows(self) -> tuple[pd.DataFrame, pd.Series]:
        return self.dataset.X.iloc[self.split.training], self.dataset.y.iloc[self.split.training]

    def describe(self) -> str:
        data = self.dataset
        classes = f"positive: {self.classes[-1]}"
        if len(self.classes) > 2:
            classes = counted(len(self.classes), "class", "classes")
        aside = f" (without {listed(data.set_aside, 3)})" if data.set_aside else ""
        return (
            f"{self.source.name} · target {data.target} ({classes}) · "
            f"{counted(data.X.shape[1], 'attribute')}{aside} · {len(self.split.training):,} of "
            f"{len(data.y):,} rows for training (shuffle {self.choices.split_seed})"
        )


@dataclass(frozen=True, eq=False)
class Result:
    study: Study
    method: Method  # unfitted
    snapshot: Snapshot

    @property
    def features(self) -> tuple[Feature, ...]:
        return self.snapshot.representation.features

    @cached_property
    def comparison(self) -> Comparison:
        data, (training, _, test) = self.study.dataset, self.study.split
        return compare_trees(self.snapshot.representation, data.X, data.y, training, test)

    @cached_property
    def rule_scores(self) -> tuple[Score, ...]:
        """C4.5Rules without the features and with them, on the test rows."""
        data, (training, _, test) = self.study.dataset, self.study.split
        tables = data.X, self.snapshot.representation.apply(data.X)
        return tuple(score_tree(X, data.y, training, test, C45RulesClassifier) for X in tables)

    @cached_property
    def model(self) -> Model:
        data, tree = self.study.dataset, self.comparison.after.classifier
        return Model.from_parts(
            self.snapshot.representation, tree, self.reproducing_method, data.name, data.target
        )

    def script(self) -> str:
        choices, source = self.study.choices, self.study.source
        return run_script(
            self.reproducing_method,
            file=None
            if source.sample
            else source.content
            if source.name == PASTED
            else source.name,
            sample=source.sample.key if source.sample else None,
            reading={**choices.reading, "names": source.names_file},
            choices=choices.columns,
            training_share=choices.training_share,
            split_seed=choices.split_seed,
        )

    @property
    def reproducing_method(self) -> Method:
        """A method that ends where this search did, even if a person stopped it."""
        if self.snapshot.stop_reason:
            return self.method
        return clone(self.method).set_params(**{self.method.step_limit: self.snapshot.step})

    def describe_search(self) -> str:
        ending = "ended" if self.snapshot.stop_reason else "halted by hand"
        step = f"{self.method.step_name} {self.snapshot.step}"
        return f"{describe_method(self.method)} · {ending} at {step}"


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
