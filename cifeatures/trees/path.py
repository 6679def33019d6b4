"""Where one row goes in a tree."""

import numpy as np
import pandas as pd

from cifeatures.data.attributes import MISSING, Nominal
from cifeatures.trees.tree import Node, Tree


def row_path(tree: Tree, row: pd.DataFrame) -> dict[Node, float]:
    """The share of a one-row table that reaches each node, parents first; unreached are left out.

    A row without the tested value goes down every branch, in the shares that training rows did.
    """
    by_name = {attribute.name: attribute for attribute in tree.attributes}
    values = {name: by_name[name].encode(row[name])[0] for name in tree.tested_columns}
    shares, waiting = {}, [(tree.root, 1.0)]
    while waiting:
        node, share = waiting.pop()
        shares[node] = share
        if node.attribute is None:
            continue
        value = values[node.attribute]
        is_nominal = isinstance(tree.attributes[tree.tests[node.index]], Nominal)
        if value == MISSING if is_nominal else np.isnan(value):
            weight = node.counts.sum()
            waiting += [(child, share * float(child.counts.sum() / weight)) for child in node.taken]
        else:
            branch = value if is_nominal else value > tree.limits[node.index]
            waiting.append((node.children_on([int(branch)])[0], share))
    return shares
