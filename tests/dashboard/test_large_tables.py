"""However large the table, a page sends the browser little, and slow work can be stopped."""

import io
import re
import threading
from functools import partial

import numpy as np
import pandas as pd
import pytest

from cifeatures.dashboard.jobs import runtime
from cifeatures.dashboard.study import Source
from cifeatures.dashboard.widgets import downloads, job_panel
from tests.dashboard.tables import ROBOTS, coin_flips

MAX_BYTES, MAX_OPTIONS = 700_000, 350
PAGES = (
    "Features",
    "Compare",
    "Answer",
    "Follow a row",
    "Past runs",
    "Export",
    "Apply",
    "Sweep",
    "Race",
)


def assert_small(visit):
    while visit.is_working() or visit.shows_progress():
        visit.redraw()
    assert not visit.app.error
    elements = visit.elements()
    assert sum(element.proto.ByteSize() for element in elements) < MAX_BYTES
    assert max(len(getattr(element.proto, "options", ())) for element in elements) <= MAX_OPTIONS


def test_many_classes_values_and_letters_are_cut_short_and_the_pages_say_so(visit):
    rng, table = np.random.default_rng(0), coin_flips(3000, 20, n_sides=3)
    places = rng.integers(1000, size=len(table))
    table["long " * 500] = [f"{'far ' * 50}{place}" for place in places]
    table["class"] = [f"kind {kind}" for kind in (table.c0 + table.c1) % 3 * 17 + places % 17]
    visit.upload("crowded.csv", table)
    visit.see("and 44 more, which share the colours")
    visit.set("Set aside", [])
    visit.see("21 attributes")
    assert_small(visit)
    visit.search()
    visit.go_to("Features")
    assert_small(visit)
    visit.press("Edit")
    visit.set("Attributes", list(visit.state["study"].dataset.X.columns))
    visit.see("Cells can be changed only")
    visit.press("Save")
    for title in PAGES:
        visit.go_to(title)
        assert_small(visit)
    visit.go_to("Features")
    visit.unfold(" 0 table")
    visit.see("of 2,100 rows")
    visit.go_to("Compare")
    visit.see(re.compile(r"\+ [\d,]+ nodes"))
    visit.see("The 15 commonest of 51 classes")
    visit.set("View", "Text")
    visit.see("These are the first 400 lines")
    assert_small(visit)


def test_reading_a_large_file_can_be_stopped_and_tried_again(visit, monkeypatch):
    may_read, read = threading.Event(), Source.read
    monkeypatch.setattr(job_panel, "SMALL", 0)
    monkeypatch.setattr(Source, "read", lambda source: may_read.wait(60) and read(source))
    visit.upload("large.csv", ROBOTS)
    visit.see("Reading the file…")
    visit.see("The other pages still use Two parities")
    reading_the_first = [job for job in visit.jobs() if job.is_running]
    visit.upload("larger.csv", ROBOTS)
    assert [job.is_over for job in reading_the_first] == [True]
    visit.press("Stop")
    may_read.set()
    visit.press("Try again")
    visit.see("200 rows, 6 attributes")


@pytest.mark.parametrize(
    ("kind", "read"), [("CSV", pd.read_csv), ("xlsx", partial(pd.read_excel, engine="openpyxl"))]
)
def test_a_large_file_is_made_first_and_never_outlives_its_result(visit, monkeypatch, kind, read):
    monkeypatch.setattr(downloads, "QUICK_CELLS", 100)
    monkeypatch.setattr(runtime, "LONG_SECONDS", 0)
    visit.upload("robots.csv", ROBOTS)
    visit.search()
    visit.go_to("Export")
    visit.press(f"Make {kind}")
    visit.see(f"{kind} would take about")
    visit.press("Go ahead")
    label = visit.see(f"Save {kind} (0.0 MB)")[0]
    assert read(io.BytesIO(visit.download(label))).shape == (200, 8)
    visit.go_to("Features")
    visit.press("Edit")
    visit.press("Switch off")
    visit.go_to("Export")
    assert label not in visit.text
