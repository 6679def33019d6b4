"""Whether features helped a learner. The pages, commands and report all ask here."""

from enum import StrEnum
from typing import NamedTuple

from cifeatures.evaluation.measures import Interval, Predictions

ALPHA = 0.05
WIDE = 0.15  # an interval wider than this could hide a difference that matters


class Outcome(StrEnum):
    HELP = "help"
    HURT = "hurt"
    NO_DIFFERENCE = "no real difference"


class Verdict(NamedTuple):
    outcome: Outcome
    measure: str
    gain: Interval  # with the features, less without
    over_guessing: Interval

    def __str__(self) -> str:
        gain, low, high = (100 * share for share in self.gain)
        interval = f"interval {low:+.1f} to {high:+.1f}"
        if self.outcome is not Outcome.NO_DIFFERENCE:
            change = f"{'rises' if gain > 0 else 'falls'} by {abs(gain):.1f} points"
            return f"The features {self.outcome}: {self.measure} {change} ({interval})."
        if low > 0:
            return (
                f"No real difference: with the features, {self.measure} is not clearly above "
                f"guessing ({100 * self.over_guessing.estimate:+z.1f} points)."
            )
        few_rows = " can be shown on so few rows" * (high - low > 100 * WIDE)
        return (
            f"No real difference in {self.measure}{few_rows}: {gain:+z.1f} points could be chance "
            f"({interval})."
        )


def judge(plain: Predictions, with_features: Predictions, n_comparisons: int = 1) -> Verdict:
    """Features help only if the learner then beats both itself and guessing, beyond chance.

    Among `n_comparisons` verdicts, each is stricter (Bonferroni), so that one is not won by luck.
    """
    measure, alpha = plain.fair_measure, ALPHA / n_comparisons
    gain = with_features.gain_over(plain, measure, alpha)
    over_guessing = with_features.gain_over(plain.guessed(), measure, alpha)
    outcome = Outcome.HURT if gain.high < 0 else Outcome.NO_DIFFERENCE
    if gain.low > 0 and over_guessing.low > 0:
        outcome = Outcome.HELP
    return Verdict(outcome, measure, gain, over_guessing)
