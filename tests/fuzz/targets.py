"""For each parser: how to draw an input from a random stream, and how a user would use it."""

import base64
import gzip
import io
import zipfile
from functools import cache

import numpy as np
import pandas as pd

from cifeatures import DataError, load_model
from cifeatures.builder import Recipe
from cifeatures.data.attributes import Binned, Nominal, Numeric
from cifeatures.data.dataset import Reading
from cifeatures.data.reading import make_dataset, read_rows, read_table
from cifeatures.data.reading.schema import Schema
from cifeatures.exports.function import pandas_function
from cifeatures.exports.link import read_link
from cifeatures.exports.saved import model_from_json, model_to_json
from cifeatures.exports.spreadsheets import csv_bytes, truth_table_csv
from cifeatures.features.parsing import parse_feature
from cifeatures.trees.dot import tree_dot
from cifeatures.trees.drawing import tree_svg
from cifeatures.trees.text import tree_text
from tests.fuzz import examples
from tests.fuzz.mutations import mutated, mutated_formula, mutated_json, mutated_zip

ATTRIBUTES = [
    *(Nominal(name, (0, 1)) for name in "abce"),
    *(Nominal(name, (1, 2, 3)) for name in ("d", "low", "high")),
    *(Nominal(name, ("red", "blue", "A")) for name in ("head", "body", "jacket")),
    *(Nominal("tie", (False, True)), Binned("dose (mg)", (1.5, 4.0)), Binned("x", (-2000.0,))),
    Numeric("mass"),
]
WITHOUT_HEADER = Schema(
    [Numeric("col2"), Nominal("col4", ("no", "yes")), Nominal("col5", (1, 2, 3))],
    "col1",
    Reading(("-999",), ",", {"col2": "mg"}, tuple(f"col{i}" for i in range(1, 8))),
    classes=("Köln", "Zürich"),
)
OPTIONS = [
    *[{}] * 8,
    *({"header": True}, {"header": False}, {"decimal": ","}, {"missing": ["-999", "1,5", "é"]}),
    *({"separator": " "}, {"separator": ","}, {"encoding": "utf-8"}, {"encoding": "cp1252"}),
    {"like": WITHOUT_HEADER},
]


def _text(content):
    return (content.decode(errors="surrogateescape"),)


def use_formula(text):
    expression = parse_feature(text, ATTRIBUTES)
    expression.evaluate({one.name: np.zeros(2, dtype=np.int32) for one in ATTRIBUTES})
    str(expression)


def use_recipe(formula):
    make_dataset(Recipe(formula, n_irrelevant=2, n_rows=100).sample().read())


def draw_model(rng):
    name = rng.choice(["version_1", "version_1_numbers"])
    return mutated_json(rng, _frozen(name)[0]), name


@cache
def _frozen(name):
    rows = pd.read_csv(examples.FROZEN / f"{name}.csv", dtype=str).loc[:9, :"age"]
    model = load_model(examples.FROZEN / f"{name}.json")
    recorded = (
        b'"reading": {"missing": ["?"], "decimal": ",", "units": {}, "columns": []}, "target"'
    )
    return model_to_json(model).replace(b'"target"', recorded), rows


def use_model(content, name):
    model, rows = model_from_json(content), _frozen(name)[1]
    for draw in tree_text, tree_dot, tree_svg:
        draw(model.tree, model.formulas)
    compile(pandas_function(model.features, model.reading, model.target), "features.py", "exec")
    for feature in model.features:
        truth_table_csv(feature)
    model_to_json(model)
    assert np.isfinite(model.predict_proba(rows)).all()
    model.predict(read_rows(csv_bytes(rows), model))


def draw_link(rng):
    link = rng.choice(examples.LINKS)
    if rng.random() < 0.2:
        return _text(mutated(rng, link.encode(), most=2))
    fields = base64.urlsafe_b64decode(link[2:] + "==")
    columns = b'{"columns":{"target":"class","cut":null,"positive":1,"types":{"a":"ignore"}},'
    fields = mutated_json(rng, rng.choice([fields, columns + fields[1:]]))
    return ("1." + base64.urlsafe_b64encode(fields).decode(),)


def use_link(text):
    link = read_link(text)
    link.unfitted_method()
    make_dataset(link.sample().read(), **link.column_options())


def use_file(content, options):
    table = read_table(content, **options)
    like = options["like"].attributes if "like" in options else ()
    frame = table.to_frame(like)
    assert frame.shape == (table.n_rows, len(table.columns))
    csv_bytes(frame).decode()
    data = make_dataset(table)
    assert len(data.X) == len(data.y)
    assert {*data.X, *data.set_aside, data.target} == set(table.columns)
    "".join([*data.notes, *table.columns]).encode()
    for kind in "nominal", "numeric":
        try:
            make_dataset(
                table, types={table.columns[0]: kind}, cut=2 if kind == "numeric" else None
            )
        except DataError:
            continue


def draw_c45(rng):
    names, data = rng.choice(examples.NAMES), examples.DATA
    if rng.random() < 0.6:
        return data, {"names": mutated(rng, names)}
    return mutated(rng, data), {"names": names}


def draw_gzip(rng):
    content = rng.choice([*examples.DELIMITED, examples.ARFF, examples.WORKBOOK])
    packed = gzip.compress(content := mutated(rng, content, most=1), mtime=0)
    if rng.random() < 0.5:
        with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
            archive.writestr(zipfile.ZipInfo("table.csv"), content, zipfile.ZIP_DEFLATED)
        packed = out.getvalue()
    return rng.choice([packed, mutated(rng, packed, most=1)]), {"name": "table.csv.gz"}


def draw_parquet(rng):
    """The file's offsets must stay true, or nothing past its footer is ever read."""
    content = bytearray(rng.choice(examples.PARQUET))
    for _ in range(rng.randint(1, 3)):
        content[rng.randrange(4, len(content) - 4)] = rng.choice(
            [0, 1, 127, 255, rng.randrange(256)]
        )
    return bytes(content), {}


TARGETS = {
    "formula": (lambda rng: _text(mutated_formula(rng, examples.FORMULAS)), use_formula),
    "recipe": (lambda rng: _text(mutated_formula(rng, examples.CONDITIONS)), use_recipe),
    "model": (draw_model, use_model),
    "link": (draw_link, use_link),
    "delimited": (
        lambda rng: (mutated(rng, rng.choice(examples.DELIMITED)), rng.choice(OPTIONS)),
        use_file,
    ),
    "arff": (lambda rng: (mutated(rng, examples.ARFF), {}), use_file),
    "truth": (lambda rng: (mutated(rng, rng.choice(examples.TRUTH_TABLES)), {}), use_file),
    "survey": (lambda rng: (mutated(rng, rng.choice(examples.SURVEYS)), {}), use_file),
    "c45": (draw_c45, use_file),
    "orange": (
        lambda rng: (mutated(rng, rng.choice(examples.ORANGE)), {"name": "a.tab"}),
        use_file,
    ),
    "xlsx": (lambda rng: (mutated_zip(rng, examples.WORKBOOK), {}), use_file),
    "parquet": (draw_parquet, use_file),
    "gzip": (draw_gzip, use_file),
}
