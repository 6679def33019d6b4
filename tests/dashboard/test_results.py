import io
import json
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from cifeatures.dashboard.study import Source
from cifeatures.data.concepts import MONKS_1
from cifeatures.data.samples import SAMPLES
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
    for title in ("Evolve", "Features", "Compare", "Export", "Follow a row"):
        visit.go_to(title)
        visit.see("Nothing here predicts" if title == "Compare" else "No interaction found")


def test_a_long_feature_is_shown_in_pieces_and_whole(visit):
    bits = np.random.default_rng(0).integers(2, size=(800, 11))
    addressed = bits[np.arange(len(bits)), 3 + bits[:, :3] @ [4, 2, 1]]
    visit.upload("multiplexer.csv", pd.DataFrame(bits).add_prefix("x").assign(target=addressed))
    visit.search()
    visit.go_to("Features")
    visit.see(re.compile(r"F1: A (and|or) B"))
    visit.see(re.compile(r"\nA: .*x\d"))
    visit.see(re.compile(r"The whole formula(.|\n)*F1: .*x10"))
    assert visit.count('class="ci-map"') > 4


def test_rules_and_cross_validation(visit):
    visit.upload("robots.csv", ROBOTS)
    visit.search()
    visit.go_to("Compare")
    visit.set("View", "Rules")
    assert visit.text.count("otherwise") == 2
    visit.set("Folds", 3)
    visit.press("Cross-validate")
    visit.see(re.compile("(?s)Over 3 folds, for the tree: The features help.* in 3 of 3 folds"))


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
    assert visit.count('<td class="[a-z]+ lit"')
    change("body", "square")
    assert visit.metric("True class") == "unknown"
    change("jacket", "blue")
    assert visit.metric("With features") == "0"
    change("head", "missing")
    visit.see("the row is shared among")
    pictures = (json.loads(one.proto.json)["svg"] for one in visit.app.get("bidi_component"))
    assert any('stroke-dasharray="4 2"' in svg for svg in pictures)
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
    visit.see("The effects simply add. These matter most: sex")
    visit.go_to("Follow a row")
    visit.see(re.compile('(?s)Its points on the scorecard.*sex = "male".*Total'))
    visit.go_to("Apply")
    visit.upload("new.csv", table, box="Upload the new rows")
    visit.set("Predict with", "scorecard")
    applied = pd.read_csv(io.BytesIO(visit.download("CSV")))
    card = visit.state["history"].shown().result().card
    assert applied["p(1)"].to_numpy() == pytest.approx(card.predict_proba(table)[:, 1])
