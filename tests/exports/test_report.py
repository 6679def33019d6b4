from dataclasses import replace
from xml.etree import ElementTree

import pytest

from cifeatures import MFE2GA, Model
from cifeatures.data.reading import make_dataset
from cifeatures.data.samples import SAMPLES
from cifeatures.evaluation.comparison import Evaluation, compare_learners
from cifeatures.evaluation.splitting import split_rows
from cifeatures.exports.report import report_html
from cifeatures.features.representation import Representation
from tests.evaluation.folds import cross_validate

MARKUP = '</svg></title><img src="x.png"><script>document.title="ran"</script>{{ 7*7 }}'


@pytest.fixture(scope="module")
def run():
    data = make_dataset(SAMPLES["monks_1"].read())
    X = data.X.apply(lambda column: column.cat.rename_categories(lambda one: f"{one}{MARKUP}"))
    y = data.y.cat.rename_categories(lambda label: f"{label}{MARKUP}").rename(MARKUP)
    data = replace(data, X=X.add_prefix(MARKUP), y=y, name=MARKUP)
    data = replace(data, set_aside={MARKUP: MARKUP}, notes=(MARKUP,))
    split = split_rows(y, 0.4)
    method = MFE2GA(max_generations=30, positive_class=f"1{MARKUP}", random_state=41)
    return data, split, method.fit(data.X.iloc[split.training], y.iloc[split.training])


def report_of(representation, data, split, method, **more):
    fold = compare_learners(representation, data.X, data.y, split.training, split.test)
    model = Model.from_parts(representation, [one.after.classifier for one in fold[1:]], method)
    training = data.only(split.training)
    return (
        report_html(model, data, Evaluation([fold]), training=training, **more),
        model,
        fold.trees,
    )


def test_a_browser_shows_the_whole_run_as_text_and_fetches_nothing(run, tmp_path, browser):
    data, _, method = run
    folds = cross_validate(method, data.X, data.y, n_folds=2)
    html, model, comparison = report_of(method.representation_, *run, cross_validation=folds)
    path = tmp_path / "report.html"
    path.write_text(html, encoding="utf-8")
    with browser.new_page(viewport={"width": 390, "height": 800}) as page:
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(path.as_uri())
        first_page = page.inner_text("body")
        page.evaluate("document.querySelectorAll('details').forEach((one) => one.open = true)")
        text = page.inner_text("body")
        assert requests == [path.as_uri()]
        assert page.locator("img, script").count() == 0
        assert page.title().endswith(MARKUP)
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        drawn = [svg.locator(".node").count() for svg in page.locator(".tree svg").all()]
        assert page.locator("details details table").count() == len(model.features) > 0
        with page.expect_download() as started:
            page.get_by_text("Save as SVG").first.click()
        saved = ElementTree.fromstring(started.value.path().read_text("utf-8"))
    assert MARKUP in "".join(saved.itertext())
    assert drawn[0] > drawn[1] == model.tree.n_nodes
    assert "These columns interact" in first_page and "Start with" not in first_page
    assert "Rates are of the 173 training rows" in first_page
    shown = [str(folds.verdict), "Start with", f"{comparison.before.accuracy:.1%}", "seed\n41"]
    assert all(one in text for one in [*shown, *model.formulas.values()])


def test_a_report_without_features_says_so(run):
    html, _, _ = report_of(Representation(tuple(run[0].X), ()), *run)
    assert "No interaction found" in html
