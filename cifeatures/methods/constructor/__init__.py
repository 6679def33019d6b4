"""The default search: a genetic algorithm whose fitness is a description length.

It looks for features in two places. The genetic algorithm finds those that shorten a decision tree.
A separate search finds interactions in the residuals of a scorecard, which is a sparse logistic
regression on single columns. Those never enter the population: the two are merged at the end.

Read in this order:

    search.py       the loop: seed, select, vary, replace
    conditions.py   what a feature can be, and its cost in bits
    fitness.py      the description length, over the tree of `label_tree.py`
    mutation.py     how features change, guided by `targets.py`
    proposers/      the specialists that seed the population
    effort.py       how hard it tries, and when it stops
    residuals.py    the separate search
    result.py       the merge, and which columns to keep
"""

from cifeatures.methods.constructor.estimator import FeatureConstructor

__all__ = ["FeatureConstructor"]
