import base64
import json

import numpy as np
import pytest

from cifeatures.dashboard.jobs.run import SearchRun
from cifeatures.dashboard.result import Result
from cifeatures.dashboard.study import Choices, Source, Study
from cifeatures.dashboard.views.share_link import link_text, study_of
from cifeatures.errors import DataError
from cifeatures.exports.link import fingerprint, link_settings, read_link
from cifeatures.methods.registry import METHODS
from tests.browser import ROOT

# Links that people have saved. Add to these; never change one.
FROZEN = json.loads((ROOT / "tests/exports/frozen/links.json").read_text("utf-8"))
FIELDS = {
    "data": "monks_1",
    "training_percent": 30,
    "shuffle": 0,
    "method": "mfe2ga",
    "settings": {},
    "seed": 0,
}


def encoded(**changes):
    return "2." + base64.urlsafe_b64encode(json.dumps(FIELDS | changes).encode()).decode()


def opened(text):
    link = read_link(text)
    study = study_of(link)
    return link, study, link.unfitted_method(study.classes[-1])


def followed(text):
    link, study, method = opened(text)
    run = SearchRun(study, method, float("inf"), paused=False, link=link)
    run.job.start()
    assert run.job.wait(120)
    return run.result()


@pytest.mark.parametrize("saved", FROZEN, ids=lambda saved: saved["about"])
def test_a_saved_link_still_gives_its_result(saved):
    result = followed(saved["link"])
    assert result.study.describe().startswith(saved["data"])
    assert result.snapshot.step == saved["step"]
    assert [list(feature.attributes) for feature in result.features] == saved["attributes"]
    found = fingerprint(result.snapshot.representation, result.study.dataset.X)
    assert found == read_link(saved["link"]).check


def test_a_version_1_link_redraws_nothing_and_still_does_when_it_is_shared_again():
    assert opened(encoded())[2].redraw == "everything"
    assert read_link("1" + encoded(method="flip")[1:]).settings == {}
    again = link_text(followed(FROZEN[0]["link"]))
    assert again.startswith("2.") and opened(again)[2].redraw == "nothing"
    assert read_link(again).check == read_link(FROZEN[0]["link"]).check


@pytest.mark.parametrize("name", METHODS)
def test_every_methods_settings_survive_and_a_halt_is_repeated(name):
    _, study, method = opened(encoded(method=name, seed=5))
    settings = link_settings(method)
    assert {*method.get_params()} - {*settings} <= {
        *("random_state", "positive_class", "n_jobs", "time_budget")
    }
    for snapshot in type(method)(**method.get_params()).search(*study.training_rows()):
        if snapshot.step >= 1:
            break
    sent = Result(study, method, snapshot)
    received = followed(link_text(sent))
    assert received.method.get_params() == method.get_params()
    assert received.study.choices == study.choices
    assert received.snapshot.step == snapshot.step
    assert [one.formula for one in received.features] == [one.formula for one in sent.features]


def test_no_link_for_an_upload_or_a_time_budget():
    _, study, method = opened(encoded(method="constructor"))
    with pytest.raises(DataError, match="time budget"):
        link_text(Result(study, method.set_params(time_budget=5.0), None))
    source = Source("monks_1", content=study.source.sample.as_csv())
    with pytest.raises(DataError, match="never goes into a link"):
        link_text(Result(Study.of(Choices(source), source.read()), method, None))


CONCEPT = {"formula": "odd(a, b)", "n_irrelevant": 2, "n_rows": 100, "noise": 0}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "damaged"),
        (encoded()[:-9], "cut short"),
        ("1." + base64.urlsafe_b64encode(b"[" * 5000).decode(), "damaged"),
        ("3." + encoded()[2:], "later release"),
        ("1." + "A" * 9000, "longer than"),
        (encoded(data="../secret"), "no sample"),
        (encoded(data=CONCEPT | {"n_rows": 10**9}), "n_rows"),
        (encoded(data=CONCEPT | {"formula": "a or"}), "expected a column"),
        (encoded(method="eval"), "no method"),
        (encoded(settings={"population_size": 10_000}), "from 10 to 500"),
        (encoded(settings={"max_generations": 10**400}), "max_generations"),
        (encoded(settings={"mutation_rate": "high"}), "mutation_rate"),
        (encoded(method="constructor", settings={"n_jobs": 1000}), "n_jobs"),
        (encoded(seed=-1), "seed"),
        (encoded(training_percent=33), "training_percent"),
        (encoded(columns={"target": "nose"}), "does not have"),
        (encoded(columns={"positive": 7}), "no class 7"),
        (encoded(data="iris", columns={"target": "sepal width (cm)"}), "how to cut"),
        (encoded(file="x.csv"), "unknown field"),
    ],
    ids=lambda value: value[:16],
)
def test_bad_links_are_refused(text, message):
    with pytest.raises(DataError, match=message):
        opened(text)


def test_any_link_opens_or_gives_our_own_error():
    rng = np.random.default_rng(0)
    odd = [None, True, -1, 0, 2, 0.5, 1e308, 10**30, "", "class", "tie", "\ud800", [], {}, {"a": 1}]
    names = [*FIELDS, "halted_at", "check", "columns"]
    inner = {
        "columns": ["target", "cut", "positive", "types"],
        "settings": list(link_settings(METHODS["mfe2ga"]())),
        "data": list(CONCEPT),
    }
    n_opened = 0
    for _ in range(400):
        name, value = str(rng.choice([*names, *inner, *inner])), odd[rng.integers(len(odd))]
        if name in inner and rng.random() < 0.8:
            value = (CONCEPT if name == "data" else {}) | {str(rng.choice(inner[name])): value}
        try:
            opened(encoded(**{name: value}))
            n_opened += 1
        except DataError:
            pass
    assert 10 < n_opened < 200
