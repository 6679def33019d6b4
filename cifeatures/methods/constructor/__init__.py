"""The default search. Start reading at `search.py`."""

from cifeatures.methods.constructor.estimator import FeatureConstructor

__all__ = ["FeatureConstructor"]
