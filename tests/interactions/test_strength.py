import numpy as np
import pandas as pd
import pytest
from scipy.stats import entropy
from sklearn.metrics import mutual_info_score

from cifeatures.interactions.strength import column_strengths, giveaways
from tests.dashboard.tables import shipwreck


def test_strength_is_the_share_of_entropy_explained_and_many_values_earn_nothing():
    table = shipwreck(4000)
    X, y = table.drop(columns="class").assign(ticket=table.index.astype(str)), table["class"]
    strengths, whole = column_strengths(X, y), entropy(y.value_counts())
    assert strengths["sex"] == pytest.approx(mutual_info_score(X.sex, y) / whole, abs=0.01)
    assert strengths["boat"] == pytest.approx(mutual_info_score(X.boat.isna(), y) / whole, abs=0.01)
    assert strengths[["ticket", "age"]].max() < 0.005
    assert list(giveaways(strengths)) == ["boat"]


def test_a_number_that_the_class_was_cut_from_gives_it_away():
    X = pd.DataFrame(np.random.default_rng(0).random((80, 3)), columns=list("abc")).assign(
        none=np.nan
    )
    assert list(giveaways(column_strengths(X, X.b > 0.37))) == ["b"]
