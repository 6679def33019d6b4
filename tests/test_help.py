"""`help()` of a public name is complete, and its example runs."""

import doctest
import re
from inspect import signature

import pandas as pd
import pytest

import cifeatures
from cifeatures.data.reading import read_table

PUBLIC = {name: getattr(cifeatures, name) for name in cifeatures.__all__}
PUBLIC |= {"read_table": read_table}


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
