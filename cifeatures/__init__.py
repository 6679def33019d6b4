"""Constructive induction: readable features from attributes that matter only together."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cifeatures.data.dataset import Dataset as Dataset
    from cifeatures.data.reading import read_dataset as read_dataset
    from cifeatures.errors import DataError as DataError
    from cifeatures.methods.mfe2ga import MFE2GA as MFE2GA
    from cifeatures.trees.classifier import C45Classifier as C45Classifier

# Names load on first use, so that the command line starts without waiting for scikit-learn.
_HOMES = {
    "C45Classifier": "trees.classifier",
    "DataError": "errors",
    "Dataset": "data.dataset",
    "read_dataset": "data.reading",
    "MFE2GA": "methods.mfe2ga",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
