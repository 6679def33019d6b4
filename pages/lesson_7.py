"""Lesson 7: features that transfer to a new task."""

import streamlit as st

from cifeatures.dashboard.charts.tables import table_html
from cifeatures.dashboard.lessons import frame, pictures
from cifeatures.dashboard.widgets.basics import kept
from cifeatures.lessons.puzzle import SEED
from cifeatures.lessons.transfer import (
    BEAM_WIDTH,
    FAMILY,
    N_TRIALS,
    TASKS,
    Transfer,
    failure_text,
    transfer,
)

CLOSE = 0.01  # errors that differ by less are the same


def pool_table(result: Transfer, n_shown: int) -> str:
    """Which of the pool's clauses each task uses, and which of them FLIP has found."""
    *others, _ = result.tasks
    kinds = ["shown" if i < n_shown else "hidden" for i in range(len(others))] + ["new"]
    titles = [f"task {i + 1}" for i in range(len(others))] + ["new task"]
    head = "".join(f'<th class="{k}">{title}</th>' for k, title in zip(kinds, titles, strict=True))
    rows = [f"<th>Building block</th>{head}<th>Found as a feature</th>"]
    for clause in dict.fromkeys(clause for task in result.tasks for clause in task):
        cells = "".join(
            f'<td class="{kind}">{"●" * (clause in task)}</td>'
            for kind, task in zip(kinds, result.tasks, strict=True)
        )
        found = '<td class="found">✓</td>' if clause in result.found[n_shown] else "<td></td>"
        rows.append(f"<th>{failure_text(clause)}</th>{cells}{found}")
    return table_html(rows, "pool")


def set_up_the_experiment() -> str:
    """Fill in the Multi-task page's controls, whose keys end in their labels."""
    source, family = FAMILY, TASKS.family
    values = {
        "source": source,
        "methods": ["flip"],
        f"{source} Clauses in a task": family.n_clauses,
        f"{source} Literals in a clause": family.clause_length,
        f"{source} Clauses in the pool": family.pool_size,
        f"{source} Attributes": family.n_attributes,
        " Training rows": TASKS.n_training,
        " Most tasks shown": TASKS.max_shown,
        " Trials": N_TRIALS,
        " Beam width": BEAM_WIDTH,
        " Seed": SEED,
    }
    st.session_state.update({f"multitask {name}": value for name, value in values.items()})
    return "multitask"


words, picture, onward = frame.begin(7)
with words:
    st.markdown(
        "A **task** is one thing to predict. Each of these is false when any of its building "
        "blocks (●) holds. A search called FLIP studies some tasks, and hands its features to "
        "a tree for a **new task** that it never saw."
    )
    result = frame.prepared(transfer)
    first, last = result.errors[0], result.errors[-1]
    options = ["Fewer mistakes", "More mistakes", "About as many"]
    answered = frame.predict(
        f"With features from {TASKS.max_shown} other tasks, that tree makes…",
        options,
        options[2 if abs(first - last) < CLOSE else int(last > first)],
        "Related tasks share building blocks, so what helps some can help the next.",
        {"lesson 7 shown": TASKS.max_shown},
        f"Its mistakes go from {first:.1%} to {last:.1%}.",
    )
with onward:
    frame.end(7, set_up_the_experiment)

with picture:
    n_shown = st.slider(
        "Tasks that FLIP may study",
        0,
        TASKS.max_shown,
        width=400,
        **kept("lesson 7 shown", "It sees their rows and classes, never their blocks."),
    )
    heights = [
        (str(n), error if answered or n <= n_shown else None, n == n_shown)
        for n, error in enumerate(result.errors)
    ]
    mistakes = pictures.panel(
        "Mistakes on the new task<small>by the number of tasks studied</small>",
        pictures.columns(heights, max(result.errors), ".1%"),
    )
    frame.draw(pool_table(result, n_shown) + mistakes)
    st.caption(
        f"The bars are means over {N_TRIALS} sets of tasks, and the table is the first set · "
        f"{TASKS.n_training} training rows · FLIP, beam width {BEAM_WIDTH}, seed {SEED}"
    )
