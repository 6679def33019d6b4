"""How often we claim what is not there, and miss what is, on tables whose truth is known.

python -m benchmarks.honesty [additive planted rare verdict] [--runs N] [--seed N]
"""

import argparse
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline

from cifeatures import FeatureConstructor, ScorecardClassifier, scan_interactions
from cifeatures.evaluation.comparison import compare_trees
from cifeatures.evaluation.splitting import split_rows
from cifeatures.evaluation.verdict import Outcome
from cifeatures.methods.registry import METHODS

CURVES = (np.tanh, np.abs, lambda x: np.sin(2 * x), lambda x: x**2 / 2, lambda x: 1.5 * (x > 0.4))
KINDS = ("bits", "straight", "curved", "mixed")


def additive_table(kind, n_rows, correlation, rng, n_columns=14):
    """The columns, and log-odds that are a sum of the effects of the first eight."""
    shared = np.sqrt(correlation) * rng.normal(size=(n_rows, 1))
    x = shared + np.sqrt(1 - correlation) * rng.normal(size=(n_rows, n_columns))
    columns, log_odds = {}, np.zeros(n_rows)
    for i, numbers in enumerate(x.T):
        form = rng.choice(["bits", "straight", "curved", "names"]) if kind == "mixed" else kind
        column = effect = numbers
        if form == "bits":
            column = (numbers > 0).astype(int)
            effect = 2 * column
        elif form == "curved":
            effect = CURVES[rng.integers(len(CURVES))](numbers)
        elif form == "names":
            codes = np.digitize(numbers, [-0.8, -0.2, 0.3, 1])
            column, effect = np.array(list("abcde"))[codes], rng.normal(size=5)[codes]
        columns[f"x{i}"] = column
        if i < 8:
            log_odds += rng.choice([-1, 1]) * rng.uniform(0.3, 1.0) * (effect - effect.mean())
    return pd.DataFrame(columns), log_odds


def drawn(log_odds, rng):
    return (rng.random(len(log_odds)) < expit(log_odds)).astype(int)


def interactions_of(X, y, rng):
    search = FeatureConstructor(random_state=int(rng.integers(2**31))).fit(X, y)
    return [set(one.attributes) for one in search.features_ if one.is_interaction]


def additive(rng):
    for kind, n_rows, correlation in product(KINDS, (300, 2000, 20_000), (0, 0.6)):
        X, log_odds = additive_table(kind, n_rows, correlation, rng)
        y = drawn(log_odds - rng.choice([0, 1.5]), rng)
        scan = scan_interactions(X, y, 3, 1, min_order=2, n_permutations=19, random_state=0)
        claims = {"search": bool(interactions_of(X, y, rng)), "scan": scan["p_value"][0] <= 0.05}
        yield {"table": f"{kind}, {n_rows} rows", **claims}


def planted(rng):
    """A parity that moves the log-odds 0.6 either way, of columns with or without main effects."""
    for kind, size in product(("bits", "straight", "curved"), (2, 3)):
        X, log_odds = additive_table(kind, 1500, 0, rng)
        names = set(rng.choice(X.columns, size, replace=False))
        is_odd = (X[list(names)] > 0).sum(axis="columns").to_numpy() % 2
        y = drawn(log_odds + 0.6 * (2 * is_odd - 1), rng)
        found, scan = interactions_of(X, y, rng), scan_interactions(X, y, 3, 1, min_order=2)
        yield {
            "table": f"{kind}, {size} columns",
            "search names it and no other": bool(found) and all(one == names for one in found),
            "scan ranks it first": set(scan["attributes"][0]) == names,
        }


def rare(rng):
    """An XOR that decides where the positives are, which are 0.2% of the rows."""
    for n_rows in (20_000, 100_000):
        X = pd.DataFrame(rng.integers(2, size=(n_rows + 200_000, 20))).add_prefix("x")
        rule = (X["x3"] ^ X["x11"]).to_numpy()
        y = rng.random(len(X)) < np.where(rule, 0.0039, 0.0001)
        model = make_pipeline(FeatureConstructor(random_state=0), ScorecardClassifier())
        chances = model.fit(X[:n_rows], y[:n_rows]).predict_proba(X[n_rows:])[:, 1]
        ours, best = (roc_auc_score(y[n_rows:], one) for one in (chances, rule[n_rows:]))
        yield {"table": f"{n_rows} rows", "our AUC": ours, "the true rule's": best}


def verdict(rng):
    """Every method on random labels."""
    for name, shares in product(METHODS, ([0.5, 0.5], [0.8, 0.2], [0.95, 0.05], [0.5, 0.3, 0.2])):
        method = METHODS[name](random_state=int(rng.integers(2**31)))
        if len(shares) == 2 or not method.two_classes_only:
            n_rows = rng.choice([100, 300, 1000])
            X = pd.DataFrame(rng.integers(2, size=(n_rows, 12))).add_prefix("x")
            y = pd.Series(
                rng.permutation(
                    np.repeat(range(len(shares)), np.multiply(shares, n_rows).astype(int))
                )
            )
            training, _, test = split_rows(y)
            method.fit(X.iloc[training], y.iloc[training])
            judged = compare_trees(method.representation_, X, y, training, test).verdict
            yield {
                "table": str(shares),
                "the features help": judged.outcome is Outcome.HELP,
                "an interaction": any(one.is_interaction for one in method.features_),
            }


SUITES = {
    "additive": (additive, 5),
    "planted": (planted, 20),
    "rare": (rare, 5),
    "verdict": (verdict, 4),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help="by default, all of them")
    parser.add_argument("--runs", type=int, help="by default, each suite's own number")
    parser.add_argument("--seed", type=int, default=2027)
    options = parser.parse_args()
    for name in options.suites or SUITES:
        suite, n_runs = SUITES[name]
        rng = np.random.default_rng(options.seed)
        results = pd.DataFrame(row for _ in range(options.runs or n_runs) for row in suite(rng))
        table = results.groupby("table", sort=False).mean()
        table.loc[f"all {len(results)}"] = results.drop(columns="table").mean()
        print(f"\n{name}, %\n{(100 * table).round(1).to_string()}", flush=True)


if __name__ == "__main__":
    main()
