"""Decision diagrams: a form in which two expressions are equal exactly when they look the same.

A node asks for one attribute's level and has a child for each answer. Attributes are always asked
in one order, no node is made twice, and none asks a question whose answer does not matter. These
are Bryant's reduced ordered decision diagrams, with more than two branches and outputs. The
135-bit multiplexer takes 255 nodes, where its truth table has 2**135 cells.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import reduce
from itertools import repeat
from operator import add, mul, or_, xor

from cifeatures.data.attributes import Discrete
from cifeatures.features.cells import count_cells
from cifeatures.features.expressions import And, Compound, Count, Expression, Is, Not, Or, Table

MAX_STEPS = 150_000  # some expressions have no small diagram; that multiplexer takes 55,000
MAX_ATTRIBUTES = 300  # each is a level of recursion

Node = int  # 0, 1, 2, ... are constant outputs, and -1, -2, ... ask a question
Operator = Callable[[int, int], int]


class TooLargeError(Exception):
    """The diagram would take too long to build."""


def gate_logic(gate: Compound) -> tuple[Operator, int, Operator]:
    """How a gate joins its parts' outputs, what it starts from, and how it takes its last part."""
    if isinstance(gate, And):
        return mul, 1, mul
    if isinstance(gate, Or):
        return or_, 0, or_
    if isinstance(gate, Count):
        return add, 0, lambda n_others, last: int(n_others + last in gate.counts)
    return add, 0, add


class Diagrams:
    """Diagrams that share their nodes, and ask about `attributes` in that order."""

    def __init__(self, attributes: Sequence[Discrete]) -> None:
        if len(attributes) > MAX_ATTRIBUTES:
            raise TooLargeError
        self._rank = {attribute.name: rank for rank, attribute in enumerate(attributes)}
        self._questions: dict[Node, tuple[int, tuple[Node, ...]]] = {}  # its rank and children
        self._nodes: dict[tuple[int, tuple[Node, ...]], Node] = {}
        self._results: dict[tuple[Operator, Node, Node], Node] = {}
        self._built: dict[int, tuple[Expression, Node]] = {}  # by id, as hashing one is slow
        self._n_steps = 0

    def of(self, expression: Expression) -> Node:
        """The node that gives the expression's output."""
        if id(expression) not in self._built:
            self._built[id(expression)] = expression, self._build(expression)
        return self._built[id(expression)][1]

    def _build(self, expression: Expression) -> Node:
        match expression:
            case Is(attribute, codes):
                answers = tuple(int(level in codes) for level in range(attribute.n_levels))
                return self._node(self._rank[attribute.name], answers)
            case Not(part):
                return self.apply(xor, self.of(part), 1)
            case Compound(parts):
                join, start, finish = gate_logic(expression)
                if not parts:
                    return start
                *others, last = map(self.of, parts)
                joined = reduce(lambda a, b: self.apply(join, a, b), others, start)
                return self.apply(finish, joined, last)
            case Table():
                return self._of_table(expression)
        self._spend(count_cells(expression.inputs))
        return self._of_table(Table.of(expression))

    def apply(self, operator: Operator, first: Node, second: Node) -> Node:
        """The node that gives `operator` of two nodes' outputs."""
        if first >= 0 and second >= 0:
            return operator(first, second)
        if operator in (mul, or_) and (constant := max(first, second)) >= 0:
            is_settled = operator(constant, 0) == operator(constant, 1)
            return constant if is_settled else min(first, second)
        if (operator, first, second) not in self._results:
            rank = min(self._questions[node][0] for node in (first, second) if node < 0)
            pairs = self._children(first, rank), self._children(second, rank)
            children = tuple(map(self.apply, repeat(operator), *pairs))
            self._results[operator, first, second] = self._node(rank, children)
        return self._results[operator, first, second]

    def asked(self, root: Node) -> set[str]:
        """The names of the attributes that can change a node's output."""
        ranks, reached, waiting = set(), set(), {root}
        while questions := [self._questions[node] for node in waiting if node < 0]:
            reached |= waiting
            ranks |= {rank for rank, _ in questions}
            waiting = {child for _, children in questions for child in children} - reached
        return {name for name, rank in self._rank.items() if rank in ranks}

    def _children(self, node: Node, rank: int) -> Sequence[Node] | repeat:
        asks_it = node < 0 and self._questions[node][0] == rank
        return self._questions[node][1] if asks_it else repeat(node)

    def _node(self, rank: int, children: tuple[Node, ...]) -> Node:
        self._spend(len(children))
        if len(set(children)) == 1:
            return children[0]
        node = self._nodes.setdefault((rank, children), -len(self._nodes) - 1)
        self._questions[node] = rank, children
        return node

    def _of_table(self, table: Table) -> Node:
        """From the last question up, gather the cells that agree on all the earlier ones."""
        self._spend(table.cells.size)
        ranks = [self._rank[attribute.name] for attribute in table.attributes]
        order, default = sorted(range(len(ranks)), key=ranks.__getitem__), int(table.default)
        cells = map(tuple, table.cells[:, order].tolist())
        nodes = dict(zip(cells, table.outputs.astype(int).tolist(), strict=True))
        for place in reversed(order):
            children: dict[tuple[int, ...], dict[int, Node]] = defaultdict(dict)
            for cell, node in nodes.items():
                children[cell[:-1]][cell[-1]] = node
            levels = range(table.attributes[place].n_levels)
            nodes = {
                cell: self._node(ranks[place], tuple(map(own.get, levels, repeat(default))))
                for cell, own in children.items()
            }
        return nodes.get((), default)

    def _spend(self, n_steps: int) -> None:
        self._n_steps += n_steps
        if self._n_steps > MAX_STEPS:
            raise TooLargeError
