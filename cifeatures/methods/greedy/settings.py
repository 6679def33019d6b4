"""The parameters of the greedy methods, and the values that they may take."""

from cifeatures.methods.settings import Setting


def _main(name: str, label: str, help: str, low: int, high: int, slider_high: int) -> Setting:
    return Setting(name, label, help, low, high, advanced=False, slider=(low or 1, slider_high, 1))


ROUNDS = _main("max_steps", "Round limit", "The most trees to grow, one after another.", 0, 100, 50)
TERMS = _main("max_steps", "Term limit", "The most terms in the decision list.", 0, 1000, 200)
SPLITS = _main("max_steps", "Split limit", "The most nodes at which to search.", 0, 1000, 100)
MAX_LITERALS = _main(
    "max_literals", "Longest feature", "The most tests of one attribute in a feature.", 2, 32, 32
)
MAX_ATTRIBUTES = _main(
    "max_attributes",
    "Attributes to start from",
    "Of a wider table, those that tell most about the class by themselves.",
    2,
    32,
    32,
)
BEAM_WIDTH = _main("beam_width", "Beam width", "How many features are extended.", 1, 50, 50)
LOOKAHEAD = _main("lookahead", "Lookahead", "The most operands joined at one node.", 1, 10, 10)
PATIENCE = _main(
    "patience", "Patience", "Give up after this many sizes in a row with no gain.", 1, 32, 10
)
PRUNING_SHARE = Setting(
    "pruning_share",
    "Share of rows for pruning",
    "These training rows are held back to decide what to keep. At 0, everything is kept.",
    low=0.0,
    high=0.5,
    advanced=False,
    slider=(0.0, 0.5, 0.05),
)
