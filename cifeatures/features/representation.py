"""What a search produces: a new set of columns for the same rows."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

from cifeatures.data.validation import as_frame, require_columns
from cifeatures.features.feature import Feature
from cifeatures.parallel.stopping import stoppable
from cifeatures.wording import quoted


@dataclass(frozen=True)
class Representation:
    """The original columns that are `kept`, followed by the constructed `features`."""

    kept: tuple[str, ...]
    features: tuple[Feature, ...]
    edits: tuple[str, ...] = ()  # a sentence for each change that a person made after the search
    left_out: Mapping[str, str] = field(default_factory=dict)  # column -> why it was not searched

    @property
    def names(self) -> tuple[str, ...]:
        return (*self.kept, *(feature.name for feature in self.features))

    def notes(self) -> list[str]:
        """A sentence for each reason for which columns were left out of the search."""
        by_reason: dict[str, list[str]] = {}
        for name, reason in self.left_out.items():
            by_reason.setdefault(reason, []).append(name)
        return [f"Not fully searched: {quoted(names)}; {why}." for why, names in by_reason.items()]

    def apply(self, X: pd.DataFrame) -> pd.DataFrame:
        X = as_frame(X)
        used = (name for feature in self.features for name in feature.attributes)
        require_columns(X, list(dict.fromkeys([*self.kept, *used])))
        new = {feature.name: feature.evaluate(X).array for feature in stoppable(self.features)}
        return pd.concat([X[list(self.kept)], pd.DataFrame(new, index=X.index)], axis="columns")
