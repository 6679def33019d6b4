"""The answers to the homework in docs/teaching.md: `python -m benchmarks.homework`"""

from statistics import fmean, median

from cifeatures import MFE2GA, FeatureConstructor
from cifeatures.builder import Recipe
from cifeatures.evaluation.recovery import equivalent_features, match_sample
from cifeatures.evaluation.sweep import Sweep, recurrence
from cifeatures.lessons.puzzle import Puzzle, load_puzzle
from cifeatures.methods.base import Method

RULE = "odd(a, b, c) and (d or e)"
SEEDS = range(10)


def features(method: Method, puzzle: Puzzle, seed: int) -> list:
    return method.set_params(random_state=seed).fit(*puzzle.training_rows).features_


def label_noise() -> None:
    print(f"1. Of {len(SEEDS)} seeds, those whose features amount to {RULE}")
    for noise in (0, 0.02, 0.05, 0.1, 0.2, 0.3, 0.35, 0.4):
        puzzle = load_puzzle(Recipe(RULE, noise=noise))
        for method in (MFE2GA(), FeatureConstructor()):
            found = [features(method, puzzle, seed) for seed in SEEDS]
            n_right = sum(bool(equivalent_features(puzzle.sample, one)) for one in found)
            example = [feature.formula for feature in found[0]]
            print(f"  {noise:.0%} noise, {method.title}: {n_right}; seed 0 gives {example}")


def population() -> None:
    print("2. Sweep on Two parities, with five seeds")
    puzzle = load_puzzle("two_parities")
    sweep = Sweep(MFE2GA(), "population_size", [10, 20, 50, 100, 200])
    trials = list(sweep.run(puzzle.X, puzzle.y, puzzle.split.training, puzzle.split.validation))
    truth = set(puzzle.sample.subsets or ())
    for size in sweep.values:
        own = [trial for trial in trials if trial.value == size]
        n_both = sum(truth <= set(trial.subsets) for trial in own)
        print(f"  {size}: both subsets in {n_both}, {fmean(t.accuracy for t in own):.1%} right")
    print(recurrence(trials).head(5))


def redraw() -> None:
    print(f"3. Of {2 * len(SEEDS)} seeds, those that find every true subset")
    puzzle = load_puzzle("paper_p_3_6_or_2_or_3")
    for redraw in ("everything", "coins", "nothing"):
        found = (features(MFE2GA(redraw=redraw), puzzle, seed) for seed in range(2 * len(SEEDS)))
        n_right = sum(all(m.exact for m in match_sample(puzzle.sample, one)) for one in found)
        print(f"  {redraw}: {n_right}")


def mutation() -> None:
    print(f"4. Two parities: medians over {len(SEEDS)} seeds")
    puzzle = load_puzzle("two_parities")
    for rate in (0.0, 0.01, 0.05, 0.3):
        methods = (MFE2GA(mutation_rate=rate, random_state=seed) for seed in SEEDS)
        runs = [list(method.search(*puzzle.training_rows)) for method in methods]
        matches = (match_sample(puzzle.sample, run[-1].representation.features) for run in runs)
        last_gain = (min(run, key=lambda one: one.best_fitness).step for run in runs)
        print(
            f"  {rate}: best {median(run[-1].best_fitness for run in runs):.3f}, "
            f"mean {median(run[-1].mean_fitness for run in runs):.3f}, "
            f"last gain in generation {median(last_gain)}, "
            f"both subsets in {sum(all(match.exact for match in one) for one in matches)}"
        )


if __name__ == "__main__":
    for question in (label_noise, population, redraw, mutation):
        question()
