import pytest

from cifeatures import MFE2GA
from cifeatures.dashboard.jobs.run import SearchRun
from cifeatures.dashboard.jobs.scan import Scan
from cifeatures.dashboard.result import Result
from cifeatures.dashboard.state import history
from cifeatures.dashboard.state.history import History
from cifeatures.dashboard.study import Choices, Source, Study
from cifeatures.data.samples import FIRST_SAMPLE
from cifeatures.exports.report import report_html
from cifeatures.interactions.survey import Survey

STUDY = Study.of(Choices(Source.of(FIRST_SAMPLE), training_share=0.1), FIRST_SAMPLE.read())


@pytest.fixture(scope="module")
def found():
    method = MFE2GA(random_state=0)
    *_, last = method.search(*STUDY.training_rows())
    return Result(STUDY, method, last)


def finished(work):
    work.job.start()
    assert work.job.wait(120)
    return work


def test_trees_rules_and_script_follow_an_edit_and_undo_gives_back_the_search(found):
    renamed = found.edited(found.draft.renamed(0, "first"), test_seen=False)
    edited = renamed.edited(renamed.draft.switched(1, on=False), test_seen=False)
    assert edited.comparison.after.accuracy < found.comparison.after.accuracy
    assert "first" in edited.model.tree.tested_columns
    assert "first" in str(edited.rule_scores[1].classifier.rules_)
    assert "cannot redo" in edited.script()
    assert "cannot redo" not in found.script()
    assert edited.undone(test_seen=False).edits == renamed.edits
    assert edited.undone(test_seen=False).undone(test_seen=False) is found


def test_only_a_choice_made_after_seeing_a_test_score_uses_the_test_rows(found):
    assert not found.edited(found.draft.renamed(0, "x"), test_seen=True).edited_after_test
    blind = found.edited(found.draft.with_cells(0, {0: 1, 1: 1}), test_seen=False)
    assert not blind.edited_after_test
    renamed = blind.edited(blind.draft.renamed(0, "x"), test_seen=True)
    assert not renamed.edited_after_test
    assert not renamed.undone(test_seen=True).edited_after_test

    guided = blind.edited(blind.draft.switched(1, on=False), test_seen=True)
    assert guided.edited_after_test
    assert guided.undone(test_seen=True).edited_after_test
    assert not guided.original.edited_after_test
    report = report_html(guided.model, STUDY.dataset, guided.evaluation, edited_after_test=True)
    assert "were not unseen" in report


def test_a_hand_made_table_counts_only_the_training_rows():
    feature = Result.by_hand(STUDY).draft.with_new_feature(["a2", "a3"]).representation.features[0]
    assert feature.seen_counts.sum() == len(STUDY.split.training)


def test_the_history_forgets_the_runs_longest_out_of_use(monkeypatch):
    def start():
        run = SearchRun(STUDY, MFE2GA(max_generations=0), float("inf"), paused=False)
        return past.start(STUDY, finished(run))

    monkeypatch.setattr(history, "MAX_RUNS", 3)
    past = History()
    first, _, _ = start(), start(), start()
    past.make_current(first)
    assert past.run() is first.run
    start()
    assert [record.number for record in past.records] == [3, 1, 4]
    monkeypatch.setattr(history, "MAX_CELLS", 1)
    start()
    assert [record.number for record in past.records] == [4, 5]


def test_a_past_curve_has_every_rise_however_fast_the_run_was():
    run = finished(SearchRun(STUDY, MFE2GA(max_generations=8, random_state=0), float("inf"), False))
    every = [run.validation(frame) for frame in run.frames]
    for frame in run.frames:
        frame.validation = None
    assert run.validation_curve(seconds=0).index.tolist() == [8]
    curve = run.validation_curve(seconds=float("inf"))
    assert curve.reindex(range(9)).ffill().tolist() == every


def test_a_run_that_fails_leaves_the_result_before_it():
    past = History()
    by_hand = past.start(STUDY)
    by_hand.edited = Result.by_hand(STUDY)
    past.start(STUDY, finished(SearchRun(STUDY, MFE2GA(population_size=0), 1, paused=False)))
    assert past.shown() is by_hand


def test_a_scan_that_is_halted_keeps_its_best_sets_without_p_values():
    scan = Scan(STUDY, Survey(*STUDY.training_rows()), largest=5, n_redraws=10**6)
    scan.finish_early()
    assert finished(scan).n_scans_done < 1
    assert len(scan.best_sets()) > 0
    assert "p_value" not in scan.best_sets()
