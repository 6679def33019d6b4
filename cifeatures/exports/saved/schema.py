"""The saved format, field by field. docs/saved-format.md says what each one means.

Users' files depend on these: add to them under a new version, and never change or remove one.
Long tables are flat lists of numbers, which keeps the memory that a file can take in bounds.
"""

from math import prod
from typing import Annotated, Any, Literal

from msgspec import UNSET, Meta, Struct, UnsetType

FORMAT = "cifeatures-model"
VERSION = 3
MAX_BYTES = 50_000_000
MAX_DEPTH = 64  # of an expression: more than a typed formula may have

Position = Annotated[int, Meta(ge=0, lt=2**31)]
RowCount = Annotated[int, Meta(ge=0, lt=2**53)]


def may_imply_cells(shape: list[int]) -> bool:
    """Whether a table whose attributes have this many levels may leave its cells unlisted."""
    return len(shape) <= 12 and prod(shape) <= 4096


class Infinity(Struct):
    infinity: Literal[1, -1]  # JSON has no such number


Value = str | int | float | bool | Infinity
Values = Annotated[list[Value], Meta(min_length=1)]
Settings = dict[str, Value | None]


class Nominal(Struct, tag="nominal"):
    name: str
    values: Values


class Binned(Struct, tag="binned"):
    name: str
    thresholds: list[float | Infinity]


class Numeric(Struct, tag="numeric"):
    name: str


class Is(Struct, tag="is"):
    attribute: str
    levels: list[Position]


class IsMissing(Struct, tag="is_missing"):
    attribute: str


class Compare(Struct, tag="compare"):
    left: str
    operator: Literal["=", "!=", "<", "<="]
    right: str


class Not(Struct, tag="not"):
    part: "Expression"


class And(Struct, tag="and"):
    parts: "Parts"


class Or(Struct, tag="or"):
    parts: "Parts"


class Count(Struct, tag="count"):
    counts: list[Position]
    parts: "Parts"


class XOfN(Struct, tag="x_of_n"):
    parts: "Parts"


class Table(Struct, tag="table"):
    attributes: Annotated[list[str], Meta(min_length=1)]
    cells: list[Position] | None
    outputs: list[Position]
    default: Position


Expression = Is | IsMissing | Compare | Not | And | Or | Count | XOfN | Table
Parts = Annotated[list[Expression], Meta(min_length=1)]


class Number(Struct, tag="number"):
    attribute: str


class Constant(Struct, tag="constant"):
    value: float


class Indicator(Struct, tag="indicator"):
    attribute: str
    levels: list[Position]


class Operation(Struct, tag="operation"):
    left: "Arithmetic"
    operator: Literal["+", "-", "*", "/", "%", "<="]
    right: "Arithmetic"


Arithmetic = Number | Constant | Indicator | Operation


class Bands(Struct):
    thresholds: list[float | Infinity]
    counts: list[RowCount]


class Training(Struct):
    classes: Values
    cells: list[float | None]
    counts: list[RowCount]
    bands: Bands | UnsetType = UNSET  # a feature with a numeric output has them


class Feature(Struct):
    name: str
    formula: str
    attributes: Annotated[list[Nominal | Binned | Numeric], Meta(min_length=1)]
    outputs: Values | None
    expression: Expression | Arithmetic
    evidence: float | None
    training: Training
    needs_every_attribute: bool = False
    is_interaction: bool | None = None


class Node(Struct):
    parent: Position | None
    branch: Position | None
    test: str | None
    threshold: float | None
    weights: list[float]
    margin: Annotated[float, Meta(ge=0)] | UnsetType = UNSET  # of a numeric test, from version 2


class NodeList(Node, array_like=True):
    """A node's fields in order, without their names. From version 3."""


class Tree(Struct):
    settings: Settings
    classes: Values
    attributes: list[Nominal | Numeric]
    nodes: Annotated[list[Node | list[Any]], Meta(min_length=1)]  # each list is a NodeList


class Slope(Struct, tag="slope"):
    attribute: str
    low: float
    high: float


class Term(Struct):
    attribute: Nominal | Binned | Numeric
    variable: Is | IsMissing | Slope
    points: list[float]
    mean: float


class Scorecard(Struct):
    classes: Values
    base: list[float]
    terms: list[Term]


class Reading(Struct):
    missing: tuple[str, ...] | None
    decimal: Literal[".", ","] | None
    units: dict[str, str | None]
    columns: tuple[str, ...]
    separator: str | None = None  # this and the rest are from version 3
    classes_as_written: bool = False
    mostly_empty: tuple[str, ...] = ()


class Data(Struct):
    name: str
    target: str
    reading: Reading | UnsetType = UNSET


class Method(Struct):
    name: str
    settings: Settings


class Header(Struct):
    """What every version starts with."""

    format: str
    version: Annotated[int, Meta(ge=1, lt=2**31)]


class Model(Header):
    data: Data
    method: Method
    kept: list[str]
    features: list[Feature]
    tree: Tree | None
    edits: list[str] | UnsetType = UNSET
    scorecard: Scorecard | UnsetType = UNSET
