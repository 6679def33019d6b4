"""Writing Python source: users' names and values, which must stay data, and copies of our code."""

import ast
from collections.abc import Iterable, Mapping
from functools import cache
from math import isfinite
from os import PathLike, fspath
from typing import Any

import numpy as np

from cifeatures.data.attributes import plain_value


def literal(value: Any) -> str:
    """Source that gives `value` back. Anything that is not a plain value becomes its text."""
    match value:
        case None | bytes():
            return repr(value)
        case Mapping():
            return "{" + ", ".join(f"{literal(k)}: {literal(v)}" for k, v in value.items()) + "}"
        case list() | tuple() | set() | frozenset() | np.ndarray():
            return "[" + ", ".join(map(literal, value)) + "]"
        case PathLike():
            return literal(fspath(value))
        case float() | np.floating():
            return repr(float(value)) if isfinite(value) else f"float('{float(value)}')"
    return repr(plain_value(value))


def with_definitions(code: str, libraries: Iterable[str]) -> str:
    """`code`, with the imports and definitions that it needs from the source of these modules."""
    definitions = [definition for library in libraries for definition in _definitions(library)]
    wanted, n_found = _names_in(ast.parse(code)), 0
    while n_found < len(wanted):
        n_found = len(wanted)
        wanted = wanted.union(*(uses for names, uses, _ in definitions if names & wanted))
    imports: dict[str, set[str]] = {}
    parts = [code]
    for text in dict.fromkeys(text for names, _, text in definitions if names & wanted):
        if text.startswith(("import ", "from ")):
            start, _, name = text.rpartition(" ")
            imports.setdefault(start if text.startswith("from") else text, set()).add(name)
        else:  # constants stand together
            is_long = {text.split()[0], parts[-1].split()[0]} & {"def", "class"}
            parts.append("\n" * (2 if is_long else 0) + text)
    lines = (
        f"{start} {', '.join(sorted(names))}" if start.startswith("from") else start
        for start, names in sorted(imports.items(), key=lambda item: (" as " in item[0], item[0]))
    )
    return "\n".join(lines) + "\n\n\n" + "\n".join(parts) + "\n"


@cache
def _definitions(source: str) -> list[tuple[set[str], set[str], str]]:
    """For each statement at the top level: the names that it defines, those it uses, its text."""
    found, lines = [], source.splitlines()
    for node in ast.parse(source).body:
        text = "\n".join(lines[node.lineno - 1 : node.end_lineno])
        match node:
            case ast.Import([alias]):
                found.append(({alias.asname or alias.name}, set[str](), text))
            case ast.ImportFrom(str(module), aliases) if not module.startswith("cifeatures"):
                found += [({a.name}, set(), f"from {module} import {a.name}") for a in aliases]
            case ast.FunctionDef(name) | ast.ClassDef(name):
                found.append(({name}, _names_in(node), text))
            case ast.Assign([target], value):
                found.append((_names_in(target, ast.Store), _names_in(value), text))
    return found


def _names_in(tree: ast.AST, use: type = ast.Load) -> set[str]:
    """The global names that it reads: not those of its own arguments and variables."""
    names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
    own = {node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)}
    own |= {node.id for node in names if not isinstance(node.ctx, use)}
    return {node.id for node in names} - own
