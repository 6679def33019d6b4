"""What each parameter of the evolutionary methods means, and the values that it may take."""

from dataclasses import replace

from cifeatures.methods import settings as genetic
from cifeatures.methods.settings import Setting

OPERATOR_SETS = {
    "logic": ("and", "or", "xor", "not"),
    "and-or": ("and", "or", "not"),
    "parity": ("xor",),
    "arithmetic": ("+", "-", "*", "/"),
}

SHARED = (
    replace(genetic.POPULATION, slider=(4, 600, 2)),
    genetic.MUTATION_RATE,
    replace(
        genetic.GENERATION_LIMIT,
        help="The search stops after this many generations, counted over all of its stages.",
        slider=(1, 300, 1),
    ),
    replace(
        genetic.PATIENCE,
        help="A stage ends when its best fitness has not changed for this many generations.",
    ),
    genetic.CROSSOVER_RATE,
    genetic.TOURNAMENT_SIZE,
    Setting(
        "max_size",
        "Largest expression",
        "The most nodes, counting both operators and attributes, that one expression may have.",
        low=3,
        high=63,
        slider=(3, 63, 1),
    ),
    Setting(
        "size_penalty",
        "Size penalty",
        "Fitness lost for each node. It keeps formulas short.",
        low=0.0,
        high=1.0,
        slider=(0.0, 0.02, 0.0005),
    ),
    Setting(
        "max_rows",
        "Most rows",
        "Fitness is measured on a random sample of at most this many training rows.",
        low=10,
        high=100_000,
    ),
    Setting(
        "max_attributes",
        "Most attributes",
        "Of a wider table, the search sees only this many: those with most gain on their own.",
        low=1,
    ),
)
STAGE_GENERATIONS = Setting(
    "stage_generations",
    "Generations a stage",
    "Each stage of the search breeds at most this many generations.",
    slider=(1, 100, 1),
)
MAX_FEATURES = Setting(
    "max_features",
    "Most features",
    "The most expressions that the result may have.",
    low=1,
    high=100,
    slider=(1, 30, 1),
)
N_FOLDS = Setting(
    "n_folds",
    "Folds for fitness",
    "Fitness is C4.5's accuracy in a cross-validation of the training rows with this many folds.",
    low=2,
    high=20,
    slider=(2, 10, 1),
)
OPERATORS = Setting(
    "operators",
    "Operators",
    "logic is and, or, xor, not; and-or leaves out xor; parity is xor alone; arithmetic is "
    "+ - * /. auto is arithmetic if most attributes are measurements, and otherwise logic.",
    choices=("auto", *OPERATOR_SETS),
)
MODULES = Setting(
    "modules",
    "Modules",
    "Which modules run, and in what order.",
    choices=("select-construct-select", "construct-select", "construct", "select"),
)
