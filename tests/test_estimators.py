"""Every public estimator behaves as scikit-learn expects."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from cifeatures import C45Classifier, DataError
from cifeatures.data.concepts import MONKS_1
from cifeatures.methods.registry import METHODS

each_method = pytest.mark.parametrize("method", METHODS.values())


@pytest.fixture
def robots():
    rows = MONKS_1.all_rows().sample(frac=1, random_state=0)
    return rows.drop(columns="class"), rows["class"]


@each_method
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_check_estimator(method):
    results = check_estimator(method(), on_fail=None)
    assert [(r["check_name"], r["exception"]) for r in results if r["status"] == "failed"] == []


@each_method
def test_every_parameter_is_described(method):
    described = {setting.name for setting in method.settings}
    assert set(method().get_params()) - described <= {"random_state", "positive_class", "n_jobs"}


@each_method
def test_grid_search_and_pickle(method, robots):
    pipeline = make_pipeline(method(random_state=0), C45Classifier())
    search = GridSearchCV(pipeline, {"c45classifier__min_leaf": [2, 500]}, cv=2).fit(*robots)
    assert search.best_params_ == {"c45classifier__min_leaf": 2}
    assert pickle.loads(pickle.dumps(search.best_estimator_)).score(*robots) == 1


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
    fitted = method(random_state=0).fit(X, y)
    shuffled = X[X.columns[::-1]].assign(extra=1)
    pd.testing.assert_frame_equal(fitted.transform(shuffled), fitted.transform(X))
    pd.testing.assert_frame_equal(X, original)
    with pytest.raises(DataError, match="'head'"):
        fitted.transform(X.drop(columns="head"))
