"""Features and scorecard beside their peers, on real tables: three folds, defaults, one thread.

python -m benchmarks.everyday FOLDER [--seeds 0 1 2] [--ebm]

FOLDER has a .csv.gz for each table, with the class in a last column called `class`. LightGBM and
the explainable boosting machine come with the `benchmarks` extra.
"""

import argparse
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_limits

from cifeatures import C45Classifier, FeatureConstructor, ScorecardClassifier
from cifeatures.evaluation.learners import AsNumbers

# The explainable boosting machine is slow, so it meets only these.
EBM_TABLES = [
    "adult",
    "banana",
    "bank",
    "churn",
    "german_credit",
    "heart_statlog",
    "hepatitis",
    "hypothyroid",
    "insurance",
    "mammography",
]


def peers(seed, with_ebm):
    from lightgbm import LGBMClassifier

    models = {
        "C4.5": C45Classifier(),
        "scorecard": ScorecardClassifier(),
        "logistic regression": make_pipeline(AsNumbers(), LogisticRegression(max_iter=1000)),
        "random forest": make_pipeline(AsNumbers(), RandomForestClassifier(random_state=seed)),
        "LightGBM": LGBMClassifier(n_jobs=1, verbose=-1, random_state=seed),
    }
    if with_ebm:
        from interpret.glassbox import ExplainableBoostingClassifier

        models["EBM"] = ExplainableBoostingClassifier(n_jobs=1, random_state=seed)
    return models


def timed(work, *arguments):
    start = time.process_time()
    return work(*arguments), time.process_time() - start


def scores(model, X, y):
    chances = model.predict_proba(X)
    by_class = [(y == label, chances[:, i]) for i, label in enumerate(model.classes_)]
    terms = getattr(model, "terms_", getattr(model, "term_names_", None))
    return {
        "accuracy": 100 * np.mean(model.predict(X) == y),
        "AUC": 100 * np.mean([roc_auc_score(*pair) for pair in by_class if pair[0].any()]),
        "size": getattr(model, "n_nodes_", np.nan) if terms is None else len(terms),
    }


def measure_fold(X, y, is_test, seed, others):
    training, test = (X[~is_test], y[~is_test]), (X[is_test], y[is_test])
    search, searching = timed(FeatureConstructor(random_state=seed).fit, *training)
    longest = max((feature.n_tests for feature in search.features_), default=0)
    for name, learner in (("C4.5", C45Classifier()), ("scorecard", ScorecardClassifier())):
        _, seconds = timed(learner.fit, search.transform(training[0]), training[1])
        yield {
            "model": f"features and {name}",
            **scores(learner, search.transform(test[0]), test[1]),
            "seconds": searching + seconds,
            "over 12 tests, %": 100 * (longest > 12),
        }
    for name, model in others.items():
        _, seconds = timed(model.fit, *training)
        yield {"model": name, **scores(model, *test), "seconds": seconds}


def summary(results):
    by_table = results.groupby(["model", "table"], sort=False).mean().groupby("model", sort=False)
    medians = by_table[["size", "seconds"]].median().add_prefix("median ")
    return by_table[["accuracy", "AUC", "over 12 tests, %"]].mean().join(medians).round(2)


def times_beside_lightgbm(results):
    seconds = results.pivot_table("seconds", "table", "model", sort=False)
    ratios = seconds.filter(like="features and").div(seconds["LightGBM"], axis="index")
    columns = {
        "times LightGBM's time, geometric mean": np.exp(np.log(ratios).mean()),
        "at worst": ratios.max(),
        "on": ratios.idxmax(),
    }
    return pd.DataFrame(columns).round(1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0], help="of folds and search")
    parser.add_argument("--ebm", action="store_true", help="also run the slow EBM")
    parser.add_argument("--no-peers", action="store_true")
    options = parser.parse_args()
    warnings.simplefilter("ignore")  # the peers' own
    threadpool_limits(1)
    rows = []
    for path in sorted(options.folder.glob("*.csv.gz")):
        name = path.name.removesuffix(".csv.gz")
        table = pd.read_csv(path, keep_default_na=False, na_values=[""])
        y = pd.factorize(table.pop("class"), sort=True)[0]
        X = table.astype(dict.fromkeys(table.select_dtypes(exclude="number"), "category"))
        for seed in options.seeds:
            folds = np.random.default_rng(seed).permutation(len(y)) % 3
            for fold in range(3):
                others = {} if options.no_peers else peers(seed, options.ebm and name in EBM_TABLES)
                measured = measure_fold(X, y, folds == fold, seed, others)
                rows += [{"table": name, **row} for row in measured]
    results = pd.DataFrame(rows)
    print(results.pivot_table("AUC", "table", "model", sort=False).round(1).to_string(na_rep=""))
    print(summary(results[results["model"] != "EBM"]).to_string(na_rep=""))
    if not options.no_peers:
        print(times_beside_lightgbm(results).to_string())
    print("On the tables that the EBM meets:")
    print(summary(results[results["table"].isin(EBM_TABLES)]).to_string(na_rep=""))


if __name__ == "__main__":
    main()
