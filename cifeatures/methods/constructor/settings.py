"""What each of FeatureConstructor's parameters means, and which values it may take."""

from dataclasses import replace

from cifeatures.methods import settings as genetic
from cifeatures.methods.settings import Setting

SETTINGS = (
    replace(
        genetic.POPULATION,
        help="How many sets of features each generation has. More explore more, and take longer.",
        slider=(2, 200, 2),
    ),
    replace(
        genetic.MUTATION_RATE,
        help="The chance that a child is a guided mutation of one parent. The rest pool the "
        "features of two parents, so at 0 nothing new is ever proposed.",
    ),
    replace(genetic.GENERATION_LIMIT, slider=(0, 500, 5)),
    replace(
        genetic.PATIENCE,
        help="The search stops when the best fitness has hardly changed for this many generations, "
        "or sooner on a table where features do little for a tree.",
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
