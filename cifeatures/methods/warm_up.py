"""Compiling kernels before anyone needs them: `python -m cifeatures.methods.warm_up [METHOD]...`"""

import sys

import numpy as np

from cifeatures.data.concepts import MONKS_1
from cifeatures.data.simulations import with_label_noise
from cifeatures.data.validation import check_examples
from cifeatures.methods.constructor.proposers.annealing import factored
from cifeatures.methods.constructor.sample import StratifiedSample
from cifeatures.methods.constructor.targets import Target
from cifeatures.methods.problem import Problem
from cifeatures.methods.registry import METHODS, RECOMMENDED


def warm_up(*names: str) -> None:
    """Run each named method briefly, on noisy rows so that none finishes early."""
    rows = with_label_noise(MONKS_1.all_rows()[::3], 0.1, np.random.default_rng(0))
    X, y = rows.drop(columns="class"), rows["class"]
    for name in names:
        method = METHODS[name]()
        method.set_params(**{method.step_limit: 3}, random_state=0)
        method.fit(X, y)
        if name == RECOMMENDED:  # last, since a first result seldom needs it
            _anneal_once(Problem.of(check_examples(method, X, y)))


def _anneal_once(problem: Problem) -> None:
    """A brief search may never draw this mutation, which has a kernel of its own."""
    rng = np.random.default_rng(0)
    sample = StratifiedSample(problem, rng)
    factored(sample, [0, 1, 2], "and", Target(*sample.classes), rng)


if __name__ == "__main__":
    warm_up(*sys.argv[1:])
