"""Features as a Python function that needs pandas and nothing of ours.

The function calls the library's own rules for cells and gaps, and carries a copy of those it calls.
"""

import inspect
import re
from collections.abc import Mapping, Sequence
from importlib.resources import files
from itertools import groupby
from typing import Any

import msgspec
import numpy as np

from cifeatures.data import times, values
from cifeatures.data.attributes import Binned, Nominal
from cifeatures.data.dataset import Reading
from cifeatures.data.reading import schema
from cifeatures.data.reading.schema import Attribute, Schema
from cifeatures.exports.source import literal, with_definitions
from cifeatures.features import three_valued
from cifeatures.features.arithmetic import Arithmetic, Constant, Indicator, Number, Operation
from cifeatures.features.expressions import And, Count, Expression, Is, Not, Or
from cifeatures.features.feature import DiscreteFeature, Feature
from cifeatures.features.gaps import as_rule, tested_for_gaps
from cifeatures.features.numeric import NumericFeature
from cifeatures.features.three_valued import Levels, Rule, levels_to_try, parts_of
from cifeatures.wording import printable

Variables = Mapping[Attribute, str]  # the variable that holds each attribute's column
MAX_OPERATORS = 40  # in a formula that is written with pandas' own

_TITLE = '"""Features from cifeatures. Use read_csv(path, dtype=str, keep_default_na=False)."""\n\n'
_START = '''def add_features(table, decimal=None):
    """A copy of `table` with a column for each feature, missing where a gap leaves it open."""'''
_OPERATIONS = {"*": "multiply", "/": "divide", "%": "remainder", "<=": "at_most"}


def pandas_function(
    features: Sequence[Feature], reading: Reading | None = None, target: str = ""
) -> str:
    """The source of a module that defines `add_features(table, decimal=None)`.

    Parameters
    ----------
    features : sequence of Feature
    reading : Reading, optional
        How the training file was read. Without it, units and doubtful numbers are refused.
    target : str
        The column that a file without a header may lack.
    """
    attributes = list(
        dict.fromkeys(attribute for feature in features for attribute in feature.inputs)
    )
    training = Schema(attributes, target, reading, features[0].classes if features else ())
    variables = {attribute: f"x{number}" for number, attribute in enumerate(attributes, start=1)}
    lines = []
    if training.record.columns:
        lines = [f"named = by_position(table, {_listed(*training.layouts().values())})"]
    elif any(re.match(rf"\d+$|{values.FORMULA_START}", attribute.name) for attribute in attributes):
        lines = ["named = by_name(table)"]
    columns = {
        attribute: f"{'named' if lines else 'table'}[{literal(attribute.name)}]"
        for attribute in attributes
    }
    lines += [
        f"{variables[attribute]} = {_reading(attribute, columns[attribute], training)}"
        for attribute in attributes
    ]
    for feature in features:
        lines.append(printable(f"# {feature.name}: {feature.formula}"))
        lines += _computing(feature, variables, columns, training)
    lines.append(lines.pop().replace("table =", "return", 1) if features else "return table.copy()")
    template = files(__package__).joinpath("templates/function.py.txt").read_text("utf-8")
    libraries = [template, *map(inspect.getsource, (values, times, schema, three_valued))]
    return _TITLE + with_definitions("\n    ".join([_START, *lines]), libraries)


def _listed(*arguments: Any) -> str:
    return ", ".join(map(literal, arguments))


def _reading(attribute: Attribute, column: str, training: Schema) -> str:
    """The call that gives a column as an array of training's values, or of numbers."""
    marks, usual = training.record.missing or (), literal(training.record.decimal)
    if not isinstance(attribute, Nominal):
        unit = training.unit(attribute.name)
        return f"read_numbers({column}, {_listed(unit, marks)}, decimal, {usual})"
    known = attribute.values
    if known == values.TICKS:
        return f"read_ticks({column})"
    if values.are_digits(known):
        return f"match_digits({column}, {literal(known)})"
    if all(isinstance(value, str) and not values.is_number(value) for value in known):
        return f"read_words({column}, {_listed(known, values.other_spellings(known), marks)})"
    return f"read_codes({column}, {_listed(known, marks)}, decimal, {usual})"


def _computing(
    feature: Feature, variables: Variables, columns: Variables, training: Schema
) -> list[str]:
    """The lines that add the feature's column."""
    lines: list[str] = []
    if isinstance(feature, NumericFeature):
        output, gap = _calculating(feature.expression, variables), "np.nan"
    elif not isinstance(feature, DiscreteFeature):
        raise TypeError(f"There is no pandas form for {type(feature).__name__}.")
    elif feature.needs_every_attribute or not (output := _plainly(feature.simplified, variables)):
        lines, output = _by_rule(feature, variables, columns, training)
        gap = "-1"
    if feature.needs_every_attribute:  # which is how this feature was trained
        gaps = " | ".join(f"{variables[attribute]}.isna()" for attribute in feature.inputs)
        output = f"np.where({gaps}, {gap}, {output})"
    start = f"table, {literal(feature.name)}, {output}"
    if isinstance(feature, NumericFeature):
        return [*lines, f"table = with_numbers({start})"]
    return [*lines, f"table = with_feature({start}, {literal(feature.outputs)})"]


def _plainly(whole: Expression, variables: Variables) -> str:
    """With pandas' operators, whose logic of gaps is exact if each column is read once; or ""."""

    def written(part: Expression) -> str:
        match part:
            case Is(Binned(_, cuts) as attribute, codes) if 0 < len(codes) <= len(cuts):
                x, ranges = variables[attribute], []
                for _, run in groupby(enumerate(sorted(codes)), lambda pair: pair[1] - pair[0]):
                    low, *_, high = [code for _, code in run] * 2
                    ends = [f"({x} > {literal(cuts[low - 1])})"] if low else []
                    ends += [f"({x} <= {literal(cuts[high])})"] if high < len(cuts) else []
                    ranges.append(joined(" & ", ends))
                return joined(" | ", ranges)
            case Is(Nominal(_, known) as attribute, codes) if 0 < len(codes) < len(known):
                if set(map(type, known)) in ({str}, {int}, {bool}):
                    tests = (
                        f"({variables[attribute]} == {literal(known[c])})" for c in sorted(codes)
                    )
                    return joined(" | ", list(tests))
            case Not(inner):
                return f"~{written(inner)}"
            case And(parts) | Or(parts):
                return joined(" & " if isinstance(part, And) else " | ", [*map(written, parts)])
            case Count(parts, counts):
                for first in 0, 1:
                    if counts == set(range(first, len(parts) + 1, 2)):
                        return "~" * (1 - first) + joined(" ^ ", [*map(written, parts)])
        raise NotImplementedError

    def joined(operator: str, parts: list[str]) -> str:
        operators.extend(parts)
        return f"({operator.join(parts)})" if len(parts) > 1 else parts[0]

    operators: list[str] = []
    try:
        text = written(whole)
    except NotImplementedError:
        return ""
    is_read_once = len(list(whole.tests)) == len(whole.inputs)
    return text if is_read_once and len(operators) <= MAX_OPERATORS else ""


def _by_rule(
    feature: DiscreteFeature, variables: Variables, columns: Variables, training: Schema
) -> tuple[list[str], str]:
    """Lines that prepare the library's three-valued logic, and the call that gives the outputs."""
    rule, levels = (
        as_rule(feature.simplified),
        {attribute.name: attribute.labels for attribute in feature.inputs},
    )
    cases, tested = [], tested_for_gaps(feature.simplified)
    for attribute in feature.inputs:
        cases.append(f"{literal(attribute.name)}: {_codes(attribute, variables)}")
        if attribute.name in tested:
            gaps = f"{variables[attribute]}.isna()"
            if isinstance(attribute, Nominal):
                gaps += f" & is_gap({columns[attribute]}, {literal(training.record.missing or ())})"
            cases.append(f"('missing', {literal(attribute.name)}): ({gaps}).astype(int)")
    lines = [f"cases = {{{', '.join(cases)}}}", f"rule = {_evaluator(rule, levels)}"]
    trials = levels_to_try(rule, levels)
    return lines, f"settled(rule, cases, {literal(trials)})" if trials else "rule(cases)"


def _codes(attribute: Nominal | Binned, variables: Variables) -> str:
    if isinstance(attribute, Binned):
        return f"bins_of({variables[attribute]}, {literal(attribute.thresholds)})"
    return f"codes_of({variables[attribute]}, {literal(attribute.values)})"


def _evaluator(rule: Rule, levels: Levels) -> str:
    make, arguments, parts = parts_of(rule, levels)
    written = [*map(literal, arguments[:-1]), _long_literal(arguments[-1], rule[0])]
    return f"{make.__name__}({', '.join(written + [_evaluator(part, levels) for part in parts])})"


def _long_literal(item: Any, kind: str) -> str:
    if kind == "table" and len(item):  # Python is slow to compile long lists
        text = msgspec.json.encode(np.asarray(item).tolist()).decode()[2:-2].replace("],[", "\n")
        return f'np.loadtxt("""\n{text}\n""".split(), dtype=int, delimiter=",")'
    return f"('missing', {literal(item[1])})" if kind == "missing" else literal(item)


def _calculating(expression: Arithmetic, variables: Variables) -> str:
    match expression:
        case Number(attribute):
            return f"held({variables[attribute]}.to_numpy(float, na_value=np.nan))"
        case Constant():
            return literal(float(expression.evaluate({})))
        case Indicator(attribute, codes):
            return f"indicator({_codes(attribute, variables)}, {literal(sorted(codes))})"
        case Operation(left, operator, right):
            first, second = (_calculating(side, variables) for side in (left, right))
            if operator in _OPERATIONS:
                return f"{_OPERATIONS[operator]}({first}, {second})"
            return f"held({first} {operator} {second})"
    raise TypeError(f"There is no pandas form for {type(expression).__name__}.")
