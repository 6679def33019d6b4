"""Every number that we quote from the two papers."""

from cifeatures.data.concepts import PAPER_CONCEPTS
from cifeatures.data.related_tasks import PAPER_FAMILIES

# Shafti and Pérez (2005): mean accuracy in % and its standard deviation, over 20 runs.
_TABLE_2 = (
    ((99.0, 1.6), (100, 0.0)),
    ((89.9, 1.2), (100, 0.0)),
    ((91.7, 5.7), (96.7, 6.1)),
    ((97.3, 3.9), (100, 0.0)),
    ((92.0, 6.5), (85.8, 8.6)),
    ((81.3, 3.0), (71.7, 3.8)),
    ((90.5, 4.5), (93.1, 5.7)),
    ((87.6, 5.4), (93.8, 5.2)),
    ((79.0, 2.3), (89.3, 5.7)),
    ((97.1, 2.9), (89.7, 5.5)),
    ((95.9, 4.4), (91.1, 7.6)),
    ((80.4, 6.0), (92.5, 5.7)),
)
_TABLE_3 = (
    ((72.2, 3.6), (70.9, 2.9), (87.9, 5.5), (94.4, 4.8), (99.1, 1.6)),
    ((72.2, 3.5), (69.0, 3.5), (73.2, 2.4), (69.7, 2.4), (92.8, 5.7)),
    ((87.4, 1.5), (85.1, 3.2), (91.7, 3.6), (96.4, 2.8), (99.8, 0.7)),
    ((87.5, 0.1), (84.2, 2.0), (90.6, 2.5), (95.8, 3.9), (99.6, 0.7)),
    ((87.5, 0.1), (84.2, 3.0), (85.4, 1.8), (85.4, 1.8), (96.4, 1.8)),
    ((86.5, 2.2), (83.9, 2.7), (87.0, 1.6), (86.2, 1.9), (92.2, 3.3)),
)
GA, MRP = "MFE2/GA", "MRP"
BASELINES = ("C4.5", "C4.5Rules", "C4.5, relevant", "C4.5Rules, relevant")
TABLE_2_CONCEPTS, TABLE_3_CONCEPTS = list(PAPER_CONCEPTS)[:12], list(PAPER_CONCEPTS)[12:]
ACCURACY = {  # by concept and system
    (concept, system): figures
    for concepts, systems, table in (
        (TABLE_2_CONCEPTS, (MRP, GA), _TABLE_2),
        (TABLE_3_CONCEPTS, (*BASELINES, GA), _TABLE_3),
    )
    for concept, row in zip(concepts, table, strict=True)
    for system, figures in zip(systems, row, strict=True)
}
N_RUNS, ALPHA = 20, 0.02
EXACT_PERCENT = 80  # "more than" this share of Table 2's runs found the exact subsets

# Drake: FLIP's beam after one iteration on (A and B and C) or (D and E and F), with its gains.
FIRST_BEAM = dict.fromkeys(("E^F", "D^F", "D^E", "B^C", "A^C", "A^B"), 0.13)
FIRST_BEAM |= dict.fromkeys(("~C^~F", "~C^~E", "~C^~D", "~B^~F"), 0.11)
TERMS = dict.fromkeys(("A^B^C", "D^E^F"), 0.31)
N_ITERATIONS = 4

# By figure: its set-up and task, Spearman's coefficient, and whether that is significant at 0.05.
EASIER, HARDER = PAPER_FAMILIES
FLIP_FIGURES = {
    "Figure 1": (EASIER, "seen", -0.527, False),
    "Figure 2": (EASIER, "unseen", -0.864, True),
    "Figure 3": (HARDER, "seen", -0.782, True),
    "Figure 4": (HARDER, "unseen", -0.800, True),
}
