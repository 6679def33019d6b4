"""Features as a Python function that needs pandas and nothing of ours."""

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
from cifeatures.features.arithmetic import Arithmetic, Constant, Indicator, Number, Operation
from cifeatures.features.cells import MAX_FULL_TABLE
from cifeatures.features.expressions import (
    And,
    Compare,
    Count,
    Expression,
    Is,
    Not,
    Or,
    Table,
    XOfN,
)
from cifeatures.features.feature import DiscreteFeature, Feature
from cifeatures.features.numeric import NumericFeature
from cifeatures.trees.text import printable

Variables = Mapping[Discrete | Numeric, str]  # the variable that holds each attribute's column

_OPERATIONS = {
    "/": "_divide({}, {})",
    "%": "_remainder({}, {})",
    "<=": "np.where({} <= {}, 1.0, 0.0)",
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
        inputs = ", ".join(variables[one] for one in feature.inputs)
        name, outputs = literal(feature.name), literal(feature.outputs or None)
        lines += [
            "",
            printable(f"# {feature.name}: {feature.formula}"),
            f"output = {_output(feature, variables)}",
            f"new[{name}] = _feature(output, {outputs}, [{inputs}])",
        ]
    body = "".join(f"    {line}\n" if line else "\n" for line in lines)
    constants = _constants(reading, target, features[0].classes if features else ())
    start, middle, end = re.split(r"(?m)^ *# (?:READING|BODY)\n", _template("function"))
    source = start + constants + middle + body + end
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
        return f"_interval({numbers}, {literal(attribute.thresholds)})"
    return f"_held({numbers})"


def _spellings(values: Sequence[Value]) -> dict[str, str]:
    return spelling.other_spellings(dict.fromkeys(map(str, values)))


def _output(feature: Feature, variables: Variables) -> str:
    if isinstance(feature, DiscreteFeature):
        return _computing(feature.simplified, variables)
    if isinstance(feature, NumericFeature):
        return _calculating(feature.expression, variables)
    raise TypeError(f"There is no pandas form for {type(feature).__name__}.")


def _calculating(expression: Arithmetic, variables: Variables) -> str:
    match expression:
        case Number(attribute):
            return variables[attribute]
        case Constant():
            return literal(float(expression.evaluate({})))
        case Indicator():
            return f"{_computing(expression.test, variables)}.to_numpy(float)"
        case Operation(left, operator, right):
            form = _OPERATIONS.get(operator, f"_held({{}} {operator} {{}})")
            return form.format(_calculating(left, variables), _calculating(right, variables))
    raise TypeError(f"There is no pandas form for {type(expression).__name__}.")


def _computing(expression: Expression, variables: Variables) -> str:
    def each(parts: Sequence[Expression]) -> list[str]:
        return [_computing(part, variables) for part in parts]

    match expression:
        case Is(attribute, codes):
            levels = _levels(attribute)
            return f"{variables[attribute]}.isin({literal([levels[i] for i in sorted(codes)])})"
        case Compare(left, operator, right):
            return f"({variables[left]} {'==' if operator == '=' else operator} {variables[right]})"
        case Not(part):
            return f"~{_computing(part, variables)}"
        case And(parts):
            return f"({' & '.join(each(parts))})"
        case Or(parts):
            return f"({' | '.join(each(parts))})"
        case Count(parts, counts):
            return f"sum([{', '.join(each(parts))}]).isin({literal(sorted(counts))})"
        case XOfN(parts):
            return f"sum([{', '.join(each(parts))}])"
        case Table():
            return _looking_up(expression, variables)
    raise TypeError(f"There is no pandas form for {type(expression).__name__}.")


def _looking_up(table: Table, variables: Variables) -> str:
    is_boolean = table.outputs.dtype == bool
    default = bool(table.default) if is_boolean else int(table.default)
    start = f"_look_up([{', '.join(variables[one] for one in table.attributes)}], {default}, "
    levels = [_levels(one) for one in table.attributes]
    listed = table.outputs != default
    if listed.sum() > MAX_FULL_TABLE:  # Python is slow to compile so many tuples
        rows = np.column_stack([table.cells[listed], table.outputs[listed]]).tolist()
        text = msgspec.json.encode(rows).decode()[2:-2].replace("],[", "\n")
        return f'{start}_unpacked({literal(list(map(list, levels)))}, """\n{text}\n"""))'
    lines = [start + "{"]
    for cell, output in zip(
        table.cells[listed].tolist(), table.outputs[listed].tolist(), strict=True
    ):
        key = ", ".join(literal(own[code]) for own, code in zip(levels, cell, strict=True))
        lines.append(f"        ({key}{',' * (len(cell) == 1)}): {output},")
    return "\n".join([*lines, "    })"])


def _levels(attribute: Discrete) -> Sequence[Value]:
    return range(attribute.n_levels) if isinstance(attribute, Binned) else attribute.values
