"""Lesson 3: build an individual by hand, and score it against the genetic algorithm's."""

import streamlit as st

from cifeatures.dashboard.charts.tables import table_html
from cifeatures.dashboard.lessons import frame, pictures
from cifeatures.dashboard.widgets.basics import kept
from cifeatures.lessons.puzzle import load_puzzle
from cifeatures.lessons.recorded_run import ROUNDING, recorded_run
from cifeatures.methods.evolution import Scores
from cifeatures.methods.registry import PAPER

# The plain meaning of each of the fitness's terms, in the order that the bars stack them.
TERMS = {
    2: "Subsets are large",
    1: "Rows of both classes look alike",
    0: "Many cases to tell apart",
}


def scoreboard(scores: dict[str, Scores], rivals: dict[str, Scores]) -> str:
    """The `rivals` get only a bar."""
    stacks = {who: [terms[i] for i in TERMS] for who, terms in (scores | rivals).items()}
    rows = [f"<th>Penalty</th>{''.join(f'<th>{who}</th>' for who in scores)}"]
    rows += [
        f"<th>{pictures.swatch(part, meaning)}</th>"
        + "".join(f"<td>{stacks[who][part]:.3f}</td>" for who in scores)
        for part, meaning in enumerate(TERMS.values())
    ]
    return pictures.panel(
        "Fitness<small>three penalties added up: lower wins</small>",
        pictures.bars(stacks, max(1, *map(sum, stacks.values())), ".3f"),
        table_html(rows, "terms"),
    )


def standing(fitness: float) -> str:
    match = run.first_to_reach(fitness)
    if match is None:
        return "**You beat the search.** It never found anything this good."
    if fitness <= last.fitness[0] + ROUNDING:
        return f"**A draw.** The search got here in generation {match.number}."
    if match.number == 0:
        return "**The search leads.** Even its first random guesses had one this good."
    return f"**The search leads.** It matched this in generation {match.number}."


puzzle = load_puzzle("two_parities")
groups = [list(subset) for subset in puzzle.sample.subsets or ()]
words, picture, onward = frame.begin(3)
with words:
    run = frame.prepared(lambda: recorded_run(puzzle))
    last = run.generations[-1]
    st.markdown(
        f"Class 1 needs an odd number of ones among **{', '.join(groups[0])}**, and also among "
        f"**{', '.join(groups[1])}**. Pick subsets that capture this. Together they are one "
        "**individual**."
    )
    rivals = {
        "One subset with all of them": run.score([[*groups[0], *groups[1]]]),
        "A subset for each group": run.score(groups),
    }
    together, apart = (terms.sum() for terms in rivals.values())
    answered = frame.predict(
        "Which scores better?",
        list(rivals),
        min(rivals, key=lambda name: rivals[name].sum()),
        f"Two subsets score {apart:.3f}, and one scores {together:.3f}. Now try to beat the "
        "search. The size penalty is an average: can you exploit that?",
    )
with onward:
    frame.end(3, lambda: frame.search_in_tool(puzzle, PAPER))

with picture:
    with st.container(gap="xsmall"):
        subsets = [
            st.pills(
                f"Subset {i + 1}" if i else "Your subsets, one a line",
                run.names,
                selection_mode="multi",
                default=None if i else run.names[:4],
                label_visibility="collapsed" if i else "visible",
                **kept(f"lesson 3 subset {i}", "Each line that is not empty makes a feature."),
            )
            for i in range(run.max_subsets)
        ]
    scores = {"You": run.score(subsets)} if any(subsets) else {}
    frame.draw(
        scoreboard(scores | {"The search's best": last.terms[0]}, rivals if answered else {})
    )
    if scores:
        st.markdown(standing(scores["You"].sum()))
    else:
        st.info("Pick an attribute in any line to get a score.")
    if answered:
        with st.expander("See the search's subsets", type="compact"):
            st.text("   ".join(f"{{{', '.join(subset)}}}" for subset in run.best_subsets(last)))
    frame.made_by(puzzle, PAPER)
