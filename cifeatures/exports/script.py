"""A run as a script that repeats it.

A search that its time budget cut short may stop at another generation.
"""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from cifeatures.builder import Recipe
from cifeatures.exports.source import literal
from cifeatures.methods.base import Method

SCRIPT = '''\
"""Repeats a run of cifeatures: the same data, rows, settings and seed."""

from cifeatures import {imported}
from cifeatures.data.reading import {reading_imports}
{sample_import}\
from cifeatures.evaluation.comparison import compare_trees
from cifeatures.evaluation.splitting import split_rows
from cifeatures.trees.text import tree_text


def new_tree():
    return {tree}


table = {table}
data = {data}
split = {split}

method = {method}
training = data.only(split.training)
method.fit(training.X, training.y, training.groups)
for feature in method.features_:
    print(f"{{feature.name}}: {{feature.formula}}")

found = method.representation_
rows = split.training, split.test
comparison = compare_trees(found, data.X, data.y, *rows, data.groups, new_tree)
print()
print(tree_text(comparison.after.classifier.tree_))
print()
print(f"Held-out accuracy without the features: {{comparison.before.accuracy:.1%}}")
print(f"Held-out accuracy with the features: {{comparison.after.accuracy:.1%}}")
print(comparison.verdict)
'''


def run_script(
    method: Method,
    *,
    file: str | bytes | None = None,
    sample: str | Recipe | None = None,
    reading: Mapping[str, Any] | None = None,
    choices: Mapping[str, Any] | None = None,
    training_share: float,
    split_seed: int,
    pruning: Mapping[str, Any] | None = None,
) -> str:
    """The script for a run on a `file` (its path, or its bytes) or a `sample` (its key or recipe).

    `reading` holds the keyword arguments of `read_table`, `choices` those of `make_dataset`, and
    `pruning` those of `C45Classifier`.
    """
    if (file is None) == (sample is None):
        raise TypeError("Give either a file or a sample.")
    table = _call("read_table", literal(file), reading or {})
    sample_import = ""
    if isinstance(sample, Recipe):
        sample_import = "from cifeatures.builder import Recipe\n"
        table = _call("Recipe", "", asdict(sample)) + ".sample().read()"
    elif sample:
        sample_import = "from cifeatures.data.samples import SAMPLES\n"
        table = f"SAMPLES[{literal(sample)}].read()"
    split = {"training_share": training_share, "seed": split_seed}
    return SCRIPT.format(
        imported=", ".join(sorted(["C45Classifier", type(method).__name__])),
        tree=_call("C45Classifier", "", pruning or {}),
        reading_imports="make_dataset" if sample else "make_dataset, read_table",
        sample_import=sample_import,
        table=table,
        data=_call("make_dataset", "table", choices or {}),
        split=_call("split_rows", "data.y, groups=data.groups", split),
        method=_call(type(method).__name__, "", method.get_params(deep=False), show_none=True),
    )


def _call(function: str, first: str, keywords: Mapping[str, Any], show_none: bool = False) -> str:
    arguments = [first] if first else []
    for name, value in keywords.items():
        if value is not None or show_none:
            arguments.append(f"{name}={literal(value)}")
    if len(line := f"{function}({', '.join(arguments)})") <= 88:
        return line
    return f"{function}(\n" + "".join(f"    {argument},\n" for argument in arguments) + ")"
