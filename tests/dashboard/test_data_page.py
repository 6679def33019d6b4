import re

import numpy as np
import pandas as pd
import pytest

from cifeatures.dashboard.forms.column_form import UNCUT
from cifeatures.dashboard.state import switching
from cifeatures.exports.saved import model_from_json
from tests.dashboard.tables import ROBOTS, coin_flips, shipwreck
from tests.reading.test_truth_tables import FORMS, MAJORITY


def test_bad_input_names_its_cause_and_earlier_work_stays(visit):
    visit.upload("robots.csv", ROBOTS)
    visit.search()
    visit.go_to("Data")
    for name, content, cause in [
        ("empty.csv", b"", "empty"),
        ("control.csv", ROBOTS.assign(**{"class": 1}), "only one class"),
        ("picture.png", b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not a table"),
    ]:
        visit.upload(name, content)
        visit.see(name)
        assert cause in visit.app.error[0].value
    visit.go_to("Features")
    visit.see("picture.png is not ready, so this page still uses robots.csv.")
    visit.go_to("Data")
    visit.upload("three.csv", ROBOTS.assign(**{"class": ROBOTS["head"]}))
    visit.go_to("Evolve")
    visit.set("Method", "mfe2ga")
    visit.see("this target has 3")
    visit.go_to("Features")
    visit.see("This result is from robots.csv")
    visit.see(re.compile(r"F\d: head = body"))


def test_guesses_can_be_changed(visit):
    visit.upload(
        "robots.txt", ROBOTS.assign(id=range(1, 201)).to_csv(index=False, sep=";").encode()
    )
    visit.see("200 rows, 6 attributes")
    visit.set("Separator", ",")
    assert visit.app.error
    visit.set("Separator", ";")
    visit.see("200 rows, 6 attributes")
    visit.set("Target", "jacket")
    visit.see(re.compile(r"yellow: \d+ rows"))
    visit.set("Positive class", "red")
    visit.see(re.compile(r"not red: \d+ rows"))
    visit.set("Set aside", ["id", "tie"])
    visit.see("200 rows, 5 attributes")

    visit.set("Marks for missing", "flag")
    visit.see("as missing in")
    visit.see(re.compile(r"not red: \d+ rows"))
    visit.set("Target", "smiling")
    visit.see(re.compile(r"yes: \d+ rows"))
    visit.see("200 rows, 5 attributes")  # the tie is still aside


def test_a_truth_table_is_answered_whole_unless_rows_are_to_be_held_out(visit):
    visit.upload("votes.txt", FORMS["logisim"].encode())
    visit.see("every combination once")
    visit.go_to("Answer")
    visit.see("F is 1 exactly when: at least 2 of (A, B, C)")
    visit.see("Nothing was held out")
    model = model_from_json(visit.download("Saved model"))
    rows = pd.DataFrame(MAJORITY, columns=list("ABCF"))
    assert model.predict(rows).tolist() == rows["F"].tolist()
    visit.set("Train on the whole table", False)
    assert "Nothing was held out" not in visit.text


def test_a_numeric_target_is_cut_or_kept(visit):
    visit.upload("grades.csv", ROBOTS.assign(**{"class": np.arange(200) * 7 % 12}))
    visit.see(re.compile(r"<= 5: \d+ rows"))
    visit.set("Classes", UNCUT)
    visit.see(re.compile(r"\b6: \d+ rows.*and 5 more"))


@pytest.mark.parametrize(
    ("title", "button"),
    [
        ("Start", "Find features"),
        ("A subset becomes a table", "Open in the full tool"),
        ("Build a concept", "Find its features"),
    ],
)
def test_an_upload_that_a_sample_replaces_comes_back_as_it_was_set_up(visit, title, button):
    visit.upload("mine.csv", ROBOTS)
    visit.set("Target", "tie")
    visit.set("Training share", 50)
    mine = visit.state["study"].choices
    visit.go_to(title)
    visit.press(button)
    assert visit.state["study"].source.sample
    visit.see("mine.csv is kept under Your tables")
    visit.go_to("Data")
    visit.press("mine.csv")
    assert visit.state["study"].choices == mine


def test_old_uploads_and_their_controls_are_forgotten(visit):
    sizes = []
    for number in range(switching.MAX_OWN + 3):
        visit.upload(f"table {number}.csv", ROBOTS)
        sizes.append(len(visit.state))
    assert sizes[-1] == sizes[-2] == sizes[-3]
    offered = [
        control.label[:7] for control in visit.app.button if control.label.startswith("table")
    ]
    assert offered == ["table 3", "table 4", "table 5"]


def test_any_column_of_a_wide_table_can_be_found_set_aside_and_brought_back(visit):
    table = coin_flips(40, 700)
    table.iloc[:, 100:200] = 1  # which sets them aside
    visit.upload("wide.csv", table)
    visit.see("40 rows, 599 attributes")
    visit.see("And 70 more")
    visit.set("Find columns", "c650")
    visit.set("Target", "c650")
    assert visit.state["study"].dataset.target == "c650"
    visit.set("Find columns", "c199")
    visit.set("Set aside", [])
    visit.see("40 rows, 600 attributes")
    visit.set("Find columns", "c5")
    visit.set("Set aside", ["c5", "c500"])
    visit.see("40 rows, 598 attributes")


def test_a_column_that_gives_the_class_away_is_set_aside_with_one_click(visit):
    visit.upload("ship.csv", shipwreck(400))
    visit.see("'boat' all but gives the class away")
    visit.press("Set it aside")
    assert list(visit.state["study"].dataset.X) == ["sex", "age"]
    assert "gives the class away" not in visit.text


def test_rows_are_kept_together_by_an_id_until_that_is_cleared_or_changed(visit):
    table = shipwreck(240).drop(columns="boat")
    visit.upload("visits.csv", table.assign(patient=table.index // 6, ward=table.index % 8))
    visit.see("Rows with the same 'patient' stay on one side")
    for choice, n_groups in (("ward", 8), (False, None), ("patient", 40)):
        visit.set("Keep rows together by", choice)
        groups = visit.state["study"].dataset.groups
        assert (None if groups is None else groups.nunique()) == n_groups
    visit.search()
    visit.go_to("Compare")
    visit.see("split by patient")
