"""A method's `help()`, completed from its settings, so that each parameter is described once."""

from inspect import cleandoc, signature
from textwrap import fill
from typing import TypeVar

from cifeatures.methods.base import Method

MethodClass = TypeVar("MethodClass", bound=type[Method])

UNLISTED = {  # parameters that no control sets
    "positive_class": "The class that features describe. By default the later of two classes, or "
    "all but the commonest of more.",
    "random_state": "One seed gives one result.",
}
ATTRIBUTES = """Attributes
----------
features_ : list of Feature
    Best first, and perhaps empty.
n_steps_ : int
    The generations, or other steps, that the search took."""
EXAMPLE = """Examples
--------
>>> import numpy as np
>>> X = np.random.default_rng(0).integers(2, size=(200, 6))
>>> method = {name}(random_state=0).fit(X, X[:, 0] & X[:, 1] | X[:, 2] & X[:, 3])
>>> formulas = [feature.formula for feature in method.features_]
>>> len(method.transform(X))
200"""


def documented(method: MethodClass) -> MethodClass:
    """Put the other numpydoc sections round the class's own summary and References."""
    summary, heading, references = cleandoc(method.__doc__ or "").partition("References\n")
    described = dict(UNLISTED)
    for setting in method.settings:
        described[setting.name] = f"{setting.help} Give {setting.allowed}."
    lines = ["Parameters", "----------"]
    for name, parameter in signature(method).parameters.items():
        words = fill(described[name], 92, initial_indent=" " * 4, subsequent_indent=" " * 4)
        lines += [f"{name} : default {parameter.default!r}", words]
    example = EXAMPLE.format(name=method.__name__)
    sections = summary.strip(), "\n".join(lines), ATTRIBUTES, heading + references, example
    method.__doc__ = "\n\n".join(sections)
    return method
