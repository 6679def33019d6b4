"""`help()` of a public name is complete, and its example runs."""

import doctest
import re
from inspect import signature

import pandas as pd
import pytest

import cifeatures
from cifeatures.builder import Recipe, make_puzzle
from cifeatures.data.reading import make_dataset, read_table
from cifeatures.features.parsing import parse_condition, parse_feature

PUBLIC = {name: getattr(cifeatures, name) for name in cifeatures.__all__}
FURTHER = read_table, make_dataset, parse_feature, parse_condition, Recipe, make_puzzle
PUBLIC |= {it.__name__: it for it in FURTHER}


@pytest.mark.parametrize("name", [name for name in PUBLIC if name != "DataError"])
def test_the_parameters_are_listed_and_the_example_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = PUBLIC[name].__doc__
    entries = re.findall(r"^ *(?:\*\*(\w+)|([\w, ]+) : )", text, re.MULTILINE)
    listed = re.findall(r"\w+", " ".join(map("".join, entries)))
    assert set(signature(PUBLIC[name]).parameters) <= set(listed)
    example = doctest.DocTestParser().get_doctest(text, PUBLIC | {"pd": pd}, name, None, None)
    n_failed, n_tried = doctest.DocTestRunner().run(example)
    assert n_tried and not n_failed
