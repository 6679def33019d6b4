"""The default search. Start reading at `method.py`."""

from cifeatures.methods.constructor.method import FeatureConstructor

__all__ = ["FeatureConstructor"]
