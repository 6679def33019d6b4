"""What each of FeatureConstructor's parameters means, and which values it may take."""

from cifeatures.methods.settings import Setting

SETTINGS = (
    Setting(
        "population_size",
        "Population",
        "How many sets of features each generation has. More explore more, and take longer.",
        low=2,
        high=10_000,
        advanced=False,
        slider=(2, 200, 2),
    ),
    Setting(
        "mutation_rate",
        "Mutation rate",
        "The chance that a child is a guided mutation of one parent. The rest pool the features "
        "of two parents, so at 0 nothing new is ever proposed.",
        low=0.0,
        high=1.0,
        advanced=False,
        slider=(0.0, 1.0, 0.05),
    ),
    Setting(
        "max_generations",
        "Generation limit",
        "The search stops after breeding this many generations.",
        advanced=False,
        slider=(0, 500, 5),
    ),
    Setting(
        "patience",
        "Patience",
        "The search stops when the best fitness has hardly changed for this many generations.",
        low=1,
        advanced=False,
        slider=(1, 100, 1),
    ),
    Setting(
        "keep",
        "Original columns kept",
        "Which columns stay beside the features: those that still tell something, all, or none. "
        "If no feature is found, all stay.",
        choices=("useful", "all", "none"),
    ),
    Setting(
        "time_budget",
        "Time budget (seconds)",
        "The search stops after about this long, and keeps the best so far.",
        low=0.0,
        optional=True,
    ),
    Setting(
        "n_jobs",
        "Threads",
        "Threads for the opening scan of a wide table; -1 uses every core. The result is the same.",
        low=-1,
        high=1024,
    ),
)
