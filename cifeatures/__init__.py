"""Constructive induction: readable features from attributes that matter only together."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cifeatures.data.dataset import Dataset as Dataset
    from cifeatures.data.reading import read_dataset as read_dataset
    from cifeatures.data.reading import read_rows as read_rows
    from cifeatures.errors import DataError as DataError
    from cifeatures.exports.model import Model as Model
    from cifeatures.exports.saved import load_model as load_model
    from cifeatures.exports.saved import save_model as save_model
    from cifeatures.features.exact import exact_feature as exact_feature
    from cifeatures.interactions.scan import scan_interactions as scan_interactions
    from cifeatures.methods.constructor import FeatureConstructor as FeatureConstructor
    from cifeatures.methods.evolutionary import GAP as GAP
    from cifeatures.methods.evolutionary import GCI as GCI
    from cifeatures.methods.evolutionary import GPCI as GPCI
    from cifeatures.methods.evolutionary import Gabret as Gabret
    from cifeatures.methods.evolutionary import LarsenGA as LarsenGA
    from cifeatures.methods.evolutionary import OteroGP as OteroGP
    from cifeatures.methods.evolutionary import RitthoffGA as RitthoffGA
    from cifeatures.methods.flip import FLIP as FLIP
    from cifeatures.methods.greedy import FRINGE as FRINGE
    from cifeatures.methods.greedy import GALA as GALA
    from cifeatures.methods.greedy import LFC as LFC
    from cifeatures.methods.greedy import MRP as MRP
    from cifeatures.methods.greedy import DCFringe as DCFringe
    from cifeatures.methods.greedy import Greedy3 as Greedy3
    from cifeatures.methods.greedy import Grove as Grove
    from cifeatures.methods.greedy import SymFringe as SymFringe
    from cifeatures.methods.greedy import ZhengXofN as ZhengXofN
    from cifeatures.methods.mfe2ga import MFE2GA as MFE2GA
    from cifeatures.scorecard.classifier import ScorecardClassifier as ScorecardClassifier
    from cifeatures.trees.classifier import C45Classifier as C45Classifier
    from cifeatures.trees.rules import C45RulesClassifier as C45RulesClassifier

# Names load on first use, so that the command line starts without waiting for scikit-learn.
_HOMES = {
    "C45Classifier": "trees.classifier",
    "C45RulesClassifier": "trees.rules",
    "ScorecardClassifier": "scorecard.classifier",
    "DataError": "errors",
    "Dataset": "data.dataset",
    "read_dataset": "data.reading",
    "read_rows": "data.reading",
    "FeatureConstructor": "methods.constructor",
    "scan_interactions": "interactions.scan",
    "MFE2GA": "methods.mfe2ga",
    "FLIP": "methods.flip",
    "FRINGE": "methods.greedy",
    "SymFringe": "methods.greedy",
    "DCFringe": "methods.greedy",
    "Greedy3": "methods.greedy",
    "Grove": "methods.greedy",
    "LFC": "methods.greedy",
    "GALA": "methods.greedy",
    "MRP": "methods.greedy",
    "ZhengXofN": "methods.greedy",
    "LarsenGA": "methods.evolutionary",
    "GPCI": "methods.evolutionary",
    "GCI": "methods.evolutionary",
    "GAP": "methods.evolutionary",
    "Gabret": "methods.evolutionary",
    "OteroGP": "methods.evolutionary",
    "RitthoffGA": "methods.evolutionary",
    "Model": "exports.model",
    "load_model": "exports.saved",
    "save_model": "exports.saved",
    "exact_feature": "features.exact",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
