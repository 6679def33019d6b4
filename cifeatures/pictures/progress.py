"""A search so far as a picture: its best and mean fitness, and the best columns."""

from collections.abc import Sequence

import numpy as np

from cifeatures.methods.base import Method, Snapshot
from cifeatures.palette import FEATURE, NEUTRAL
from cifeatures.svg import QUIET, picture, rect, tag, text
from cifeatures.wording import listed

LEFT, WIDTH, TOP, HEIGHT = 56, 460, 24, 150  # pixels, of the plotting area
MAX_SUBSETS, MAX_COLUMNS = 4, 6  # that are named


def progress_svg(method: Method, snapshots: Sequence[Snapshot], columns: Sequence[str]) -> str:
    """Draw a search.

    Parameters
    ----------
    method : Method
    snapshots : sequence of Snapshot
        Those that its `search` has given so far: at least one.
    columns : sequence of str
        The names of the table's columns.
    """
    latest, last_step = snapshots[-1], max(snapshots[-1].step, 1)
    steps = np.array([snapshot.step for snapshot in snapshots])
    fitness = np.array([(snapshot.mean_fitness, snapshot.best_fitness) for snapshot in snapshots])
    finite = fitness[np.isfinite(fitness)]
    low, high = (finite.min(), finite.max()) if finite.size else (0.0, 1.0)
    xs = LEFT + WIDTH * steps / last_step
    ys = TOP + HEIGHT * (0.95 - 0.9 * (fitness - low) / (high - low or 1))

    better = "higher" if method.higher_is_better else "lower"
    foot = TOP + HEIGHT + 12
    shapes = [
        text(0, 8, f"{method.fitness_label}; {better} is better", 12, opacity=QUIET),
        rect(LEFT, TOP, WIDTH, HEIGHT, fill=NEUTRAL, fill_opacity=0.08),
        text(LEFT - 6, TOP + 0.05 * HEIGHT, f"{high:,.5g}" * bool(high > low), 12, "end"),
        text(LEFT - 6, TOP + 0.95 * HEIGHT, f"{low:,.5g}", 12, "end"),
        text(LEFT, foot, "0", 12),
        text(LEFT + WIDTH / 2, foot, method.step_name, 12, "middle", opacity=QUIET),
        text(LEFT + WIDTH, foot, f"{last_step:,}", 12, "end"),
    ]
    for place, (name, colour) in enumerate([("mean", NEUTRAL), ("best", FEATURE)]):
        line = zip(xs, ys[:, place], strict=True)
        points = " ".join(f"{x:.1f},{y:.1f}" for x, y in line if np.isfinite(y))
        key = LEFT + WIDTH - 54 - 54 * place
        shapes += [
            tag("polyline", points=points, fill="none", stroke=colour, stroke_width=2.5),
            rect(key, 7, 14, 3, fill=colour) + text(key + 18, 8, name, 12),
        ]

    subsets = (
        listed([columns[column] for column in subset], MAX_COLUMNS)
        for subset in latest.subsets[:MAX_SUBSETS]
    )
    notes = [f"Best so far: {'; '.join(subsets) or 'no feature'}."]
    if latest.stop_reason:
        notes.append(f"It ended because {latest.stop_reason}.")
    heading = f"{method.title}, {method.step_name} {latest.step:,}"
    return picture(shapes, LEFT + WIDTH, foot + 8, heading, notes)
