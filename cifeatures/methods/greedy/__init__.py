"""Methods that construct features while they grow a tree or a decision list."""

from cifeatures.methods.greedy.fringe import FRINGE, DCFringe, SymFringe
from cifeatures.methods.greedy.gala import GALA
from cifeatures.methods.greedy.lfc import LFC
from cifeatures.methods.greedy.lists import Greedy3, Grove
from cifeatures.methods.greedy.mrp import MRP
from cifeatures.methods.greedy.x_of_n import ZhengXofN

__all__ = ["FRINGE", "GALA", "LFC", "MRP", "DCFringe", "Greedy3", "Grove", "SymFringe", "ZhengXofN"]
