"""What each of MFE2/GA's parameters means, and the values that it may take."""

from cifeatures.methods.settings import Setting

LEVELS = ("both", "attributes", "subsets")

SETTINGS = (
    Setting(
        "population_size",
        "Population",
        "How many individuals each generation has. More explore more, and take longer.",
        low=2,
        high=10_000,
        advanced=False,
        slider=(10, 500, 10),
    ),
    Setting(
        "mutation_rate",
        "Mutation rate",
        "The chance that a mutation flips each bit, adding or removing that attribute.",
        low=0.0,
        high=1.0,
        advanced=False,
        slider=(0.0, 0.3, 0.005),
    ),
    Setting(
        "max_generations",
        "Generation limit",
        "The search stops after breeding this many generations.",
        advanced=False,
        slider=(10, 1000, 10),
    ),
    Setting(
        "patience",
        "Patience",
        "The search stops when the best fitness has not changed for this many generations.",
        low=1,
        advanced=False,
        slider=(5, 300, 5),
    ),
    Setting(
        "crossover_rate",
        "Crossover rate",
        "The chance that two parents are crossed. Only those that are not crossed are mutated.",
        low=0.0,
        high=1.0,
        slider=(0.0, 1.0, 0.05),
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
    Setting(
        "tournament_size",
        "Tournament size",
        "Each parent is the fittest of this many individuals, drawn at random.",
        low=1,
        high=100,
        slider=(1, 10, 1),
    ),
    Setting(
        "max_subsets",
        "Most subsets",
        "The most subsets, and so features, that an individual may have.",
        low=1,
        high=10,
        slider=(1, 10, 1),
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
        "initial_density",
        "Density of new subsets",
        "The chance that a new subset includes each attribute. Lower it for wide tables.",
        low=0.0,
        high=1.0,
        slider=(0.01, 0.9, 0.01),
    ),
)
