"""The scores and the scorecard as HTML tables, for the pages and the report alike."""

from html import escape
from importlib.resources import files

import pandas as pd

from cifeatures.evaluation.comparison import Evaluation
from cifeatures.scorecard.card import Scorecard, points_text

TABLES_CSS = files(__package__) / "templates/tables.css"
MAX_CLASSES = 8  # with a row of recalls, or a column of points


def score_lines(evaluation: Evaluation) -> pd.DataFrame:
    """`Evaluation.measures` and the models' sizes, as text."""
    measures = evaluation.measures()[: 3 + MAX_CLASSES]
    lines = measures.map("{:.1%}".format, na_action="ignore")
    sizes = pd.Series(evaluation.sizes()).round().map("{:,.0f}".format)
    lines.loc["nodes or terms"] = sizes
    return lines.fillna("")


def scores_html(evaluation: Evaluation) -> str:
    rows = (_row(str(name), list(line)) for name, line in score_lines(evaluation).iterrows())
    return _table(
        '<tr><td></td><th colspan="2">Tree</th><th colspan="2">Scorecard</th><td></td></tr>'
        f"<tr><td></td>{'<th>without features</th><th>with features</th>' * 2}"
        "<th>Guessing</th></tr>",
        "".join(rows),
    )


def card_html(
    card: Scorecard, features: tuple[str, ...] = (), row: pd.DataFrame | None = None
) -> str:
    """Lines that read one of `features` stand out. Given a `row`, its own points are added up."""
    table = card.table(row).iloc[:, :MAX_CLASSES]
    if row is not None:
        table.loc["Total"] = table.sum()
    kinds = ["", *("feature" * (term.column in features) for term in card.terms), "total"]
    rows = (
        _row(str(name), [points_text(points) if points else "·" for points in line], kind)
        for (name, line), kind in zip(table.iterrows(), kinds, strict=False)
    )
    heads = "".join(f"<th>points for {escape(str(label)[:40])}</th>" for label in table.columns)
    return _table(f"<tr><td></td>{heads}</tr>", "".join(rows))


def _row(name: str, cells: list[str], kind: str = "") -> str:
    label = name if len(name) <= 200 else f"{name[:200]}…"
    return f'<tr class="{kind}"><th>{escape(label)}</th><td>{"</td><td>".join(cells)}</td></tr>'


def _table(head: str, body: str) -> str:
    return f'<div class="ci-scores"><table><thead>{head}</thead><tbody>{body}</tbody></table></div>'
