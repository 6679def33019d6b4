"""The experiments of the two papers, run afresh. Start reading at `experiment.py`."""

from cifeatures.evaluation.papers.crossovers import CROSSOVERS
from cifeatures.evaluation.papers.exact_subsets import EXACT_SUBSETS
from cifeatures.evaluation.papers.flip_example import FLIP_EXAMPLE
from cifeatures.evaluation.papers.flip_figures import FLIP_FIGURES
from cifeatures.evaluation.papers.tables import TABLE_2, TABLE_3

EXPERIMENTS = {
    "table2": TABLE_2,
    "table3": TABLE_3,
    "crossovers": CROSSOVERS,
    "recovery": EXACT_SUBSETS,
    "flip-example": FLIP_EXAMPLE,
    "flip-figures": FLIP_FIGURES,
}
