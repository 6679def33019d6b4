"""The FLIP paper's worked example, on the whole truth table of a two-term function."""

from dataclasses import dataclass

import pandas as pd

from cifeatures.data.concepts import dnf, span
from cifeatures.evaluation.papers.experiment import (
    DEFAULT_SEARCH,
    FRESH,
    PUBLISHED,
    Cell,
    Claim,
    Exhibit,
    Experiment,
    Judgement,
    Records,
    verdict_on,
)
from cifeatures.evaluation.papers.published import FIRST_BEAM, N_ITERATIONS, TERMS
from cifeatures.information import information_gain
from cifeatures.methods.flip import FLIP
from cifeatures.methods.registry import METHODS, RECOMMENDED


@dataclass(frozen=True)
class ExampleRun:
    system: str

    def __call__(self) -> Records:
        rows = dnf(span(1, 3), span(4, 6), n_attributes=6).all_rows()
        X, y = rows.drop(columns="class").set_axis(list("ABCDEF"), axis="columns"), rows["class"]
        if self.system == FLIP.title:
            beams = {step.step: step.beam for step in FLIP(len(FIRST_BEAM)).search(X, y)}
        else:
            features = METHODS[RECOMMENDED]().set_params(random_state=0).fit(X, y).features_
            codes = [feature.evaluate(X).cat.codes.to_numpy() for feature in features]
            gains = [information_gain(column, y.to_numpy()) for column in codes]
            beams = {0: tuple(zip((feature.formula for feature in features), gains, strict=True))}
        return [
            {"system": self.system, "iteration": step, "last": step == max(beams), "gain": gain}
            | {"feature": formula.replace(" and ", "^").replace("not ", "~")}
            for step, beam in beams.items()
            for formula, gain in beam
        ]


def _gains(records: pd.DataFrame, query: str, system: str = FLIP.title) -> dict[str, float]:
    if records.empty:
        return {}
    chosen = records[records["system"] == system].query(query)
    return dict(zip(chosen["feature"], chosen["gain"], strict=True))


def _tables(records: pd.DataFrame) -> list[Exhibit]:
    def cells(system: str, source: str, gains: dict[str, float]) -> list[Cell]:
        return [Cell(feature, system, source, gain) for feature, gain in gains.items()]

    first = cells(FLIP.title, PUBLISHED, FIRST_BEAM)
    first += cells(FLIP.title, FRESH, _gains(records, "iteration == 1"))
    last = cells(FLIP.title, PUBLISHED, TERMS) + cells(FLIP.title, FRESH, _gains(records, "last"))
    last += cells(DEFAULT_SEARCH, FRESH, _gains(records, "last", DEFAULT_SEARCH))
    return [
        Exhibit(title, "Information gain in bits.", shown, row_label="feature", digits=2)
        for title, shown in (("After one iteration", first), ("At the end", last))
    ]


def _first_beam(records: pd.DataFrame) -> Judgement:
    gains = _gains(records, "iteration == 1")
    same = [round(gains.get(name, 0), 2) == gain for name, gain in FIRST_BEAM.items()]
    evidence = f"{sum(same)} of its {len(same)} features are in our beam, with the same gain."
    return Judgement(verdict_on(same), evidence)


def _terms_lead(records: pd.DataFrame) -> Judgement:
    leaders = dict(list(_gains(records, "last").items())[: len(TERMS)])
    n_iterations = records["iteration"].max()
    right = {name: round(gain, 2) for name, gain in leaders.items()} == TERMS
    listed = " and ".join(f"{name} ({gain:.2f})" for name, gain in leaders.items())
    return Judgement(
        verdict_on([right, n_iterations == N_ITERATIONS]),
        f"It stops after {n_iterations} iterations, with {listed} first.",
    )


FLIP_EXAMPLE = Experiment(
    "FLIP: the worked example",
    "All 64 rows of (A^B^C) or (D^E^F), where ^ is and, and ~ is not. Nothing in it is random.",
    lambda *_: map(ExampleRun, (FLIP.title, DEFAULT_SEARCH)),
    _tables,
    (
        Claim("The first iteration gives the paper's table of gains.", _first_beam),
        Claim(
            f"FLIP stops after {N_ITERATIONS} iterations, with the two terms first.", _terms_lead
        ),
    ),
    (
        "Our copy of the paper lacks the pseudocode. We rebuilt FLIP from this example, so "
        "agreement here checks the rebuilding and is no independent evidence.",
        "The beam's width is not given. The table has 10 features, so we use 10.",
        "Nine features tie at 0.11. We break ties in the order that the table shows.",
    ),
    is_random=False,
)
