import numpy as np
import pandas as pd
import pytest

from cifeatures import MFE2GA, C45Classifier
from cifeatures.data.attributes import Numeric
from cifeatures.data.concepts import MONKS_1
from cifeatures.data.reading import read_dataset
from cifeatures.errors import DataError
from cifeatures.exports.function import pandas_function
from cifeatures.exports.model import Model
from cifeatures.exports.report import report_html
from cifeatures.exports.saved import model_from_json, model_to_json
from cifeatures.features.arithmetic import Number, Operation
from cifeatures.features.editing import Draft
from cifeatures.features.numeric import NumericFeature
from cifeatures.features.representation import Representation
from cifeatures.features.tabulating import filled_table
from cifeatures.methods.no_search import NoSearch

X = pd.DataFrame(np.random.default_rng(0).integers(2, size=(400, 6)), columns=list("abcdef"))
y = ((X.a ^ X.b) & (X.c ^ X.d) & X.e).rename("class")


@pytest.fixture
def draft():
    """As if a search had found both parities, and kept only e."""
    features = filled_table("F1", ["a", "b"], X, y), filled_table("F2", ["c", "d"], X, y)
    return Draft.of(Representation(("e",), features), X, y, reserved=["id", "F3"])


def test_a_table_finds_half_of_a_concept_although_no_cell_has_a_positive_majority():
    feature = filled_table("F", ["a", "b"], X, y)
    assert (feature.seen_counts.argmax(axis=1) == 0).all()
    assert feature.formula == "odd(a, b)"


def test_the_class_that_is_listed_last_gives_one():
    labels = pd.Series(pd.Categorical(np.where(X.a & X.b, "ill", "well"), ["well", "ill"]))
    assert filled_table("F", ["a", "b"], X, labels).formula == "a and b"


def test_with_several_classes_a_cell_gives_a_class_and_an_unseen_one_the_commonest():
    rows = X[(X.a == 0) | (X.b == 0)]
    labels = pd.Series(np.array(["x", "y", "z"])[2 * rows.a + rows.b], rows.index)
    column = filled_table("F", ["a", "b"], rows, labels).evaluate(X)
    assert column[rows.index].tolist() == labels.tolist()
    assert set(column.drop(rows.index)) == {labels.mode()[0]}


def test_a_new_name_changes_nothing_else(draft):
    renamed = draft.renamed(0, "  a  xor b ")
    expected = draft.representation.apply(X).rename(columns={"F1": "a xor b"})
    pd.testing.assert_frame_equal(renamed.representation.apply(X), expected)
    assert renamed.representation.edits == ("F1 was renamed a xor b.",)
    assert renamed.computes_same_as(draft)
    assert draft.representation.names == ("e", "F1", "F2")


@pytest.mark.parametrize("name", ["a", "A", "class", "id", "F2", "", " ", "x" * 41, "a\0"])
def test_a_name_that_is_taken_or_unprintable_is_refused(draft, name):
    with pytest.raises(DataError, match="name"):
        draft.switched(1, on=False).renamed(0, name)


def test_switching_off_gives_the_tree_back_the_columns_that_a_feature_stood_for(draft):
    off = draft.switched(0, on=False)
    assert off.representation.names == ("a", "b", "e", "F2")
    assert off.representation.edits == ("F1 was switched off.",)
    assert not off.computes_same_as(draft)
    assert off.switched(1, on=False).representation.names == tuple(X.columns)
    assert off.switched(0, on=True).representation == draft.found


def test_other_attributes_are_tabulated_from_the_training_rows(draft):
    feature = draft.with_attributes(0, ["a", "b", "e"]).representation.features[0]
    assert feature.evaluate(X).tolist() == ((X.a ^ X.b) & X.e).tolist()
    table = feature.truth_table().set_index(["a", "b", "e"])
    assert table["n(1)"].to_dict() == y.groupby([X.a, X.b, X.e]).sum().to_dict()
    assert draft.with_attributes(0, ["b", "a"]) is draft


def test_attributes_that_cannot_make_a_table_are_refused(draft):
    for attributes, message in (([], "at least one"), (["a", "class"], "'class'")):
        with pytest.raises(DataError, match=message):
            draft.with_attributes(0, attributes)
    with pytest.raises(DataError, match="No training row"):
        filled_table("F", ["a", "b"], X.assign(b=np.nan), y)


def test_changing_a_cell_changes_its_rows_alone_and_changing_it_back_is_no_edit(draft):
    edited = draft.with_cells(0, {3: 1})
    assert edited.representation.apply(X)["F1"].tolist() == (X.a | X.b).tolist()
    assert edited.representation.features[0].formula == "a or b"
    assert edited.representation.edits == ("The cells of F1 were changed by hand.",)
    assert edited.with_cells(0, {3: 0}).representation.edits == ()
    assert draft.with_cells(0, {1: 0, 2: 0}).representation.features[0].formula == "false"
    for outputs in ({4: 1}, {-1: 1}, {0: 2}):
        with pytest.raises(DataError, match="cannot give"):
            draft.with_cells(0, outputs)


def test_a_numeric_feature_has_no_cells_to_change_but_can_become_a_table():
    numbers = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 3)), columns=list("uvw"))
    labels = ((numbers.u > 0) ^ (numbers.w > 0)).astype(int)
    product = Operation(Number(Numeric("u")), "*", Number(Numeric("v")))
    feature = NumericFeature.of("F1", product, numbers, labels.to_numpy(), (0, 1), evidence=9.0)
    draft = Draft.of(Representation((), (feature,)), numbers, labels).renamed(0, "area")
    with pytest.raises(DataError, match="other attributes"):
        draft.with_cells(0, {0: 1})
    table = draft.with_attributes(0, ["u", "w"]).representation.features[0]
    assert (table.evaluate(numbers).astype(int) == labels).mean() > 0.95
    assert (table.name, table.evidence) == ("area", None)


def test_a_new_feature_takes_a_free_name(draft):
    added = draft.with_new_feature(["e", "f"]).representation
    assert added.names == ("e", "F1", "F2", "F4")
    assert added.edits == ("F4 was made by hand, over e, f.",)


@pytest.mark.parametrize("method", [MFE2GA(random_state=0), NoSearch()], ids=["search", "none"])
def test_exports_follow_the_edits_and_own_up_to_them(method):
    data = read_dataset(MONKS_1.all_rows().to_csv(index=False).encode())
    name = '<b>"x"\'`\\ {0}'
    draft = Draft.of(method.fit(data.X, data.y).representation_, data.X, data.y)
    last = len(draft.entries)
    draft = draft.with_new_feature(data.X.columns[2:4]).with_cells(last, {0: 1, 1: 0})
    edited = draft.renamed(last, name).representation
    columns = edited.apply(data.X)
    model = Model.from_parts(edited, C45Classifier().fit(columns, data.y), method)

    loaded = model_from_json(model_to_json(model))
    assert loaded.representation.edits == edited.edits != ()
    assert loaded.transform(data.X)[name].tolist() == columns[name].tolist()
    exec(pandas_function(edited.features), function := {})
    assert function["add_features"](data.X)[name].tolist() == columns[name].tolist()
    report = report_html(loaded, data)
    assert "was made by hand" in report
    assert name not in report
    assert ("searched" in report) == isinstance(method, MFE2GA)
