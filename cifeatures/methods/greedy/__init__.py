"""Methods that construct features while they grow a tree or a decision list.

They were rebuilt from abstracts and later accounts. These choices are ours:

- Literals, thresholds and missing values are as in FLIP. In a tree, a row with a missing answer
  follows the largest branch, and the leaf with most errors is split first, so that a search that
  is stopped has done the main ones.
- Only questions about several attributes become features, written over the original attributes.
- FRINGE and its successors cap the constructed operands, and the nodes visited in a tree.
- Greedy3 and Grove give ties to the literal that covers more, and prune whole terms.
- LFC ranks its beam by the bits saved where a conjunction holds. Width and depth replace the
  original's bounds.
- GALA cuts its pool to the beam's width, and a child must beat both parents.
- MRP drops an attribute by the purity of the cells, and picks its subset and class by description
  length.
- Zheng's conditions may be negated. Gain guides the moves, description length picks the size, and
  earlier counts are not reused.
"""

from cifeatures.methods.greedy.fringe import FRINGE, DCFringe, SymFringe
from cifeatures.methods.greedy.gala import GALA
from cifeatures.methods.greedy.lfc import LFC
from cifeatures.methods.greedy.lists import Greedy3, Grove
from cifeatures.methods.greedy.mrp import MRP
from cifeatures.methods.greedy.x_of_n import ZhengXofN

__all__ = ["FRINGE", "GALA", "LFC", "MRP", "DCFringe", "Greedy3", "Grove", "SymFringe", "ZhengXofN"]
