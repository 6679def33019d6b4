"""The catalogue of built-in samples."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from cifeatures.data import concepts, simulations
from cifeatures.data.concepts import Concept, Subset, span
from cifeatures.data.reading import RawTable, read_table
from cifeatures.locations import APP_ROOT

CLASSIC, PAPER, REAL = "Classic puzzles", "The paper's concepts", "Real data"


@dataclass(frozen=True)
class Sample:
    key: str  # also the name of its file in sample_data/
    title: str
    group: str
    why_hard: str
    answer: str
    subsets: tuple[Subset, ...] | None  # the attributes that matter together; None if unknown
    training_share: float
    generate: Callable[[np.random.Generator], pd.DataFrame]
    concept: Concept | None = field(default=None, kw_only=True, compare=False)  # if it lists one

    @property
    def file_name(self) -> str:
        return f"{self.key}.csv"

    def as_csv(self) -> bytes:
        """The sample, generated afresh."""
        table = self.generate(np.random.default_rng(0))
        return table.to_csv(index=False, lineterminator="\n").encode()

    def read(self) -> RawTable:
        if self.group == REAL:  # these are quick to make, so we keep no copy
            return read_table(self.as_csv(), name=self.file_name)
        return read_table(APP_ROOT / "sample_data" / self.file_name)


def _whole(
    key: str, title: str, concept: Concept, share: float, why_hard: str, group: str = CLASSIC
) -> Sample:
    """A sample that lists every row of a concept."""
    answer, subsets = concept.answer, concept.subsets
    return Sample(
        key,
        title,
        group,
        why_hard,
        answer,
        subsets,
        share,
        lambda _: concept.all_rows(),
        concept=concept,
    )


def _from_paper(title: str, concept: Concept) -> Sample:
    used = [name for subset in concept.subsets for name in subset]
    why_hard = f"{len(set(used))} of 12 attributes matter, in {len(concept.subsets)} groups"
    why_hard += " that overlap." if len(set(used)) < len(used) else "."
    why_hard += " The paper trains on only 5% of the rows."
    key = "paper_" + "_".join(re.findall(r"\w+", title.lower()))
    return _whole(key, title, concept, 0.05, why_hard, PAPER)


def _from_scikit_learn(key: str, title: str, why_hard: str) -> Sample:
    def generate(_: np.random.Generator) -> pd.DataFrame:
        from sklearn import datasets  # slow to import, and seldom needed

        bunch = getattr(datasets, f"load_{key}")(as_frame=True)
        return bunch.data.assign(**{"class": bunch.target_names[bunch.target]})

    return Sample(key, title, REAL, why_hard, "not known", None, 0.7, generate)


def _titanic(rng: np.random.Generator) -> pd.DataFrame:
    """A row for each person counted by Dawson (1995), Journal of Statistics Education 3(3)."""
    died_and_survived = {
        ("first", "female", "adult"): (4, 140),
        ("first", "female", "child"): (0, 1),
        ("first", "male", "adult"): (118, 57),
        ("first", "male", "child"): (0, 5),
        ("second", "female", "adult"): (13, 80),
        ("second", "female", "child"): (0, 13),
        ("second", "male", "adult"): (154, 14),
        ("second", "male", "child"): (0, 11),
        ("third", "female", "adult"): (89, 76),
        ("third", "female", "child"): (17, 14),
        ("third", "male", "adult"): (387, 75),
        ("third", "male", "child"): (35, 13),
        ("crew", "female", "adult"): (3, 20),
        ("crew", "male", "adult"): (670, 192),
    }
    people = [
        (*kind, fate)
        for kind, (n_died, n_survived) in died_and_survived.items()
        for fate in ["no"] * n_died + ["yes"] * n_survived
    ]
    return pd.DataFrame(rng.permutation(people), columns=["status", "sex", "age", "survived"])


_XOR = concepts.parities(span(4, 5), n_attributes=16)
_CATALOGUE = (
    _whole(
        "two_parities",
        "Two parities",
        concepts.parities(span(2, 4), span(7, 10)),
        0.1,
        "Two groups of bits decide the class, and no bit says anything without its whole group.",
    ),
    Sample(
        "xor",
        "XOR",
        CLASSIC,
        "The smallest interaction: two of 16 bits, each useless without the other.",
        _XOR.answer,
        _XOR.subsets,
        0.1,
        lambda rng: _XOR.draw(1000, rng),
    ),
    _whole(
        "parity_5",
        "Parity of five",
        concepts.parities(span(3, 7), n_attributes=10),
        0.3,
        "Flipping any one of five bits flips the class, so a tree needs 32 leaves.",
    ),
    _whole(
        "monks_1",
        "MONK's 1",
        concepts.MONKS_1,
        0.3,
        "A tree cannot compare two attributes, so it spells out every pair of shapes.",
    ),
    _whole(
        "monks_2",
        "MONK's 2",
        concepts.MONKS_2,
        0.4,
        "The class counts across all six attributes, and a tree cannot count.",
    ),
    Sample(
        "monks_3",
        "MONK's 3",
        CLASSIC,
        "The rule suits a tree, but 5% of the labels are wrong and invite overfitting.",
        concepts.MONKS_3.answer,
        concepts.MONKS_3.subsets,
        0.3,
        lambda rng: simulations.with_label_noise(concepts.MONKS_3.all_rows(), 0.05, rng),
    ),
    Sample(
        "tic_tac_toe",
        "Tic-tac-toe endgames",
        CLASSIC,
        "There are eight ways to win, and a tree repeats each of them in many branches.",
        "x holds all three squares of a row, a column or a diagonal",
        simulations.LINES,
        0.7,
        lambda _: simulations.tic_tac_toe_endgames(),
    ),
    _whole(
        "multiplexer_6",
        "6-bit multiplexer",
        concepts.multiplexer(2),
        0.7,
        "The address bits should be tested first, yet alone they say nothing.",
    ),
    _whole(
        "multiplexer_11",
        "11-bit multiplexer",
        concepts.multiplexer(3),
        0.3,
        "The answer has eight parts, and each holds on only an eighth of the rows.",
    ),
    _whole(
        "dnf",
        "Three-term DNF",
        concepts.dnf(span(1, 3), span(4, 6), span(7, 9), n_attributes=11),
        0.2,
        "Wherever one term fails, a tree has to learn the other two all over again.",
    ),
    Sample(
        "gene_interaction",
        "Gene interaction",
        CLASSIC,
        "Neither gene alone changes the risk, and chance decides one case in ten.",
        'odd(gene3 = "CT", gene8 = "CT")',
        (simulations.RISK_GENES,),
        0.3,
        lambda rng: simulations.gene_interaction(1500, rng),
    ),
    Sample(
        "pure_noise",
        "Pure noise",
        CLASSIC,
        "The class is a coin flip. Whatever a search finds here, it has fooled itself.",
        "there is none",
        (),
        0.3,
        lambda rng: simulations.pure_noise(1000, rng),
    ),
    *(_from_paper(title, concept) for title, concept in concepts.PAPER_CONCEPTS.items()),
    Sample(
        "titanic",
        "Titanic",
        REAL,
        "Women and children first, but how much that helped depended on the ticket. All 2,201 "
        "people aboard, from Dawson's counts.",
        "not known",
        None,
        0.7,
        _titanic,
    ),
    _from_scikit_learn(
        "breast_cancer",
        "Breast cancer",
        "30 measurements of cell nuclei that largely repeat each other (Wolberg, Street and "
        "Mangasarian).",
    ),
    _from_scikit_learn(
        "wine",
        "Wine",
        "Three cultivars and 13 measurements, but only 178 rows to learn from (Forina and others).",
    ),
    _from_scikit_learn(
        "iris",
        "Iris",
        "An easy one: a small tree already tells the three species apart (Fisher).",
    ),
)
SAMPLES = {sample.key: sample for sample in _CATALOGUE}
FIRST_SAMPLE = _CATALOGUE[0]
