import io
import re
import subprocess
import sys
from contextlib import chdir

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from cifeatures import C45Classifier
from cifeatures.dashboard.study import Source
from cifeatures.data.concepts import MONKS_1
from cifeatures.data.samples import SAMPLES
from cifeatures.evaluation.comparison import Fold
from cifeatures.exports.saved import model_from_json
from tests.browser import ROOT
from tests.dashboard.tables import ROBOTS, coin_flips, shipwreck


def test_stop_keeps_the_best_so_far(visit):
    visit.go_to("Evolve")
    visit.set("Speed", "Slow")
    visit.press("Run")
    visit.see(re.compile(r"Generation \d"))
    visit.press("Stop")
    visit.see("The best so far is kept")
    visit.go_to("Features")
    visit.see("halted by hand")
    visit.see("true subsets found exactly")


def test_no_interaction_is_a_result_on_every_page(visit):
    visit.upload("noise.csv", coin_flips(200, 12))
    visit.search()
    for title in ("Evolve", "Features", "Compare", "Answer", "Export", "Follow a row"):
        visit.go_to(title)
        visit.see(
            "Nothing here predicts" if title in ("Compare", "Answer") else "No interaction found"
        )


def test_a_long_feature_is_shown_in_pieces_and_whole(visit):
    bits = np.random.default_rng(0).integers(2, size=(800, 11))
    addressed = bits[np.arange(len(bits)), 3 + bits[:, :3] @ [4, 2, 1]]
    visit.upload("multiplexer.csv", pd.DataFrame(bits).add_prefix("x").assign(target=addressed))
    visit.search()
    visit.go_to("Features")
    visit.see(re.compile(r"F1: A (and|or) B"))
    visit.see(re.compile(r"\bA: [^:]*x\d"))
    assert len(visit.pictures()) > 4
    visit.unfold(" 0 table")
    visit.see(re.compile(r"\nF1: .*x10"))


def test_rules_and_cross_validation(visit):
    visit.upload("robots.csv", ROBOTS)
    visit.search()
    visit.go_to("Compare")
    visit.set("View", "Rules")
    assert visit.text.count("otherwise") == 2
    visit.set("Folds", 3)
    visit.press("Cross-validate")
    visit.see(re.compile("(?s)over 3 folds. The features help.* in 3 of 3 folds"))


def test_export_and_apply_in_another_session(visit, new_visit, tmp_path):
    visit.upload("robots.csv", ROBOTS)
    visit.search()
    visit.go_to("Export")
    saved, script = visit.download("JSON"), visit.download("Script")
    exported = pd.read_csv(io.BytesIO(visit.download("CSV")))
    assert exported[ROBOTS.columns].equals(ROBOTS.reset_index(drop=True))
    assert b"head = body" in visit.download("HTML")
    ROBOTS.to_csv(tmp_path / "robots.csv", index=False)
    repeated = subprocess.run(
        [sys.executable, "-"],
        input=script,
        cwd=tmp_path,
        env={"PYTHONPATH": ROOT},
        capture_output=True,
        check=True,
    )
    assert b"head = body" in repeated.stdout

    other, rows = new_visit(), MONKS_1.all_rows()
    other.go_to("Apply")
    assert "robots" not in other.text
    other.upload("model.json", saved, box="Open a saved model")
    other.see("Saved model:")
    other.upload("broken.json", saved[:100], box="Open a saved model")
    assert other.app.error
    other.see("Saved model:")
    other.upload("lacking.csv", rows.drop(columns="body"), box="Upload the new rows")
    other.see("'body'")
    other.upload("new.csv", rows[rows.columns[::-1]], box="Upload the new rows")
    assert pd.read_csv(io.BytesIO(other.download("CSV")))["prediction"].equals(rows["class"])


def test_apply_previews_a_column_of_numbers_and_marks_as_written(visit, caplog):
    rows = ROBOTS.assign(age=[f"{n % 37}.5" if n % 9 else "?" for n in range(200)])
    visit.upload("robots.csv", rows)
    visit.search()
    visit.go_to("Apply")
    visit.upload("new.csv", rows, box="Upload the new rows")
    sent = pa.ipc.open_stream(visit.app.dataframe[0].proto.arrow_data.data).read_all()
    assert sent["age"].to_pylist() == rows["age"].tolist()
    assert sent.column_names[0] == "prediction"
    assert "Arrow" not in caplog.text


def test_follow_a_row_of_an_upload_which_gets_no_link(visit):
    visit.upload("robots.csv", MONKS_1.all_rows())
    visit.search()
    visit.see("Your own data never goes into a link")
    assert "?link=" not in visit.text

    def change(column, value):
        box = visit.control(column)
        visit.set(column, -1 if value == "missing" else box.options.index(value))

    visit.go_to("Follow a row")
    visit.set("Row", 1)  # a round head, a round body and a red jacket
    assert visit.control("body").options[visit.control("body").value] == "round"
    assert (visit.metric("True class"), visit.metric("With features")) == ("1", "1 ✓ right")
    assert visit.pictures()[-1].count("cell lit") == 1
    change("body", "square")
    assert visit.metric("True class") == "unknown"
    change("jacket", "blue")
    assert visit.metric("With features") == "0"
    change("head", "missing")
    visit.see("the row is shared among")
    assert any('stroke-dasharray="4 2"' in svg for svg in visit.pictures())
    assert max(svg.count("cell lit") for svg in visit.pictures()) == 3
    visit.press("Undo my changes")
    assert visit.metric("True class") == "1"


@pytest.mark.parametrize("method", ["mfe2ga", "constructor"])
def test_pure_noise_is_never_praised(visit, method):
    visit.state["source"] = Source.of(SAMPLES["pure_noise"])
    visit.redraw()
    visit.go_to("Evolve")
    visit.set("Method", method)
    visit.search()
    visit.go_to("Compare")
    visit.see("Nothing here predicts the class")
    assert not visit.app.success and "features help" not in visit.text


def test_the_scorecard_can_be_followed_and_applied(visit):
    table = shipwreck(400).drop(columns="boat")
    visit.upload("ship.csv", table)
    visit.search()
    visit.go_to("Compare")
    visit.see("The effects simply add. This matters most: sex")
    visit.go_to("Follow a row")
    visit.see(re.compile('(?s)Its points on the scorecard.*sex = "male".*Total'))
    visit.go_to("Apply")
    visit.upload("new.csv", table, box="Upload the new rows")
    visit.set("Predict with", "scorecard")
    applied = pd.read_csv(io.BytesIO(visit.download("CSV")))
    card = visit.state["history"].shown().result().card
    assert applied["p(1)"].to_numpy() == pytest.approx(card.predict_proba(table)[:, 1])


def test_pruning_is_for_both_trees_and_everything_that_follows(visit, tmp_path):
    table = ROBOTS.assign(age=np.arange(200) % 31 / 2)
    table["class"] = table.pop("class") ^ (np.arange(200) % 7 == 0)
    visit.upload("robots.csv", table)
    visit.search()
    visit.go_to("Compare")
    visit.set("Strength", "none")
    visit.set("Fewest rows in a branch", 1)
    visit.see("trees with no pruning, min_leaf 1")
    result = visit.state["history"].shown().result()
    X, y = result.study.training_rows()
    unpruned = C45Classifier(prune=False, min_leaf=1)
    trees = [unpruned.fit(table, y).tree_ for table in (X, result.representation.apply(X))]
    assert trees[0].n_nodes > C45Classifier().fit(X, y).n_nodes_
    sizes = [f"A decision tree of {tree.n_nodes} nodes" for tree in trees]
    assert all(size in visit.text for size in sizes)

    visit.set("Folds", 2)
    visit.press("Cross-validate")
    visit.see("over 2 folds")
    (folds,) = (job.results for job in visit.jobs() if isinstance(job.results[0], Fold))
    assert not any(score.classifier.prune for fold in folds for score in fold.trees[:2])

    visit.go_to("Export")
    assert all(size.encode() in visit.download("HTML") for size in sizes)
    assert model_from_json(visit.download("JSON")).tree_settings == unpruned.get_params()
    table.to_csv(tmp_path / "robots.csv", index=False)
    with chdir(tmp_path):
        exec(visit.download("Script"), repeated := {})
    assert repeated["comparison"].before.classifier.n_nodes_ == trees[0].n_nodes


def test_a_result_names_what_made_it_and_a_stale_one_says_what_changed(visit):
    table = ROBOTS.assign(age=np.arange(200) % 30)
    visit.upload("robots.csv", table)
    visit.search()
    visit.go_to("Data")
    visit.set("Marks for missing", "7")
    visit.set("Change a column's type", ["age"])
    visit.go_to("Features")
    visit.see("marks for missing: not set then, '7' now; read as nominal: not set then, age now.")
    visit.search()
    visit.go_to("Past runs")
    assert len(re.findall("marks for missing '7' .* read as nominal age", visit.text)) == 1

    visit.go_to("Data")
    visit.upload("robots.csv", table[::-1])
    visit.go_to("Answer")
    old, new = visit.see(re.compile(r"table: (robots.csv #\w+) then, (.*) now")).groups()
    assert old != new


def test_a_row_has_the_files_number_and_its_id_even_if_no_model_uses_a_column(visit):
    table = coin_flips(60, 2).assign(
        id=[f"P{n}" for n in range(1, 61)], target=["a"] * 57 + 3 * ["b"]
    )
    visit.upload("people.csv", table.assign(target=table.target.mask(table.index.isin([1, 2]))))
    visit.search()
    visit.go_to("Follow a row")
    visit.see("No model uses any column")
    visit.set("Row", 6)
    visit.see("Row 6 (id P6)")
    visit.set("Row", 2)
    visit.see(re.compile(r"(?s)Row 2 has no class.*Row 4 \(id P4\)"))
    visit.set("Row", 60)
    assert visit.metric("True class") == "b" and not visit.app.error
