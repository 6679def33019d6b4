"""The default search: a genetic algorithm whose fitness is a description length.

Read `search.py` for the loop, `fitness.py` for the description length, `conditions.py` for what a
feature can be, and `mutation.py` for how features change.
"""

from cifeatures.methods.constructor.estimator import FeatureConstructor

__all__ = ["FeatureConstructor"]
