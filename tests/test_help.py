"""`help()` of a public name is complete, and its example runs."""

import doctest
import re
from inspect import isclass, signature

import pytest
from sklearn.base import BaseEstimator

import cifeatures

PUBLIC = {name: getattr(cifeatures, name) for name in cifeatures.__all__}
ESTIMATORS = [name for name, it in PUBLIC.items() if isclass(it) and issubclass(it, BaseEstimator)]


@pytest.mark.parametrize("name", [*ESTIMATORS, "scan_interactions"])
def test_the_parameters_are_listed_and_the_example_runs(name):
    text = PUBLIC[name].__doc__
    listed = re.findall(r"\w+", " ".join(re.findall(r"^ *([\w, ]+) : ", text, re.MULTILINE)))
    assert set(signature(PUBLIC[name]).parameters) <= set(listed)
    example = doctest.DocTestParser().get_doctest(text, PUBLIC, name, None, None)
    n_failed, n_tried = doctest.DocTestRunner().run(example)
    assert n_tried and not n_failed
