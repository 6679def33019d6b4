"""The papers' experiments against their targets. `python -m benchmarks.mfe2ga [--jobs N]`

`cifeatures reproduce` prints the full tables. `--redraw` compares that setting's three values.
"""

import argparse
import sys
from collections.abc import Sequence

import pandas as pd

from cifeatures.data.concepts import PAPER_CONCEPTS
from cifeatures.data.related_tasks import PAPER_FAMILIES
from cifeatures.evaluation.papers import EXPERIMENTS
from cifeatures.evaluation.papers.experiment import N_REPEATS, Run, carry_out
from cifeatures.evaluation.papers.flip_figures import ALPHA, curves_of
from cifeatures.evaluation.papers.protocol import SYSTEMS, TYPE_1, TYPE_2, runs_of
from cifeatures.evaluation.papers.published import ACCURACY, BASELINES, GA, TABLE_3_CONCEPTS
from cifeatures.evaluation.papers.tables import TOLERANCE

MAX_SECONDS_A_RUN, MIN_ACCURACY = 0.15, 93.0
BASELINE_RUNS = 100  # a mean of 20 has a standard error of up to a point, a third of the tolerance


def records_of(runs: Sequence[Run], n_jobs: int) -> pd.DataFrame:
    return pd.DataFrame(record for _, records in carry_out(runs, n_jobs) for record in records)


def concept_records(
    concepts: Sequence[str], systems: Sequence[str], n_runs: int, options: argparse.Namespace
) -> pd.DataFrame:
    runs = [run for n in range(n_runs) for run in runs_of(concepts, systems, options.seed, n)]
    records = records_of(runs, options.jobs)
    places = zip(records["concept"], records["system"], strict=True)
    return records.assign(published=[ACCURACY[at][0] for at in places])


def own_column(options: argparse.Namespace) -> bool:
    next(runs_of(PAPER_CONCEPTS, [GA], 0, 0))()  # compiles the kernels, if they are not on disk
    records = concept_records(list(PAPER_CONCEPTS), [GA], options.runs, options)
    records["ms a run"] = 1000 * records["seconds"]
    shown = ["published", "accuracy", "exact", "generations", "ms a run"]
    table = records.groupby("concept", sort=False)[shown].mean()
    table.loc["mean"] = table.mean()
    print(table.round(1).to_string())
    accuracy, seconds = records["accuracy"].mean(), records["seconds"].mean()
    is_quick = check(f"{seconds:.3f} s of processor time a run", seconds <= MAX_SECONDS_A_RUN)
    return check(f"a mean accuracy of {accuracy:.1f}%", accuracy >= MIN_ACCURACY) and is_quick


def compare_redraws(options: argparse.Namespace) -> None:
    """Each claim about MFE2/GA under each `redraw`. Workers would not see the change."""
    names = ("table2", "table3", "crossovers", "recovery")
    plans = [EXPERIMENTS[name].plan(options.runs, options.seed, False) for name in names]
    runs = list(dict.fromkeys(run for plan in plans for run in plan.runs))
    for redraw in ("everything", "coins", "nothing"):
        for system in (GA, TYPE_1, TYPE_2):
            SYSTEMS[system].method.set_params(redraw=redraw)
        done = dict(carry_out(runs))
        own = pd.DataFrame(done[run][0] for run in runs if run.system == GA)
        print(f"\nredraw={redraw!r}: a mean accuracy of {own['accuracy'].mean():.1f}%")
        for plan in plans:
            for statement, (verdict, evidence) in plan.report(done).findings.items():
                print(f"{verdict}: {statement}\n  {evidence}")


def baselines(options: argparse.Namespace) -> bool:
    records = concept_records(TABLE_3_CONCEPTS, BASELINES, BASELINE_RUNS, options)
    means = records.groupby(["concept", "system"])[["accuracy", "published"]].mean()
    gaps = (means["accuracy"] - means["published"]).abs()
    text = f"Table 3's {len(gaps)} baselines are within {gaps.max():.1f} points of the paper"
    return check(f"{text} ({BASELINE_RUNS} runs each)", gaps.max() <= TOLERANCE)


def unseen_tasks(options: argparse.Namespace) -> bool:
    plan = EXPERIMENTS["flip-figures"].plan(options.runs, options.seed, with_default=False)
    records, met = records_of(plan.runs, options.jobs), True
    for family in PAPER_FAMILIES:
        curves = curves_of(records, family)["FLIP"]
        (r_s, p), errors = curves.spearman().loc["unseen"], curves.means()["unseen"]
        text = f"FLIP's unseen error goes from {errors.iloc[0]:.1%} to {errors.iloc[-1]:.1%}"
        met &= check(f"{text}, r_s {r_s:.3f} ({family})", p < ALPHA)
    return met


def check(text: str, met: bool) -> bool:
    print(f"{'met' if met else 'MISSED':<8}{text}")
    return bool(met)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=N_REPEATS)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--redraw", action="store_true")
    options = parser.parse_args()
    if options.redraw:
        compare_redraws(options)
        return
    met = [target(options) for target in (own_column, baselines, unseen_tasks)]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
