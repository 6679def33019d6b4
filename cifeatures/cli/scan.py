"""`cifeatures scan`: rank every subset of attributes by how much they interact."""

from argparse import Namespace

import pandas as pd

from cifeatures.cli.inputs import choose_data, read_file
from cifeatures.cli.progress import Progress
from cifeatures.cli.results import data_record
from cifeatures.cli.terminal import show, show_json, tell
from cifeatures.cli.workers import workers
from cifeatures.interactions.scan import scan_interactions
from cifeatures.wording import counted


def run(arguments: Namespace) -> None:
    with workers(arguments) as n_jobs:
        data = choose_data(read_file(arguments.file, arguments), arguments)
        with Progress("Scanning", 1) as progress:
            found = scan_interactions(
                data.X,
                data.y,
                arguments.order,
                arguments.top,
                n_jobs,
                min_order=2,
                groups=data.groups,
                n_permutations=arguments.permutations,
                random_state=arguments.seed,
                progress=progress.reach,
            )
    left_out = found.attrs["left_out"]
    tell(*(f"Left out {name!r}: {reason}." for name, reason in left_out.items()))
    if arguments.json:
        settings = {name: getattr(arguments, name) for name in ("order", "permutations", "seed")}
        result = {"scanned": found.attrs["n_subsets"], "subsets": found.to_dict("records")}
        result["left_out"] = left_out
        show_json({"data": data_record(data)} | settings | result)
    else:
        scanned = counted(found.attrs["n_subsets"], "subset")
        sizes = "2" if arguments.order == 2 else f"2 to {found.attrs['largest']}"
        show(f"The best of {scanned} of {sizes} attributes:", "", *_lines(found))


def _lines(found: pd.DataFrame) -> list[str]:
    figures = [("interaction_bits", "interaction bits", ".1f"), ("total_bits", "total bits", ".1f")]
    if "p_value" in found:
        figures.append(("p_value", "p-value", ".2g"))
    lines = ["".join(f"{heading}  " for _, heading, _ in figures) + "attributes"]
    for row in found.to_dict("records"):
        numbers = (f"{row[name]:>{len(heading)}{form}}  " for name, heading, form in figures)
        lines.append("".join(numbers) + ", ".join(row["attributes"]))
    return lines
