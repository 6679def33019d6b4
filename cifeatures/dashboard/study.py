"""What a person has chosen to study."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4
from zlib import crc32

import pandas as pd

from cifeatures.builder import BuiltSample, Recipe
from cifeatures.caching import cached
from cifeatures.dashboard.text import clipped, listed
from cifeatures.data.attributes import Value
from cifeatures.data.dataset import Dataset
from cifeatures.data.groups import Rows
from cifeatures.data.reading import RawTable, make_dataset, read_table
from cifeatures.data.samples import FIRST_SAMPLE, REAL, Sample
from cifeatures.data.validation import check_evidence
from cifeatures.errors import DataError
from cifeatures.evaluation.comparison import Score, score_tree
from cifeatures.evaluation.rates import Rates
from cifeatures.evaluation.splitting import Split, some_rows, split_rows
from cifeatures.interactions.additive import AdditiveModel
from cifeatures.methods.base import Method
from cifeatures.methods.registry import METHODS
from cifeatures.palette import class_colours
from cifeatures.scorecard.classifier import ScorecardClassifier
from cifeatures.wording import counted

MAX_CLASSES = 100
# On more rows the opening sample is solved before anybody has seen the search climb. With shuffle 0
# or 1, the first seed happens to start near the top.
OPENING_SPLIT = 0.05, 2
PASTED = "Pasted text"
_READING = {"missing": "marks for missing", "decimal": "decimal mark", "header": "header row"}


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

    @property
    def origin(self) -> str | Recipe | None:
        """What makes the same table elsewhere: a sample's key or a built concept's recipe."""
        if isinstance(self.sample, BuiltSample):
            return self.sample.recipe
        return self.sample.key if self.sample else None

    @property
    def first_split(self) -> tuple[float, int]:
        """The training share and the shuffle that it opens with."""
        if self.sample is FIRST_SAMPLE:
            return OPENING_SPLIT
        return self.sample.training_share if self.sample else 0.7, 0

    @property
    def is_puzzle(self) -> bool:
        return self.sample is not None and self.sample.group != REAL

    @cached
    def rows_key(self) -> object:
        """The same for the same rows, even if they are uploaded again."""
        return self.token if self.sample else hash(self.content)

    @cached
    def label(self) -> str:
        """With a checksum, since a file may be edited and uploaded again under the same name."""
        checksum = crc32(self.content, crc32(self.names_file or b"")) % 16**4
        return self.name if self.sample else f"{clipped(self.name)} #{checksum:04x}"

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
        split = split_rows(dataset.y, choices.training_share, choices.split_seed, dataset.groups)
        return cls(choices, table, dataset, split)

    @classmethod
    def of_sample(cls, sample: Sample, training_share: float, split_seed: int = 0) -> "Study":
        return cls.of(Choices(Source.of(sample), {}, {}, training_share, split_seed), sample.read())

    @property
    def source(self) -> Source:
        return self.choices.source

    @property
    def name(self) -> str:
        return clipped(self.source.name)

    @property
    def n_cells(self) -> int:
        return self.dataset.X.size

    @cached
    def class_sizes(self) -> dict[Any, int]:
        return self.dataset.y.value_counts().to_dict()

    @cached
    def classes(self) -> list[Value]:
        """Of two classes, the positive one comes last."""
        return self.dataset.y.drop_duplicates().sort_values().tolist()

    @property
    def colours(self) -> dict[Value, str]:
        return class_colours(self.classes)

    @cached
    def plain(self) -> Score:
        """The tree without features, on the validation rows. All the study's results share it."""
        return score_tree(
            self.dataset.X, self.dataset.y, self.split.training, self.split.validation
        )

    @cached
    def plain_card(self) -> ScorecardClassifier:
        return ScorecardClassifier().fit(*self.training_rows())

    @cached
    def rates(self) -> Rates:
        return Rates(self.training, self.plain_card.card_)

    @cached
    def additive_model(self) -> AdditiveModel:
        rows = self.training
        return AdditiveModel(*check_evidence(rows.X, rows.y, rows.groups)[:2])

    def new_method(self, name: str) -> Method:
        """With its default settings, and this study's positive class if it takes one."""
        method = METHODS[name]()
        if "positive_class" in method.get_params():
            method.set_params(positive_class=self.classes[-1])
        return method

    def training_rows(self) -> tuple[pd.DataFrame, pd.Series]:
        return self.dataset.X.iloc[self.split.training], self.dataset.y.iloc[self.split.training]

    def subsample_rows(self, positions: Rows, n_rows: int, seed: int = 0) -> Rows:
        """At most `n_rows` of these rows, with the classes in proportion."""
        return positions[some_rows(self.dataset.y.iloc[positions], n_rows / len(positions), seed)]

    def subsample(
        self, positions: Rows, n_rows: int, seed: int = 0
    ) -> tuple[pd.DataFrame, pd.Series, pd.Series | None]:
        """The attributes, classes and groups of such a sample."""
        some = self.dataset.only(self.subsample_rows(positions, n_rows, seed))
        return some.X, some.y, some.groups

    @property
    def training(self) -> Dataset:
        return self.dataset.only(self.split.training)

    def settings(self) -> dict[str, str]:
        """Everything that made it, in words. A guess of the reader's that stands is left out."""
        data, choices = self.dataset, self.choices
        classes = f"positive: {clipped(self.classes[-1])}"
        if len(self.classes) > 2:
            classes = counted(len(self.classes), "class", "classes")
        if cut := choices.columns.get("cut"):
            classes = f"cut into {cut}, {classes}"
        types = choices.columns.get("types", {})
        subject = None if data.groups is None else data.groups.name
        settings = {
            "table": self.source.label,
            **{
                _READING.get(name, name): _written(value) for name, value in choices.reading.items()
            },
            "target": f"{clipped(data.target)} ({classes})",
            **{
                f"read as {kind}": listed(name for name in types if types[name] == kind)
                for kind in ("nominal", "numeric")
            },
            "set aside": listed(data.set_aside),
            "split by": clipped(subject or ""),
            "training rows": f"{len(self.split.training):,} of {len(data.y):,}",
            "shuffle": str(choices.split_seed),
        }
        return {name: value for name, value in settings.items() if value}

    def describe(self) -> str:
        (_, table), *others, (_, rows), (_, shuffle) = self.settings().items()
        size = counted(self.dataset.X.shape[1], "attribute")
        split = f"{rows} rows for training (shuffle {shuffle})"
        return " · ".join([table, size, *(f"{name} {value}" for name, value in others), split])

    def changes_since(self, earlier: "Study") -> list[str]:
        """A phrase for each setting that differs or, if the table does, for that alone."""
        old, new = earlier.settings(), self.settings()
        names = ["table"] if old["table"] != new["table"] else list(old | new)
        return [
            f"{name}: {old.get(name, 'not set')} then, {new.get(name, 'not set')} now"
            for name in names
            if old.get(name) != new.get(name)
        ]


def _written(option: object) -> str:
    return listed(map(repr, option)) if isinstance(option, tuple) else clipped(repr(option))
