"""What each of MFE2/GA's parameters means, and the values that it may take."""

from dataclasses import replace

from cifeatures.methods import settings as genetic
from cifeatures.methods.settings import Setting

LEVELS = ("both", "attributes", "subsets")
MAX_SUBSETS = 10  # so that a row's outputs, as a base-3 number, fit in 16 bits

SETTINGS = (
    replace(genetic.POPULATION, slider=(10, 500, 10)),
    replace(
        genetic.MUTATION_RATE,
        help="The chance that a mutation flips each bit, adding or removing that attribute.",
        slider=(0.0, 0.3, 0.005),
    ),
    replace(genetic.GENERATION_LIMIT, slider=(10, 1000, 10)),
    replace(genetic.PATIENCE, slider=(5, 300, 5)),
    replace(
        genetic.CROSSOVER_RATE,
        help="The chance that two parents are crossed. Only those that are not crossed are "
        "mutated.",
    ),
    Setting(
        "crossover",
        "Crossover level",
        "Swap stretches of attribute bits, deal out whole subsets, or flip a coin each time.",
        choices=LEVELS,
    ),
    Setting(
        "mutation",
        "Mutation level",
        "Flip attribute bits, replace a whole subset, or flip a coin each time.",
        choices=LEVELS,
    ),
    Setting(
        "replaced_share",
        "Share replaced",
        "The share of the population that children replace. The best of the rest survive.",
        low=0.0,
        high=1.0,
        slider=(0.05, 1.0, 0.05),
    ),
    genetic.TOURNAMENT_SIZE,
    Setting(
        "max_subsets",
        "Most subsets",
        "The most subsets, and so features, that an individual may have.",
        low=1,
        high=MAX_SUBSETS,
        slider=(1, MAX_SUBSETS, 1),
    ),
    Setting(
        "table_share",
        "Share of rows for tables",
        "Tables are filled from this share of the training rows, and scored on all of them.",
        low=0.0,
        high=1.0,
        slider=(0.5, 1.0, 0.05),
    ),
    Setting(
        "redraw",
        "Redraw for each child",
        "Chance picks the rows that fill a table, and coins label its empty cells. Each child can "
        "draw both anew (everything), or only the coins. With nothing redrawn, one unlucky draw "
        "holds a good subset back for the whole run. The paper does not say which it did.",
        choices=("everything", "coins", "nothing"),
    ),
    Setting(
        "initial_density",
        "Density of new subsets",
        "The chance that a new subset includes each attribute. Lower it for wide tables.",
        low=0.0,
        high=1.0,
        slider=(0.01, 0.9, 0.01),
    ),
)
