"""The same rows give the same model, whichever library and types hold them."""

from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn import config_context
from sklearn.pipeline import make_pipeline

from cifeatures import (
    FLIP,
    FRINGE,
    C45Classifier,
    C45RulesClassifier,
    DataError,
    FeatureConstructor,
    Model,
    scan_interactions,
)
from cifeatures.data.attributes import Numeric, is_numeric
from cifeatures.exports.saved import model_from_json, model_to_json
from cifeatures.methods.registry import METHODS
from cifeatures.trees.text import tree_text
from tests.test_estimators import brief

LIBRARIES = {
    "polars": (pl.from_pandas, pl.from_pandas),
    "arrow": (pa.table, lambda y: pa.chunked_array([y])),
    "arrow batch": (pa.record_batch, pa.array),
}
each_library = pytest.mark.parametrize(("table", "series"), LIBRARIES.values(), ids=LIBRARIES)


def pipeline():
    return make_pipeline(FeatureConstructor(random_state=0), C45Classifier())


def formulas(method):
    return [feature.formula for feature in method.features_]


@pytest.fixture
def patients():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"dose": rng.random(300), "age": rng.integers(20, 80, 300)})
    X["ward"], X["smokes"] = rng.choice(["east", "west"], 300), rng.random(300) < 0.5
    y = pd.Series(np.where((X.dose > 0.5) ^ (X.ward == "east"), "ill", "well"), name="state")
    X.loc[:4, "dose"] = np.nan
    return X, y


@each_library
@pytest.mark.parametrize("learner", [C45Classifier, C45RulesClassifier, pipeline])
def test_other_libraries_tables_match_by_name(learner, table, series, patients):
    X, y = patients
    expected = learner().fit(X, y).predict(X)
    model = learner().fit(table(X), series(y))
    assert list(model.feature_names_in_) == list(X.columns)
    reordered = X[X.columns[::-1]].assign(extra=1)
    assert (model.predict(table(reordered)) == expected).all()
    assert (model.predict(reordered) == expected).all()
    assert model.score(table(reordered), series(y)) > 0.8
    with pytest.raises(DataError, match="'dose'"):
        model.predict(table(X.drop(columns="dose")))


@pytest.mark.parametrize("method", METHODS.values())
def test_every_method_reads_polars_dates_and_durations(method, patients):
    X, y = patients
    X["dose"] = pd.Timestamp("2021", tz="UTC") + pd.to_timedelta((365 * X.dose).round(), unit="D")
    X["age"] = pd.to_timedelta(X.age, unit="D")
    numbers = X.assign(dose=2021 + (X.dose.dt.day_of_year - 1) / 365, age=X.age.dt.days)
    expected = brief(method, random_state=0).fit(numbers, y)
    fitted = brief(method, random_state=0).fit(pl.from_pandas(X), pl.from_pandas(y))
    of_objects = brief(method, random_state=0).fit(X.assign(dose=X.dose.dt.date), y)
    assert formulas(fitted) == formulas(of_objects) == formulas(expected)
    assert fitted.transform(pl.from_pandas(X)).columns == list(expected.get_feature_names_out())


@each_library
def test_models_features_and_scans_take_other_libraries(table, series, patients):
    X, y = patients
    fitted = pipeline().fit(table(X), series(y))
    model = model_from_json(model_to_json(Model.from_pipeline(fitted)))
    reordered, feature = table(X[X.columns[::-1]]), model.features[0]
    assert (model.predict(reordered) == fitted.predict(X)).all()
    assert (model.tree.predict(model.transform(reordered)) == fitted.predict(X)).all()
    pd.testing.assert_series_equal(feature.evaluate(reordered), feature.evaluate(X))
    scan = scan_interactions(table(X), series(y), order=2)
    pd.testing.assert_frame_equal(scan, scan_interactions(X, y, order=2))


@each_library
def test_several_targets_may_be_another_librarys_table(table, series, patients):
    X, y = patients
    Y = pd.DataFrame({"state": y, "both": X.smokes & (y == "ill")})
    assert formulas(FLIP().fit(table(X), table(Y))) == formulas(FLIP().fit(X, Y)) != []


def test_an_enum_target_breaks_ties_in_its_order_and_a_null_has_no_class():
    y = pl.Series(["a", "z", None], dtype=pl.Enum(["z", "a"]))
    assert list(C45Classifier().fit([[0]] * 3, y).predict([[0]])) == ["z"]


def test_output_has_proper_types(patients):
    X, y = patients
    given = pl.from_pandas(X).with_columns(seen=date(2020, 1, 1), age=pl.col("age").shift())
    method = FRINGE().fit(given, y)
    with config_context(transform_output="pandas"):
        assert method.transform(given).dtypes[["dose", "F1"]].tolist() == [float, "category"]
    for output in ("default", "polars"):
        table = method.set_output(transform=output).transform(given)
        assert table[given.columns].equals(given)
        assert table.schema == {**given.schema, **{one.name: pl.Int64 for one in method.features_}}
        assert table["F1"].null_count() == 2  # five rows have a gap, and three are settled
    for rows in (X, X.to_numpy(), pa.table(X)):
        types = method.fit_transform(rows, y).dtypes
        assert types[:5] == [pl.Float64, pl.Int64, pl.String, pl.Boolean, pl.Int64]


def test_unusable_tables_are_refused():
    with pytest.raises(DataError, match="lazy"):
        C45Classifier().fit(pl.LazyFrame({"a": [0, 1]}), [0, 1])
    with pytest.raises(DataError, match="'a'"):
        C45Classifier().fit(pa.table([[0, 1], [1, 0]], names=["a", "a"]), [0, 1])


def arrow(column, kind=None):
    return pd.Series(pd.arrays.ArrowExtensionArray(pa.array(column, kind)))


DATES = pd.Series(pd.to_datetime(["1960-01-01", "2020-07-02", None]))
DURATIONS = pd.Series(pd.to_timedelta(["6h", "18h", None]))
DECIMALS = pd.Series([Decimal("0.25"), Decimal("0.75"), None])
SPELLINGS = [
    *((DATES.dt.as_unit(unit), [1960, 2020.5]) for unit in ("s", "ms", "us", "ns")),
    (DATES.dt.tz_localize("UTC").dt.tz_convert("America/Lima"), [1960, 2020.5]),
    (DATES.dt.date, [1960, 2020.5]),
    (DATES.astype(object), [1960, 2020.5]),
    (DATES.dt.to_period("D"), [1960, 2020.5]),
    (DATES.dt.to_period("Y").astype(object), [1960, 2020]),
    (arrow(DATES), [1960, 2020.5]),
    (arrow(DATES.dt.date), [1960, 2020.5]),
    (pd.Series([date(1, 1, 1), date(9999, 1, 1), None]), [1, 9999]),
    *((DURATIONS.dt.as_unit(unit), [0.25, 0.75]) for unit in ("s", "ns")),
    (DURATIONS.astype(object), [0.25, 0.75]),
    (arrow(DURATIONS), [0.25, 0.75]),
    ((DATES + DURATIONS).dt.time, [0.25, 0.75]),
    (arrow((DATES + DURATIONS).dt.time), [0.25, 0.75]),
    (DECIMALS, [0.25, 0.75]),
    (arrow(DECIMALS), [0.25, 0.75]),
    (pd.Series([Decimal("0.25"), 0, None]), [0.25, 0]),
]


@pytest.mark.parametrize(("column", "numbers"), SPELLINGS)
def test_dates_are_years_and_durations_are_days(column, numbers):
    assert is_numeric(column)
    np.testing.assert_array_equal(Numeric("x").encode(column), [*numbers, np.nan])
    np.testing.assert_array_equal(Numeric("x").encode(column[2:]), [np.nan])


@pytest.mark.parametrize("n_days", [4, 1000])
def test_a_saved_model_reads_dates_of_another_type(n_days, patients):
    X, _ = patients
    elapsed = pd.to_timedelta(np.arange(len(X)) * 7 % n_days, unit="D")
    X = X.assign(joined=pd.Timestamp("2020") + elapsed, stay=elapsed)
    y = (elapsed.days >= n_days / 2) ^ X.smokes
    for column, convert in [("joined", lambda c: c.dt.date), ("stay", lambda c: c.astype("m8[s]"))]:
        rows = X[[column, "smokes"]]
        model = model_from_json(model_to_json(Model.from_pipeline(pipeline().fit(rows, y))))
        assert (model.predict(rows.assign(**{column: convert(X[column])})) == y).all()
        assert (model.predict(rows.astype("category")) == y).all()


def test_decimal_codes_are_numbers():
    bits = np.random.default_rng(0).integers(2, size=(100, 2))
    X, y = pd.DataFrame(bits, columns=["a", "b"]), bits[:, 0] ^ bits[:, 1]
    assert formulas(pipeline().fit(X.map(Decimal), y)[0]) == formulas(pipeline().fit(X, y)[0])


@pytest.mark.parametrize("kind", [str, bytes, np.dtypes.StringDType()])
def test_numbers_in_a_text_array_are_numbers(kind, patients):
    X, y = patients
    columns = X.dose, X.ward.to_numpy(str), np.where(X.smokes, "007", "7")
    texts, objects = np.column_stack(columns).astype(kind), np.array(columns, dtype=object).T
    model, expected = pipeline().fit(texts, y), pipeline().fit(objects, y)
    assert tree_text(model[-1].tree_) == tree_text(expected[-1].tree_)
    assert C45Classifier().fit(texts, y).tree_.attributes[2].values == ("007", "7")
    assert (model.predict(texts) == expected.predict(objects)).all()
    assert (model.predict(texts[5:6]) == y[5]).all()


def test_numbers_as_text_in_a_table_are_named(patients):
    X, y = patients
    with pytest.warns(UserWarning, match="'dose' holds numbers as text"):
        C45Classifier().fit(X.astype(str), y)
