import io
import json
import re

import pandas as pd

from cifeatures.data.concepts import MONKS_1
from tests.dashboard.tables import coin_flips

ODD_NAME = "![x](x.png) <b>a/b"


def test_sets_become_features_that_can_be_edited_and_own_up_to_it(visit):
    visit.set("Training share", 10)
    visit.set("Shuffle", 0)
    visit.go_to("Interactions")
    visit.see("a2, a3, a4")
    visit.set("p-values", 19)
    visit.press("Scan")
    visit.see("p = 0.05]")
    assert visit.text.count("p = 0.05]") == 2
    for name in ("F1", "F2"):
        visit.control("Make a feature").click()
        visit.redraw()
        assert visit.control(f"Is {name}").disabled
    visit.press("Read 2 features")
    visit.see("F1: odd(a2, a3, a4)")
    visit.go_to("Compare")
    visit.see("the test rows were really unseen")
    visit.see("cannot redo what you did by hand")

    visit.go_to("Features")
    visit.press("Edit")
    visit.set("Name", "A5")
    visit.see("Choose another name")
    visit.set("Name", ODD_NAME)
    visit.set("Attributes", ["a2", "a3"])
    visit.press("Save")
    visit.see(f"{ODD_NAME} was made by hand, over a2, a3.")
    visit.go_to("Compare")
    visit.see("These test rows are no longer unseen.")

    visit.go_to("Export")
    saved = json.loads(visit.download("JSON"))
    assert (saved["method"]["name"], saved["features"][0]["name"]) == ("NoSearch", ODD_NAME)
    assert b"were not unseen" in visit.download("HTML")
    visit.see("A link repeats a search, and none was run.")
    assert "Script" not in [control.label for control in visit.app.download_button]
    visit.go_to("Features")
    visit.press("Undo")
    visit.see("F1: odd(a2, a3, a4)")


def test_a_wide_table_is_scanned_in_pairs_can_be_stopped_and_is_refused_when_hopeless(visit):
    bits = coin_flips(400, 1000)
    visit.upload("wide.csv", bits.assign(**{"class": bits.c17 ^ bits.c903}))
    visit.see("400 rows, 1,000 attributes")
    visit.go_to("Interactions")
    if visit.see(re.compile("c17, c903|Press Scan"))[0] == "Press Scan":  # on a slow machine
        visit.press("Scan")
    visit.see("c17, c903")
    visit.set("Largest set", 5)
    visit.see("That scan would take about")
    assert visit.control("Scan").disabled
    visit.set("Largest set", 3)
    visit.see("166,666,500 sets")
    visit.press("Scan")
    visit.see("Scanning…")
    visit.press("Stop")
    visit.see("Stopped at")
    visit.see("Some of the sets of up to ")
    visit.see("c17, c903")


def test_a_past_run_comes_back_with_its_data_controls_and_edits(visit):
    visit.upload("robots.csv", MONKS_1.all_rows())
    visit.set("Marks for missing", "red")
    visit.set("Training share", 90)
    visit.see("389 rows to train")
    visit.search()
    visit.press("Read the features")
    visit.press("Edit")
    visit.press("Switch off")
    visit.see("F1 was switched off.")

    visit.go_to("Data")
    visit.set("Marks for missing", "blue")
    visit.set("Training share", 5)
    visit.see("22 rows to train")
    visit.press("Two parities")
    visit.go_to("Evolve")
    visit.set("Seed", 7)
    visit.search()

    visit.go_to("Past runs")
    colours = json.loads(visit.app.get("vega_lite_chart")[0].proto.spec)["encoding"]["color"]
    assert colours["scale"]["domain"] == ["Run 1", "Run 2"]
    visit.see("MFE2/GA · default settings · seed 7")
    visit.press("Restore", nth=1)
    visit.press("Read the features of run 1")
    visit.see("F1 was switched off.")
    visit.go_to("Data")
    assert visit.control("Marks for missing").value == "red"
    visit.go_to("Evolve")
    visit.see(re.compile(r"seed 0 · robots.csv.*389 of 432 rows"))
    visit.see("Finished at generation")  # so the data is the run's
    assert visit.control("Seed").value == 0


def test_a_sweep_gives_a_row_for_each_search(visit):
    visit.go_to("Sweep")
    visit.set("Setting", "label_noise")
    visit.set("Seeds", 1)
    visit.press("Start")
    visit.see("Finished: 8 of 8 searches")
    trials = pd.read_csv(io.BytesIO(visit.download("CSV")))
    assert trials["label_noise"].tolist() == [0, 0.05, 0.2, 0.4] * 2
    assert trials["validation_accuracy"][0] > trials["validation_accuracy"][3]
