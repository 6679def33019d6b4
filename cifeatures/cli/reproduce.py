"""`cifeatures reproduce`: the papers' experiments, run afresh beside the published numbers."""

from argparse import Namespace
from random import Random
from textwrap import wrap
from typing import Any

import pandas as pd

from cifeatures.cli.progress import Progress
from cifeatures.cli.terminal import show, show_json
from cifeatures.cli.workers import workers
from cifeatures.evaluation.papers import EXPERIMENTS
from cifeatures.evaluation.papers.experiment import Exhibit, Experiment, Report, carry_out

WIDTH = 100


def run(arguments: Namespace) -> None:
    plans = {
        name: EXPERIMENTS[name].plan(arguments.runs, arguments.seed, not arguments.papers_only)
        for name in arguments.experiments or EXPERIMENTS
    }
    runs = list(dict.fromkeys(run for plan in plans.values() for run in plan.runs))
    Random(0).shuffle(runs)  # slow runs among quick ones, so that the early pace is typical
    with workers(arguments, processes=True) as n_jobs, Progress("Running", len(runs)) as progress:
        done = dict(progress.counting(carry_out(runs, n_jobs)))
    reports = {name: plan.report(done) for name, plan in plans.items()}
    if arguments.json:
        show_json([_record(name, report, arguments.seed) for name, report in reports.items()])
    else:
        for name, report in reports.items():
            show(*_lines(EXPERIMENTS[name], report, arguments.seed))


def _lines(experiment: Experiment, report: Report, seed: int) -> list[str]:
    repeats = f" {report.n_repeats} runs of each, with seed {seed}." * experiment.is_random
    lines = [experiment.title, "=" * len(experiment.title)]
    lines += [*wrap(experiment.protocol + repeats, WIDTH), ""]
    for exhibit in report.exhibits:
        lines += wrap(f"{exhibit.title}. {exhibit.caption}", WIDTH)
        lines += [*_table_lines(exhibit), ""]
    for statement, (verdict, evidence) in report.findings.items():
        lines += wrap(f"{verdict.upper()}: {statement}", WIDTH)
        lines += _indented(evidence, "  ")
    lines += [*wrap(report.caveat, WIDTH), "", "What the paper leaves out:"]
    return [*lines, *(line for gap in experiment.left_out for line in _indented(gap, "- ")), ""]


def _table_lines(exhibit: Exhibit) -> list[str]:
    """A figure's means come with their standard errors."""
    table = exhibit.table(with_spread=exhibit.kind != "table")
    return [line.rstrip() for line in table.to_string().splitlines()]


def _indented(text: str, first: str) -> list[str]:
    return wrap(text, WIDTH, initial_indent=first, subsequent_indent="  ")


def _record(name: str, report: Report, seed: int) -> dict[str, Any]:
    experiment = EXPERIMENTS[name]
    return {
        "name": name,
        "title": experiment.title,
        "protocol": experiment.protocol,
        "runs": report.n_repeats,
        "seed": seed,
        "exhibits": [
            {"title": exhibit.title, "caption": exhibit.caption, "cells": _cells(exhibit)}
            for exhibit in report.exhibits
        ],
        "claims": [
            {"claim": statement, **finding._asdict()}
            for statement, finding in report.findings.items()
        ],
        "left_out": list(experiment.left_out),
    }


def _cells(exhibit: Exhibit) -> list[dict[str, Any]]:
    return [
        {field: None if pd.isna(value) else value for field, value in cell._asdict().items()}
        for cell in exhibit.cells
    ]
