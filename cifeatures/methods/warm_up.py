"""Compiling kernels before anyone needs them: `python -m cifeatures.methods.warm_up [METHOD]...`"""

import sys

import numpy as np

from cifeatures.data.concepts import MONKS_1
from cifeatures.data.simulations import with_label_noise
from cifeatures.methods.registry import METHODS


def warm_up(*names: str) -> None:
    """Run each named method briefly, on noisy rows so that none finishes early."""
    rows = with_label_noise(MONKS_1.all_rows()[::3], 0.1, np.random.default_rng(0))
    for name in names:
        method = METHODS[name]()
        method.set_params(**{method.step_limit: 3}, random_state=0)
        method.fit(rows.drop(columns="class"), rows["class"])


if __name__ == "__main__":
    warm_up(*sys.argv[1:])
