"""Every public estimator behaves as scikit-learn expects."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from cifeatures import C45Classifier, DataError, Model
from cifeatures.data.concepts import MONKS_1
from cifeatures.exports.saved import model_from_json, model_to_json
from cifeatures.methods.registry import METHODS

each_method = pytest.mark.parametrize("method", METHODS.values())


def brief(method, **parameters):
    """For tests of the interface, a search that breeds needs only two generations."""
    limit = {method.step_limit: 2} if method.step_name == "generation" else {}
    return method(**limit, **parameters)


@pytest.fixture
def robots():
    rows = MONKS_1.all_rows().sample(frac=1, random_state=0)
    return rows.drop(columns="class"), rows["class"]


@each_method
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_check_estimator(method):
    results = check_estimator(brief(method), on_fail=None)
    assert [(r["check_name"], r["exception"]) for r in results if r["status"] == "failed"] == []


@each_method
def test_every_parameter_is_described(method):
    described = {setting.name for setting in method.settings}
    assert set(method().get_params()) - described <= {"random_state", "positive_class", "n_jobs"}


@each_method
def test_grid_search_and_pickle(method, robots):
    X, y = robots
    pipeline = make_pipeline(brief(method, random_state=0), C45Classifier())
    search = GridSearchCV(pipeline, {"c45classifier__min_leaf": [2, 500]}, cv=2).fit(X, y)
    assert search.best_params_ == {"c45classifier__min_leaf": 2}
    copy = pickle.loads(pickle.dumps(search.best_estimator_))
    pd.testing.assert_frame_equal(copy[0].transform(X), search.best_estimator_[0].transform(X))
    assert copy.score(X, y) == search.score(X, y) > 0.5


@each_method
def test_arrays_give_arrays_unless_pandas_output_is_set(method):
    X = np.random.default_rng(0).integers(2, size=(100, 4))
    fitted = method(random_state=0).fit(X, X[:, 0] ^ X[:, 1])
    assert fitted.features_[0].attributes == ("x0", "x1")
    array = fitted.transform(X)
    frame = clone(fitted).set_output(transform="pandas").fit_transform(X, X[:, 0] ^ X[:, 1])
    assert isinstance(array, np.ndarray)
    assert list(frame.columns) == list(fitted.get_feature_names_out())
    assert (frame.to_numpy() == array).all()


@each_method
def test_columns_match_by_name_and_the_input_is_left_alone(method, robots):
    X, y = robots
    original = X.copy()
    fitted = brief(method, random_state=0).fit(X, y)
    shuffled = X[X.columns[::-1]].assign(extra=1)
    pd.testing.assert_frame_equal(fitted.transform(shuffled), fitted.transform(X))
    pd.testing.assert_frame_equal(X, original)
    with pytest.raises(DataError, match="'head'"):
        fitted.transform(X.drop(columns="head"))


@pytest.fixture
def untidy():
    """Names, numbers, gaps, an id, a constant and an empty column."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"dose": rng.random(200), "ward": rng.choice(list("abc"), 200)})
    X["old"] = rng.random(200) < 0.5
    y = np.where((X.dose > 0.5) ^ X.old, "ill", np.where(X.ward == "a", "cured", "well"))
    X = X.mask(rng.random(X.shape) < 0.05)
    return X.assign(id=[f"p{i}" for i in range(200)], same=1.5, empty=None), y


@each_method
def test_untidy_data_gives_features_that_can_be_saved(method, untidy):
    X, y = untidy
    y = y == "ill" if method.two_classes_only else y
    fitted = method(random_state=0).fit(X, y)
    table = fitted.transform(X)
    tree = C45Classifier().fit(table, y)
    model = Model.from_parts(fitted.representation_, tree, fitted, "untidy", "outcome")
    assert fitted.features_
    assert (model_from_json(model_to_json(model)).predict(X) == tree.predict(table)).all()


@each_method
def test_constant_attributes_give_no_features(method):
    X = pd.DataFrame({"same": ["a"] * 6, "empty": None})
    assert method(random_state=0).fit(X, [0, 1] * 3).features_ == []


@each_method
def test_a_rerun_with_the_step_limit_ends_where_a_search_was_stopped(method, robots):
    stopped = method(random_state=0)
    search = stopped.search(*robots)
    step = next(one.step for one in search if one.step == 2 or one.stop_reason)
    search.close()
    rerun = method(random_state=0, **{method.step_limit: step})
    *_, last = rerun.search(*robots)
    assert (last.step, bool(last.stop_reason)) == (step, True)
    assert [f.formula for f in rerun.features_] == [f.formula for f in stopped.features_]
