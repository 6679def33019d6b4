"""`read_rows`, `cifeatures apply` and the exported function agree on a new file, or refuse it."""

import json

import pandas as pd
import pytest

from cifeatures import C45Classifier, DataError, Model, load_model, read_dataset, save_model
from cifeatures.cli import main
from cifeatures.data.reading import read_rows
from cifeatures.exports.function import pandas_function
from cifeatures.features.representation import Representation
from cifeatures.features.tabulating import filled_table
from cifeatures.methods.no_search import NoSearch

REFUSED = "refused"
WHOLE = [100 + 70 * i for i in range(60)]
TRAININGS = {  # the first half of each is "lo"
    "whole": WHOLE,
    "point": [f"{n}.5" for n in WHOLE],
    "comma": [f"{n},5" for n in WHOLE],
    "grams": [f"{n}.5 g" for n in WHOLE],
    "dollars": [f"${n}" for n in WHOLE],
    "percent": [f"{n}.5%" for n in range(60)],
    "fraction": [n / 100 for n in range(60)],
    "millions": [f"${n}.5M" for n in WHOLE],
    "some percent": [f"0.{n:02}{'%' * (n % 2)}" for n in range(60)],
    "one percent": [f"{n}.5{'%' * (n == 170)}" for n in WHOLE],
    "bounded": ["<1%", *WHOLE[1:]],
    "powers": ["1.000"] * 30 + ["1000.000"] * 30,
    "codes": [-1] * 30 + [1000] * 30,
    "padded": ["01"] * 30 + ["02"] * 30,
    "mixed": ["1"] * 30 + ["5+"] * 30,
    "null": ["Void"] * 30 + ["Null"] * 30,
}


@pytest.fixture
def routes(tmp_path, capsys):
    """Each route's class for each row, or REFUSED, with the messages of those that refused."""

    def routes(training, text, separator=";", decimal=None):
        rows = (f"{v};{'hi' if i >= 30 else 'lo'}\n" for i, v in enumerate(TRAININGS[training]))
        data = read_dataset(("v;class\n" + "".join(rows)).encode())
        made = Representation((), (filled_table("F1", ["v"], data.X, data.y),))
        tree = C45Classifier().fit(made.apply(data.X), data.y)
        saved, new = tmp_path / "model.json", tmp_path / "new.csv"
        save_model(Model.from_parts(made, tree, NoSearch()), saved, data=data, overwrite=True)
        new.write_text(f"v;other\n{text}\n".replace(";", separator), encoding="utf-8")
        model = load_model(saved)
        exec(pandas_function(model.features, model.reading, model.target), module := {})

        def library():
            return model.transform(read_rows(new, model, decimal=decimal))["F1"]

        def command():
            options = ["--decimal", decimal] if decimal else []
            if main(["apply", str(saved), str(new), "--json", *options]):
                raise DataError(capsys.readouterr().err)
            return [row["F1"] for row in json.loads(capsys.readouterr().out)]

        def function():
            table = pd.read_csv(new, sep=separator, dtype=str, keep_default_na=False)
            return module["add_features"](table, *[decimal] * bool(decimal))["F1"]

        found, messages = [], []
        for route in library, command, function:
            try:
                found.append(" ".join({0: "hi", 1: "lo"}.get(one, "?") for one in route()))
            except ValueError as error:
                found.append(REFUSED)
                messages.append(str(error))
        return found, messages

    return routes


@pytest.mark.parametrize(
    ("training", "text", "expected"),
    [
        ("whole", "7.670;a\n1.5;a", "lo lo"),
        ("whole", "7.670;a\n1,5;a", "hi lo"),
        ("point", "7,670;a", "hi"),
        ("point", "7.670;1,5", "lo"),
        ("comma", "7.670;12.03", "hi"),
        ("dollars", "$7,670;a", "hi"),
        ("dollars", "'-$7;a", "lo"),
        ("comma", "7.670;1,5%", "hi"),
        ("grams", "7,670 g;1.5", "hi"),
        ("point", "7.670;a", "lo"),
        ("comma", "7,670;a", "lo"),
        ("percent", "45;a\n0.5;a\n50;a", "hi lo hi"),
        ("percent", "0.45%;a", "lo"),
        ("percent", "0;a", "lo"),
        ("some percent", "0.02;a", "lo"),
        ("some percent", "0.59%;a", "hi"),
        ("one percent", "170.5%;a", "lo"),
        ("millions", "$170.5M;a\n4000;a", "lo hi"),
        ("powers", "1.000;a", "lo"),
        ("point", "1.23.456;a" + "\n5;a" * 9, "?" + " lo" * 9),
        ("codes", "1,000;a\n1 000;a\n1.00E+03;a\n(1);a\n\u22121;a\n-1.000;a", "hi hi hi lo lo lo"),
        ("padded", "1;a\n2;a\n002;a", "lo hi ?"),
        ("mixed", "1.0;a\n1,0;a\n01;a\n5;a", "lo lo lo ?"),
        ("null", "NULL;a\nNull;a", "? hi"),
    ],
)
def test_all_routes_read_alike(routes, training, text, expected):
    assert routes(training, text)[0] == [expected] * 3


@pytest.mark.parametrize(
    ("training", "text", "separator", "cause"),
    [
        ("whole", "7.670;a", ";", "decimals or thousands"),
        ("whole", "7,670;a", "\t", "decimals or thousands"),
        ("whole", "7.670;1.5", ",", "decimals or thousands"),
        ("whole", "7,670;1,5", ";", "decimals or thousands"),
        ("fraction", "45%;a", ";", "%"),
        ("grams", "45%;a", ";", "%"),
        ("grams", "$45;a", ";", "$"),
        ("percent", "0.45;a\n1.2;a\n0.1;a", ";", "fractions"),
        ("dollars", "".join(f"{n};a\n" for n in range(200)) + "€5;a", ";", "€"),
    ],
    ids=lambda value: value[:12],
)
def test_all_routes_refuse_what_is_unclear(routes, training, text, separator, cause):
    found, messages = routes(training, text, separator)
    assert found == [REFUSED] * 3
    assert all(cause in message and "'v'" in message for message in messages)


@pytest.mark.parametrize("training", TRAININGS)
def test_all_routes_take_the_training_file(routes, training):
    found, _ = routes(training, "\n".join(f"{v};a" for v in TRAININGS[training]))
    assert found == [found[0]] * 3
    assert found[0].split()[1:] == ["lo"] * 29 + ["hi"] * 30


def test_trainings_mark_makes_no_thousands_in_another_kind_of_file(routes):
    assert routes("comma", "7.670;a", ",")[0][:2] == [REFUSED] * 2  # pandas hides the separator
    assert routes("comma", "7.670;a")[0] == ["hi"] * 3


@pytest.mark.parametrize(("decimal", "expected"), [(".", "lo"), (",", "hi")])
def test_a_given_mark_settles_every_route(routes, decimal, expected):
    assert routes("whole", "7.670;a", decimal=decimal)[0] == [expected] * 3
