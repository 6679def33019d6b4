"""Every method that the dashboard and the command line offer, by its short name."""

from cifeatures.methods import evolutionary, greedy
from cifeatures.methods.base import Method
from cifeatures.methods.constructor import FeatureConstructor
from cifeatures.methods.flip import FLIP
from cifeatures.methods.mfe2ga import MFE2GA

METHODS: dict[str, type[Method]] = {
    "constructor": FeatureConstructor,
    "mfe2ga": MFE2GA,
    "flip": FLIP,
    "fringe": greedy.FRINGE,
    "symfringe": greedy.SymFringe,
    "dcfringe": greedy.DCFringe,
    "greedy3": greedy.Greedy3,
    "grove": greedy.Grove,
    "lfc": greedy.LFC,
    "gala": greedy.GALA,
    "mrp": greedy.MRP,
    "zheng": greedy.ZhengXofN,
    "larsen": evolutionary.LarsenGA,
    "gpci": evolutionary.GPCI,
    "gci": evolutionary.GCI,
    "gap": evolutionary.GAP,
    "gabret": evolutionary.Gabret,
    "otero": evolutionary.OteroGP,
    "ritthoff": evolutionary.RitthoffGA,
}
PAPER, RECOMMENDED = "mfe2ga", "constructor"
