"""From each class's rules to one list with a default."""

from collections.abc import Mapping, Sequence

import numpy as np

from cifeatures.bitsets import count
from cifeatures.data.attributes import Value
from cifeatures.trees.rules.rule import RowMatcher, Rule
from cifeatures.trees.rules.simplifying import Classes


def order_rules(
    by_class: Mapping[Value, Sequence[Rule]], rows: RowMatcher, classes: Classes
) -> tuple[list[Rule], Value]:
    """The class that wrongly claims fewest of the rows left goes next. The default takes most."""
    waiting = {
        label: np.bitwise_or.reduce([rows.meeting(rule.conditions) for rule in rules])
        for label, rules in by_class.items()
        if rules
    }
    ordered: list[Rule] = []
    left = rows.all.copy()
    while waiting:
        label = min(waiting, key=lambda label: int(count(waiting[label] & left & ~classes[label])))
        ordered += sorted(by_class[label], key=lambda rule: rule.estimated_error)
        left &= ~waiting.pop(label)
    default = max(classes, key=lambda label: (count(classes[label] & left), count(classes[label])))
    return ordered, default


def drop_harmful(
    rules: list[Rule], default: Value, rows: RowMatcher, classes: Classes
) -> list[Rule]:
    """Repeatedly drop the first rule without which the list would get more rows right."""
    rules, covers = list(rules), [rows.meeting(rule.conditions) for rule in rules]
    while rules:
        taken = np.bitwise_or.accumulate([np.zeros_like(rows.all), *covers])
        right_later, harmful = classes[default], None
        for position in reversed(range(len(rules))):
            cover, right = covers[position], classes[rules[position].label]
            fires = cover & ~taken[position]
            if count(fires & right) < count(fires & right_later):
                harmful = position
            right_later = (cover & right) | (~cover & right_later)
        if harmful is None:
            break
        del rules[harmful], covers[harmful]
    return rules
