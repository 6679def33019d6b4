import json

import numpy as np
import pandas as pd
import pytest

from cifeatures import FLIP, MFE2GA
from cifeatures.cli import arguments, main
from cifeatures.data.concepts import PAPER_CONCEPTS, parities, span
from cifeatures.data.related_tasks import PAPER_FAMILIES
from cifeatures.evaluation.multitask import GeneratedTasks, Trial
from cifeatures.evaluation.papers import EXPERIMENTS
from cifeatures.evaluation.papers.experiment import NOT_REPRODUCED, PARTLY, REPRODUCED, carry_out
from cifeatures.evaluation.papers.flip_figures import tree_errors
from cifeatures.evaluation.papers.protocol import TYPE_1, TYPE_2, ConceptRun, runs_of
from cifeatures.evaluation.papers.published import ACCURACY, BASELINES, EASIER, GA, TABLE_2_CONCEPTS
from cifeatures.evaluation.recovery import decompositions


def verdicts(name, measure):
    """The verdicts on made-up records: `measure` says what each run is to have found."""
    plan = EXPERIMENTS[name].plan(with_default=False)
    report = plan.report({run: [vars(run) | measure(run)] for run in plan.runs})
    return [finding.verdict for finding in report.findings.values()]


def as_published(run, shift=0):
    mean, _ = ACCURACY.get((run.concept, run.system), (0, 0))
    return {"accuracy": mean + shift * (run.system == GA) + run.seed % 100 / 100}


def test_the_tables_verdicts_follow_the_numbers():
    assert verdicts("table2", as_published) == [REPRODUCED] * 2
    assert verdicts("table3", as_published) == [REPRODUCED] * 3
    assert verdicts("table2", lambda run: as_published(run, -15)) == [NOT_REPRODUCED] * 2
    assert verdicts("table3", lambda run: as_published(run, -6)) == [
        REPRODUCED,
        NOT_REPRODUCED,
        PARTLY,
    ]


def test_the_crossovers_verdicts_follow_the_numbers():
    noise = np.random.default_rng(0).random
    accuracy, generations = {GA: 90, TYPE_1: 95, TYPE_2: 85}, {GA: 120, TYPE_1: 130, TYPE_2: 200}
    assert verdicts(
        "crossovers",
        lambda run: {
            "accuracy": accuracy[run.system] + noise(),
            "generations": generations[run.system] + noise(),
        },
    ) == [PARTLY, REPRODUCED]


def test_flips_verdicts_follow_the_numbers():
    def errors(run):
        unseen = np.linspace(0.3, 0.0 if run.family == EASIER else 0.2, 11)
        return {"errors": np.column_stack([np.full(11, 0.3), unseen])}

    figures = verdicts("flip-figures", errors)[:4]
    assert figures == [PARTLY, REPRODUCED, NOT_REPRODUCED, REPRODUCED]


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_an_unfinished_experiment_has_exhibits_but_no_verdicts(name):
    plan = EXPERIMENTS[name].plan()
    for done in ({}, dict(carry_out(plan.runs[:1]))):
        report = plan.report(done)
        assert report.findings == {}
    assert any("fresh" in exhibit.frame()["source"].tolist() for exhibit in report.exhibits)


def test_a_run_is_the_papers_protocol():
    run = ConceptRun("cp(4,9)", GA, seed=0)
    (X, y), (record,) = run.shuffled_rows(), run()
    assert len(X.drop_duplicates()) == 4096
    assert y.equals(PAPER_CONCEPTS["cp(4,9)"].rule(X).astype(int))
    assert record["generations"] == MFE2GA(random_state=0).fit(X[:205], y[:205]).n_steps_
    assert (record["accuracy"], record["exact"]) == (100, 100)


def test_mfe2ga_reaches_the_published_accuracy_and_mostly_finds_the_exact_subsets():
    runs = [run for n in range(5) for run in runs_of(PAPER_CONCEPTS, [GA], seed=0, repeat=n)]
    records = pd.DataFrame(record for run in runs for record in run())
    assert 93 <= records["accuracy"].mean() <= 96  # published: 93.5
    in_table_2 = records[records["concept"].isin(TABLE_2_CONCEPTS)]
    assert in_table_2["exact"].mean() > 80
    assert (records.query("concept == 'cdp(3,11)'")["exact"] == 100).all()


def test_only_the_cdp_concepts_have_a_second_right_decomposition():
    for name, concept in PAPER_CONCEPTS.items():
        own, *others = decompositions(concept)
        assert own == concept.subsets
        assert others == ([(own[0], own[1] + own[2])] if name.startswith("cdp") else [])


def test_flips_figures_use_a_tree_that_splits_by_information_gain():
    """It takes tests that gain nothing, and so learns a parity. C4.5 gives up at the root."""

    class Parity(GeneratedTasks):
        def trial(self, rng):
            rows = parities(span(1, 3), n_attributes=3).all_rows()
            X, Y = rows.drop(columns="class"), rows[["class"]]
            return Trial(X, Y, np.arange(8), np.arange(8))

    assert tree_errors(FLIP(), Parity(None), seed=0) == [[0, 0]]
    errors = np.array(tree_errors(FLIP(50), GeneratedTasks(PAPER_FAMILIES[EASIER]), seed=0))
    assert errors.shape == (11, 2) and (errors[-1] < errors[0] / 2).all()


def test_workers_do_not_change_the_records():
    runs = list(runs_of(["(P4 and P4)-of-6"], [GA, *BASELINES], seed=0, repeat=0))
    one, two = (
        pd.DataFrame(record for _, (record,) in carry_out(runs, n_jobs)).drop(columns="seconds")
        for n_jobs in (1, 2)
    )
    assert one.equals(two)


def test_the_command_prints_published_and_fresh_numbers(capsys):
    assert tuple(EXPERIMENTS) == arguments.EXPERIMENTS
    assert main(["reproduce", "flip-example", "--jobs", "1", "--papers-only"]) == 0
    lines = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert ["published", "fresh"] in lines
    assert ["~B^~F", "0.11", "0.11"] in lines
    assert [line[:1] for line in lines].count(["REPRODUCED:"]) == 2

    main(["reproduce", "table3", "--json", "--runs", "2", "--jobs", "1", "--papers-only"])
    (table,) = json.loads(capsys.readouterr().out)
    cells = pd.DataFrame(table["exhibits"][0]["cells"]).query("row == 'mean'")
    means = cells.pivot(index="column", columns="source", values="value")
    assert (table["runs"], len(table["claims"]), len(means)) == (2, 3, 5)
    assert (means["fresh"] - means["published"]).abs().max() < 5
