import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import mutual_info_score

from cifeatures.errors import DataError
from cifeatures.lessons.births import ancestry, births, examples, improvements
from cifeatures.lessons.blindness import first_question, piles, repeats, single_gains
from cifeatures.lessons.noise import audits
from cifeatures.lessons.puzzle import SEED, load_puzzle, stages
from cifeatures.lessons.recorded_run import recorded_run
from cifeatures.lessons.splits import CandidateSplit, first_split
from cifeatures.lessons.tables import fill_table
from cifeatures.lessons.transfer import TASKS, holds, transfer
from cifeatures.lessons.votes import vote_result
from cifeatures.methods.mfe2ga.operators import OPERATORS


@pytest.fixture
def run():
    return recorded_run(load_puzzle("two_parities"))


def test_piles_and_gains_agree_with_pandas_and_scikit_learn():
    puzzle = load_puzzle("xor")
    X, y = puzzle.training_rows
    for name, gain in single_gains(puzzle).items():
        assert gain == pytest.approx(mutual_info_score(X[name], y) / np.log(2), abs=1e-9)
    pair = piles(puzzle, ["a4", "a5"])
    assert pair.gain > 0.99
    assert pair.counts["a4 = 0, a5 = 1"] == [0, ((X["a4"] == 0) & (X["a5"] == 1)).sum()]
    assert first_question(puzzle) not in ("a4", "a5")  # or the lesson would not make its point


def test_each_term_is_repeated_once_for_each_way_that_the_earlier_ones_fail():
    assert [len(repeats(n).copies) for n in (1, 2, 3)] == [1, 3, 9]


@pytest.mark.parametrize("subset", ["tie", "head body", "head body jacket tie"])
def test_a_table_keeps_every_ticked_attribute_and_counts_its_cells(subset):
    puzzle, names = load_puzzle("monks_1"), subset.split()
    X, y = puzzle.training_rows
    feature, n_cells, *_ = fill_table(puzzle, frozenset(names))
    n_classes = y.groupby([X[name] for name in names], observed=True).transform("nunique")
    kinds = n_classes[~X.duplicated(names)]
    assert list(feature.attributes) == names
    assert (n_cells["pure"], n_cells["mixed"]) == ((kinds == 1).sum(), (kinds == 2).sum())
    assert sum(n_cells.values()) == X[names].nunique().prod()
    in_pure = n_classes == 1
    assert feature.evaluate(X)[in_pure].tolist() == y[in_pure].tolist()


def test_the_recorded_run_is_the_methods_own_and_scores_by_hand_alike(run):
    snapshots = load_puzzle("two_parities").search("mfe2ga")
    assert [snapshot.best_fitness for snapshot in snapshots] == [
        generation.fitness[0] for generation in run.generations
    ]
    last = run.generations[-1]
    assert run.score([[], *run.best_subsets(last)]) == pytest.approx(last.terms[0])
    # Formula 1 by hand: two features, one tuple that is only positive, and 7 of 12 attributes.
    truth = run.score([["a2", "a3", "a4"], ["a7", "a8", "a9", "a10"]])
    assert truth == pytest.approx([2 / (410 * 3), 0, 7 / 24])
    padded = run.score([["a2", "a3", "a4"], ["a7", "a8", "a9", "a10"], ["a1"], ["a5"], ["a12"]])
    assert padded.sum() == pytest.approx(last.fitness[0])  # as docs/teaching.md promises
    reached = run.first_to_reach(truth.sum())
    assert reached.fitness[0] <= truth.sum() < run.generations[reached.number - 1].fitness[0]
    assert run.first_to_reach(0) is None
    with pytest.raises(DataError):
        run.score([[], []])


def rows(bits):
    return sorted(row for row in bits.tolist() if any(row))


@pytest.mark.parametrize("operator", OPERATORS)
def test_marked_bits_explain_every_child_of_the_run(run, operator):
    assert len(examples(run, operator, 10)) == 10
    made = [birth for birth in births(run) if birth.operator == operator]
    assert len(made) > 100
    for birth in made:
        first, child, donor = birth.parents[0].bits, birth.child.bits, birth.parents[-1].bits
        lost, gained, donated = birth.marks()
        if operator == "attribute mutation":
            assert rows(first ^ lost) == rows(child)
        elif operator == "attribute crossover":
            assert first[~lost].tolist() == child[~gained].tolist()
            assert donor[donated].tolist() == child[gained].tolist()
        else:
            assert rows(first & ~lost) == rows(child & ~gained)
        if operator == "subset crossover":
            assert rows(donor & donated) == rows(child & gained)


def test_the_ancestry_is_an_unbroken_line_from_the_first_generation_to_the_winner(run):
    line = ancestry(run)
    known = [rows(bits) for bits in run.generations[0].population["subsets"]]
    for birth in line:
        assert any(rows(parent.bits) in known for parent in birth.parents)
        known = [rows(birth.child.bits)]
    assert line[-1].child.fitness == run.generations[-1].fitness[0]


def test_improvements_are_counted_as_birth_by_birth(run):
    end = run.first_to_reach(run.generations[-1].fitness[0]).number
    bred = [birth for birth in births(run) if birth.generation <= end]
    fitter = [
        b for b in bred if all(b.child.fitness < parent.fitness - 1e-9 for parent in b.parents)
    ]
    assert improvements(run) == (len(fitter), len(bred))


def test_greedy_search_suits_the_dnf_but_not_the_parities():
    def accuracy(key, method):
        return stages(load_puzzle(key), method, 5)[-1].comparison.after.accuracy

    assert accuracy("dnf", "fringe") == accuracy("two_parities", "mfe2ga") == 1
    assert accuracy("two_parities", "fringe") < 0.9


def test_both_checks_catch_noise_and_pass_a_real_rule():
    noise, real = (audits(load_puzzle(key, 0.1), 5)[-1] for key in ("pure_noise", "xor"))
    assert noise.training_accuracy > 0.9 and noise.test_accuracy < 0.6 and noise.bits_saved < 0
    assert real.test_accuracy == 1 and real.bits_saved > 0
    assert sum(noise.bits_without.values()) == pytest.approx(100, abs=8)  # a bit a coin flip


def test_the_pictured_tasks_are_the_first_trials_and_features_transfer():
    result = transfer()
    X, Y, *_ = TASKS.trial(np.random.default_rng(SEED).spawn(1)[0])
    for task, (_, y) in zip(result.tasks, Y.items(), strict=True):
        assert (np.all([holds(clause, X) for clause in task], axis=0) == y).all()
    assert not result.found[0] and result.found[1] <= set(result.tasks[0])
    assert result.found[-1] & set(result.tasks[-1])
    assert result.errors[-1] < result.errors[0] / 2


def test_gain_ratios_are_quinlans_on_his_weather_table():
    play = pd.Series(list("nnyyynynyyyyyn"))
    outlook = CandidateSplit.of(pd.Series(list("ssorrrossrsoor")), play)
    assert outlook.branches == {"o": [0, 4], "r": [2, 3], "s": [3, 2]}
    assert outlook[1:] == pytest.approx([0.247, 1.577, 0.156], abs=1e-3)


@pytest.mark.parametrize("with_features", [False, True])
def test_the_tree_starts_with_the_highest_gain_ratio_shown(with_features):
    choice = first_split(load_puzzle("monks_1"), with_features)
    ratios = {name: split.gain_ratio for name, split in choice.candidates.items()}
    assert choice.chosen == max(ratios, key=ratios.get) == ("F1" if with_features else "jacket")


@pytest.mark.parametrize(
    ("rule", "interacts"), [("at least 4 of", False), ("exactly 3 or 4 of", True), ("odd", True)]
)
def test_a_feature_always_helps_the_tree_but_a_scorecard_only_if_it_interacts(rule, interacts):
    result = vote_result(rule)
    _, trees, cards = result.fold
    assert result.interacts == interacts
    assert trees.before.accuracy < 0.9 < trees.after.accuracy == cards.after.accuracy
    assert cards.before.accuracy < 0.6 if interacts else cards.before.accuracy == 1
    assert result.by_count["actual"].is_monotonic_increasing != interacts
