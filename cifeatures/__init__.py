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
    from cifeatures.interactions.scan import scan_interactions as scan_interactions
    from cifeatures.methods.constructor import FeatureConstructor as FeatureConstructor
    from cifeatures.methods.mfe2ga import MFE2GA as MFE2GA
    from cifeatures.trees.classifier import C45Classifier as C45Classifier

# Names load on first use, so that the command line starts without waiting for scikit-learn.
_HOMES = {
    "C45Classifier": "trees.classifier",
    "DataError": "errors",
    "Dataset": "data.dataset",
    "read_dataset": "data.reading",
    "read_rows": "data.reading",
    "FeatureConstructor": "methods.constructor",
    "scan_interactions": "interactions.scan",
    "MFE2GA": "methods.mfe2ga",
    "Model": "exports.model",
    "load_model": "exports.saved",
    "save_model": "exports.saved",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
