import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import mutual_info_score

from cifeatures import scan_interactions
from cifeatures.errors import DataError
from cifeatures.interactions.survey import Survey

X = pd.DataFrame(np.random.default_rng(0).integers(2, size=(8000, 8)), columns=list("abcdefgh"))
y = ((X.a ^ X.b) & (X.c ^ X.d ^ X.e)) | (X.f & X.g)


def bits(*names):
    return mutual_info_score(X.groupby(list(names)).ngroup(), y) / np.log(2)


def test_gains_are_mutual_information_but_for_the_small_allowance_for_chance():
    survey = Survey(X, y)
    table = survey.alone_and_jointly(survey.best_partners()).set_index("attribute")
    pairs = survey.pair_interactions(list("gbaf"))
    for name in X:
        added = max(bits(name, other) - bits(other) for other in X if other != name)
        assert table.loc[name, "alone"] == pytest.approx(bits(name), abs=1e-3)
        assert table.loc[name, "jointly"] == pytest.approx(added, abs=1e-3)
    scanned = scan_interactions(X, y, order=2, top=28).set_index("attributes")["interaction_bits"]
    for pair, other in ("ab", "fg", "ag"):
        assert pairs.loc[other, pair] == pytest.approx(scanned.to_dict()[pair, other] / len(y))
    assert table.loc["a", "partners"] == ("b",)
    assert table.loc["c", "jointly"] < 0.002


def test_a_larger_set_shows_what_no_pair_does():
    survey = Survey(X, y)
    top = scan_interactions(X, y, order=3, top=1)["attributes"]
    table = survey.alone_and_jointly([*survey.best_partners(), *top]).set_index("attribute")
    assert table.loc["c", "partners"] == ("d", "e")
    assert table.loc["c", "jointly"] == pytest.approx(bits(*"cde") - bits(*"de"), abs=2e-3)
    assert table.index[-1] == "h"


def test_a_column_of_names_is_left_out_and_too_few_columns_are_refused():
    named = X.assign(name=X.index.astype(str))
    assert list(Survey(named, y).table.left_out) == ["name"]
    with pytest.raises(DataError, match="two attributes"):
        Survey(named[["a", "name"]], y)
