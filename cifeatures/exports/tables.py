"""The scores as a table, for the pages, the command line and the report alike."""

from html import escape
from importlib.resources import files

import pandas as pd

from cifeatures.evaluation.comparison import Evaluation

TABLES_CSS = files(__package__) / "templates/tables.css"
MAX_CLASSES = 8  # with a row of recalls


def score_lines(evaluation: Evaluation) -> pd.DataFrame:
    """`Evaluation.measures` and the models' sizes, as text."""
    measures = evaluation.measures()[: 3 + MAX_CLASSES]
    lines = measures.map("{:.1%}".format, na_action="ignore")
    sizes = pd.Series(evaluation.sizes()).round().map("{:,.0f}".format)
    lines.loc["nodes or terms"] = sizes
    return lines.fillna("")


def scores_html(evaluation: Evaluation) -> str:
    rows = (_row(str(name), list(line)) for name, line in score_lines(evaluation).iterrows())
    return (
        '<div class="ci-scores"><table><thead>'
        '<tr><td></td><th colspan="2">Tree</th><th colspan="2">Scorecard</th><td></td></tr>'
        f"<tr><td></td>{'<th>without features</th><th>with features</th>' * 2}"
        f"<th>Guessing</th></tr></thead><tbody>{''.join(rows)}</tbody></table></div>"
    )


def _row(name: str, cells: list[str]) -> str:
    return f"<tr><th>{escape(name[:200])}</th><td>{'</td><td>'.join(cells)}</td></tr>"
