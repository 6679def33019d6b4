"""Features as a Python function that needs pandas and nothing of ours."""

import inspect
import re
from collections.abc import Mapping, Sequence
from importlib.resources import files

import msgspec
import numpy as np

from cifeatures.data import spelling
from cifeatures.data.attributes import Binned, Discrete, Nominal, Numeric, Value
from cifeatures.data.dataset import Reading
from cifeatures.data.reading.classes import are_as_written
from cifeatures.data.reading.numbers import NUMBER, SIGNS
from cifeatures.data.reading.positions import without_spare
from cifeatures.exports.source import literal
from cifeatures.features import three_valued
from cifeatures.features.arithmetic import Arithmetic, Constant, Indicator, Number, Operation
from cifeatures.features.feature import DiscreteFeature, Feature
from cifeatures.features.gaps import as_rule
from cifeatures.features.numeric import NumericFeature
from cifeatures.trees.text import printable

Variables = Mapping[Discrete | Numeric, str]  # the variable that holds each attribute's column

_OPERATIONS = {
    "*": "_multiply({}, {})",
    "/": "_divide({}, {})",
    "%": "_remainder({}, {})",
    "<=": "_at_most({}, {})",
}


def pandas_function(
    features: Sequence[Feature], reading: Reading | None = None, target: str = ""
) -> str:
    """The source of a module that defines `add_features(table)`.

    It reads cells and unnamed columns as `reading` says that the training file was read.
    """
    reading = reading or Reading()
    attributes = dict.fromkeys(one for feature in features for one in feature.inputs)
    variables = {one: f"x{number}" for number, one in enumerate(attributes, start=1)}
    lines = [f"{variable} = {_reading(one, reading)}" for one, variable in variables.items()]
    for feature in features:
        lines += ["", printable(f"# {feature.name}: {feature.formula}")]
        lines += _computing(feature, variables)
    body = "".join(f"    {line}\n" if line else "\n" for line in lines)
    constants = _constants(reading, target, features[0].classes if features else ())
    start, middle, end = re.split(r"(?m)^ *# (?:READING|BODY)\n", _template("function"))
    logic = inspect.getsource(three_valued)  # the library's own, so the two agree about every gap
    source = f"{start}{constants}{middle}{body}{end}\n\n{logic}"
    return source if all(one.outputs for one in features) else source + _template("arithmetic")


def _template(name: str) -> str:
    return files(__package__).joinpath(f"templates/{name}.py.txt").read_text("utf-8")


def _constants(reading: Reading, target: str, classes: tuple[Value, ...]) -> str:
    columns = without_spare(reading.columns)
    known = (classes, _spellings(classes)) if columns and are_as_written(classes) else None
    gaps = sorted({mark.lower() for mark in spelling.MISSING_AMONG_NUMBERS})
    patterns = "".join(f"    {mark!r}: {form.pattern!a},\n" for mark, form in NUMBER.items())
    return (
        "# How the training file was read.\n"
        f"MISSING = {literal(reading.missing or ())}  # the marks that were given\n"
        f"DECIMAL = {literal(reading.decimal)}\n"
        f"COLUMNS = {literal(columns)}  # if it had no header\n"
        f"SPARE = {len(reading.columns) - len(columns)}  # separators that ended each line\n"
        f"TARGET = {literal(target)}\n"
        f"CLASSES = {literal(known)}\n\n"
        f"SIGNS = {SIGNS!a}\n"
        f"GAPS = {' '.join(gaps)!a}.split(' ')\n"
        f"MARKS = {' '.join(sorted(spelling.MISSING_AMONG_CODES))!a}.split(' ')\n"
        f"NULLS = {' '.join(sorted(spelling.ALWAYS_MISSING))!a}.split(' ')\n"
        f"NUMBER = {{\n{patterns}}}\n"
    )


def _reading(attribute: Discrete | Numeric, reading: Reading) -> str:
    column = f"_column(named, {literal(attribute.name)})"
    if isinstance(attribute, Nominal):
        values, spellings = literal(attribute.values), literal(_spellings(attribute.values))
        return f"_nominal({column}, {values}, {spellings}, decimal, shown)"
    unit = reading.units.get(attribute.name, "")
    numbers = f"_numbers({column}, {literal(unit)}, decimal, shown)"
    if isinstance(attribute, Binned):
        return f"_interval({numbers}, {literal(attribute.thresholds)}, {literal(attribute.labels)})"
    return f"_held({numbers})"


def _spellings(values: Sequence[Value]) -> dict[str, str]:
    return spelling.other_spellings(dict.fromkeys(map(str, values)))


def _computing(feature: Feature, variables: Variables) -> list[str]:
    """The lines that add the feature's column."""
    columns = ", ".join(f"{literal(one.name)}: {variables[one]}" for one in feature.inputs)
    if isinstance(feature, DiscreteFeature):
        first = f"rule = {_rule_source(as_rule(feature.simplified))}"
        column = f"_feature(rule, {{{columns}}}, {literal(feature.outputs)})"
    elif isinstance(feature, NumericFeature):
        first, column = f"output = {_calculating(feature.expression, variables)}", "output + 0.0"
    else:
        raise TypeError(f"There is no pandas form for {type(feature).__name__}.")
    if feature.needs_every_attribute:
        column = f"_where_complete({column}, {{{columns}}})"
    return [first, f"new[{literal(feature.name)}] = {column}"]


def _rule_source(item: object) -> str:
    if isinstance(item, np.ndarray) and len(item):  # Python is slow to compile long lists
        text = msgspec.json.encode(item.tolist()).decode()[2:-2].replace("],[", "\n")
        return f'np.loadtxt("""\n{text}\n""".split(), dtype=int, delimiter=",")'
    return f"[{', '.join(map(_rule_source, item))}]" if isinstance(item, list) else literal(item)


def _calculating(expression: Arithmetic, variables: Variables) -> str:
    match expression:
        case Number(attribute):
            return variables[attribute]
        case Constant():
            return literal(float(expression.evaluate({})))
        case Indicator(attribute, codes):
            values = [attribute.values[code] for code in sorted(codes)]
            return f"_indicator({variables[attribute]}, {literal(values)})"
        case Operation(left, operator, right):
            form = _OPERATIONS.get(operator, f"_held({{}} {operator} {{}})")
            return form.format(_calculating(left, variables), _calculating(right, variables))
    raise TypeError(f"There is no pandas form for {type(expression).__name__}.")
