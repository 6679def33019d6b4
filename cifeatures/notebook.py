"""The dashboard's pictures in a notebook. They are plain SVG and HTML, and need no extension.

Features, trees, scorecards and models display themselves. This module is for the rest.
"""

from collections.abc import Iterable
from contextlib import closing, suppress
from html import escape
from itertools import islice
from time import monotonic

from IPython.display import DisplayHandle, display_html
from sklearn.base import clone

from cifeatures.data.dataset import Dataset
from cifeatures.evaluation.answer import answer, describe_verdict
from cifeatures.evaluation.comparison import Evaluation, compare_by_fold
from cifeatures.evaluation.findings import describe_feature
from cifeatures.evaluation.rates import RateMap, Rates
from cifeatures.exports.tables import score_lines
from cifeatures.features.feature import MAX_PIECES_SHOWN, Feature
from cifeatures.methods.base import Method, Snapshot
from cifeatures.palette import class_colours
from cifeatures.pictures.progress import progress_svg
from cifeatures.pictures.rates import map_svg
from cifeatures.scorecard.classifier import ScorecardClassifier
from cifeatures.svg import data_url

SECONDS_A_FRAME = 0.2


def watch(method: Method, data: Dataset) -> None:
    """Fit a method while a chart follows its fitness.

    Interrupting the cell stops the search, and keeps the best so far.

    Parameters
    ----------
    method : Method
    data : Dataset
    """
    snapshots: list[Snapshot] = []
    chart, drawn_at = DisplayHandle(), 0.0

    def draw() -> None:
        svg = progress_svg(method, snapshots, list(data.X.columns))
        chart.update({"image/svg+xml": svg, "text/plain": f"<{method.title}>"}, raw=True)

    chart.display({"text/plain": "Starting. The first search also compiles."}, raw=True)
    with suppress(KeyboardInterrupt), closing(method.search(data.X, data.y, data.groups)) as search:
        for snapshot in search:
            snapshots.append(snapshot)
            if monotonic() - drawn_at > SECONDS_A_FRAME:
                draw()
                drawn_at = monotonic()
    if snapshots:
        draw()


def show_maps(features: Iterable[Feature], data: Dataset) -> None:
    """Show each feature's formula, its rate in a sentence, and its map.

    Parameters
    ----------
    features : iterable of Feature
        Such as a fitted method's `features_`.
    data : Dataset
        The rows to count.
    """
    rates, cards = _rates(data), []
    for feature in features:
        maps = list(islice(rates.of_feature(feature), MAX_PIECES_SHOWN))
        title = f"{feature.name}: {feature.formula}"
        cards.append(_card(title, describe_feature(feature, maps[0]), maps))
    _show(_side_by_side(cards) if cards else "<p>There are no features.</p>")


def show_answer(method: Method, data: Dataset, n_folds: int = 5) -> None:
    """Say whether columns interact, their effects add, or nothing predicts, with the evidence.

    Parameters
    ----------
    method : Method
        It is left as it is. A copy searches in each fold, and once more on all the rows.
    data : Dataset
    n_folds : int, default 5
    """
    folds = compare_by_fold(method, data.X, data.y, n_folds, groups=data.groups)
    evaluation = Evaluation(list(folds))
    features = clone(method).fit(data.X, data.y, data.groups).features_
    found = answer(evaluation, features, _rates(data))
    _show(
        f"<h3>{escape(found.sentence)}</h3><p>{escape(found.evidence)}</p>",
        _side_by_side(
            _card(finding.title, finding.sentence, [finding.rates]) for finding in found.findings
        ),
        f"<p>{escape(describe_verdict(evaluation))}</p>",
        score_lines(evaluation).to_html(),
    )


def _rates(data: Dataset) -> Rates:
    return Rates(data, ScorecardClassifier().fit(data.X, data.y).card_)


def _card(title: str, sentence: str, maps: Iterable[RateMap]) -> str:
    """Maps go in as images, since notebooks strip SVG from HTML that they do not trust."""
    images = "".join(
        f'<img src="{data_url(map_svg(rates, class_colours(rates.classes)))}" '
        f'alt="How often {escape(rates.outcome)}">'
        for rates in maps
    )
    words = f"<p><b>{escape(title)}</b><br>{escape(sentence)}</p>"
    return f'<div style="flex: 1 1 20rem; max-width: 30rem">{words}{images}</div>'


def _side_by_side(cards: Iterable[str]) -> str:
    return f'<div style="display: flex; flex-wrap: wrap; gap: 1rem">{"".join(cards)}</div>'


def _show(*parts: str) -> None:
    """The classes keep $ from being TeX."""
    display_html(f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>', raw=True)
