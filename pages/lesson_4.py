"""Lesson 4: the four operators on real parents, and the ancestry of a run's winner."""

import streamlit as st

from cifeatures.dashboard.lessons import frame, pictures
from cifeatures.lessons.births import Birth, ancestry, examples, improvements
from cifeatures.lessons.puzzle import load_puzzle
from cifeatures.lessons.recorded_run import recorded_run
from cifeatures.methods.registry import PAPER

N_EXAMPLES = 10
ANCESTRY = "The winner's ancestry"
OPERATORS = {  # a plain name, and what the ringed bits are
    "attribute mutation": ("Flip bits", "The ringed bits flipped by chance."),
    "subset mutation": ("Redraw a subset", "The ringed subset was drawn afresh."),
    "attribute crossover": ("Swap a stretch", "The ringed stretch came from the second parent."),
    "subset crossover": ("Deal subsets", "Ringed subsets came from the second parent."),
}


def family(birth: Birth) -> str:
    is_cross = len(birth.parents) == 2
    titles = ["First parent", "Second parent"] if is_cross else ["Parent"]
    marks = [None, birth.donated()] if is_cross else [birth.changed() if is_flip(birth) else None]
    *parents, child = (
        pictures.panel(
            f"{title}<small>fitness {member.fitness:.3f}</small>",
            pictures.bit_grid(member.bits, run.names, marked),
        )
        for title, member, marked in zip(
            [*titles, "↓ Child"],
            [*birth.parents, birth.child],
            [*marks, birth.changed()],
            strict=True,
        )
    )
    name, rings = OPERATORS[birth.operator]
    note = f"<b>{name}</b> ({birth.operator}), in generation {birth.generation}. {rings}"
    return (
        f'<div class="row parents">{"".join(parents)}</div>'
        f'<div class="row parents">{child}<div class="aside">{note}{line_of(birth)}</div></div>'
    )


def is_flip(birth: Birth) -> bool:
    same_shape = birth.child.bits.shape == birth.parents[0].bits.shape
    return birth.operator == "attribute mutation" and same_shape


def line_of(birth: Birth) -> str:
    if view != ANCESTRY:
        return ""
    heights = [(str(one.generation), one.child.fitness, one is birth) for one in line]
    tallest = max(one.child.fitness for one in line)
    return (
        pictures.columns(heights, tallest, ".2f")
        + "<small>Each ancestor's fitness (lower is better), by generation</small>"
    )


puzzle = load_puzzle("two_parities")
words, picture = frame.begin(4)
with words:
    run = frame.prepared(lambda: recorded_run(puzzle))
    line = ancestry(run)
    st.markdown(
        "The search keeps a crowd of individuals, and breeds the fitter ones in four ways. "
        "In each grid, a line is a subset, and a 1 puts that attribute in it."
    )
    n_fitter, n_children = improvements(run)
    options = ["Under a quarter", "About half", "Over three quarters"]
    frame.predict(
        "How many children beat their parents?",
        options,
        options[(n_fitter >= n_children / 4) + (n_fitter > 3 * n_children / 4)],
        f"{n_fitter:,} of the {n_children:,} bred until the winner appeared. Breeding is blind, "
        f"and selection does the work: {len(line)} changes led to the winner.",
        {"lesson 4 view": ANCESTRY},
    )
    frame.end(4, lambda: frame.search_in_tool(puzzle, PAPER, paused=True))

with picture:
    with st.container(horizontal=True, gap="medium"):
        view = st.segmented_control(
            "Show",
            [*OPERATORS, ANCESTRY],
            default=next(iter(OPERATORS)),
            required=True,
            format_func=lambda name: OPERATORS[name][0] if name in OPERATORS else name,
            **frame.kept("lesson 4 view", "The ancestry goes back by the fitter parent each time."),
        )
        shown = line if view == ANCESTRY else examples(run, view, N_EXAMPLES)
        number = st.slider(
            "Ancestor" if view == ANCESTRY else "Example",
            1,
            len(shown),
            **frame.kept(f"lesson 4 {view}", "Each is a real birth in this run."),
        )
    frame.draw(family(shown[number - 1]))
    frame.made_by(puzzle, PAPER)
